"""The one evaluation. The contract and the kernel follow these numbers, and tests hold them to it.

A table is a picture of the board from White's side, a hex digit a square, and Black reads it with the ranks
flipped. So each table is one word on chain, and all but the kings' terms can be kept up move by move.
"""

import chess

MATERIAL = {chess.PAWN: 100, chess.KNIGHT: 300, chess.BISHOP: 300, chess.ROOK: 500, chess.QUEEN: 900}

STEP = 5
"""What one unit of a table's digit is worth."""

ENDGAME = 2600
"""The most that both sides' knights, bishops, rooks and queens add up to, by `MATERIAL`, in an endgame."""

LEAD = 400
"""The lead, kings aside, from which a side's king hunts the other in an endgame."""

HUNT = 10
"""What the hunter gains for each file and each rank by which the kings are nearer than opposite corners."""

CHASE = 20
"""`HUNT` against a bare king, and what one unit of the edge table's digit is worth.

The kings' terms must outweigh the rook's table. Otherwise a rook shuttles between its best squares, and
never makes the waiting move that drives the king back.
"""

_PICTURES = """
    pawn     knight   bishop   rook     queen    shelter  centre   edge
    00000000 14566541 67777776 99999999 bccccccb 00000000 02455420 ccbaabcc
    ffffffff 479aa974 79999997 bccccccb cddddddc 00000000 25788752 ca8778ac
    899aa998 6acddca6 9abbbba9 88999988 cddddddc 00000000 47abba74 b841148b
    44567544 7adeeda7 8bbccbb8 77888877 bcddddcb 00000000 58bccb85 a710017a
    32466322 69cddc96 9acccca9 66777766 bccddccb 21000012 58bccb85 a710017a
    33333233 58bbbb85 9bbbbbb9 56677665 bccccccb 54322345 47abba74 b841148b
    23311443 46899864 8caaaac8 45677654 abdddcba bb7557bb 25788752 ca8778ac
    00000000 05566550 77677677 66799866 9abdbba9 ced798fd 02455420 ccbaabcc
"""


def _table(name: str, step: int = STEP) -> tuple[int, ...]:
    """A picture's bonuses by square, from a1 to h8."""
    names, *ranks = (line.split() for line in _PICTURES.strip().splitlines())
    return tuple(step * int(digit, 16) for rank in reversed(ranks) for digit in rank[names.index(name)])


WORTH = {
    kind: tuple(material + bonus for bonus in _table(chess.piece_name(kind)))
    for kind, material in MATERIAL.items()
}
"""What a white piece other than the king is worth on each square."""

SHELTER = _table("shelter")
"""The white king's bonus on each square before the endgame."""

CENTRE = _table("centre")
"""The white king's bonus on each square in the endgame."""

EDGE = _table("edge", CHASE)
"""The hunter's bonus for each square that a bare king may stand on. It reads the same from both sides."""

FLIP = 56
"""`square ^ FLIP` is the same square seen from Black's side."""


def tally(board: chess.Board) -> tuple[int, int]:
    """White's lead by `WORTH`, and both sides' material other than pawns."""
    white, black = board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK]
    kinds = (board.pawns, board.knights, board.bishops, board.rooks, board.queens)
    lead = officers = 0
    for (kind, worth), pieces in zip(WORTH.items(), kinds, strict=True):
        for square in chess.scan_reversed(pieces & white):
            lead += worth[square]
        for square in chess.scan_reversed(pieces & black):
            lead -= worth[square ^ FLIP]
        if kind != chess.PAWN:
            officers += MATERIAL[kind] * pieces.bit_count()
    return lead, officers


def evaluate(board: chess.Board) -> int:
    """The estimate for the side to move, in hundredths of a pawn."""
    lead, officers = tally(board)
    white_king = chess.msb(board.kings & board.occupied_co[chess.WHITE])
    black_king = chess.msb(board.kings & board.occupied_co[chess.BLACK])
    kings = SHELTER if officers > ENDGAME else CENTRE
    score = lead + kings[white_king] - kings[black_king ^ FLIP]
    if officers <= ENDGAME and abs(lead) >= LEAD:
        nearness = 14 - chess.square_manhattan_distance(white_king, black_king)
        hunted = board.occupied_co[chess.BLACK if lead > 0 else chess.WHITE]
        hunt = CHASE * nearness + EDGE[chess.msb(hunted)] if hunted.bit_count() == 1 else HUNT * nearness
        score += hunt if lead > 0 else -hunt
    return score if board.turn == chess.WHITE else -score
