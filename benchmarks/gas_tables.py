"""The manual's tables of gas: the arena's operations, signed records, and receipts under Amsterdam.

python -m benchmarks.gas_tables           print them
python -m benchmarks.gas_tables --write   also rewrite them there, and benchmarks/gas.tsv
"""

import argparse
import re

from plyproof.chain.contracts.artifacts import arena_artifact
from tests.support.gas import amsterdam, arena, signed
from tests.support.gas.ledger import Ledger
from tests.support.nodes import run_anvil


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--write", action="store_true")
    write = parser.parse_args().write

    def show(table: str, place: re.Pattern[str]) -> None:
        print(table)
        if write:
            arena.MANUAL.write_text(place.sub(table, arena.MANUAL.read_text("utf-8")), "utf-8")

    with run_anvil() as url:
        costs = arena.measure(Ledger(url, arena_artifact()))
    if write:
        arena.SNAPSHOT.write_text(arena.as_tsv(costs), "utf-8")
    show(arena.as_markdown(costs), arena.TABLE)
    show(signed.as_markdown(signed.receipts()), signed.TABLE)
    show(amsterdam.table(), amsterdam.TABLE)


if __name__ == "__main__":
    main()
