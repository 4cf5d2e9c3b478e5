"""`plyproof web` as a user starts it."""

import os
import re
import signal
import socket
import subprocess
from urllib.parse import urlencode, urlsplit

import chess
import pytest
import requests
from playwright.sync_api import expect

from plyproof.chain import connect
from plyproof.errors import InputError
from plyproof.web import serve
from tests.support.cli import command
from tests.support.nodes import ROOT
from tests.web.visiting import await_turn, button, follow, forgive_outage, status

MARKUP = "<img src=x onerror=alert(1)>"


def offer_plugins(folder):
    """The example game, with markup in its title, a red counter and no grid, beside one that cannot load."""
    record = folder / "web_games-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: web-games\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[plyproof.games]\nnim = web_games:Nim\nlost = web_games:Lost\n")
    (folder / "web_games.py").write_text(
        f"from plyproof_nim import Nim\nNim.title = {MARKUP!r}\ndraw = Nim.draw\ndel Nim.describe_board\n"
        "Nim.draw = lambda *args: draw(*args).replace('o o', '[#ff0000]o[/] o', 1)\n"
    )
    return os.pathsep.join([str(folder), str(ROOT / "examples" / "nim")])


def test_it_serves_a_plugin_game_on_loopback_and_stops_at_ctrl_c_in_mid_search(visit, console, tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    environment = os.environ | {"PYTHONPATH": offer_plugins(tmp_path)}
    with subprocess.Popen(command("web", "--port", 0), env=environment, **pipes) as server:
        try:
            page = visit(
                re.fullmatch(r"The site is at (http://127\.0\.0\.1:\d+/)\n", server.stdout.readline())[1]
            )
            levels = page.get_by_role("article", name=MARKUP).get_by_label("Difficulty")
            levels.select_option(levels.get_by_role("option").last.get_attribute("value"))
            page.get_by_role("article", name=MARKUP).get_by_role("button").click()
            expect(page.locator("h1")).to_have_text(MARKUP)
            expect(page.locator(".board pre")).to_have_text("a o o b o o o c o o o o")
            assert "rgb(255, 0, 0)" in page.locator(".board pre span").evaluate_all(
                "(spans) => spans.map((span) => getComputedStyle(span).color)"
            )
            plies = 0
            while await_turn(page, plies):
                button(page, "Hint").click()
                page.locator(".board button:has(.tag)").click()
                plies += 2
            expect(status(page)).to_contain_text("You won")
            follow(page, "Audit this match")
            expect(page.get_by_role("heading", name="Every claim is true")).to_be_visible()

            query = {"game": "chess", "position": chess.STARTING_FEN, "depth": 12}
            with socket.create_connection(("127.0.0.1", urlsplit(page.url).port)) as searching:
                searching.sendall(
                    f"GET /api/tree?{urlencode(query)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
                )
                assert requests.get(page.url).ok
                server.send_signal(signal.SIGINT)
                errors = server.communicate(timeout=60)[1]
                assert b"The site is stopping." in searching.makefile("rb").read()
                page.close()
        finally:
            server.kill()
    forgive_outage(console)
    assert (server.returncode, "Traceback" in errors) == (0, False), errors
    assert "On the embedded chain" in errors


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Cannot listen on port {port} of '127.0.0.1': Address already"):
            serve(connect(), "127.0.0.1", port, (), print)
