"""How long a player waits on the embedded chain, in real processes.

python -m benchmarks.latency
"""

import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from tests.support.cli import command

RUNS = 7
PROMPT = b"Your move: "


def prompts(play: list[str], moves: list[str]) -> Iterator[float]:
    """The seconds until the first prompt, and from each move to the prompt after the bot's reply."""
    began = time.perf_counter()
    with subprocess.Popen(
        play,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
    ) as process:
        assert process.stdin
        assert process.stdout
        for move in [*moves, "quit"]:
            shown = b""
            while not shown.endswith(PROMPT):
                if not (more := process.stdout.read(4096)):
                    raise RuntimeError(f"The match ended early:\n{shown.decode()}")
                shown += more
            yield time.perf_counter() - began
            began = time.perf_counter()
            process.stdin.write(f"{move}\n".encode())
        process.communicate()


def main() -> None:
    times: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        os.environ["PLYPROOF_HOME"] = home
        times["the board, on a new chain"] += prompts(command("play"), [])
        list(prompts(command("play", "chess"), ["e4"]))
        for run in range(RUNS):
            began = time.perf_counter()
            subprocess.run(command("--help"), stdout=subprocess.DEVNULL, check=True)
            times["--help"].append(time.perf_counter() - began)
            # A new opening each time, so that the contract has not proved the reply before.
            board, reply = prompts(command("play"), [str(run + 1)])
            times["the board, warm"].append(board)
            times["a first move and the bot's reply, tic-tac-toe"].append(reply)
            times["a move and the bot's reply, chess"] += list(
                prompts(command("play", "chess"), ["e3", "Nf3", "Be2"])
            )[2:]
    for label, seconds in times.items():
        print(f"{label:<48} median {median(seconds):.2f} s, worst {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
