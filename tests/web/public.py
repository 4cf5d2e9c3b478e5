"""A public site, and a visitor who plays on it by signed moves."""

import contextlib
import json
from pathlib import Path

from playwright.sync_api import expect

from tests.support import signing
from tests.web.serving import Site
from tests.web.visiting import button, region, rows, status

PLAIN_NAME = "plain.test"
"""The tests' browser finds it on this machine, and does not take it for a secure context."""


@contextlib.contextmanager
def hosting(chain, **options):
    with signing.serving(chain, **options) as (_, url):
        yield Site(url.rstrip("/"), chain)


def my_turn(page, plies):
    """Wait until the visitor is to move after this many plies. Returns False if the match ends instead."""
    over = status(page).get_by_role("link", name="Play again")
    moved = page.locator(f"main:has(.moves li:nth-child({plies}) .move)") if plies else page.locator("main")
    expect(over.or_(moved.get_by_role("heading", name="Your move", exact=True))).to_be_visible()
    return not over.is_visible()


def play_out(page, move):
    """Call `move(page)` at each of the visitor's turns, until the match is over."""
    expect(status(page).get_by_role("heading", name="Your move", exact=True)).to_be_visible()
    plies = rows(page).count()
    while my_turn(page, plies):
        move(page)
        plies += 2


def first_free_cell(page):
    page.locator(".stage .cell.open").first.click()


def proof(page):
    return region(page, "Proof")


def download(page):
    """The transcript's file, in the current folder under the name that the page gave it."""
    with page.expect_download() as started:
        button(page, "Download the transcript").click()
    started.value.save_as(path := Path(started.value.suggested_filename).resolve())
    return path


def moves_in(path):
    return [ply["move"] for ply in json.loads(path.read_text())["moves"]]


def audit_command(page):
    """The arguments of the command that the page gives."""
    program, *arguments = proof(page).locator("code").inner_text().split()
    assert program == "plyproof"
    return arguments
