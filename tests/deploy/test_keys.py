"""Keys, keystores and `plyproof key`. No output may hold a key."""

import hashlib
import json
import os
import stat
from functools import partial

import pytest
from Crypto.Cipher import AES
from eth_account import Account
from eth_hash.auto import keccak

from plyproof._util import redaction
from plyproof.chain import Options, connect
from plyproof.chain.tx import keys
from plyproof.errors import InputError
from tests.support.terminal import cli as run_cli

KEY = bytes(range(1, 33)).hex()
ADDRESS = "0x6370eF2f4Db3611D657b90667De398a2Cc2a370C"
PASSWORD = "pässword"
# From `cast wallet import`, version 1.7.1.
FOUNDRY = {
    "crypto": {
        "cipher": "aes-128-ctr",
        "cipherparams": {"iv": "b1593b7d6a95d69832ccd1b6dbda9f07"},
        "ciphertext": "3e3b76fb5728209678a27ea87fb6bb801e66433c384acbbf7505859f4275fa7a",
        "kdf": "scrypt",
        "kdfparams": {
            "dklen": 32,
            "n": 8192,
            "p": 1,
            "r": 8,
            "salt": "9d41593e0b56309d75465b661da5ede926aa99869ae6a8da27a0240f19981f6f",
        },
        "mac": "a3a6958883afc85e43dbc78e94b1e2cb38eeee9b5c5b499834dcdd6616981098",
    },
    "id": "63a4852d-4af1-4264-a105-b4b5dac1b257",
    "version": 3,
}
standard_encrypt = Account.encrypt


def like_geth(kdf="scrypt", key=KEY, password=PASSWORD):
    """A keystore in geth's layout, made without the library that opens it."""
    salt, iv = b"s" * 32, b"i" * 16
    if kdf == "scrypt":
        costs = {"n": 16, "r": 8, "p": 6}
        derived = hashlib.scrypt(password.encode(), salt=salt, dklen=32, **costs)
    else:
        costs = {"c": 100, "prf": "hmac-sha256"}
        derived = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, costs["c"])
    text = AES.new(derived[:16], AES.MODE_CTR, nonce=b"", initial_value=iv).encrypt(bytes.fromhex(key))
    crypto = {"cipher": "aes-128-ctr", "ciphertext": text.hex(), "cipherparams": {"iv": iv.hex()}}
    crypto |= {"kdf": kdf, "kdfparams": costs | {"dklen": 32, "salt": salt.hex()}}
    crypto["mac"] = keccak(derived[16:] + text).hex()
    address = Account.from_key(key.rjust(64, "0")).address[2:].lower()
    return {"address": address, "crypto": crypto, "id": FOUNDRY["id"], "version": 3}


def altered(**fields):
    keystore = like_geth()
    return keystore | {"crypto": keystore["crypto"] | fields}


def cli(*arguments, **options):
    shown = run_cli(*arguments, **options)
    assert KEY[8:40] not in (shown.out + shown.err).lower()
    assert PASSWORD not in shown.out + shown.err
    return shown


@pytest.fixture(autouse=True)
def fresh_and_quick(monkeypatch):
    """Nothing is hidden because an earlier test hid it, and new keystores are cheap to open."""
    monkeypatch.setattr(redaction, "_secrets", set())
    monkeypatch.setattr(Account, "encrypt", partial(standard_encrypt, iterations=16))


@pytest.fixture
def save(tmp_path):
    def write(content, name="file"):
        content = json.dumps(content) if isinstance(content, dict) else content
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def test_a_new_key_is_private_strongly_encrypted_and_never_replaced(home, monkeypatch, anvil):
    monkeypatch.setattr(Account, "encrypt", standard_encrypt)
    monkeypatch.setenv("PLYPROOF_PASSWORD", PASSWORD)
    made = cli("key", "new", "--json").json
    path = home / "keystore.json"
    before = path.read_text()
    assert (made["keystore"], stat.S_IMODE(path.stat().st_mode)) == (str(path), 0o600)
    assert json.loads(before)["crypto"]["kdfparams"]["n"] >= 2**18
    assert cli("key", "show", "--rpc", anvil, "--json").json == {
        "address": made["address"],
        "balance": "0",
        "credit": "0",
    }
    for words in (["new"], ["import"]):
        assert "would be lost" in cli("key", *words, stdin=KEY, status=2).error
    assert path.read_text() == before


def test_show_gives_the_balance_and_a_link(sepolia):
    shown = cli("key", "show", "--rpc", sepolia)
    assert f"{ADDRESS}  https://sepolia.etherscan.io/address/{ADDRESS}\nBalance  1 ETH" in shown.out


