"""Conditions: a small part of GDScript's expression syntax, run by simpleeval."""

import ast
import functools
import keyword
import math
import operator
import re
from collections.abc import Callable
from typing import Any, NoReturn

import simpleeval

from ..protocol import limits
from ..protocol.errors import ForbocError
from .facts import Facts, Path, is_number, member

_SPELLINGS = {"&&": " and ", "||": " or ", "!": " not ", "\n": " ", "\r": " ", "\t": " "}
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|&&|\|\||!(?!=)|[\n\r\t]|\.?\w+""")
_SYNTAX_WORDS = frozenset({"and", "or", "not", "in", "is", "if", "else", "True", "False", "None"})
# Put after a key such as `pass` or `class` while Python parses it.
_KEY_MARK = "__key"
_CONSTANTS = {"true": True, "false": False, "null": None}
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_MOST_DEPTH = 40


def _ordering(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda left, right: left is not None and right is not None and compare(left, right)


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*values: Any) -> Any:
        if None in values:
            return None
        if not all(map(is_number, values)):
            raise TypeError("arithmetic needs numbers")
        return function(*values)

    return apply


def _divide(left: float, right: float) -> float:
    """As in GDScript, whole numbers give a whole number."""
    if isinstance(left, int) and isinstance(right, int):
        return (left - _remainder(left, right)) // right
    return left / right


def _remainder(left: float, right: float) -> float:
    """As in GDScript, it has the sign of `left`."""
    return abs(left) % abs(right) * (-1 if left < 0 else 1)


def _round(value: float) -> int:
    """As in GDScript, halves go away from zero."""
    return math.trunc(value) + math.trunc(2 * _remainder(value, 1))


def _has(group: Any, item: Any) -> bool:
    return not (item is None and isinstance(group, str)) and item in (group or ())


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: _numeric(operator.add),
    ast.Sub: _numeric(operator.sub),
    ast.Mult: _numeric(operator.mul),
    ast.Div: _numeric(_divide),
    ast.Mod: _numeric(_remainder),
    ast.USub: _numeric(operator.neg),
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: _ordering(operator.lt),
    ast.LtE: _ordering(operator.le),
    ast.Gt: _ordering(operator.gt),
    ast.GtE: _ordering(operator.ge),
    ast.In: lambda item, group: _has(group, item),
    ast.NotIn: lambda item, group: not _has(group, item),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": _numeric(abs),
    "min": _numeric(min),
    "max": _numeric(max),
    "round": _numeric(_round),
    "len": lambda group: len(group or ()),
}
_METHODS: dict[str, Callable[..., Any]] = {
    "has": _has,
    "count": lambda group, item: list(group or ()).count(item),
    "size": _FUNCTIONS["len"],
    "is_empty": operator.not_,
}


class Mistake(ForbocError):
    """A `fault` in a condition or an effect. `place` is where it starts, if that is known."""

    def __init__(self, source: str, what: str, fault: str, place: int | None) -> None:
        example = "gold += 5" if what == "effect" else 'hp < 15 and not inventory.has("potion")'
        cause = f"The {what} `{source}` is wrong: {fault}."
        super().__init__("invalid_condition", cause, f"Write it like: {example}")
        self.fault = fault
        self.place = place


class Lacking(ForbocError):
    """Nothing supplies `key`, and a rule cannot be checked without it."""

    def __init__(self, key: str) -> None:
        cause = f"A rule needs '{key}', and neither the context nor the state has it."
        super().__init__("missing_context", cause, "Supply it.")
        self.key = key


def _respell(match: re.Match[str]) -> str:
    token = match[0]
    if keyword.iskeyword(token.removeprefix(".")) and token not in _SYNTAX_WORDS:
        return token + _KEY_MARK
    return _SPELLINGS.get(token, token)


def _place(source: str, offset: int) -> int:
    """Return the place in `source` of an offset in the text that Python parsed."""
    respelt = _TOKEN.sub(_respell, source)
    offset += len(respelt) - len(respelt.lstrip())
    for match in _TOKEN.finditer(source):
        if offset > match.start():
            offset = max(match.start(), offset - len(_respell(match)) + len(match[0]))
    return min(offset, len(source.rstrip()))


def place_of_key(source: str, key: str) -> int | None:
    """Return where `source` first names `key`, outside any string."""
    named = (match for match in _TOKEN.finditer(source) if match[0].removeprefix(".") == key)
    return next((match.end() - len(key) for match in named), None)


def parse_statement(source: str, what: str) -> ast.stmt:
    """Parse one line that may use GDScript's spellings."""
    if len(source) > limits.CONDITION_CHARS:
        refuse(source[:40] + "...", what, f"it is over {limits.CONDITION_CHARS} characters")
    text = _TOKEN.sub(_respell, source).strip()
    try:
        statements = ast.parse(text).body
    except SyntaxError as error:
        place = _place(source, error.offset - 1 if error.offset else len(text))
        rest = source[place:].strip()
        # Python's own hints are about Python.
        fault = error.msg.partition(". ")[0].partition(" (")[0].removesuffix(" here")
        refuse(source, what, f"{fault} at " + (f"'{rest[:20]}'" if rest else "the end"), place)
    except (ValueError, RecursionError, MemoryError):
        refuse(source, what, "it cannot be parsed")
    if len(statements) != 1:
        refuse(source, what, "it must be a single line")
    for node in ast.walk(statements[0]):
        if isinstance(node, ast.Name):
            node.id = node.id.removesuffix(_KEY_MARK)
        elif isinstance(node, ast.Attribute):
            node.attr = node.attr.removesuffix(_KEY_MARK)
    return statements[0]


