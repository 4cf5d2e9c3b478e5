"""The index's tables, and the arena's records as their rows."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple, replace

from plyproof.chain.arena.history import pack_plies, unpack_plies
from plyproof.chain.arena.openings import RecordedLine
from plyproof.chain.contracts.records import (
    Attack,
    Bot,
    Dispute,
    DisputeVerdict,
    Ending,
    LogPosition,
    Match,
    MatchFlag,
    Mode,
    Opening,
    Record,
    Status,
    Terms,
)

FORMAT = 2

_TALLY = """INSERT INTO tallies VALUES ({0}.bot, {0}.game, {0}.result, {0}.counts_as, {1})
            ON CONFLICT DO UPDATE SET matches = matches + {1};
            INSERT INTO player_tallies VALUES ({0}.player, {0}.game, {0}.result, {0}.bot, {1})
            ON CONFLICT DO UPDATE SET matches = matches + {1};
            INSERT INTO totals VALUES ({0}.game, {0}.result, {1})
            ON CONFLICT DO UPDATE SET matches = matches + {1};"""

# `changed` is the block at which a row was last found to differ, so a reorg need only look at later ones.
_RECORD = "id INTEGER PRIMARY KEY, changed INTEGER NOT NULL, fields TEXT NOT NULL"

SCHEMA = (
    """CREATE TABLE IF NOT EXISTS checkpoints
       (block INTEGER PRIMARY KEY, hash TEXT NOT NULL, counts TEXT NOT NULL, swept_at INTEGER NOT NULL)""",
    f"""CREATE TABLE IF NOT EXISTS bots
        ({_RECORD}, operator TEXT NOT NULL, game TEXT NOT NULL, status INTEGER NOT NULL)""",
    # A signed match's `result` is its opening's, and is `so_far` while a log that it needs is unread.
    # `counts_as` is the result in the bot's record, which is "" for all but one record of a signed match.
    # `last_word` is "bot" if the bot moved last on chain, "player" if it has not answered, and otherwise "".
    f"""CREATE TABLE IF NOT EXISTS matches ({_RECORD}, bot INTEGER NOT NULL, player TEXT NOT NULL,
        game TEXT NOT NULL, ended INTEGER NOT NULL, result TEXT NOT NULL, counts_as TEXT NOT NULL,
        last_word TEXT NOT NULL, moved_at INTEGER NOT NULL, line_is_due INTEGER NOT NULL,
        so_far INTEGER NOT NULL)""",
    f"""CREATE TABLE IF NOT EXISTS disputes
        ({_RECORD}, match INTEGER NOT NULL, challenger TEXT NOT NULL, verdict INTEGER NOT NULL)""",
    # `block` is that of the last ply.
    """CREATE TABLE IF NOT EXISTS lines (match INTEGER PRIMARY KEY, opening TEXT NOT NULL,
       record TEXT NOT NULL, plies BLOB NOT NULL, block INTEGER NOT NULL, ended_at TEXT NOT NULL,
       history BLOB NOT NULL)""",
    "CREATE INDEX IF NOT EXISTS matches_so_far ON matches (bot) WHERE so_far",
    """CREATE TABLE IF NOT EXISTS tallies (bot INTEGER, game TEXT, result TEXT, counts_as TEXT,
       matches INTEGER, PRIMARY KEY (bot, game, result, counts_as)) WITHOUT ROWID""",
    """CREATE TABLE IF NOT EXISTS player_tallies (player TEXT, game TEXT, result TEXT, bot INTEGER,
       matches INTEGER, PRIMARY KEY (player, game, result, bot)) WITHOUT ROWID""",
    """CREATE TABLE IF NOT EXISTS totals
       (game TEXT, result TEXT, matches INTEGER, PRIMARY KEY (game, result)) WITHOUT ROWID""",
    f"CREATE TRIGGER IF NOT EXISTS match_added AFTER INSERT ON matches BEGIN {_TALLY.format('new', 1)} END",
    f"""CREATE TRIGGER IF NOT EXISTS match_removed AFTER DELETE ON matches
        BEGIN {_TALLY.format("old", -1)} DELETE FROM lines WHERE match = old.id; END""",
    f"""CREATE TRIGGER IF NOT EXISTS match_changed AFTER UPDATE OF bot, player, game, result, counts_as
        ON matches BEGIN {_TALLY.format("old", -1)} {_TALLY.format("new", 1)} END""",
    *(
        f"CREATE INDEX IF NOT EXISTS {table}_by_{columns.replace(', ', '_')} ON {table} ({columns})"
        for table, indexes in {
            "bots": ("changed", "operator", "game"),
            "matches": (
                *("changed", "bot", "player", "game", "result", "ended", "line_is_due"),
                *("bot, result", "game, result", "player, bot"),
                *("bot, last_word, moved_at", "id, bot, game, result"),
            ),
            "disputes": ("changed", "match", "challenger", "verdict"),
            "lines": ("opening",),
        }.items()
        for columns in indexes
    ),
)


def save_bot(db: sqlite3.Connection, block: int, bot: Bot) -> bool:
    """Returns whether it is new or has changed."""
    columns = {"operator": bot.operator, "game": bot.terms.game, "status": int(bot.status)}
    return _save(db, "bots", bot.id, block, _text(astuple(bot)), columns)


def save_match(db: sqlite3.Connection, block: int, match: Match, bot: Bot) -> None:
    result = match.standing(bot).result
    if match.ending is Ending.BOT_TIMED_OUT or (match.ending is Ending.NONE and match.bot_to_move):
        last_word = "player"
    else:
        last_word = "bot" if match.ply and match.is_bot_ply(match.ply) and not match.recorded else ""
    columns = {
        "bot": bot.id,
        "player": match.player,
        "game": bot.terms.game,
        "ended": match.ending is not Ending.NONE,
        "result": result,
        "counts_as": result,
        "last_word": last_word,
        "moved_at": match.moved_at,
        "line_is_due": match.recorded,
        "so_far": match.recorded,
    }
    _save(db, "matches", match.id, block, _text([*astuple(match), result]), columns)


def save_dispute(db: sqlite3.Connection, block: int, dispute: Dispute) -> None:
    columns = {"match": dispute.match_id, "challenger": dispute.challenger, "verdict": int(dispute.verdict)}
    _save(db, "disputes", dispute.id, block, _text(astuple(dispute)), columns)


def save_line(db: sqlite3.Connection, line: RecordedLine) -> None:
    opening, record = _text(line.record.opening), _text([line.record.plies, line.record.ending])
    plies, ended_at = pack_plies(line.steps), _text(line.ended_at or ())
    db.execute(
        "REPLACE INTO lines VALUES (?, ?, ?, ?, ?, ?, ?)",
        (line.match.id, opening, record, plies, line.steps[-1].block, ended_at, line.match.history),
    )


def lines_with(db: sqlite3.Connection, match_ids: Iterable[int]) -> list[RecordedLine]:
    """Every record of these matches' openings, but for those that have moved on since they were read."""
    query = """SELECT history, m.fields, b.fields, opening, record, plies, block, ended_at FROM lines
               JOIN matches m ON m.id = lines.match JOIN bots b ON b.id = m.bot WHERE opening IN
               (SELECT opening FROM lines WHERE match IN (SELECT value FROM json_each(?)))"""
    found = ((history, _line_in(*row)) for history, *row in db.execute(query, (_text(match_ids),)))
    return [line for history, line in found if history == line.match.history]


