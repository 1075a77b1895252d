"""Constraints such as "salt + polymer <= 12": parsed and checked, never run as Python."""

import ast
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, suggest
from activelearn.space.parameters import Choice, Parameter, is_number

LONGEST = 1000  # characters
TINY = 1e-300
_KEYWORD = "keyword_name_"
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}
Columns = Mapping[str, Array]


def _sum(a: Any, b: Any) -> Array:
    """Zero where only rounding is left, so that 0.1 + 0.2 <= 0.3 holds."""
    total = np.add(a, b)
    return np.where(np.abs(total) < 1e-13 * (np.abs(a) + np.abs(b)), 0.0, total)


OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: _sum,
    ast.Sub: lambda a, b: _sum(a, -b),
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}


def _opposite(slack: Array) -> Array:
    return np.where(slack == 0, TINY, -slack)


COMPARISONS: dict[type, Callable[[Array], Array]] = {
    ast.LtE: lambda lead: lead,
    ast.GtE: lambda lead: -lead,
    ast.Lt: lambda lead: _opposite(-lead),
    ast.Gt: _opposite,
    ast.Eq: np.abs,
    ast.NotEq: lambda lead: _opposite(np.abs(lead)),
}


class Comparison(NamedTuple):
    """One comparison in a constraint, negated if it stands under `not`."""

    text: str
    names: set[str]
    is_equality: bool
    holds: Callable[[Columns], Array]
    sides: Callable[[Columns], list[Array]]  # the numbers that are compared


