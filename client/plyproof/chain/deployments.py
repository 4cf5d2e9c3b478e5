"""The record of what has been deployed on a chain."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from plyproof._util.files import read_json, write_text
from plyproof._util.units import checksummed, parse_address
from plyproof.chain.contracts.releases import arena_release, identify_game
from plyproof.chain.rpc.node import Node
from plyproof.errors import InputError, StorageError

FORMAT = 1
_LIMIT = 1024 * 1024
_REMEDY = "Remove it. On any chain but the embedded one, then name your arena with --arena."


@dataclass
class Deployment:
    chain_id: int
    arena: str | None = None
    games: dict[str, str] = field(default_factory=dict)
    earlier_arenas: list[str] = field(default_factory=list)
    """Arenas that `deploy --fresh` has replaced. They may still hold matches and bonds."""

    @property
    def arenas(self) -> list[str]:
        return [*self.earlier_arenas, *filter(None, [self.arena])]


def read_deployment(path: Path, chain_id: int) -> Deployment:
    if not path.exists():
        return Deployment(chain_id)
    try:
        fields = read_json(path, _LIMIT, "deployment record")
        if fields["format"] == FORMAT:
            return Deployment(
                chain_id,
                arena=None if fields["arena"] is None else parse_address(fields["arena"]),
                games={name: parse_address(address) for name, address in fields["games"].items()},
                earlier_arenas=[parse_address(address) for address in fields["earlier_arenas"]],
            )
    except (TypeError, KeyError, AttributeError, InputError):
        raise StorageError(f"The deployment record {path} is damaged. {_REMEDY}") from None
    raise InputError(f"The deployment record {path} has a format that this plyproof cannot read. Upgrade it.")


def recover_deployment(node: Node) -> Deployment:
    """The embedded chain's record, from the contracts that the chain itself holds."""
    deployment = Deployment(node.chain_id)
    for address in map(checksummed, node.ask(list, "plyproof_contracts")):
        code = node.code(address)
        if arena_release(code):
            deployment.earlier_arenas, deployment.arena = deployment.arenas, address
        elif game := identify_game(code):
            deployment.games[game.name] = address
    return deployment


def write_deployment(path: Path, deployment: Deployment) -> None:
    write_text(path, json.dumps({"format": FORMAT, **vars(deployment)}, indent=2) + "\n")