def test_a_new_key_needs_a_password(home, save):
    assert "needs a password" in cli("key", "new", status=2).error
    assert "not be empty" in cli("key", "new", "--password-file", save("\n"), status=2).error
    assert list(home.iterdir()) == []


def test_a_password_given_as_a_files_name_is_not_repeated():
    assert "not the password" in cli("key", "new", "--password-file", PASSWORD, status=2).error


def test_a_password_that_is_not_utf_8(home, monkeypatch):
    monkeypatch.setenv("PLYPROOF_PASSWORD", os.fsdecode(b"caf\xe9"))
    cli("key", "import", stdin=KEY)
    assert Account.decrypt((home / "keystore.json").read_text(), b"caf\xe9").hex() == KEY


def test_a_key_in_the_environment_outranks_the_usual_keystore_but_not_a_named_one(monkeypatch, save, anvil):
    monkeypatch.setenv("PLYPROOF_PASSWORD", PASSWORD)
    monkeypatch.setenv("PLYPROOF_PRIVATE_KEY", KEY)
    made = cli("key", "new", "--json")
    assert "PLYPROOF_PRIVATE_KEY is set" in made.err
    assert connect(rpc=anvil).own_account.address == ADDRESS
    named = cli("key", "show", "--rpc", anvil, "--json", "--keystore", made.json["keystore"])
    assert named.json["address"] == made.json["address"]


SAVED_KEYS = {
    "bare": KEY.encode(),
    "0x and CRLF": f"0x{KEY}\r\n".encode(),
    "upper case": f"0X{KEY.upper()}".encode(),
    "BOM": f"0x{KEY}\n".encode("utf-8-sig"),
    "UTF-16": f"0x{KEY}\r\n".encode("utf-16"),
    "quotes": f"\n  '0x{KEY}' \n\n".encode(),
    "from a web page": f"\u201c{KEY}\u200b\u201d\xa0".encode(),
}


@pytest.mark.parametrize("content", SAVED_KEYS.values(), ids=SAVED_KEYS)
def test_a_key_as_people_save_it(save, content, tmp_path):
    password = ("--password-file", save(PASSWORD, "password"))
    assert (
        cli("key", "import", save(content), "--keystore", "a", *password, "--json").json["address"] == ADDRESS
    )
    assert (
        cli("key", "import", "--keystore", "b", *password, "--json", stdin=content).json["address"] == ADDRESS
    )
    assert keys.unlock(tmp_path / "b", PASSWORD).key.hex() == KEY
    assert KEY not in (tmp_path / "b").read_text()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (KEY[1:], "63 hex digits"),
        (KEY + "0", "65 hex digits"),
        (KEY[:32] + " " + KEY[32:], "not hex digits"),
        (KEY[:-1] + "O", "not hex digits"),
        ("0" * 64, "outside the range"),
        ("f" * 64, "outside the range"),
    ],
)
def test_a_wrong_key_gives_no_other_account(monkeypatch, anvil, text, words):
    assert words in cli("key", "import", stdin=text, status=2).error
    monkeypatch.setenv("PLYPROOF_PRIVATE_KEY", text)
    assert words in cli("key", "show", "--rpc", anvil, status=2).error


@pytest.mark.parametrize("name", ["KEYSTORE", "PASSWORD_FILE", "ARENA", "MAX_FEE", "RPC_URL"])
def test_a_key_in_the_wrong_variable_is_not_repeated(monkeypatch, save, anvil, name):
    monkeypatch.setenv("PLYPROOF_RPC_URL", anvil)
    monkeypatch.setenv("PLYPROOF_KEYSTORE", str(save(like_geth())))
    monkeypatch.setenv("PLYPROOF_PASSWORD", PASSWORD)
    monkeypatch.setenv(f"PLYPROOF_{name}", f"0x{KEY}")
    assert KEY[:12] not in cli("key", "show", status=2).error


@pytest.mark.parametrize(
    "words", [["import", KEY], ["import", f"0x{KEY[1:]}"], ["show", f"--keystore=0x{KEY}"]]
)
def test_a_key_as_an_argument_is_refused(words):
    assert "looks like a private key" in cli("key", *words, status=2).error


KEYSTORES = {
    "Foundry": FOUNDRY,
    "scrypt": like_geth(),
    "pbkdf2": like_geth("pbkdf2"),
    "Crypto": json.dumps(like_geth()).replace('"crypto"', '"Crypto"'),
    "0x address": like_geth() | {"address": ADDRESS},
    "indented, CRLF, BOM": json.dumps(FOUNDRY, indent=4).replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": json.dumps(like_geth()).encode("utf-16"),
}


