"""What recording a signed match costs: receipts on anvil under Osaka's rules, which can check a P-256 key."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from Crypto.Hash import SHA256
from Crypto.PublicKey import ECC
from Crypto.Signature import DSS
from eth_hash.auto import keccak

from plyproof._util.units import checksummed
from plyproof.chain.arena.history import Domain, terms_hash
from plyproof.chain.contracts.artifacts import arena_artifact
from plyproof.chain.contracts.records import Bot, Ending, Mode, Opening
from plyproof.chain.rpc.node import Call
from plyproof.chain.tx.keys import development_account, sign
from plyproof.engines import engine_for
from plyproof.games import AnyGame, Outcome
from plyproof.signed import Transcript
from plyproof.signed.recording import batch_call, continue_call, first_hint, record_call
from tests.support.gas.arena import CHESS, CHESS_NN, TICTACTOE, recorded_game
from tests.support.gas.ledger import Ledger
from tests.support.nodes import run_anvil

TABLE = re.compile(r"^\| one record .*\n(\|.*\n)*", re.MULTILINE)
BATCH, FEE = 10, 10**9
CHESS_SCORE = -37
"""The bot's score at each ply. Neither of its bytes is zero, which would be cheaper to send."""


class Key(NamedTuple):
    address: str
    sign: Callable[[bytes], bytes]


def ethereum_key() -> Key:
    account = development_account(3)
    return Key(account.address, lambda digest: sign(account, digest))


def p256_key() -> Key:
    key = ECC.construct(curve="P-256", d=int.from_bytes(keccak(b"p256")) >> 1)
    public, signer = key.public_key().export_key(format="raw")[1:], DSS.new(key, "deterministic-rfc6979")
    address = checksummed("0x" + keccak(public)[12:].hex())
    return Key(address, lambda digest: signer.sign(SHA256.new(digest)) + public)


class Records:
    """One player's transcripts against the ledger's operator, and their receipts."""

    def __init__(self, ledger: Ledger, key: Key) -> None:
        self._ledger, self._key, self._salts = ledger, key, count()
        self._domain = Domain(ledger.arena.node.chain_id, ledger.arena.address)
        self._operator = development_account(0)

    def line(
        self, game: AnyGame, bot: Bot, moves: Iterable[Any], score: int = 0, declared: Ending | None = None
    ) -> Transcript:
        salt = keccak(next(self._salts).to_bytes(32))
        opening = Opening(bot.id, terms_hash(bot), False, self._key.address, salt, 2**32 - 1)
        line = Transcript.opened(self._domain, bot, game, opening)
        for move in moves:
            line = line.after(move, score if line.to_move == "bot" else 0)
        line = line.declaring(declared) if declared else line
        line = line.with_signature("player", self._key.sign(line.digest("player")))
        return line.signed_by("bot", self._operator)

    def alone(self, line: Transcript, hinted: bool = True) -> int:
        call = record_call(self._ledger.arena, line, first_hint(line) if hinted else [])
        return self._gas(call, [line])

    def batched(self, lines: list[Transcript]) -> int:
        arena = self._ledger.arena
        calls = [record_call(arena, line, first_hint(line)) for line in lines]
        return self._gas(batch_call(arena, calls, 1_000_000, "batch"), lines)

    def continued(self, line: Transcript) -> int:
        digest = self._domain.continuation(line.opening_hash, line.ply, line.history, self._ledger.player)
        signed = replace(line, player_signature=self._key.sign(digest))
        return self._gas(continue_call(self._ledger.arena, signed, FEE), [line])

    def _gas(self, call: Call, lines: list[Transcript]) -> int:
        """For each line, once the ledger is seen to hold it whole."""
        with self._ledger.scratch():
            receipt = self._ledger.send(self._ledger.player, call)
            matches = self._ledger.arena.matches()
            if [(m.history, m.ending) for m in matches] != [(line.history, line.ending) for line in lines]:
                raise RuntimeError(f"The ledger does not show what {call.what} should leave.")
        return receipt.gas // len(lines)


def draws() -> list[list[int]]:
    """After each of the nine openings, each side takes its first best move."""
    engine, lines = engine_for(TICTACTOE), []
    for opening in range(9):
        line, position = [opening], TICTACTOE.play(TICTACTOE.start, opening)
        while TICTACTOE.outcome(position) is Outcome.ONGOING:
            line.append(engine.best_moves(position, 9)[1][0])
            position = TICTACTOE.play(position, line[-1])
        lines.append(line)
    return lines


def measure(ledger: Ledger, key: Key) -> dict[str, int]:
    records, lines = Records(ledger, key), draws()
    bonded, enforced = (
        ledger.register(ledger.terms(TICTACTOE, mode, 9, fee=FEE)) for mode in (Mode.BONDED, Mode.ENFORCED)
    )
    free = [records.line(TICTACTOE, bonded, lines[n % 9]) for n in range(BATCH)]
    checked = [records.line(TICTACTOE, enforced, line) for line in lines]
    gas = {
        "tic-tac-toe: a bonded draw": max(map(records.alone, free)),
        "the same, each of a batch of ten": records.batched(free),
        "tic-tac-toe: an enforced draw, dearest opening": max(map(records.alone, checked)),
        "the same, no hints": max(records.alone(line, hinted=False) for line in checked),
        "the same with hints, in a batch of one, which remembers its first claim": max(
            records.batched([line]) for line in checked
        ),
        "tic-tac-toe: continuing after three plies": records.continued(
            records.line(TICTACTOE, bonded, lines[0][:3])
        ),
    }
    for game in CHESS, CHESS_NN:
        bot = ledger.register(ledger.terms(game, Mode.BONDED, 8, fee=FEE))
        line = records.line(game, bot, recorded_game(), CHESS_SCORE, Ending.BOT_RESIGNED)
        gas[f"{game.name}: {line.ply} plies and a resignation"] = records.alone(line)
    return gas


def receipts() -> dict[str, tuple[int, int]]:
    """With an Ethereum key, and with a P-256 key."""
    with run_anvil("--enable-tx-gas-limit", hardfork="osaka") as url:
        ledger = Ledger(url, arena_artifact())
        for game in TICTACTOE, CHESS, CHESS_NN:
            ledger.deploy_game(game)
        ethereum, p256 = (measure(ledger, key) for key in (ethereum_key(), p256_key()))
    return {name: (gas, p256[name]) for name, gas in ethereum.items()}


def as_markdown(gas: dict[str, tuple[int, int]]) -> str:
    rows = [f"| {name} | {ethereum:,} | {p256:,} |\n" for name, (ethereum, p256) in gas.items()]
    return "| one record | Ethereum key | P-256 key |\n| --- | --: | --: |\n" + "".join(rows)