def refuse(source: str, what: str, fault: str, place: int | None = None) -> NoReturn:
    """Raise the error for a mistake in `source`."""
    raise Mistake(source, what, fault, place)


def path_of(node: ast.AST) -> Path | None:
    """Return the keys of a name such as `relationships.player`, or None for anything else."""
    match node:
        case ast.Name(id=name) if name not in _CONSTANTS:
            return (name,)
        case (
            ast.Attribute(value=owner, attr=key)
            | ast.Subscript(value=owner, slice=ast.Constant(value=str(key)))
        ) if path := path_of(owner):
            return (*path, key)
    return None


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), list(arguments), [])


class Expression:
    """A checked expression. A missing value is null: false, and neither less nor greater."""

    def __init__(self, node: ast.expr, source: str, what: str) -> None:
        self.source = source
        self._what = what
        self._reads: list[tuple[Path, list[float]]] = []
        # The reads that are compared with null, and so may find nothing.
        self._optional: set[int] = set()
        self._tree = self._lower(node, 0)

    @property
    def paths(self) -> list[Path]:
        """The keys of each value that it reads."""
        return [path for path, _thresholds in self._reads]

    @property
    def needs(self) -> list[Path]:
        """The keys of the values that it reads, and never compares with null."""
        optional = {self._reads[index][0] for index in self._optional}
        return [p for p in self.paths if not any(p[: len(each)] == each for each in optional)]

    def evaluate(self, facts: Facts, *, strict: bool = False) -> Any:
        """Return the value. Raises `condition_failed` if the facts have the wrong types.

        If `strict`, it raises `Lacking` on coming to a missing value, unless to compare with null.
        """

        def read(index: int) -> Any:
            value = facts.read(*self._reads[index])
            needed = strict and value is None and index not in self._optional
            if needed and (key := facts.lacking(self._reads[index][0])):
                raise Lacking(key)
            return value

        functions = _FUNCTIONS | _METHODS
        functions["read"] = read
        functions["member"] = member
        functions["array"] = lambda *items: list(items)
        try:
            return simpleeval.SimpleEval(_OPERATORS, functions, {}).eval(self.source, self._tree)
        except (TypeError, ValueError, ArithmeticError, simpleeval.InvalidExpression) as error:
            raise ForbocError(
                "condition_failed",
                f"`{self.source}` could not be worked out: {error}.",
                "Check the types of the values that it reads.",
            ) from None

    def _lower(self, node: ast.expr, depth: int, thresholds: list[float] | None = None) -> ast.expr:
        """Rewrite `node` as constants, operators and calls to our own functions, or refuse it."""
        if depth > _MOST_DEPTH:
            refuse(self.source, self._what, f"it nests over {_MOST_DEPTH} deep")
        if path := path_of(node):
            self._reads.append((path, thresholds or []))
            return _call("read", ast.Constant(len(self._reads) - 1))

        def lower(*nodes: ast.expr) -> list[ast.expr]:
            return [self._lower(child, depth + 1) for child in nodes]

        match node:
            case ast.Constant(value=None | bool() | int() | float() | str()):
                return node
            case ast.Name(id=name):
                return ast.Constant(_CONSTANTS[name])
            case ast.Attribute(value=owner, attr=key):
                return _call("member", *lower(owner), ast.Constant(key))
            case ast.Subscript(value=owner, slice=index):
                return _call("member", *lower(owner, index))
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return _call("array", *lower(*items))
            case ast.BoolOp(op=joiner, values=values):
                return ast.BoolOp(joiner, lower(*values))
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
                return ast.UnaryOp(sign, *lower(operand))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return ast.BinOp(lower(left)[0], op, lower(right)[0])
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return ast.IfExp(*lower(test, body, otherwise))
            case ast.Compare(ops=ops) if all(type(op) in _OPERATORS for op in ops):
                sides = [node.left, *node.comparators]
                numbers = [number for side in sides if (number := _number(side)) is not None]
                alone = numbers if len(numbers) == len(sides) - 1 else None
                earlier = len(self._reads)
                first, *rest = (self._lower(side, depth + 1, alone) for side in sides)
                if any(map(_is_null, sides)):
                    self._optional.update(range(earlier, len(self._reads)))
                return ast.Compare(first, ops, rest)
            case ast.Call(func=ast.Name(id=name), keywords=[]) if name in _FUNCTIONS:
                return _call(name, *lower(*node.args))
            case ast.Call(func=ast.Attribute(owner, name), keywords=[]) if name in _METHODS:
                return _call(name, *lower(owner, *node.args))
        parsed = _TOKEN.sub(_respell, self.source).strip().encode()
        place = _place(self.source, len(parsed[: node.col_offset].decode()))
        refuse(self.source, self._what, f"`{ast.unparse(node)}` is not supported", place)


