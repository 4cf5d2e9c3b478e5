"""`.env` files, addresses, amounts and durations, as people write them."""

import pytest

from plyproof._util.settings import read_settings
from plyproof._util.units import parse_address, parse_amount, parse_duration
from plyproof.chain import connect
from plyproof.deploy import deploy
from plyproof.errors import InputError
from tests.support.terminal import cli

KEY = "0x" + bytes(range(1, 33)).hex()
ADDRESS = "0x6370eF2f4Db3611D657b90667De398a2Cc2a370C"
URL = "http://127.0.0.1:1/v2/abc?x=1"
CLEAN = f"PLYPROOF_PRIVATE_KEY={KEY}\nPLYPROOF_RPC_URL={URL}\n"
ENV_FILES = {
    "clean": CLEAN.encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "no last newline": CLEAN.strip().encode(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "joined, two BOMs": b"".join(line.encode("utf-8-sig") for line in CLEAN.splitlines(keepends=True)),
    "Windows-1252": f"# clé\n{CLEAN}".encode("cp1252"),
    "export and quotes": f"export PLYPROOF_PRIVATE_KEY=\"{KEY}\"\nexport PLYPROOF_RPC_URL='{URL}'\n".encode(),
    "curly quotes": f"PLYPROOF_PRIVATE_KEY=\u201c{KEY}\u201d\nPLYPROOF_RPC_URL={URL}\xa0".encode(),
    "spaces and comments": f"\n  PLYPROOF_PRIVATE_KEY = {KEY}  # mine\nPLYPROOF_RPC_URL= {URL} \n".encode(),
    "other programs' lines": f"what is this\nOTHER=${{UNSET}}\n{CLEAN}PLYPROOF_ARENA=\n".encode(),
    "a reference": f"TOKEN=abc\n{CLEAN.replace('/abc', '/${TOKEN}')}".encode(),
}


@pytest.mark.parametrize("content", ENV_FILES.values(), ids=ENV_FILES)
def test_an_env_file_as_people_save_it(tmp_path, home, content):
    (tmp_path / ".env").write_bytes(content)
    assert read_settings() == {"PRIVATE_KEY": KEY, "RPC_URL": URL, "HOME": str(home)}


@pytest.mark.parametrize("value", [f"{KEY}\r", f'"{KEY}"', f"\ufeff{KEY[2:]} "])
def test_what_shells_and_docker_leave_around_a_key(monkeypatch, value):
    monkeypatch.setenv("PLYPROOF_PRIVATE_KEY", value)
    assert connect().own_account.address == ADDRESS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (f'PLYPROOF_PRIVATE_KEY="{KEY}\n'.encode(), "Cannot read PLYPROOF_PRIVATE_KEY"),
        (f"PLYPROOF_PRIVATE_KEY: {KEY}\n".encode(), "Cannot read PLYPROOF_PRIVATE_KEY"),
        (f"set PLYPROOF_PRIVATE_KEY={KEY}\n".encode(), "Cannot read PLYPROOF_PRIVATE_KEY"),
        (f'$env:PLYPROOF_PRIVATE_KEY="{KEY}"\n'.encode(), "Cannot read PLYPROOF_PRIVATE_KEY"),
        (b"PLYPROOF_HOME=elsewhere\n", "PLYPROOF_HOME"),
        (b"A=1\n" + CLEAN.encode("utf-16"), "mixes encodings"),
        (b"PLYPROOF_RPC_URL=http://127.0.0.1:1/${UNSET}", "UNSET}, which is not set"),
        (b"A=" + b"a" * 30_000 + b"\nPLYPROOF_ARENA=" + b"${A}" * 8000, "grows past the limit"),
        (CLEAN.encode() + b"#" * 65_536, "limit of 65,536 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_env_file_that_cannot_be_read_is_not_passed_over(tmp_path, content, words):
    (tmp_path / ".env").write_bytes(content)
    shown = cli("key", "show", status=2)
    assert words in shown.error
    assert KEY[10:30] not in shown.err


def test_the_environment_outranks_the_file_and_a_password_is_literal(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text(f"{CLEAN}PLYPROOF_PASSWORD=' a#${{b}} '\n")
    monkeypatch.setenv("PLYPROOF_RPC_URL", "http://127.0.0.1:2")
    monkeypatch.setenv("PLYPROOF_PRIVATE_KEY", "")
    settings = read_settings()
    assert [settings[name] for name in ("RPC_URL", "PRIVATE_KEY", "PASSWORD")] == [
        "http://127.0.0.1:2",
        KEY,
        " a#${b} ",
    ]


def test_a_virtual_environment_called_env_is_no_settings_file(tmp_path):
    (tmp_path / ".env").mkdir()
    assert list(read_settings()) == ["HOME"]


@pytest.mark.parametrize(
    "text", [ADDRESS, ADDRESS.lower(), ADDRESS.upper(), ADDRESS[2:], f' "{ADDRESS}"\r\n']
)
def test_an_address_in_one_case_or_with_its_checksum(text):
    assert parse_address(text) == ADDRESS


def test_addresses_on_the_command_line(anvil):
    arena = deploy(connect(rpc=anvil), ["fingers"]).arena
    assert (
        cli("audit", "--rpc", anvil, "--arena", arena.lower(), "--player", ADDRESS.upper(), "--json").json[
            "matches"
        ]
        == []
    )
    for option in ("--arena", "--player"):
        mistyped = ADDRESS.replace("eF", "ef")
        assert "fails its checksum" in cli("audit", "--rpc", anvil, option, mistyped, status=2).error
        assert "39 characters" in cli("audit", "--rpc", anvil, option, ADDRESS[:-1], status=2).error
    assert "no contract at" in cli("audit", "--rpc", anvil, "--arena", ADDRESS, status=2).error


@pytest.mark.parametrize(
    ("text", "wei"),
    [("0.01", 10**16), (".5 ETH", 5 * 10**17), ("20gwei", 2 * 10**10), ("1.000000000000000001", 10**18 + 1)],
)
def test_amounts_are_exact(text, wei):
    assert parse_amount(text) == wei


@pytest.mark.parametrize("text", ["", "-1", "0,01", "1e3", "nan", "1 btc", "0.5 wei", "9" * 100])
def test_a_doubtful_amount_is_refused(text):
    with pytest.raises(InputError):
        parse_amount(text)


def test_durations():
    assert [parse_duration(text) for text in ("90", "10m", "1h 30M", "2d")] == [90, 600, 5400, 172_800]
    for text in ("", "1h30", "1.5h", "-1", "1w"):
        with pytest.raises(InputError, match="not a duration"):
            parse_duration(text)
