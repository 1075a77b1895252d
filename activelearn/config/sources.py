"""The user's own Python files: which of them a file imports, and what their code says."""

import ast
import hashlib
import os
import site
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

_SCRIPT_TEST = ast.dump(ast.parse('__name__ == "__main__"', mode="eval").body)


def code_marks(path: Path) -> dict[str, str]:
    """A digest of the file, and of each that it imports from its folder, by their names."""
    names = {file: os.path.relpath(file, path.parent) for file in own_files(path, [])}
    return {f"file {Path(name).as_posix()}": _code_digest(file) for file, name in names.items()}


def _code_digest(path: Path) -> str:
    """Blind to layout, comments, docstrings and the script part, which change no answer.

    Empty fields are left out, since each release of Python adds some.
    """
    words = []
    for node in ast.walk(_parsed(path)):
        for field, value in ast.iter_fields(node):
            parts = value if isinstance(value, list) else [] if value is None else [value]
            shown = [type(x).__name__ if isinstance(x, ast.AST) else ascii(x) for x in parts]
            words += [field, *shown] if parts else []
        words.append(";")
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]


def _parsed(path: Path) -> ast.AST:
    with suppress(SyntaxError, ValueError):  # an import that reaches the file reports these
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                node.body = [each for each in node.body if not _is_inert(each)]
        return tree
    return ast.parse("")


def _is_inert(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return not node.orelse and ast.dump(node.test) == _SCRIPT_TEST
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def own_files(path: Path, others: Sequence[Path]) -> list[Path]:
    """A Python file, and all that it imports from its folder or from the `others`.

    `modulefinder` would do, but that it stops at a folder without an `__init__.py`.
    """
    places, found, waiting = [path.parent, *others], {path}, [path]
    while waiting:
        file = waiting.pop()
        for name, level in _imports(file):
            new = files_of(name, file.parents[level - 1 : level] if level else places) - found
            found |= new
            waiting += new
    return sorted(found)


def _imports(file: Path) -> Iterator[tuple[str, int]]:
    """Each dotted name that may be a module, with its number of leading dots."""
    for node in ast.walk(_parsed(file)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, 0) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((f"{node.module or ''}.{a.name}", node.level) for a in node.names)


def files_of(name: str, places: Sequence[Path]) -> set[Path]:
    parts = name.strip(".").split(".")
    stems = [place.joinpath(*parts[:n]) for place in places for n in range(1, len(parts) + 1)]
    files = [file for stem in stems for file in (Path(f"{stem}.py"), stem / "__init__.py")]
    return {file.resolve() for file in files if file.is_file() and not is_installed(file)}


def is_installed(path: Path) -> bool:
    """Whether a path is part of Python, of a library, or of this package."""
    return any(path.is_relative_to(root) for root in _installed_roots())


@cache
def _installed_roots() -> list[Path]:
    home = Path(__file__).resolve().parents[2]
    places = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return [*(Path(place).resolve() for place in places), home / "activelearn", home / "oracles"]