class Constraint:
    kind, example = "constraint", "a + b <= 12"

    def __init__(self, text: object, parameters: Mapping[str, Parameter]) -> None:
        if not isinstance(text, str) or len(text) > LONGEST:
            raise ActiveLearnError(
                f'The {self.kind} must be text such as "{self.example}", of at most {LONGEST:,} '
                f"characters, not {str(text)[:60]!r}."
            )
        self.text, self._parameters = text, parameters
        self._quoted: dict[str, str] = {}
        self.names: set[str] = set()
        code = re.sub(r"`([^`]*)`", self._quote, text).replace("≤", "<=").replace("≥", ">=")
        try:
            self._tree = ast.parse(self._spelled(code).strip(), mode="eval").body
            self._try({name: each.from_unit([0.5]) for name, each in parameters.items()})
        except (SyntaxError, RecursionError, MemoryError, OverflowError):
            raise self._refusal(
                f"cannot be read. Write one such as {self.example}, with a point for decimals, "
                "== for equality, no units, and `backticks` around names with spaces."
            ) from None
        if not self.names:
            raise self._refusal("names no parameter.")

    def _spelled(self, text: str) -> str:
        return text

    def _try(self, columns: Columns) -> None:
        self.slack(columns)

    def slack(self, columns: Columns) -> Array:
        """At most 0 where the constraint holds, and greater the farther it is from holding."""
        with np.errstate(all="ignore"):
            return np.nan_to_num(self._condition(self._tree, columns), nan=1e300)

    def comparisons(self) -> Iterator[Comparison]:
        nodes = [(self._tree, False)]
        while nodes:
            match nodes.pop():
                case ast.BoolOp(values=parts), negated:
                    nodes += [(part, negated) for part in parts]
                case ast.UnaryOp(operand=part), negated:
                    nodes.append((part, not negated))
                case ast.Compare(ops=ops) as node, negated:
                    equal = (ast.NotEq, ast.NotIn) if negated else (ast.Eq, ast.In)
                    words = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
                    calls = [each.func for each in ast.walk(node) if isinstance(each, ast.Call)]
                    yield Comparison(
                        re.sub(r"quoted_name_\d+", self._unquote, ast.unparse(node)),
                        {self._name(word) for word in words if word not in calls},
                        any(isinstance(op, equal) for op in ops),
                        partial(self._holds, node, negated),
                        partial(self._sides, node),
                    )

    def _holds(self, node: ast.Compare, negated: bool, columns: Columns) -> Array:
        with np.errstate(all="ignore"):
            slack = self._condition(node, columns)
        return np.asarray(slack > 0 if negated else slack <= 0)

    def _sides(self, node: ast.Compare, columns: Columns) -> list[Array]:
        numbers = []
        for side in (node.left, *node.comparators):
            for item in getattr(side, "elts", [side]):
                with suppress(ActiveLearnError), np.errstate(all="ignore"):  # a choice's text
                    numbers.append(self._number(item, columns))
        return numbers

    def _unquote(self, match: re.Match[str]) -> str:
        return f"`{self._quoted.get(match[0], match[0])}`"

    def _quote(self, match: re.Match[str]) -> str:
        alias = f"quoted_name_{len(self._quoted)}"
        self._quoted[alias] = match[1]
        return alias

    def _refusal(self, why: str) -> ActiveLearnError:
        return ActiveLearnError(f"The {self.kind} {self.text!r} {why}")

    def _condition(self, node: ast.expr, columns: Columns) -> Array:
        match node:
            case ast.BoolOp(op=op, values=parts):
                join = np.maximum if isinstance(op, ast.And) else np.fmin
                return reduce(join, [self._condition(part, columns) for part in parts])
            case ast.UnaryOp(op=ast.Not(), operand=part):
                return _opposite(self._condition(part, columns))
            case ast.Compare(left=first, ops=ops, comparators=rest):
                links = zip([first, *rest], ops, rest, strict=False)
                return reduce(np.maximum, [self._compare(*link, columns) for link in links])
        raise self._refusal("is not a comparison. Use <, <=, >, >=, ==, !=, in, and, or, not.")

    def _compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr, columns: Columns) -> Array:
        if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.List | ast.Tuple | ast.Set):
            each = [self._compare(left, ast.Eq(), item, columns) for item in right.elts]
            slack = reduce(np.minimum, each, np.ones(1))
            return slack if isinstance(op, ast.In) else _opposite(slack)
        if type(op) not in COMPARISONS:
            raise self._refusal("must compare with <, <=, >, >=, ==, != or in [...].")
        if isinstance(op, ast.Eq | ast.NotEq):
            for name, value in ((left, right), (right, left)):
                if (differs := self._differs(name, value, columns)) is not None:
                    return COMPARISONS[type(op)](differs)
        lead = _sum(self._number(left, columns), -self._number(right, columns))
        return COMPARISONS[type(op)](lead)

    def _differs(self, node: ast.expr, other: ast.expr, columns: Columns) -> Array | None:
        """1 where a choice differs from a value or another choice; None if `node` is no choice."""
        choice = self._choice(node)
        if choice is None or not isinstance(node, ast.Name):
            return None
        if isinstance(other, ast.Name) and self._choice(other):
            value = columns[self._name(other)]
        elif isinstance(other, ast.Constant):
            value = np.array(other.value, dtype=object)
            if other.value not in choice.values:
                raise self._refusal(
                    f"has {other.value!r}, which is no choice of {self._name(node)!r}. "
                    f"{suggest(other.value, choice.values)}"
                )
        else:
            return None
        return np.asarray(columns[self._name(node)] != value, dtype=float)

    def _choice(self, node: ast.expr) -> Choice | None:
        parameter = self._parameters.get(self._name(node)) if isinstance(node, ast.Name) else None
        return parameter if isinstance(parameter, Choice) else None

    def _name(self, node: ast.Name) -> str:
        # Python reads the micro sign as a Greek mu, and so on; the names must be read alike.
        spelt = {unicodedata.normalize("NFKC", name): name for name in self._parameters}
        given = self._quoted.get(node.id, node.id)
        name = given if given in self._parameters else spelt.get(given)
        self.names.add(name := name or self._other(given))
        return name

    def _other(self, name: str) -> str:
        raise self._refusal(
            f"has {name!r}, which is no parameter. {suggest(name, self._parameters)} "
            "Put a choice's value in quotes."
        )

    def _number(self, node: ast.expr, columns: Columns) -> Any:
        match node:
            case ast.Constant(value=int(value) | float(value)):
                return np.float64(value)
            case ast.Name():
                choice = self._choice(node)
                if choice and not all(map(is_number, choice.values)):
                    raise self._refusal(
                        f"computes with the choice {self._name(node)!r}. Compare it with == to "
                        f"one of {list(choice.values)}."
                    )
                return columns[self._name(node)].astype(float)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as op, operand=part):
                return self._number(part, columns) * (-1 if isinstance(op, ast.USub) else 1)
            case ast.BinOp(left=a, op=op, right=b) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self._number(a, columns), self._number(b, columns))
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if name in FUNCTIONS:
                if len(args) > 1 if name in ("min", "max") else len(args) == 1:
                    return FUNCTIONS[name](*(self._number(arg, columns) for arg in args))
        raise self._refusal(
            f"cannot use {ast.unparse(node)!r}. It may use numbers, parameters, + - * /, "
            f"** for powers, and {', '.join(FUNCTIONS)}."
        )


class Expression(Constraint):
    """A number, in the same language. It may have other names than the parameters'.

    A comparison in it counts as 1 or 0, so that a choice can have a price.
    """

    kind, example = "objective", "2 * a + b"

    def _try(self, columns: Columns) -> None:
        self.value(defaultdict(lambda: np.ones(1), columns))

    def value(self, columns: Columns) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(self._number(self._tree, columns))

    def _other(self, name: str) -> str:
        return name.removeprefix(_KEYWORD)

    def _spelled(self, text: str) -> str:
        """A number may be named `yield`, which Python keeps for itself."""
        return re.sub(
            r"""("[^"]*"|'[^']*')|\b(?=(?:yield|lambda|return)\b)""",
            lambda m: m[1] or _KEYWORD,
            text,
        )

    def _number(self, node: ast.expr, columns: Columns) -> Any:
        if isinstance(node, ast.Compare) and node is not self._tree:
            return (self._condition(node, columns) <= 0) * 1.0
        return super()._number(node, columns)
