"""An arena on anvil whose transactions are costed from their receipts and their changes to the state."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from plyproof._util.units import checksummed
from plyproof.chain.arena.binding import Arena
from plyproof.chain.arena.history import Replay, replay_match
from plyproof.chain.contracts.artifacts import Artifact, data_of, install_input, load_artifact
from plyproof.chain.contracts.records import DAY, HOUR, Bot, Match, Mode, Step, Terms
from plyproof.chain.rpc.http import HttpTransport
from plyproof.chain.rpc.node import Call, Node, Receipt, data
from plyproof.games import AnyGame

# What Glamsterdam adds to Prague's price. A new slot there also pays for its write.
NEW_SLOT_RISE = 97_920 + 10_000 - 20_000
REWRITE_RISE = 10_000 - 2_900
CODE_BYTE_RISE = 1_530 - 200
BASE, CALLDATA_FLOOR = 21_000, 64


class Cost(NamedTuple):
    gas: int
    new_slots: int
    rewritten_slots: int
    code_bytes: int
    calldata_bytes: int

    @property
    def glamsterdam(self) -> int:
        """Computed, with only storage, code and the floor on calldata repriced."""
        repriced = (
            self.gas
            + self.new_slots * NEW_SLOT_RISE
            + self.rewritten_slots * REWRITE_RISE
            + self.code_bytes * CODE_BYTE_RISE
        )
        return max(repriced, BASE + self.calldata_bytes * CALLDATA_FLOOR)


def total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


class Ledger:
    def __init__(self, url: str, arena: Artifact) -> None:
        self._node = Node(HttpTransport(url))
        accounts = map(checksummed, self.rpc("eth_accounts"))
        self.operator, self.player, self.challenger, *_ = accounts
        self.deployments: dict[str, Cost] = {}
        self._addresses: dict[str, str] = {}
        self.arena = Arena(self._node, self._deploy(arena))

    def rpc(self, method: str, *params: Any) -> Any:
        return self._node.transport.request(method, params)

    def deploy_game(self, game: AnyGame) -> None:
        self._addresses[game.name] = self._deploy(load_artifact(game.artifact))
        if installation := install_input(game):
            cost = self.pay(
                self.operator, Call(self._addresses[game.name], installation, "installing its data")
            )
            # The data becomes code, after one STOP.
            code_bytes = len(data_of(game) or b"") + 1
            self.deployments[f"the data of {game.name}"] = cost._replace(code_bytes=code_bytes)

    @contextmanager
    def scratch(self) -> Iterator[None]:
        """Undo what is done inside, so that no scenario finds its slots paid for by another."""
        snapshot = self.rpc("evm_snapshot")
        yield
        self.rpc("evm_revert", snapshot)

    def mine(self, sender: str, call: Call) -> str:
        """Returns the transaction's hash."""
        fields = call.fields(sender) | {"gas": hex(2**24)}
        return str(self.rpc("eth_sendTransactionSync", fields)["transactionHash"])

    def send(self, sender: str, call: Call) -> Receipt:
        receipt = self._node.receipt(self.mine(sender, call))
        if receipt is None or not receipt.succeeded:
            raise RuntimeError(f"The transaction for {call.what} failed.")
        return receipt

    def cost(self, receipt: Receipt) -> Cost:
        tracer = {"tracer": "prestateTracer", "tracerConfig": {"diffMode": True}}
        changes = self.rpc("debug_traceTransaction", receipt.tx, tracer)
        before, after = _filled_slots(changes["pre"]), _filled_slots(changes["post"])
        code = self._node.code(receipt.contract) if receipt.contract else b""
        calldata = data(self.rpc("eth_getTransactionByHash", receipt.tx)["input"])
        return Cost(receipt.gas, len(after - before), len(before), len(code), len(calldata))

    def pay(self, sender: str, call: Call) -> Cost:
        return self.cost(self.send(sender, call))

    def terms(self, game: AnyGame, mode: Mode, depth: int, extension: int = 0, fee: int = 0) -> Terms:
        bonding = (10**18, 10**17, DAY, HOUR) if mode is Mode.BONDED else ()
        return Terms(self._addresses[game.name], depth, extension, mode, HOUR, fee, *bonding)

    def register(self, terms: Terms) -> Bot:
        return self.arena.bot(self.arena.created_id(self.send(self.operator, self.arena.register(terms))))

    def last_match(self) -> Match:
        return self.arena.match(self.arena.counts().matches)

    def play_out(self, game: AnyGame, bot: Bot, moves: Iterable[Any], score: int) -> Replay:
        """A new match in which the bot moves first and claims `score` for every move."""
        match_id = self.arena.created_id(self.send(self.player, self.arena.open(bot, bot_first=True)))
        steps = []
        for move in map(game.pack_move, moves):
            match = self.arena.match(match_id)
            if match.bot_to_move:
                receipt = self.send(self.operator, self.arena.claim(match, move, score))
            else:
                receipt = self.send(self.player, self.arena.play(match, move))
            steps.append(Step(move, score if match.bot_to_move else 0, receipt.block, receipt.tx))
        return replay_match(game, self._node.chain_id, self.arena.address, bot, self.last_match(), steps)

    def _deploy(self, artifact: Artifact) -> str:
        receipt = self.send(self.operator, Call(None, artifact.bytecode, f"deploying {artifact.name}"))
        assert receipt.contract is not None
        self.deployments[artifact.name] = self.cost(receipt)
        return receipt.contract


def _filled_slots(accounts: dict[str, dict[str, Any]]) -> set[tuple[str, str]]:
    """Of the slots that a transaction changed, those that hold something on this side of it."""
    return {
        (address, slot)
        for address, account in accounts.items()
        for slot, word in account.get("storage", {}).items()
        if int(word, 16)
    }