@pytest.mark.parametrize("content", KEYSTORES.values(), ids=KEYSTORES)
def test_other_tools_keystores_open_and_import(home, save, content):
    path, password = save(content), save(PASSWORD, "password")
    assert keys.own_account({}, path, password, None).address == ADDRESS
    assert cli("key", "import", path, "--password-file", password, "--json").json["address"] == ADDRESS
    assert Account.decrypt((home / "keystore.json").read_text(), PASSWORD).hex() == KEY


@pytest.mark.parametrize("stored", ["x\N{SUPERSCRIPT TWO}\N{MICRO SIGN}", "x2\N{GREEK SMALL LETTER MU}"])
def test_a_password_as_geth_keeps_it_and_as_ethers_normalises_it(save, stored):
    path = save(like_geth(password=stored))
    assert keys.unlock(path, "x\N{SUPERSCRIPT TWO}\N{MICRO SIGN}").key.hex() == KEY
    with pytest.raises(InputError, match="Wrong password"):
        keys.unlock(path, "x\N{SUPERSCRIPT THREE}\N{MICRO SIGN}")


def test_an_old_keystore_without_its_leading_zero_and_one_with_no_password(save):
    assert keys.unlock(save(like_geth(key=KEY[2:])), PASSWORD).key.hex() == "00" + KEY[2:]
    assert keys.own_account({}, save(like_geth(password="")), save("", "password"), None).address == ADDRESS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (altered(cipherparams={"iv": "00" * 16}), "not that of the address"),
        (altered(cipher="aes-128-cbc"), "aes-128-ctr"),
        (like_geth() | {"version": 4}, "version 3"),
        (altered(ciphertext="xyz"), "damaged"),
        (altered(kdfparams={"n": 3, "r": 8, "p": 1, "dklen": 32, "salt": "00"}), "damaged"),
        (altered(kdfparams={"n": 2**40, "r": 8, "p": 1, "dklen": 32, "salt": "00"}), "more memory or time"),
        (altered(kdfparams={"n": 2, "N": 2**40, "r": 8, "p": 1, "dklen": 32}), "more memory or time"),
        (altered(kdf="pbkdf2", kdfparams={"c": 10**12, "dklen": 32}), "more memory or time"),
        ({"privateKey": KEY}, "not an Ethereum keystore"),
        (f'{{"key": 0x{KEY}}}', "not JSON"),
        ('{"a":' * 10_000 + "1" + "}" * 10_000, "keystore"),
        (json.dumps(FOUNDRY) + " " * 65_536, "limit of 65,536 bytes"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_bad_keystore_is_refused(home, save, monkeypatch, content, words):
    monkeypatch.setenv("PLYPROOF_PASSWORD", PASSWORD)
    assert words in cli("key", "import", save(content), status=2).error
    assert list(home.iterdir()) == []


def test_endless_input_is_refused():
    assert "limit of 65,536 bytes" in cli("key", "import", "/dev/zero", status=2).error
    assert "limit of 65,536 bytes" in cli("key", "import", stdin="0" * 10**6, status=2).error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["", "\n", "\r\n", " \t\n", "\n\nnotes\n"])
def test_a_password_file_as_people_save_it(save, encoding, end):
    password = save((PASSWORD + end).encode(encoding), "password")
    assert keys.own_account({}, save(like_geth()), password, None).address == ADDRESS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("password", ["é", "café", "§£€$!ß1"])
def test_a_short_password_is_enough_to_tell_its_encoding(save, encoding, password):
    keystore, file = save(like_geth(password=password)), save(password.encode(encoding), "password")
    assert keys.own_account({}, keystore, file, None).address == ADDRESS


def test_a_password_from_the_environment_or_a_prompt(save, monkeypatch):
    path = save(like_geth(password=" 'spaced' "))
    assert (
        connect(options=Options(keystore=path, ask_password=lambda _: " 'spaced' \n")).own_account.address
        == ADDRESS
    )
    monkeypatch.setenv("PLYPROOF_PASSWORD", " 'spaced' \r\n")
    assert connect(options=Options(keystore=path)).own_account.address == ADDRESS


def test_a_wrong_or_missing_password_is_called_so(save):
    with pytest.raises(InputError, match="Wrong password for the keystore"):
        keys.unlock(save(FOUNDRY), "password")
    assert "needs a password" in cli("key", "show", "--keystore", save(FOUNDRY), status=2).error
