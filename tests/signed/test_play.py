"""`play --url` and `play --signed`."""

import json
import stat
from pathlib import Path

import pytest

from plyproof.audit import audit
from plyproof.bot import retire
from plyproof.chain import connect
from plyproof.chain.contracts.records import Ending
from plyproof.host.answers import Host
from plyproof.play import play_at, start_match
from plyproof.play.channels import OnChainChannel
from plyproof.play.opponents import RemoteHost
from plyproof.signed import read_transcript
from plyproof.signed.protocol import NoAnswer
from tests.support.matches import new_bot, pass_time, play_at_random
from tests.support.nodes import free_port
from tests.support.processes import eventually
from tests.support.signing import serving
from tests.support.terminal import cli

pytestmark = pytest.mark.usefixtures("no_patience")
EVERY_CELL = "".join(f"{cell}\n" for cell in range(1, 10))


def test_a_player_with_no_key_and_no_ether_plays_and_the_operator_records(chain, anvil, home):
    new_bot(chain), new_bot(chain, "fingers", mode="bonded")
    with serving(chain) as (_, url):
        first = cli("play", "--url", f"{url}play/1", "--rpc", anvil, "--json", stdin=EVERY_CELL)
        second = cli(
            "play", "fingers", "--url", url, "--rpc", anvil, "--first", "bot", stdin="thumb\nindex\npinky\n"
        )
        eventually(lambda: chain.arena.counts().matches == 2)
    assert "Made a key" in first.err
    assert "Made a key" not in second.out
    assert "will record the match within a minute" in second.out
    assert stat.S_IMODE((home / "player.key").stat().st_mode) == 0o600
    assert (home / "player.key").read_text().strip()[2:] not in first.err

    (player,) = {match.player for match in chain.arena.matches()}
    assert (chain.node.balance(player), chain.node.nonce(player)) == (0, 0)
    assert cli("audit", "--file", first.json["transcript"], "--rpc", anvil, "--json").json["on_ledger"]


def test_a_match_survives_both_sides_stopping(chain, anvil):
    new_bot(chain)
    port = free_port()
    play = ("play", "--url", f"http://127.0.0.1:{port}", "--rpc", anvil)
    with serving(chain, port):
        cli(*play, stdin="1\n")
    silent = cli(*play, stdin="2\n", status=3)
    assert "Continue on chain" in silent.err
    with serving(connect(rpc=anvil), port):
        resumed = cli(*play, "--json", stdin="4\n")
        assert (resumed.json["position"], resumed.json["result"]) == ("xxoxo.o..", "bot")
        assert "Resuming" not in cli(*play).out


def test_a_silent_bot_loses_on_time(chain, anvil, monkeypatch):
    bot = new_bot(chain, fee=10**15)
    with serving(chain) as (_, url):
        cli("play", "--url", url, "--rpc", anvil, "--save", "match.json", stdin="1\n")
    monkeypatch.setattr(OnChainChannel, "wait", lambda _: pass_time(anvil, 3601))
    ended = cli(
        "play", "--url", url, "--rpc", anvil, "--save", "match.json", "--yes", "--json", stdin="2\n"
    ).json
    assert (ended["id"], ended["plies"], ended["ending"]) == (1, 3, "bot_timed_out")
    assert chain.arena.credit(chain.signer("player").address) == bot.terms.fee


def test_the_player_stops_when_the_bot_retires(chain):
    bot = new_bot(chain, mode="bonded")
    with serving(chain) as (_, url):
        session = play_at(url, chain)
        session.play("1")
        retire(chain, bot.id)
        eventually(lambda: session.refresh() or session.over)
    assert session.ending is Ending.BOT_RETIRED
    assert session.continue_on_chain().ending is Ending.BOT_RETIRED


@pytest.mark.parametrize("mode", ["enforced", "bonded"])
def test_a_false_claim_is_caught_on_arrival_and_refuted(chain, anvil, mode):
    new_bot(chain, mode=mode)
    with serving(chain, blunder=1) as (_, url):
        declined = cli("play", "--url", url, "--rpc", anvil, "--save", "kept.json", stdin="1\n").out
        assert "FALSE" in declined
        assert "plyproof challenge --file kept.json" in declined
        ended = cli("play", "--url", url, "--rpc", anvil, "--yes", "--json", stdin="1\n").json
    assert (ended["result"], ended["ending"]) == ("player", "refuted")


@pytest.mark.parametrize(
    "forge",
    [
        lambda document: document["moves"][-1].update(score=1),
        lambda document: document["moves"][-1].update(move="1"),
        lambda document: document["signatures"].update(bot=document["signatures"]["player"]),
        lambda document: document.update(moves="none"),
    ],
)
def test_an_answer_that_is_not_valid_is_never_kept(chain, monkeypatch, forge):
    new_bot(chain)
    view = Host.view

    def forged(host, stored):
        hosted = view(host, stored)
        if len(hosted.transcript["moves"]) == 4:
            forge(hosted.transcript)
        return hosted

    monkeypatch.setattr(Host, "view", forged)
    with serving(chain) as (_, url):
        session = play_at(url, chain, save=Path("match.json"))
        session.play("1")
        with pytest.raises(NoAnswer, match="not valid"):
            session.play("2")
    assert read_transcript(Path("match.json")).ply == 3
    assert session.continue_on_chain().bot_to_move


def test_the_sites_word_is_confirmed_or_refused(chain, anvil, monkeypatch):
    new_bot(chain)
    with serving(chain) as (_, url):
        true = RemoteHost(url).info()
        play = ("play", "--url", url, "--rpc", anvil)
        for change, status, cause in [
            ({"chain_id": 1}, 2, "The site is on chain id 1"),
            ({"arena": chain.arena.bot(1).terms.game}, 3, "unknown code"),
            ({"expires": 1}, 2, "no time to appeal"),
            ({"bots": [true.bots[0].model_copy(update={"id": 7})]}, 2, "no bot 7"),
        ]:
            monkeypatch.setattr(Host, "info", lambda *_, change=change: true.model_copy(update=change))
            assert cause in cli(*play, status=status).error
        monkeypatch.setattr(Host, "info", lambda *_: true)
        assert "no such bot. Its bots are: 1 (tictactoe)" in cli(*play, "chess", status=2).error
    assert "not a plyproof site" in cli("play", "--url", anvil, status=3).error
    assert "must be http" in cli("play", "--url", "example.org", status=2).error
    assert "secret" not in cli("play", "--url", url.replace("//", "//me:secretword@"), status=3).err


def test_a_file_that_is_not_this_match_is_never_overwritten():
    Path("notes.json").write_text(json.dumps({"mine": 1}))
    assert (
        "not a plyproof transcript"
        in cli("play", "--signed", "--save", "notes.json", stdin="1\n", status=2).error
    )
    assert json.loads(Path("notes.json").read_text()) == {"mine": 1}


def test_the_local_bot_plays_by_signed_moves_and_is_recorded_in_one_transaction():
    cli("play", "--signed", stdin="1\n")
    chain = connect()
    assert chain.arena.counts().matches == 0
    ended = cli("play", "--signed", "--json", stdin="resign\n").json
    assert (ended["id"], ended["plies"], ended["ending"]) == (1, 2, "player_resigned")
    assert cli("audit", "--file", ended["transcript"], "--json").json["on_ledger"]

    session = play_at_random(start_match(chain, "fingers", signed=True, bot_first=True))
    assert session.record().history == session.signed.history
    assert audit(chain).exit_status == 0
    assert "refuted" in cli("play", "--signed", "--mode", "bonded", "--blunder", 1, "--yes", stdin="1\n").out
