import os
import signal
import subprocess

import pytest

from plyproof._util.units import format_time
from plyproof.chain import connect
from tests.support.cli import command
from tests.support.matches import new_bot, staged
from tests.support.terminal import cli, outcome

EVERY_CELL = "".join(f"{cell}\n" for cell in range(1, 10))


def moves_of(match=1):
    return [move["move"] for move in cli("audit", match, "--json").json["matches"][0]["moves"]]


def test_a_match_shows_each_reply_with_its_score_its_proof_and_its_gas():
    shown = cli("play", stdin="1\n" + EVERY_CELL)
    assert "the embedded chain" in shown.err
    assert "The bot plays 5: draw.\nThe contract accepted it as optimal at depth 9 (" in shown.out
    assert "wins in 1" in shown.out
    assert "You lose. Match 1 is over: the bot won." in shown.out


def test_a_depth_1_bot_is_beatable_and_honest():
    # At depth 1 the bot takes a win but sees no threat.
    shown = cli("play", "--depth", 1, "--seed", 0, stdin="1\n2\n3\n")
    assert "at depth 1." in shown.out
    assert "You win" in shown.out
    assert "Every claim is true" in cli("audit").out


def test_the_finger_game_warns_that_the_second_mover_wins():
    shown = cli("play", "fingers", stdin="T\n point \n")
    assert "The second mover can always win" in shown.out
    assert "wins in 2" in shown.out
    assert "You lose" in shown.out


def test_a_match_is_resumed_and_listed():
    assert "Resume with: plyproof play --match 1" in cli("play", "--first", "BOT", stdin="quit\n").out
    assert "your move: resume with --match 1" in cli("play", "--list").out
    assert "the player resigned" in cli("play", "--match", 1, stdin="hint\nhelp\nresign\n").out
    assert cli("play", "--list", "--json").json["matches"][0]["ending"] == "player_resigned"
    assert "is over" in cli("play", "--match", 1).out


def test_the_contract_refuses_a_blunder():
    shown = cli("play", "--blunder", 1, stdin="1\n")
    assert "the contract refused it as not optimal" in shown.out
    assert moves_of() == ["1", "5"]


def test_a_seed_repeats_the_choice_among_tied_moves(anvil):
    def opening(seed):
        return cli("play", "--rpc", anvil, "--first", "bot", "--seed", seed, "--json").json["position"]

    assert opening(1) == opening(1)
    assert len({opening(seed) for seed in range(2, 6)}) > 1
    assert len(connect(rpc=anvil).arena.bots()) == 1


def test_bad_moves_get_a_line_each_and_change_nothing():
    shown = cli("play", stdin=f"1\n1\n0\n[red]x\n\n{'9' * 5000}\ndraw\nchallenge\nchallenge x\n").out
    for line in ("Cell 1 is already taken.", "'0' is not a cell", "'[red]x' is not a cell", "no draw by rep"):
        assert line in shown
    assert shown.count("is not a cell") == 3
    assert "is enforced" in shown
    assert moves_of() == ["1", "5"]


@pytest.mark.parametrize(
    "typed",
    [b"\xef\xbb\xbf  A3 \r\nc1\r\n", "a3\r\nC1\r\n".encode("utf-16"), b"1\r9\r", b"\xff\n1\n9"],
    ids=["BOM and CRLF", "UTF-16", "CR", "no last newline"],
)
def test_typed_moves_read_the_same_however_they_are_saved(anvil, typed):
    position = cli("play", "--rpc", anvil, "--json", stdin=typed).json["position"]
    assert position[0] + position[4] + position[8] == "xox"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--depth", 0], "from 1 to 9, not 0"),
        (["--depth", 10], "from 1 to 9, not 10"),
        (["--depth", "deep"], "--depth"),
        (["--extension", 1], "no noisy moves"),
        (["go"], "no game 'go'"),
        (["--first", "you"], "me or bot"),
        (["--mode", "trusted"], "enforced or bonded"),
        (["--blunder", 2], "from 0 to 1"),
        (["--blunder", "nan"], "from 0 to 1"),
        (["--algorithm", "magic"], "no algorithm"),
        (["chess", "--mode", "enforced", "--depth", 3], "Use --mode bonded"),
        (["--match", 1], "Nothing has been played"),
        (["0x" + "ab" * 32], "looks like a private key"),
    ],
)
def test_bad_options_get_one_line_and_send_nothing(arguments, cause):
    refused = cli("play", *arguments, status=2)
    assert cause in refused.error
    assert "abab" not in refused.err
    assert connect().node.head().number == 0


