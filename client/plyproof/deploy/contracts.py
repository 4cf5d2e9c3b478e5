"""Deploying the games and the arena, so that an interrupted run resumes without paying twice.

Where the chain has the CREATE2 factory, they go to the addresses that everybody shares, unless somebody has
put them there already.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from filelock import FileLock

from plyproof._util.reporting import Confirm, Report, agree, silent
from plyproof._util.units import format_ether, format_gwei
from plyproof.chain import Connection
from plyproof.chain.arena.binding import Arena
from plyproof.chain.arena.game_contract import GameContract
from plyproof.chain.contracts.artifacts import (
    FACTORY,
    FACTORY_CODE,
    Artifact,
    arena_artifact,
    data_creation,
    data_of,
    factory_input,
    install_input,
    load_artifact,
    shared_address,
)
from plyproof.chain.contracts.releases import arena_release, arena_releases, fingerprint
from plyproof.chain.deployments import Deployment
from plyproof.chain.rpc.node import Call
from plyproof.chain.tx.fees import TOTAL_FEE_CAP, quote, read_market, unfunded
from plyproof.chain.tx.journal import idempotency_key
from plyproof.chain.tx.pool import total_cap_advice
from plyproof.chain.tx.sender import Sender
from plyproof.errors import Declined, InconclusiveError, InputError, PendingTransaction
from plyproof.games import AnyGame, get_game, listed_names


@dataclass(frozen=True)
class _Contract:
    """A game, or with None the arena."""

    game: AnyGame | None

    @property
    def name(self) -> str:
        return self.game.name if self.game else "the arena"

    @property
    def artifact(self) -> Artifact:
        return load_artifact(self.game.artifact) if self.game else arena_artifact()

    def creation(self) -> Call:
        bytecode = self.artifact.bytecode
        return Call(None, bytecode, f"deploying {self.name}", once=f"deploy {fingerprint(bytecode)}")

    def shared_creation(self) -> Call:
        key = f"deploy {shared_address(self.artifact)}"
        return Call(FACTORY, factory_input(self.artifact), f"deploying {self.name}", once=key)


_ARENA = _Contract(None)


def deploy(
    chain: Connection,
    games: Sequence[str] = (),
    *,
    fresh: bool = False,
    any_chain: bool = False,
    confirm: Confirm = agree,
    report: Report = silent,
) -> Deployment:
    """Find or deploy whatever this chain's record lacks: the named games, or the listed ones, and an arena.

    An arena of an earlier version gives way to the present one, and stays in the record.
    `fresh` deploys an arena of one's own even if there is one. `any_chain` allows a chain whose ether may
    be real.
    """
    wanted = list(dict.fromkeys(get_game(name) for name in games or listed_names()))
    if not (chain.local or chain.testnet or any_chain):
        raise InputError(
            f"Chain id {chain.node.chain_id} is not a known test or local chain, so its ether may be real. "
            f"To deploy there all the same, run `plyproof deploy` with --any-chain."
        )
    if fresh and chain.named_arena():
        raise InputError("--fresh makes a new arena, so leave out --arena and PLYPROOF_ARENA.")

    with FileLock(f"{chain.record}.lock"):
        record = chain.deployment()
        missing = [
            _Contract(game)
            for game in wanted
            if game.name not in record.games or chain.game_at(record.games[game.name]) is not game
        ]
        if chain.named_arena():
            report(f"Using the arena at {chain.arena.address}.")
        elif not fresh and not _takes_new_bots(chain, record.arena):
            missing.append(_ARENA)
        elif fresh and record.arena is None:
            # The shared arena was this user's until now, and may owe them something.
            record.arena = chain.find_shared(_ARENA.artifact)
        missing = [contract for contract in missing if not _adopt(chain, record, contract, report)]
        incomplete = [game for game in wanted if _lacks_data(chain, record, game, missing)]
        if missing or incomplete or fresh:
            sender = chain.sender("operator")
            calls = _calls(chain, sender, missing)
            if fresh:
                # It goes last: a run that is cut off then has not yet used up its `fresh`.
                calls[_ARENA] = _ARENA.creation()
                _forget_used_arena(sender, calls[_ARENA])
            installations = [_like_installation(record, game) for game in incomplete]
            _agree_on_cost(sender, [*calls.values(), *installations], confirm, report)
            arena = calls.pop(_ARENA, None)
            for contract, call in calls.items():
                _send(chain, sender, record, contract, call, report)
            for game in incomplete:
                _install(chain, sender, record, game, report)
            if arena:
                _send(chain, sender, record, _ARENA, arena, report)
    return replace(record, arena=chain.named_arena() or record.arena)


def game_contract(chain: Connection, game: AnyGame, report: Report = silent) -> GameContract:
    """A deployed copy of a game. Where ether is free, what is missing is deployed first."""
    contract = chain.find_game(game)
    if chain.local and not (contract and chain.has_arena()):
        report(f"Deploying the contracts for {game.name}.")
        contract = GameContract(chain.node, deploy(chain, [game.name]).games[game.name], game)
    if contract is None:
        raise InputError(
            f"No {game.name} contract is known on this chain. Name an arena that has one with --arena, "
            f"or run `plyproof deploy --game {game.name}`."
        )
    return contract


def _takes_new_bots(chain: Connection, address: str | None) -> bool:
    """Whether an address has the present version of the arena. The embedded chain upgrades its own."""
    release = arena_release(chain.code_at(address)) if address else None
    return release is not None and (chain.embedded or release.version == arena_releases()[-1].version)


def _lacks_data(chain: Connection, record: Deployment, game: AnyGame, missing: Sequence[_Contract]) -> bool:
    if not game.data_file:
        return False
    return (
        _Contract(game) in missing
        or not GameContract(chain.node, record.games[game.name], game).is_complete()
    )


def _installation(record: Deployment, game: AnyGame) -> Call:
    address = record.games.get(game.name)
    return Call(
        address, install_input(game) or b"", f"installing the data of {game.name}", once=f"install {address}"
    )


def _like_installation(record: Deployment, game: AnyGame) -> Call:
    """Much the same work, which a node can estimate before the game's contract exists."""
    return replace(_installation(record, game), to=None, data=data_creation(data_of(game) or b""))


