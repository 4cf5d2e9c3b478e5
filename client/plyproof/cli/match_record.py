"""The moves of a match in progress, for a person or for a chess program."""

from functools import reduce

from plyproof.arena.history import Ply
from plyproof.games import AnyGame
from plyproof.play import Session


def plies_of(session: Session) -> list[Ply]:
    return list(session.replay().plies) if session.match else []


def move_list(game: AnyGame, plies: list[Ply]) -> str:
    """Such as "1. e4 e5 2. Nf3"."""
    spoken = [game.describe_move(ply.position, ply.move) for ply in plies]
    turns = (f"{index // 2 + 1}. {' '.join(spoken[index : index + 2])}" for index in range(0, len(spoken), 2))
    return "  ".join(turns) or "No move has been made."


def position_text(game: AnyGame, plies: list[Ply]) -> str:
    """From the moves, since the ledger's word leaves out such things as chess's move number."""
    return game.format_position(reduce(game.play, (ply.move for ply in plies), game.start))


def match_pgn(session: Session) -> str:
    """The bot's moves carry the scores that it claimed."""
    from plyproof.games.chess.pgn import to_pgn
    from plyproof.games.chess.scores import after_move, eval_command

    game, terms = session.game, session.bot.terms
    names = ["You", f"Bot {session.bot.id} (depth {terms.depth}, extension {terms.extension})"]
    white, black = names[::-1] if session.bot_first else names
    moves = []
    for index, ply in enumerate(plies_of(session)):
        by_bot = index % 2 != session.bot_first
        claim = eval_command(after_move(ply.step.score, terms.depth, ply.position.turn)) if by_bot else ""
        moves.append((game.format_move(ply.move), claim))
    return to_pgn({"Event": "plyproof match", "White": white, "Black": black}, moves)
