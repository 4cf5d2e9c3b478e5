"""The player signs one line of each match, whatever is run again, killed or copied."""

import json
import shutil
from pathlib import Path

import pytest

from plyproof._util.database import Database
from plyproof.chain.contracts.records import HOUR
from plyproof.chain.tx.keys import player_key_path
from plyproof.chain.tx.sender import Sender
from plyproof.errors import InputError
from plyproof.play import play_at
from plyproof.play.channels import OnChainChannel
from plyproof.play.opponents import RemoteHost
from plyproof.signed import continue_on_chain, read_transcript, write_transcript
from plyproof.signed.player_store import key_of
from plyproof.signed.protocol import Unreachable
from tests.support.matches import new_bot, pass_time
from tests.support.nodes import rpc
from tests.support.signing import line, serving
from tests.support.terminal import cli

pytestmark = pytest.mark.usefixtures("no_patience")
MATCH, COPY = Path("match.json"), Path("copy.json")


@pytest.fixture
def url(chain):
    new_bot(chain, mode="bonded")
    with serving(chain) as (_, url):
        yield url


@pytest.fixture
def session(chain, url):
    """At ply 2, of which there is a copy."""
    session = play_at(url, chain, save=MATCH)
    session.play("1")
    shutil.copy(MATCH, COPY)
    return session


@pytest.fixture
def sent(monkeypatch):
    """The player's signatures after ply 2, which a silent site takes."""
    signatures = set()

    def take(_site, _opening, request):
        if request.ply == 2:
            signatures.add(request.signature)
        raise Unreachable("The site is silent.")

    monkeypatch.setattr(RemoteHost, "act", take)
    return signatures


def move_home(monkeypatch):
    """To another machine, with nothing but the key."""
    Path("elsewhere").mkdir()
    shutil.copy(player_key_path(), "elsewhere")
    monkeypatch.setenv("PLYPROOF_HOME", "elsewhere")


def moves(path):
    return [ply["move"] for ply in json.loads(path.read_text())["moves"]]


@pytest.mark.parametrize("path", [MATCH, COPY])
def test_a_resume_goes_on_in_the_continued_match(chain, anvil, url, session, path, monkeypatch):
    continued = session.continue_on_chain()
    # Only the ledger tells the copy.
    move_home(monkeypatch)
    play = ("play", "--url", url, "--rpc", anvil, "--arena", chain.arena.address)
    shown = cli(*play, "--save", path, "--json", stdin="2\n").json
    assert (shown["id"], shown["plies"], chain.arena.match(continued.id).ply) == (continued.id, 4, 4)
    assert moves(path) == ["1", "5"]


def test_a_match_that_was_won_on_time_stays_won(chain, anvil, monkeypatch):
    new_bot(chain, mode="bonded")
    with serving(chain) as (_, url):
        play = ("play", "--url", url, "--rpc", anvil, "--save", MATCH, "--yes", "--json")
        cli(*play, stdin="1\n")
    monkeypatch.setattr(OnChainChannel, "wait", lambda _: pass_time(anvil, 2 * HOUR))
    assert cli(*play, stdin="2\n").json["ending"] == "bot_timed_out"
    monkeypatch.setattr(RemoteHost, "act", lambda *_: pytest.fail("The site was asked."))
    assert cli(*play, stdin="7\n").json["ending"] == "bot_timed_out"


def test_no_move_is_signed_while_a_continuation_may_land(chain, anvil, url, session, monkeypatch):
    def killed(*_):
        assert json.loads(MATCH.read_text())["continuing"]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Sender, "send", killed)
        with pytest.raises(KeyboardInterrupt):
            session.continue_on_chain()
    for each in (session, play_at(url, chain, save=MATCH), play_at(url, chain, save=COPY)):
        with pytest.raises(InputError, match="no more moves are signed"):
            each.move("2")
        with pytest.raises(InputError, match="no more moves are signed"):
            each.resign()

    play = ("play", "--url", url, "--rpc", anvil, "--save", COPY)
    assert "plyproof continue copy.json" in cli(*play, stdin="2\n").out
    assert cli(*play, "--yes", "--json").json["id"] == chain.arena.continued_as(session.signed.opening_hash)
    assert moves(MATCH) == moves(COPY) == ["1", "5"]


def test_a_player_who_cannot_pay_to_continue_plays_on(chain, anvil, session):
    rpc(anvil, "anvil_setBalance", chain.signer("player").address, "0x0")
    with pytest.raises(InputError, match="Fund it"):
        session.continue_on_chain()
    assert session.play("2").ply == 4


@pytest.mark.parametrize("path", [MATCH, COPY])
def test_of_two_runs_at_once_only_the_first_signs(chain, url, session, path):
    other = play_at(url, chain, save=path)
    session.move("2")
    with pytest.raises(InputError, match="nothing was signed"):
        other.move("9")
    assert other.await_bot() == session.await_bot()
    assert moves(path) == ["1", "5", "2", "3"]


def test_a_run_signs_nothing_once_another_has_continued(chain, url, session):
    play_at(url, chain, save=COPY).continue_on_chain()
    with pytest.raises(InputError, match="nothing was signed"):
        session.move("2")


@pytest.mark.parametrize("action", ["2", "resign"])
def test_an_old_copy_signs_nothing_new_for_a_site_that_hides_the_rest(anvil, url, session, sent, action):
    play = ("play", "--url", url, "--rpc", anvil, "--save")
    status = 3 if action == "2" else 0
    cli(*play, MATCH, stdin=f"{action}\n", status=status)
    cli(*play, COPY, stdin="9\n", status=status)
    assert len(sent) == 1
    assert COPY.read_text() == MATCH.read_text()


def test_an_old_copy_on_another_machine_catches_up_from_the_site(chain, url, session, monkeypatch):
    session.play("2")
    move_home(monkeypatch)
    assert play_at(url, chain, save=COPY).signed.history == session.signed.history


def test_an_old_copy_is_continued_from_the_last_signed_ply(chain, session):
    session.play("2")
    assert continue_on_chain(chain, read_transcript(COPY), key_of(chain, session.match.player)).ply == 4


def test_an_old_copy_does_not_take_back_a_resignation(chain, session):
    session.resign()
    with pytest.raises(InputError, match="the player resigned"):
        continue_on_chain(chain, read_transcript(COPY), key_of(chain, session.match.player))


def test_another_answer_of_the_bots_is_kept_and_not_played_on(chain, url, session):
    signed = session.signed
    start = signed.opened(signed.domain, signed.bot, signed.game, signed.opening)
    write_transcript(line(chain, start, "1", "2", key=key_of(chain, session.match.player)), COPY)
    with pytest.raises(InputError, match="another line"):
        play_at(url, chain, save=COPY)
    assert moves(COPY) == ["1", "2"]


def test_each_side_waits_for_its_store_once_in_a_move(session, monkeypatch):
    writes, writing = [], Database.writing

    def noted(database, *, durable=True):
        if (name := database.path.stem.partition("-")[0]) in ("player", "signed"):
            writes.append((name, durable))
        return writing(database, durable=durable)

    monkeypatch.setattr(Database, "writing", noted)
    session.play("2")
    assert writes == [("player", True), ("signed", False), ("signed", True), ("player", False)]


def test_two_new_matches_never_share_a_file(chain, url):
    first, second = (play_at(url, chain, save=MATCH) for _ in range(2))
    first.play("1")
    with pytest.raises(InputError, match="Another run has begun"):
        second.move("9")
    assert moves(MATCH) == ["1", "5"]