def _is_null(node: ast.expr) -> bool:
    match node:
        case ast.Name(id="null") | ast.Constant(value=None):
            return True
    return False


def _number(node: ast.expr) -> float | None:
    match node:
        case ast.Constant(value=int(value) | float(value)) if abs(value) < 2**62:
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand) if (size := _number(operand)) is not None:
            return -size
    return None


@functools.lru_cache(maxsize=4096)
def expression(source: str) -> Expression:
    """Parse `source`, or raise `invalid_condition`. An empty one is true."""
    statement = parse_statement(source if source.strip() else "true", "condition")
    if not isinstance(statement, ast.Expr):
        sign = re.search(r"(?<![=!<>])=(?!=)", source)
        fault = "it must be a test; compare with ==, not ="
        refuse(source, "condition", fault, sign.start() if sign else None)
    return Expression(statement.value, source, "condition")


def placeholders(line: str) -> list[tuple[int, str]]:
    """Return the place and the source of each `{placeholder}` in a written line."""
    return [(match.start(1), match[1]) for match in _PLACEHOLDER.finditer(line)]


def check_line(line: str) -> None:
    """Refuse a written line that has a bad `{placeholder}`."""
    for _start, source in placeholders(line):
        expression(source)


def fill_line(line: str, facts: Facts) -> str:
    """Put values into a written line's `{placeholders}`. The values are not read again."""

    def value(match: re.Match[str]) -> str:
        try:
            return _spoken(expression(match[1]).evaluate(facts))
        except ForbocError:
            return _spoken(None)

    return _PLACEHOLDER.sub(value, line).strip()


def _spoken(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_spoken, value)) or "nothing"
    if isinstance(value, float):
        return f"{value:.10g}"
    return "that" if value is None else str(member(value, "name") or value)
