"""`plyproof key`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyproof.cli.output import note, print_json, say
from plyproof.cli.target import Json, Keystore, PasswordFile, Target, ask_password, on_chain
from plyproof.errors import InputError

if TYPE_CHECKING:
    from plyproof.chain.tx.account import Account

app = typer.Typer(help="Make, import or show the key that signs on real networks.", no_args_is_help=True)


@app.command()
def new(keystore: Keystore = None, password_file: PasswordFile = None, as_json: Json = False) -> None:
    """Make a key, and keep it in an encrypted keystore."""
    from plyproof.chain.tx.keys import new_account

    _save(new_account(), _vacant(keystore), password_file, as_json)


@app.command("import")
def import_key(
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]",
            help="A geth or Foundry keystore, or a file with the key. By default it is asked for.",
        ),
    ] = None,
    keystore: Keystore = None,
    password_file: PasswordFile = None,
    as_json: Json = False,
) -> None:
    """Put an existing key in an encrypted keystore. An imported keystore keeps its password."""
    from getpass import getpass

    from plyproof._util.files import decode, read_text
    from plyproof.chain.tx import keys

    path = _vacant(keystore)
    if source:
        text = read_text(source, keys.KEYSTORE_LIMIT, "key file")
        if text.lstrip().startswith("{"):
            password = _password(source, password_file)
            _save(keys.unlock(source, password), path, None, as_json, password)
            return
    elif sys.stdin.isatty():
        try:
            text = getpass("Private key: ")
        except EOFError:
            raise typer.Abort from None
    else:
        piped = sys.stdin.buffer.read(keys.KEYSTORE_LIMIT + 1)
        if len(piped) > keys.KEYSTORE_LIMIT:
            raise InputError(f"The input is larger than the limit of {keys.KEYSTORE_LIMIT:,} bytes.")
        text = decode(piped)
    _save(keys.parse_key(text, str(source or "the input")), path, password_file, as_json)


@app.command()
@on_chain(signs=True)
def show(target: Target, as_json: Json = False) -> None:
    """Show the account's address, its balance, and what the arena owes it."""
    from plyproof._util.units import format_ether

    chain = target.connect()
    own = chain.own_account if chain.traits.holds_all_keys else None
    address = own.address if own else chain.sender("player").address
    balance = chain.node.balance(address)
    credit = chain.arena.credit(address) if chain.has_arena() else 0
    if as_json:
        print_json({"address": address, "balance": str(balance), "credit": str(credit)})
        return
    say(f"Address  {address}  {chain.link('address', address) or ''}".rstrip())
    if own:
        note("The embedded chain uses accounts of its own. Add --network to see this one's balance.")
        return
    say(f"Balance  {format_ether(balance)}")
    if credit:
        say(f"Credit   {format_ether(credit)}, which `plyproof withdraw` collects")


def _vacant(keystore: Path | None) -> Path:
    from plyproof._util.settings import read_settings
    from plyproof.chain.tx.keys import keystore_path, refuse_to_replace

    path = keystore_path(read_settings(), keystore)
    refuse_to_replace(path)
    return path


def _password(keystore: Path, password_file: Path | None, *, twice: bool = False) -> str:
    from plyproof._util.settings import read_settings
    from plyproof.chain.tx.keys import password_for

    ask = _ask_twice if twice else ask_password
    return password_for(keystore, read_settings(), password_file, ask if sys.stdin.isatty() else None)


def _ask_twice(keystore: Path) -> str:
    password = ask_password(keystore)
    note("Once more, to be sure.")
    if ask_password(keystore) != password:
        raise InputError("The two passwords differ. Nothing was saved.")
    return password


def _save(
    account: "Account",
    path: Path,
    password_file: Path | None,
    as_json: bool,
    password: str | None = None,
) -> None:
    from plyproof._util.settings import read_settings
    from plyproof.chain.tx.keys import write_keystore

    write_keystore(path, account, password or _password(path, password_file, twice=True))
    if as_json:
        print_json({"address": account.address, "keystore": str(path)})
    else:
        say(f"Address   {account.address}")
        say(f"Keystore  {path}")
    note("Back up the file and its password: without both, the key is lost.")
    if "PRIVATE_KEY" in read_settings():
        note(
            "PLYPROOF_PRIVATE_KEY is set, and is used instead of this file unless --keystore names it.",
            "yellow",
        )
