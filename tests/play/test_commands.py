"""What can be typed in a match besides a move."""

import io

import chess.pgn
import pytest

from plyproof.analysis import analyze
from tests.support.nim import Nim, install
from tests.support.terminal import cli


@pytest.mark.parametrize("options", [[], ["--signed", "--first", "bot"]], ids=["on chain", "signed"])
def test_the_moves_the_fen_the_pgn_and_a_flipped_board(options):
    typed = f"moves\npgn\n{'Nf6' if options else 'Nf3'}\nmoves\nFEN\nflip\nhelp\npgn\n"
    out = cli("play", "chess", "--depth", 2, *options, stdin=typed).out
    game = chess.pgn.read_game(io.StringIO(out[out.rindex("[Event ") :]))
    last = game.end()
    assert len(list(game.mainline())) == (3 if options else 2)
    assert f"moves\n1. {game.next().san()} {game.next().next().san()}" in out
    assert f"FEN\n{last.board().fen()}\n" in out
    assert last.eval().pov(not last.turn()).score() == analyze("chess", last.parent.board(), depth=2).score
    assert (last.parent.eval(), game.headers["Black" if options else "White"]) == (None, "You")
    before, after = out.split("flip\n", 1)
    files = ["a  b  c  d  e  f  g  h", "h  g  f  e  d  c  b  a"][:: -1 if options else 1]
    assert [(text in before, text in after) for text in files] == [(True, False), (False, True)]


class Wordy(Nim):
    """Two of its moves have the names of commands."""

    names = {(2, 1): "draw", (0, 2): "quit"}  # noqa: RUF012

    def format_move(self, move):
        return self.names.get(move) or super().format_move(move)

    def parse_move(self, position, text):
        meant = next((move for move, name in self.names.items() if name == text), None)
        return super().parse_move(position, Nim().format_move(meant) if meant else text)


@pytest.mark.parametrize("name", ["draw", "quit"])
def test_a_move_goes_before_a_command_of_its_name_and_a_slash_reaches_the_command(name, monkeypatch):
    install(monkeypatch, Wordy())
    out = cli("play", "nim", "--depth", 1, stdin=f"/draw\nposition\n{name}\nmoves\n/quit\nhelp\n").out
    assert "Nim has no draw by repetition." in out
    assert "position\n2,3,4\n" in out
    assert f"moves\n1. {name} " in out
    assert "give up" not in out
