"""Deploying the games and the arena, so that an interrupted run resumes without paying twice."""

from collections.abc import Sequence
from dataclasses import replace

from filelock import FileLock

from plyproof.arena.binding import Arena
from plyproof.arena.game_contract import GameContract
from plyproof.chain import Connection
from plyproof.chain.deployments import Deployment
from plyproof.contracts.artifacts import Artifact, arena_artifact, load_artifact
from plyproof.contracts.releases import arena_release, fingerprint
from plyproof.errors import Declined, InconclusiveError, InputError, Unfunded
from plyproof.ether import format_ether, format_gwei
from plyproof.games import AnyGame, game_names, get_game
from plyproof.reporting import Confirm, Report, agree, silent
from plyproof.rpc.node import Call
from plyproof.tx.fees import gas_limit, read_market
from plyproof.tx.journal import idempotency_key
from plyproof.tx.sender import Sender


def deploy(
    chain: Connection,
    games: Sequence[str] = (),
    *,
    fresh: bool = False,
    any_chain: bool = False,
    confirm: Confirm = agree,
    report: Report = silent,
) -> Deployment:
    """Deploy whatever this chain's record lacks: the named games, or all of them, and an arena.

    `fresh` deploys a new arena even if there is one. `any_chain` allows a chain whose ether may be real.
    """
    wanted = list(dict.fromkeys(get_game(name) for name in games or game_names()))
    if not (chain.local or chain.testnet or any_chain):
        raise InputError(
            f"Chain id {chain.node.chain_id} is not a known test or local chain, so its ether may be real. "
            f"To deploy there all the same, add --any-chain."
        )
    if fresh and chain.named_arena():
        raise InputError("--fresh makes a new arena, so leave out --arena and PLYPROOF_ARENA.")

    with FileLock(f"{chain.record}.lock"):
        record = chain.deployment()
        # The arena goes last: a run that is cut off then has not yet used up its `fresh`.
        calls: dict[AnyGame | None, Call] = {
            game: _creation(game.name, load_artifact(game.artifact))
            for game in wanted
            if game.name not in record.games or chain.game_at(record.games[game.name]) is not game
        }
        if not chain.named_arena() and (fresh or not _is_arena(chain, record.arena)):
            calls[None] = _creation("the arena", arena_artifact())
        elif chain.named_arena():
            report(f"Using the arena at {chain.arena.address}.")
        if calls:
            sender = chain.sender("operator")
            if fresh:
                _forget_used_arena(sender, calls[None])
            _agree_on_cost(sender, list(calls.values()), confirm, report)
            for game, call in calls.items():
                _send(chain, sender, record, game, call, report)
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


def _creation(name: str, artifact: Artifact) -> Call:
    return Call(None, artifact.bytecode, f"deploying {name}", once=f"deploy {fingerprint(artifact.bytecode)}")


def _is_arena(chain: Connection, address: str | None) -> bool:
    return address is not None and arena_release(chain.code_at(address)) is not None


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
    # With no sender named, nodes estimate even for an account that cannot pay.
    gas = [node.estimate(call) for call in unsent]
    report(
        f"To do: {', '.join(f'{call.what} ({used:,} gas)' for call, used in zip(unsent, gas, strict=True))}."
    )
    cost = format_ether(sum(gas) * market.price)
    report(
        f"That is about {cost} at {format_gwei(market.price)}. "
        f"The account {sender.address} has {format_ether(balance)}."
    )
    needed = sum(gas_limit(used, market.head) for used in gas) * market.offer(sender.policy.max_fee).most
    if balance < needed:
        raise Unfunded(sender.address, balance, needed, "the deployment, with room for dearer gas")
    if not confirm(f"Spend about {cost}?"):
        raise Declined


def _send(
    chain: Connection, sender: Sender, record: Deployment, game: AnyGame | None, call: Call, report: Report
) -> None:
    receipt = sender.send(call)
    if receipt.contract is None:
        raise InconclusiveError(f"The receipt of {receipt.tx} names no contract.")
    if game:
        record.games[game.name] = receipt.contract
    else:
        if record.arena and record.arena != receipt.contract:
            record.earlier_arenas.append(record.arena)
        record.arena = receipt.contract
    chain.save_deployment(record)
    sender.forget(call)
    name = game.name if game else "the arena"
    report(f"Deployed {name} at {receipt.contract} for {receipt.gas:,} gas.")