def test_an_unknown_match_or_bot_and_other_terms_are_refused(anvil):
    cli("play", "--rpc", anvil, stdin="1\n")
    for arguments, cause in [
        (["--match", 2], "no match 2"),
        (["--match", -1], "no match -1"),
        (["--bot", 2**40], "no bot"),
        (["--bot", 1, "--depth", 3], "The depth of bot 1 is 9, not 3"),
        (["fingers", "--match", 1], "The game of bot 1 is tictactoe"),
        (["--bot", 1, "--match", 1, "--first", "bot"], "Leave out"),
    ]:
        assert cause in cli("play", "--rpc", anvil, *arguments, status=2).error


def test_leaving_before_the_first_move_opens_no_match():
    assert "no match was opened" in cli("play").out
    assert connect().arena.counts().matches == 0


def test_ctrl_c_leaves_the_match_to_be_resumed():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command("play"), text=True, **pipes) as process:
        process.stdin.write("1\n")
        process.stdin.flush()
        next(line for line in process.stdout if "accepted" in line)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert "--match 1" in process.stdout.read()
        assert process.stderr.read().endswith("\nInterrupted.\n")
    assert moves_of() == ["1", "5"]


def test_a_cheating_chess_bot_is_caught_and_loses_its_bond():
    shown = cli("play", "chess", "--blunder", 1, "--yes", stdin="e4\n").out
    assert "Depth 6, extension 4, bonded" in shown
    for line in ("It is FALSE", "the operator plays", "the claim was refuted", "its bond of", "You win"):
        assert line in shown
    assert "slashed" in cli("bot", "list").out


def test_with_no_terminal_and_no_yes_a_false_claim_is_not_challenged(anvil):
    bonded = ("play", "--rpc", anvil, "--mode", "bonded")
    assert f"plyproof challenge 1 2 --rpc {anvil}" in cli(*bonded, "--blunder", 1, stdin="1\n").out
    assert connect(rpc=anvil).arena.counts().disputes == 0
    assert "the claim was refuted" in cli(*bonded, "--match", 1, stdin="challenge\n").out


def test_enforced_chess_takes_san_and_uci_with_either_colour(anvil):
    shown = cli(
        "play", "chess", "--rpc", anvil, "--mode", "enforced", "--first", "bot", stdin="e5\ng8f6!\n"
    ).out
    assert "You play black" in shown
    assert shown.count("The contract accepted it as optimal at depth 1") == 3


def test_a_closed_standard_input_is_the_end_of_input(anvil):
    done = subprocess.run(
        command("play", "--rpc", anvil), capture_output=True, preexec_fn=lambda: os.close(0)
    )
    assert (done.returncode, b"no match was opened" in done.stdout) == (0, True), done.stderr


def test_the_bot_that_play_runs_on_a_development_node_defends_a_later_challenge(anvil):
    cli("play", "fingers", "--rpc", anvil, "--mode", "bonded", "--blunder", 1, stdin="thumb\n")
    assert cli("challenge", 1, 2, "--rpc", anvil, "--json").json["end"] == "refuted"


def test_a_suggested_command_names_the_embedded_chain_over_the_environment(anvil, monkeypatch):
    monkeypatch.setenv("PLYPROOF_RPC_URL", anvil)
    assert (
        "plyproof play --match 1 --network embedded" in cli("play", "--network", "embedded", stdin="1\n").out
    )


@pytest.mark.parametrize("moves", [("5", "1"), ("5",)], ids=["the player's turn", "the bot's turn"])
def test_a_player_who_leaves_is_told_the_deadline(chain, anvil, monkeypatch, moves):
    def interrupt(_):
        raise KeyboardInterrupt

    bot = new_bot(chain, fee=10**15)
    match = staged(chain, bot, *moves).match
    monkeypatch.setattr("plyproof.play.channels.OnChainChannel.wait", interrupt)
    _, shown = outcome("play", "--match", match.id, "--rpc", anvil, stdin="quit\n")
    assert f"Be back by {format_time(match.moved_at + bot.terms.move_clock)}" in shown.out