def _install(chain: Connection, sender: Sender, record: Deployment, game: AnyGame, report: Report) -> None:
    # This waits for a lagging node, which would estimate a call to no contract.
    chain.code_at(record.games[game.name])
    call = _installation(record, game)
    receipt = sender.send(call)
    sender.forget(call)
    report(f"Installed the data of {game.name} for {receipt.gas:,} gas.")


def _adopt(chain: Connection, record: Deployment, contract: _Contract, report: Report) -> bool:
    """Record the shared copy of a contract, if there is one."""
    address = chain.find_shared(contract.artifact)
    if address:
        _record(chain, record, contract, address)
        report(f"Found {contract.name} at {address}.")
    return address is not None


def _record(chain: Connection, record: Deployment, contract: _Contract, address: str) -> None:
    if contract.game:
        record.games[contract.game.name] = address
    else:
        record.earlier_arenas = [earlier for earlier in record.arenas if earlier != address]
        record.arena = address
    chain.save_deployment(record)


def _calls(chain: Connection, sender: Sender, contracts: Sequence[_Contract]) -> dict[_Contract, Call]:
    """Through the factory if there is one, except where an earlier run has paid for a plain deployment."""
    has_factory = bool(contracts) and not chain.embedded and chain.code_at(FACTORY) == FACTORY_CODE
    return {
        contract: contract.shared_creation()
        if has_factory and not sender.under_way(idempotency_key(contract.creation()))
        else contract.creation()
        for contract in contracts
    }


def _forget_used_arena(sender: Sender, call: Call) -> None:
    """A run that was cut off may have left its arena in the journal. Once that has bots, it is not fresh."""
    entry = sender.under_way(idempotency_key(call))
    receipt = sender.receipt(entry) if entry else None
    if receipt and receipt.contract and Arena(sender.node, receipt.contract).counts().bots:
        sender.forget(call)


def _agree_on_cost(sender: Sender, calls: list[Call], confirm: Confirm, report: Report) -> None:
    node = sender.node
    unsent = [call for call in calls if not sender.under_way(idempotency_key(call))]
    if not unsent:
        return
    market, balance = read_market(node), node.balance(sender.address)
    fees = market.offer(sender.policy.max_fee)
    # With no sender named, nodes estimate even for an account that cannot pay.
    quotes = [(call, quote(node, market, call, node.estimate(call), fees)) for call in unsent]
    report(f"To do: {', '.join(f'{call.what} ({quoted.estimate:,} gas)' for call, quoted in quotes)}.")
    cost = format_ether(sum(quoted.cost for _, quoted in quotes))
    report(
        f"That is about {cost} at {format_gwei(market.price)}. "
        f"The account {sender.address} has {format_ether(balance)}."
    )
    for call, quoted in quotes:
        if quoted.gas * quoted.fees.most > TOTAL_FEE_CAP:
            report(f"Warning: The node may refuse {call.what}. {total_cap_advice(quoted.gas)}")
    needed = sum(quoted.needed for _, quoted in quotes)
    if balance < needed:
        raise unfunded(sender.address, balance, needed, "the deployment, with room for dearer gas")
    if not confirm(f"Spend about {cost}?"):
        raise Declined


def _send(
    chain: Connection, sender: Sender, record: Deployment, contract: _Contract, call: Call, report: Report
) -> None:
    try:
        receipt = sender.send(call)
    except InconclusiveError as error:
        # The factory refuses an address that is taken, as it is if somebody else has just been quicker.
        if isinstance(error, PendingTransaction) or not (call.to and _adopt(chain, record, contract, report)):
            raise
        return
    address = shared_address(contract.artifact) if call.to else receipt.contract
    if address is None:
        raise InconclusiveError(f"The receipt of {receipt.tx} names no contract.")
    _record(chain, record, contract, address)
    sender.forget(call)
    report(f"Deployed {contract.name} at {address} for {receipt.gas:,} gas.")
