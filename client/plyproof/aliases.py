"""Module paths of earlier releases, kept importable after the code in them has moved."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED = {
    "audit.assessing": ["audit.report_builder"],
    "audit.auditing": ["audit.runner"],
    "audit.exporting": ["audit.export_writer"],
    "audit.importing": ["audit.export_reader"],
    "audit.judging": ["judge"],
    "audit.second_opinion": ["audit.contract_checks"],
    "audit.verifying": ["audit.verification"],
    "bot.claims": ["bot.player"],
    "bot.operating": ["bot.lifecycle"],
    "bot.withdrawing": ["bot.withdrawal"],
    "chain.abi": ["contracts.abi"],
    "chain.arena": ["arena.binding"],
    "chain.artifacts": ["contracts.artifacts"],
    "chain.code": ["contracts.releases", "arena.creation"],
    "chain.compiler": ["contracts.compiler"],
    "chain.database": ["database"],
    "chain.embedded": ["rpc.embedded"],
    "chain.embedded.evm": ["rpc.embedded.evm"],
    "chain.embedded.rpc": ["rpc.embedded.transport"],
    "chain.embedded.store": ["rpc.embedded.store"],
    "chain.fees": ["tx.fees"],
    "chain.game_contract": ["arena.game_contract"],
    "chain.history": ["arena.history"],
    "chain.http": ["rpc.http"],
    "chain.journal": ["tx.journal"],
    "chain.keys": ["tx.keys"],
    "chain.logs": ["arena.logs"],
    "chain.node": ["rpc.node"],
    "chain.outbox": ["tx.outbox"],
    "chain.records": ["contracts.records"],
    "chain.recursion": ["rpc.recursion"],
    "chain.reverts": ["contracts.reverts"],
    "chain.sandbox": ["rpc.sandbox"],
    "chain.sender": ["tx.sender"],
    "chain.settings": ["settings"],
    "chain.tracker": ["arena.tracker"],
    "chain.transcripts": ["arena.replays"],
    "chain.transport": ["rpc.transport"],
    "chain.units": ["units", "ether"],
    "cli.compiling": ["cli.compile"],
    "cli.typing_in": ["cli.input_lines"],
    "deploy.publishing": ["deploy.publication"],
    "dispute.arguing": ["dispute.player"],
    "dispute.costs": ["arena.dispute_costs"],
    "engines.chess.crew": ["engines.chess.threads"],
    "web.lanes": ["web.pools"],
}
"""An old module, and the modules that now hold its names."""

_RENAMED = {
    "Advocate": "DisputePlayer",
    "Assessor": "ReportBuilder",
    "Claimant": "BotPlayer",
    "Crew": "SearchThreads",
    "Damaged": "DamagedDatabase",
    "Errand": "PreparedTransaction",
    "Judgement": "MoveVerdict",
    "Lane": "WorkerPool",
    "SecondOpinion": "ContractChecks",
    "Transcript": "Replay",
    "Transcripts": "ReplayReader",
    "Verdict": "DisputeVerdict",
    "intent_of": "idempotency_key",
}
"""Names that changed as their module moved."""


class _OldModules:
    """An import hook. It comes after Python's own, so it sees only modules that have no file."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package != __package__ or old not in _MOVED:
            return None
        is_package = any(other.startswith(f"{old}.") for other in _MOVED)
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's plain module will do."""

    def exec_module(self, module: ModuleType) -> None:
        names = vars(module)
        for new in _MOVED[module.__name__.partition(".")[2]]:
            moved = vars(import_module(f"{__package__}.{new}"))
            names |= {name: value for name, value in moved.items() if not name.startswith("__")}
        names |= {old: names[new] for old, new in _RENAMED.items() if new in names}


def install() -> None:
    sys.meta_path.append(_OldModules())
