"""Looking into a position: every move's score, and the tree that a search visits."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from plyproof.analysis import TEXTBOOK, TreeNode, analyze, score_in_words, search_tree
from plyproof.engines.judge import Judge
from plyproof.games import AnyGame, get_game
from plyproof.web.fields import Count, Word
from plyproof.web.site import Json, SiteDependency

router = APIRouter()

SECONDS = 8.0


class Position(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: Word
    position: Annotated[str, Field(max_length=512)]
    depth: Count | None = None
    extension: Count | None = None


class TreeQuery(Position):
    algorithm: Literal["minimax", "alphabeta", "negascout"] = "alphabeta"


@router.get("/scores")
async def scores(site: SiteDependency, request: Request, query: Annotated[Position, Query()]) -> Json:
    """At the depth asked for, or at the deepest that is finished in time."""

    def work(_: Judge) -> Json:
        game = get_game(query.game)
        depth = game.default_depth if query.depth is None else query.depth
        found = analyze(
            game, query.position, depth=depth, extension=query.extension, seconds=SECONDS, all_moves=True
        )
        position = game.parse_position(query.position)
        moves = [
            {
                "move": move,
                "spoken": game.describe_move(position, game.parse_move(position, move)),
                "score": score,
                "words": score_in_words(game, position, score, found.depth),
            }
            for move, score in (found.moves or {}).items()
        ]
        return {"depth": found.depth, "moves": moves}

    return await site.exploring.run(work, request)


@router.get("/tree")
async def tree(site: SiteDependency, request: Request, query: Annotated[TreeQuery, Query()]) -> Json:
    def work(_: Judge) -> Json:
        game, settings = get_game(query.game), replace(TEXTBOOK, algorithm=query.algorithm)
        found = search_tree(
            game,
            query.position,
            depth=query.depth,
            extension=query.extension,
            settings=settings,
            seconds=SECONDS,
        )
        root = asdict(_spoken(game, game.parse_position(query.position), found.root))
        return {
            "depth": found.analysis.depth,
            "nodes": found.analysis.nodes,
            "legend": found.legend(),
            "root": root,
        }

    return await site.exploring.run(work, request)


def _spoken(game: AnyGame, position: Any, node: TreeNode) -> TreeNode:
    """The tree with its moves as people say them."""
    if not node.children:
        return node
    moves, children = {game.format_move(move): move for move in game.moves(position)}, []
    for child in node.children:
        if child.move in moves:
            child = _spoken(game, game.play(position, moves[child.move]), child)
        names = (game.describe_move(position, moves[m]) if m in moves else m for m in child.move.split(", "))
        children.append(replace(child, move=", ".join(names)))
    return replace(node, children=children)
