"""Disputes between separate processes."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from plyproof._util.units import format_ether
from plyproof.chain import Options, connect
from plyproof.chain.connection import Connection
from plyproof.chain.contracts.records import Attack, DisputeVerdict, Ending, Status
from plyproof.dispute import Challenger
from plyproof.play import start_match
from tests.support.processes import Role, eventually


def bonded_bot(url):
    operator = Role("operator", url)
    operator.run("bot", "register", "tictactoe", "--bond", 1, "--stake", "0.1")
    (record,) = operator.folder.glob("chains/*/deployment.json")
    return operator, connect(rpc=url, arena=json.loads(record.read_text())["arena"])


def test_a_cheating_daemon_is_slashed_by_a_watcher(anvil):
    operator, chain = bonded_bot(anvil)
    watcher = Role("watcher", anvil, chain.arena.address)
    with operator.running("bot", "run", "--blunder", 1), watcher.running("watch", "--bot", 1, "--budget", 1):
        start_match(chain, bot=1).move("1")
        eventually(lambda: "Collected" in watcher.log, operator, watcher)
        watcher.stop()
    assert (chain.arena.bot(1).status, chain.arena.match(1).ending) == (Status.SLASHED, Ending.REFUTED)
    assert chain.arena.credit(chain.arena.match(1).player) == 10**18 // 4
    instalments = chain.arena.credit(operator.address)
    assert instalments % (10**17 // 9) == 0 < instalments
    assert f"Collected {format_ether(35 * 10**16 - instalments)}" in watcher.log


def test_an_honest_daemon_that_is_killed_in_mid_dispute_beats_ten_challenges_at_once(anvil):
    operator, chain = bonded_bot(anvil)
    keys = [Role(f"challenger {number}", anvil).env["PLYPROOF_PRIVATE_KEY"] for number in range(9)]
    challengers = [
        Challenger(
            Connection(chain.node, Options(arena=chain.arena.address), {"PRIVATE_KEY": key}, embedded=False)
        )
        for key in keys
    ]
    tenth = Role("tenth", anvil, chain.arena.address)
    with operator.running("bot", "run"):
        start_match(chain, bot=1, bot_first=True).await_bot()

    def attack(challenger, better):
        charge = challenger.examine(1, 1)
        return challenger.open(
            replace(charge, attack=Attack.BETTER, first_move=better) if better % 2 else charge
        )

    with tenth.running("challenge", 1, 1, "--force") as process:
        opened = [attack(challenger, number) for number, challenger in enumerate(challengers)]
        eventually(lambda: chain.arena.bot(1).open_disputes == 10, tenth)
        with operator.running("bot", "run"):
            eventually(lambda: "the operator plays" in operator.log, operator)
        assert chain.arena.bot(1).open_disputes >= 9

        with ThreadPoolExecutor(9) as pool, operator.running("bot", "run"):
            playing = [
                pool.submit(challenger.play_out, n) for challenger, n in zip(challengers, opened, strict=True)
            ]
            eventually(lambda: all(future.done() for future in playing) and process.poll() == 0, operator)
            operator.stop()

    assert [dispute.verdict for dispute in chain.arena.disputes()] == [DisputeVerdict.DEFENDED] * 10
    assert "The stake of 0.1 ETH goes to the operator" in tenth.log
    assert chain.arena.credit(operator.address) == 10**18
    assert "must be online until then to keep its bond" in operator.log
