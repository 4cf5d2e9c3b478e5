"""The board in Rich markup.

Pieces are FEN's letters, since hollow and solid glyphs swap sides on a dark terminal without colour. Each
square sets both of its colours, so the terminal's own theme never shows through.
"""

import chess

_INK = {chess.WHITE: "bold #ffffff", chess.BLACK: "bold #000000"}
_LIGHT, _DARK, _MOVED, _CHECKED = "#af875f", "#875f5f", "#5f875f", "#d70000"


def draw(board: chess.Board, viewer: chess.Color) -> str:
    """The board with `viewer`'s pieces at the bottom."""
    files = range(8) if viewer == chess.WHITE else range(7, -1, -1)
    lines = [
        f"{rank + 1} " + "".join(_square(board, chess.square(file, rank)) for file in files)
        for rank in reversed(files)
    ]
    for color in chess.COLORS:
        name = "White (capitals)" if color == chess.WHITE else "Black (small letters)"
        checked = color == board.turn and board.is_check()
        lines[-1 if color == viewer else 0] += f"  {name}{', in check' if checked else ''}"
    return "\n".join([*lines, "   " + "  ".join(chess.FILE_NAMES[file] for file in files)])


def _square(board: chess.Board, square: chess.Square) -> str:
    if square == board.king(board.turn) and board.is_check():
        paper = _CHECKED
    elif board.move_stack and square in (board.peek().from_square, board.peek().to_square):
        paper = _MOVED
    else:
        paper = _LIGHT if chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES else _DARK
    piece = board.piece_at(square)
    ink, mark = (_INK[piece.color], piece.symbol()) if piece else ("#444444", ".")
    return f"[{ink} on {paper}] {mark} [/]"
