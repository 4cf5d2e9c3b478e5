"""Record what this version offers to programs, so that a test holds every later version to it.

    python -m scripts.interface

It writes tests/compatibility/VERSION.json, which test_interface.py replays. Before a release, add its new
documented names, `--json` outputs and routes to the lists here. The rest is found by inspection.
"""

import hashlib
import inspect
import json
import os
import re
import tempfile
import tomllib
from contextlib import chdir
from enum import Enum
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import typer

from plyproof.cli.app import app
from tests.compatibility import test_interface as pinned

Json = dict[str, Any]
ROOT = Path(__file__).resolve().parents[1]

PACKAGES = "analysis audit bot chain cli deploy dispute engines games games.chess host play search signed web"
# By module: names outside any `__all__` that the docs or the example use, the errors, and argument types.
DOCUMENTED = {
    "analysis.conformance": "conform",
    "audit.importing": "ChangedExport",
    "chain.code": "UnknownCode",
    "chain.database": "Damaged",
    "chain.history": "BrokenHistory",
    "chain.node": "Call OutOfGas",
    "chain.records": "Terms",
    "chain.reverts": "Reverted",
    "chain.sender": "Unfunded",
    "chain.transport": "RpcError",
    "engines.hints": "hints_for",
    "errors": "PlyproofError InputError MalformedMove IllegalMove InvalidPosition Unfunded Declined Reverted "
    "InconclusiveError NodeError OutOfGas PendingTransaction HistoryError UnknownCode StorageError "
    "SearchTimeout Trouble quote",
    "games.base": "Game Limits Outcome clean",
    "games.chess.packing": "pack_move pack_position unpack_position repetition_key",
    "reporting": "Declined",
    "search.alphabeta": "AlphaBeta NegaScout",
    "search.deepening": "OutOfTime",
    "search.mcts": "MonteCarlo",
    "search.minimax": "Minimax",
    "search.pvsplit": "PVSplit",
    "search.reference": "value",
    "search.settings": "Settings",
}
# By module: the classes that the API returns. Programs read them and do not construct them.
RETURNED = {
    "analysis.conformance": "Conformance Fault",
    "audit.evidence": "Origin",
    "audit.judging": "Finding",
    "audit.reports": "Assessment",
    "chain.arena": "Arena",
    "chain.code": "Creation",
    "chain.deployments": "Deployment",
    "chain.game_contract": "Answer GameContract Question",
    "chain.history": "Ply Transcript",
    "chain.networks": "Testnet",
    "chain.node": "Block Node Receipt",
    "chain.outbox": "Errand",
    "chain.records": "Attack Bot Counts Dispute Ending Match Mode Proof Status Step Verdict",
    "chain.sender": "Policy Sender",
    "search.base": "Searcher",
    "search.result": "Result",
}

_CHEAT = "play tictactoe --mode bonded --depth 4 --blunder 1 --seed 0 --json"
_KEY_FILES = {"password.txt": "compatibility", "key.txt": "11" * 32}
_SUITE = {"mate.epd": "k7/8/1K6/8/8/8/8/7R w - - bm Rh8#;"}
# One story on a new embedded chain: each step may rely on those before it.
COMMANDS: list[Json] = [
    {"run": "analyze tictactoe xo..x.... --all --json"},
    {"run": "analyze tree [[4,3],[2,1]] --json"},
    {"run": "compare tictactoe xoxox.o.. --json"},
    {"run": "duel tictactoe 1 random --matches 2 --json"},
    {"run": "conform tictactoe --samples 1 --searches 1 --json"},
    {"run": "deploy --game tictactoe --json"},
    {"run": "verify tictactoe xo..x.... 9 --depth 2 --json"},
    {"run": "bot register tictactoe --mode bonded --depth 4 --json"},
    {"run": "bot pause 1 --json"},
    {"run": "bot resume 1 --json"},
    {"run": "bot run 1 --once"},
    {"run": "bot retire 1 --json"},
    {"run": _CHEAT, "typed": "1\n"},
    {"run": "play --list --json"},
    {"run": "watch --dry-run --once --json"},
    {"run": "challenge 1 2 --json"},
    {"run": "audit 1 --json"},
    {"run": "audit --export export.json", "writes": "export.json"},
    {"run": "audit --export export.csv", "writes": "export.csv"},
    {"run": "audit --file export.json --offline --json"},
    {"run": "bot list --json"},
    {"run": "withdraw --json"},
    {"run": "play tictactoe --level medium --signed --save kept.json --json", "typed": "5\nquit\n"},
    {"run": "audit --file kept.json --json"},
    {"run": "record kept.json --json"},
    {"run": "audit 2 --json"},
    {"run": "bot status --json"},
    {"run": "analyze chess --positions mate.epd --depth 2 --json", "files": _SUITE},
    {"run": "key show --json"},
    {"run": "key new --keystore new.json --password-file password.txt --json", "files": _KEY_FILES},
    {"run": "key import key.txt --keystore imported.json --password-file password.txt --json"},
]

