"""The key that signs a player's moves. It needs no ether, so one is made for a player who has none."""

from pathlib import Path

from eth_account.signers.local import LocalAccount
from filelock import FileLock

from plyproof.chain import Connection
from plyproof.errors import InputError
from plyproof.files import home, read_text, write_text
from plyproof.reporting import Report
from plyproof.tx.keys import KEYSTORE_LIMIT, new_account, parse_key


def key_path() -> Path:
    return home() / "player.key"


def key_for_new_match(chain: Connection, report: Report) -> LocalAccount:
    """The user's own key, or else the one that is kept for this, which is made now if there is none."""
    if chain.traits.holds_all_keys:
        return chain.signer("player")
    if chain.own_account:
        return chain.own_account
    with FileLock(f"{key_path()}.lock"):
        if not key_path().exists():
            write_text(key_path(), f"0x{bytes(new_account().key).hex()}\n", private=True)
            report(
                f"Made a key to sign your moves, and kept it unencrypted in {key_path()}. It needs no ether."
            )
    return _kept_key()


def key_of(chain: Connection, address: str) -> LocalAccount:
    """The key that signed an earlier transcript."""
    if key_path().exists() and (kept := _kept_key()).address == address:
        return kept
    if (chain.local or chain.own_account) and (key := chain.signer("player")).address == address:
        return key
    raise InputError(f"This match is signed by {address}, whose key is not here. Name it with --keystore.")


def _kept_key() -> LocalAccount:
    return parse_key(read_text(key_path(), KEYSTORE_LIMIT, "player's key"), str(key_path()))
