"""Getting back all that the arena holds for an account."""

from plyproof._util.reporting import Report, counted, in_arena, silent
from plyproof._util.units import format_ether, format_time, parse_address
from plyproof.bot.lifecycle import own_bots
from plyproof.chain import Connection
from plyproof.chain.contracts.records import Bot, DisputeVerdict, Status
from plyproof.chain.tx.keys import player_key_path, read_player_key
from plyproof.chain.tx.sender import Sender
from plyproof.dispute import Challenger
from plyproof.errors import Reverted


def withdraw(chain: Connection, to: str | None = None, report: Report = silent) -> int:
    """Release bonds that are due, reclaim fees that stopped bots never earned, and withdraw. Returns the wei.

    Where the operator and the player are two well-known accounts, this is done for both. So it is for
    every arena that was deployed from here.
    """
    receiver = None if to is None else parse_address(to)
    if chain.local and not chain.has_arena():
        return 0
    total = _withdraw_from(chain, receiver, report)
    _name_signed_winnings(chain, report)
    for other in chain.other_arenas():
        total += _withdraw_from(other, receiver, in_arena(other.arena.address, report))
        _name_bonds(other, report)
    return total


def _name_signed_winnings(chain: Connection, report: Report) -> None:
    """A share of a bond goes to the key that signed the match, which may not be the user's own."""
    key = read_player_key()
    if key and key.address != chain.signer("player").address and (credit := chain.arena.credit(key.address)):
        report(
            f"The key that signed your matches, {key.address}, has won {format_ether(credit)}. "
            f"Send it gas, run `plyproof key import {player_key_path()} --keystore won.json`, "
            f"and withdraw with that --keystore."
        )


def _name_bonds(chain: Connection, report: Report) -> None:
    for bot in own_bots(chain):
        if bot.live and bot.bonded:
            report(
                f"Bot {bot.id} still has a bond of {format_ether(bot.terms.bond)} in another arena. "
                "To get it "
                f"back, start with `plyproof bot retire {bot.id} --arena {chain.arena.address}"
                f"{chain.command_options()}`."
            )


def _withdraw_from(chain: Connection, receiver: str | None, report: Report) -> int:
    senders = {sender.address: sender for sender in (chain.sender("operator"), chain.sender("player"))}
    bots = {bot.id: bot for bot in chain.arena.bots()}
    for sender in senders.values():
        for bot in bots.values():
            if bot.operator == sender.address and bot.bonded and bot.status is Status.RETIRED:
                _release(chain, sender, bot, report)
        _reclaim_fees(chain, sender, bots, report)

    total = 0
    for sender in senders.values():
        if credit := chain.arena.credit(sender.address):
            sender.send(chain.arena.withdraw(receiver or sender.address))
            report(f"Sent {format_ether(credit)} to {receiver or sender.address}.")
            total += credit
    return total


def _release(chain: Connection, sender: Sender, bot: Bot, report: Report) -> None:
    due = bot.retired_at + bot.terms.window
    if chain.traits.mines_on_demand:
        _finish_disputes(chain, report)
        if chain.node.head().timestamp < due:
            report(f"Skipping the embedded chain's clock ahead to {format_time(due)}.")
            chain.skip_to(due)
    try:
        sender.send(chain.arena.release_bond(bot))
        report(f"Released the bond of bot {bot.id}.")
    except Reverted as revert:
        report(f"Bot {bot.id} keeps {format_ether(bot.terms.bond)} in the arena: {revert.reason}.")


def _finish_disputes(chain: Connection, report: Report) -> None:
    """On the embedded chain both sides are ours, and skipping ahead would decide a dispute by the clock."""
    for dispute in chain.arena.disputes():
        if dispute.verdict is DisputeVerdict.OPEN:
            Challenger(chain, report=report).play_out(dispute.id)


def _reclaim_fees(chain: Connection, sender: Sender, bots: dict[int, Bot], report: Report) -> None:
    stopped = {bot.id for bot in bots.values() if bot.terms.fee and not bot.live}
    unanswered = [
        match
        for match in (chain.arena.matches(player=sender.address) if stopped else ())
        if match.bot_id in stopped and match.holds_fee
    ]
    for match in unanswered:
        sender.send(chain.arena.award(match))
    if unanswered:
        report(f"Reclaimed the entry fee of {counted(len(unanswered), 'match')}.")
