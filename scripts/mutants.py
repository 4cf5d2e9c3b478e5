"""Small wrong versions of a Solidity file, found from the compiler's syntax tree."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Node = dict[str, Any]

SWAPS = {
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "==": "!=",
    "!=": "==",
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "|": "&",
    "&": "|",
    "<<": ">>",
    ">>": "<<",
    "+=": "=",
}
ASSEMBLY_SWAPS = {
    "add": "sub",
    "mul": "div",
    "div": "mul",
    "and": "or",
    "or": "and",
    "shr": "shl",
    "lt": "gt",
}


@dataclass(frozen=True)
class Mutant:
    path: str
    scope: str
    """The function or constant that it changes."""
    change: str
    """The code before and after, on one line, numbered if the scope has the same code twice."""
    source: str

    def __str__(self) -> str:
        return f"{self.path.rpartition('/')[2]} {self.scope}: {self.change}"


def mutants(path: str, source: str, tree: Node) -> Iterator[Mutant]:
    code, seen = source.encode(), Counter[tuple[str, str]]()
    for scope, node in _walk(tree, ""):
        for target, new in _edits(node, code):
            start, end = _span(target)
            change = " ".join(f"{_text(target, code)} => {new}".split())
            seen[scope, change] += 1
            if seen[scope, change] > 1:
                change += f" (#{seen[scope, change]})"
            yield Mutant(path, scope, change, (code[:start] + new.encode() + code[end:]).decode())


def _walk(node: Any, scope: str) -> Iterator[tuple[str, Node]]:
    if isinstance(node, dict):
        if node.get("nodeType") == "FunctionDefinition" or node.get("constant"):
            scope = node["name"]
        if "nodeType" in node:
            yield scope, node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _walk(child, scope)


def _edits(node: Node, code: bytes) -> Iterator[tuple[Node, str]]:
    """Each node to replace, with its new text."""
    match node:
        case {"nodeType": "BinaryOperation", "operator": "&&" | "||"}:
            yield from ((node, _text(node[side], code)) for side in ("leftExpression", "rightExpression"))
        case {"nodeType": "BinaryOperation" | "Assignment", "operator": operator} if operator in SWAPS:
            left = _text(node.get("leftExpression") or node["leftHandSide"], code)
            right = _text(node.get("rightExpression") or node["rightHandSide"], code)
            yield node, f"{left} {SWAPS[operator]} {right}"
        case {"nodeType": "UnaryOperation", "operator": "-" | "!" | "~", "subExpression": operand}:
            yield node, _text(operand, code)
        case {"nodeType": "IfStatement", "condition": condition}:
            yield condition, "false"
        case {"nodeType": "Conditional", "condition": condition}:
            yield from ((condition, "true"), (condition, "false"))
        case {"nodeType": "Block" | "UncheckedBlock", "statements": statements}:
            deeds = ("ExpressionStatement", "EmitStatement")
            yield from ((statement, "0") for statement in statements if statement["nodeType"] in deeds)
        case {"nodeType": "VariableDeclaration", "constant": True, "value": value}:
            yield value, f"{_text(value, code)} - 1"
        case {"nodeType": "YulFunctionCall", "functionName": {"name": name}} if name in ASSEMBLY_SWAPS:
            yield node, ASSEMBLY_SWAPS[name] + _text(node, code).removeprefix(name)
        case {"nodeType": "YulIf", "condition": condition}:
            yield condition, "0"
        case {"nodeType": "YulExpressionStatement" | "YulAssignment"}:
            yield node, "{}"


def _span(node: Node) -> tuple[int, int]:
    start, length, _ = map(int, node["src"].split(":"))
    return start, start + length


def _text(node: Node, code: bytes) -> str:
    return code[slice(*_span(node))].decode()