def bot_in(fields: str) -> Bot:
    bot_id, operator, terms, status, retired_at, open_disputes = json.loads(fields)
    stored = Terms(*terms)
    return Bot(
        bot_id, operator, stored._replace(mode=Mode(stored.mode)), Status(status), retired_at, open_disputes
    )


def match_in(fields: str) -> Match:
    *parties_and_ply, ending, position, history, moved_at, last_block, flags, _ = json.loads(fields)
    match_id, bot_id, player, bot_first, ply = parties_and_ply
    state = Ending(ending), position, bytes.fromhex(history), moved_at, last_block
    return Match(
        match_id, bot_id, player, bot_first, ply, *state, None if flags is None else MatchFlag(flags)
    )


def dispute_in(fields: str) -> Dispute:
    stored = Dispute(*json.loads(fields))
    history = bytes.fromhex(str(stored.history))
    return replace(
        stored, history=history, attack=Attack(stored.attack), verdict=DisputeVerdict(stored.verdict)
    )


def _line_in(
    match: str, bot: str, opening: str, record: str, plies: bytes, block: int, ended_at: str
) -> RecordedLine:
    bot_id, terms_hash, bot_first, player, salt, expires = json.loads(opening)
    signed = Opening(bot_id, bytes.fromhex(terms_hash), bot_first, player, bytes.fromhex(salt), expires)
    signed_plies, ending = json.loads(record)
    *steps, last = unpack_plies(plies)
    return RecordedLine(
        match_in(match),
        bot_in(bot),
        Record(signed, signed_plies, Ending(ending)),
        [*steps, last._replace(block=block)],
        LogPosition(*position) if (position := json.loads(ended_at)) else None,
    )


def _save(
    db: sqlite3.Connection, table: str, key: int, block: int, fields: str, columns: dict[str, object]
) -> bool:
    row = {"id": key, "changed": block, "fields": fields} | columns
    assignments = ", ".join(f"{name} = excluded.{name}" for name in row)
    statement = f"""INSERT INTO {table} ({", ".join(row)}) VALUES (:{", :".join(row)})
                    ON CONFLICT (id) DO UPDATE SET {assignments} WHERE fields != excluded.fields"""
    return bool(db.execute(statement, row).rowcount)


def _text(values: Iterable[object]) -> str:
    return json.dumps(list(values), default=bytes.hex, separators=(",", ":"))