_ACCOUNT = {"account": "0x" + "11" * 20}
_POSITION = "game=tictactoe&position=xoxox.o..&depth=2&extension=0"
_FILTERS = "game=tictactoe&bot=1&result=ongoing"
# Another story. Between them, the requests send every key that the routes take.
ROUTES: list[Json] = [
    {
        "request": "POST /api/bots",
        "body": {"game": "tictactoe", "depth": 4, "extension": 0, "mode": "bonded"},
    },
    {"request": "GET /api/site"},
    {"request": "GET /api/bots"},
    {"request": "GET /api/bots/1/table?bot_first=false"},
    {"request": "GET /api/bots/1/hint"},
    {"request": "POST /api/matches", "body": {"bot": 1, "move": "1"} | _ACCOUNT},
    {"request": "GET /api/transactions/{tx}"},
    {"request": "POST /api/matches/1/reply", "body": {"blunder": 1}},
    {"request": "GET /api/matches/1"},
    {"request": "GET /api/matches/1/hint"},
    {"request": f"GET /api/matches?{_FILTERS}&page=1"},
    {"request": f"GET /api/matches?player={_ACCOUNT['account']}"},
    *({"request": f"GET /api/matches/1/plies/2/{part}"} for part in ("verify", "lines", "tree", "contract")),
    {"request": "POST /api/disputes", "body": {"match": 1, "ply": 2} | _ACCOUNT},
    {"request": f"GET /api/account?account={_ACCOUNT['account']}"},
    {"request": "POST /api/disputes/1/turns", "body": {"step": 1} | _ACCOUNT},
    {"request": "GET /api/disputes/1"},
    {"request": "GET /api/matches/1/audit"},
    {"request": "GET /api/export.json?match=1"},
    {"request": f"GET /api/export.csv?{_FILTERS}"},
    {"request": "GET /api/export.pgn?match=1"},
    {"request": "POST /api/matches", "body": {"bot": 1, "move": "1"}},
    {"request": "POST /api/matches/2/reply", "body": {}},
    *(
        {"request": "POST /api/matches/2/deeds", "body": {"deed": action, "ply": 2}}
        for action in ("time", "repetition", "refund")
    ),
    {"request": "POST /api/matches/2/deeds", "body": {"deed": "move", "ply": 2, "move": "1"}},
    {"request": "POST /api/matches/2/deeds", "body": {"deed": "resign", "ply": 0}},
    {"request": "POST /api/matches/2/actions", "body": {"action": "resign", "ply": 2} | _ACCOUNT},
    {"request": "POST /api/matches/2/deeds", "body": {"deed": "resign", "ply": 2} | _ACCOUNT},
    *({"request": "POST /api/disputes/1/turns", "body": {"step": step}} for step in (2, 3)),
    {"request": "GET /api/disputes/1"},
    {"request": "GET /api/account"},
    {"request": "POST /api/withdrawals", "body": _ACCOUNT},
    {"request": f"GET /api/scores?{_POSITION}"},
    {"request": f"GET /api/tree?{_POSITION}&algorithm=minimax"},
    *(
        {"request": f"GET {page}"}
        for page in ("/", "/play/1", "/match/1", "/audit", "/audit/1", "/dispute/1")
    ),
]


def signature(function: Any) -> str:
    """For example "a, /, b=, *, c=", where "=" marks a default."""
    parameters = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else None)
        for p in inspect.signature(function).parameters.values()
        if p.kind not in pinned.VARIADIC
    ]
    return str(inspect.Signature(parameters))[1:-1].replace("=None", "=")


def describe_class(cls: type, known: dict[Any, str], *, constructed: bool) -> Json:
    ours = [base for base in cls.__mro__ if base.__module__.startswith("plyproof")]
    names = pinned.fields_of(cls).union(*map(vars, ours))
    constants = {member.name: member.value for member in cls} if issubclass(cls, Enum) else {}
    if isinstance(status := getattr(cls, "exit_status", None), int):
        constants["exit_status"] = status
    public = sorted(name for name in names - set(constants) if not name.startswith("_"))
    methods = [
        name
        for name in public
        if inspect.isfunction(member := getattr(cls, name, None)) or inspect.ismethod(member)
    ]
    described: Json = {
        "bases": [known[base] for base in cls.__mro__[1:] if base in known],
        "attributes": [name for name in public if name not in methods],
        "methods": {name: signature(pinned.method_of(cls, name)) for name in methods},
        "constants": constants,
    }
    if constructed and inspect.isabstract(cls):
        described["abstract"] = sorted(vars(cls)["__abstractmethods__"])
    elif issubclass(cls, tuple) or (constructed and not issubclass(cls, Enum | Exception)):
        described["signature"] = signature(cls)
    return described


