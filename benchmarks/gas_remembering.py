"""The gas that remembering proved claims saves, against a build of the arena that forgets them.

python -m benchmarks.gas_remembering
"""

from dataclasses import replace
from random import Random

import solcx

from plyproof.chain.contracts.artifacts import Artifact, arena_artifact
from plyproof.chain.contracts.records import Mode
from plyproof.engines import engine_for
from plyproof.engines.hints import hints_for
from plyproof.games import get_game
from scripts.compile import ROOT, find_solc, standard_input
from tests.support.gas.ledger import Cost, Ledger, total
from tests.support.nodes import run_anvil

GAME = get_game("tictactoe")
MATCH_COUNTS = (10, 30, 100, 200)


def forgetful_arena() -> Artifact:
    request = standard_input(ROOT / "contracts" / "Arena.sol")
    source = request["sources"]["contracts/arena/Matches.sol"]
    marks = ("_proved[key]", "bytes32 key =", "uint256 gasBefore =")
    lines = source["content"].splitlines()
    source["content"] = "\n".join(line for line in lines if not any(mark in line for mark in marks))
    built = solcx.compile_standard(request, solc_binary=find_solc())["contracts"]["contracts/Arena.sol"]
    return replace(arena_artifact(), bytecode=bytes.fromhex(built["Arena"]["evm"]["bytecode"]["object"]))


def first_replies(arena: Artifact) -> list[Cost]:
    """The deployment, then a random best reply to a random opening in each match."""
    engine, rng = engine_for(GAME), Random(1)
    with run_anvil() as url:
        ledger = Ledger(url, arena)
        ledger.deploy_game(GAME)
        bot, costs = ledger.register(ledger.terms(GAME, Mode.ENFORCED, 9)), [ledger.deployments["Arena"]]
        for _ in range(MATCH_COUNTS[-1]):
            opening = rng.randrange(9)
            ledger.send(ledger.player, ledger.arena.open_and_play(bot, opening))
            position = GAME.play(GAME.start, opening)
            move, score = engine.choose(position, 9, 0, rng, {})
            claim = ledger.arena.claim(ledger.last_match(), move, score, hints_for(engine, position, move, 9))
            costs.append(ledger.pay(ledger.operator, claim))
    return costs


def main() -> None:
    series = first_replies(forgetful_arena()), first_replies(arena_artifact())
    print("| matches | Prague | Glamsterdam (computed) |\n|--:|--:|--:|")
    for count in MATCH_COUNTS:
        forgetting, remembering = (total(costs[: 1 + count]) for costs in series)
        saved = forgetting.gas - remembering.gas, forgetting.glamsterdam - remembering.glamsterdam
        print(f"| {count} | {saved[0]:,} | {saved[1]:,} |")


if __name__ == "__main__":
    main()