def python_names(exports: dict[str, list[str]]) -> Json:
    def listed(table: dict[str, str]) -> list[str]:
        return [f"plyproof.{module}:{name}" for module, names in table.items() for name in names.split()]

    offered = [f"{package}:{name}" for package, names in exports.items() for name in names]
    offered += listed(DOCUMENTED)
    things = {name: pinned.look_up(name) for name in sorted(offered + listed(RETURNED))}
    known = {thing: name for name, thing in things.items() if inspect.isclass(thing)}
    known |= {base: f"builtins:{base.__name__}" for base in (Exception, ValueError, tuple, int)}
    described: Json = {}
    for name, thing in things.items():
        if inspect.isclass(thing):
            described[name] = describe_class(thing, known, constructed=name in offered)
        elif inspect.isfunction(inspect.unwrap(thing)):
            described[name] = {"signature": signature(thing)}
        else:
            described[name] = {"value": thing} if isinstance(thing, int | str) else {}
    return described


def flags(command: Any, name: str = "plyproof") -> dict[str, list[str]]:
    """Each command's flags, the hidden ones too. One that takes a value ends in "="."""
    options = [parameter for parameter in command.params if parameter.param_type_name == "option"]
    found = {name: [flag + ("" if o.is_flag else "=") for o in options for flag in o.opts + o.secondary_opts]}
    for word, subcommand in getattr(command, "commands", {}).items():
        found |= flags(subcommand, f"{name} {word}")
    return found


def answered(steps: list[Json], ask: Any) -> list[Json]:
    """The steps, each with the status and the keys that it gets in a new home."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["PLYPROOF_HOME"] = folder
        return [step | answer for step, (answer, _) in zip(steps, ask(steps), strict=True)]


def contracts() -> Json:
    found = {}
    for content in pinned.artifacts():
        if "abi" in (artifact := json.loads(content)):
            digest = hashlib.sha256(content).hexdigest()
            found[f"{artifact['name']} {digest[:8]}"] = {
                "sha256": digest,
                "abi": pinned.abi_lines(artifact["abi"]),
            }
    return found


def game_with_every_hook() -> list[str]:
    """The lines of a contract that uses all that a plug-in may import, and overrides all that it may."""
    verifier = (ROOT / "contracts" / "Verifier.sol").read_text("utf-8")
    heads = [" ".join(head.split()) for head in re.findall(r"^    (function [^{;]*)", verifier, re.MULTILINE)]
    hooks = [head.replace(" virtual", " override") for head in heads if " virtual" in head]
    return [
        *verifier.splitlines()[:2],
        'import {IGame, Limits, Outcome, WIN, finalScore} from "plyproof/IGame.sol";',
        'import {Verifier} from "plyproof/Verifier.sol";',
        "contract Hooks is Verifier {",
        "function start() external pure returns (uint256) { return uint256(INFINITY); }",
        *(f"{hook} {{ revert InvalidPosition(0); }}" for hook in hooks),
        "}",
    ]


def plug_in() -> Json:
    """The example game as it is now, since the example itself may move on."""
    example = ROOT / "examples" / "nim"
    project = tomllib.loads((example / "pyproject.toml").read_text("utf-8"))["project"]
    ((group, games),) = project["entry-points"].items()
    names = ("plyproof_nim/__init__.py", "plyproof_nim/Nim.json")
    files = {name: (example / name).read_text("utf-8") for name in names}
    return {"group": group, "entry_point": f"nim = {games['nim']}", "files": files}


def main() -> None:
    target = pinned.HERE / f"{version('plyproof')}.json"
    if target.exists():
        raise SystemExit(f"{target} exists, and a release never changes. Raise the version first.")
    for name in [name for name in os.environ if name.startswith("PLYPROOF_")]:
        del os.environ[name]
    packages = [f"plyproof.{package}" for package in PACKAGES.split()]
    exports = {package: sorted(import_module(package).__all__) for package in packages}
    interface = {
        "exports": exports,
        "python": python_names(exports),
        "flags": flags(typer.main.get_command(app)),
        "commands": answered(COMMANDS, pinned.command_answers),
        "routes": answered(ROUTES, pinned.route_answers),
        "contracts": contracts(),
        "solidity": game_with_every_hook(),
        "plug_in": plug_in(),
    }
    target.write_text(json.dumps(interface, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
