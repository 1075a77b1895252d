"""What a call starts from: the command, the templates and the supporting files."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from oracles.placeholders import Template, check_placeholders, fill, has_braces, is_yaml
from oracles.shells import shell_of_template, shells_of_command

LARGEST_TEMPLATE = 100_000_000  # bytes
SCRIPT_SUFFIXES = (".py", ".sh", ".bash", ".jl", ".r", ".m", ".pl", ".rb", ".js", ".jar")
WINDOWS_SCRIPT_SUFFIXES = (".ps1", ".bat", ".cmd")
WINDOWS_PROGRAM_SUFFIXES = (".com", ".exe", ".bat", ".cmd")  # those that CreateProcess starts


@dataclass(frozen=True)
class Inputs:
    command: tuple[str, ...]
    templates: tuple[str, ...]
    files: tuple[str, ...]
    result: str | None
    home: Path
    encoding: str

    def check(self, names: Sequence[str]) -> None:
        self._check_files()
        self._check_program()
        templates = [*self._words, *self._decks.values()]
        for word in self.command[1:]:
            self._check_argument(word)
        check_placeholders(templates, names)

    def check_values(self, values: Mapping[str, Sequence[object]]) -> None:
        for template in (*self._words, *self._decks.values()):
            template.check_values(values)

    def as_written(self, name: str, value: object) -> object:
        """The value after every format that writes it, so that all its places agree."""
        for template in (*self._words, *self._decks.values()):
            for spec in template.formats(name):
                if isinstance(value, int | float) and not isinstance(value, bool):
                    value = type(value)(float(format(value, spec)))
        return value

    def fingerprint(self, calls: Path) -> dict[str, str]:
        parts = {"command": digest(repr(self.command).encode())}
        for name, deck in self._decks.items():
            parts[f"template {name}"] = digest(ascii(deck.text.splitlines()).encode())
        own = [word for word in self.command if self._is_script(word)]
        own += [self._with_suffix(self.command[0])] if _has_folder(self.command[0]) else []
        for name in (*own, *self.files):
            path = self._source(name)
            if path.is_file() and not self._is_result(name):
                parts[f"file {name}"] = _file_digest(path)
            elif path.is_dir() and not self.home.is_relative_to(path.resolve()):
                parts[f"folder {name}"] = _folder_digest(path, calls)
        return parts

    def lay_out(self, folder: Path, params: Mapping[str, object]) -> None:
        """Copies, never links: a program may write to its inputs."""

        def other_calls(parent: str, names: list[str]) -> list[str]:
            return [name for name in names if Path(parent, name).resolve() == folder.parent]

        for name in self.files:
            source, target = self._source(name), folder / self._place(name)
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, target, ignore=other_calls, dirs_exist_ok=True)
            elif not self._is_result(name):
                shutil.copy2(source, target)
        for name, deck in self._decks.items():
            target = folder / self._place(name)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            target.write_bytes(deck.fill(params).encode(self.encoding, "surrogateescape"))
            if os.access(self._source(name), os.X_OK):
                target.chmod(target.stat().st_mode | 0o100)
        if self.result is not None:
            result = folder / fill(self.result, params)
            result.parent.mkdir(parents=True, exist_ok=True)
            if result.resolve().is_relative_to(folder):
                result.unlink(missing_ok=True)
            else:
                raise OSError(f"the result file {result} is outside the call's folder")

    def arguments(self, folder: Path, params: Mapping[str, object]) -> list[str]:
        """The program and its scripts run where they are, so that they find their neighbours."""
        program = self._with_suffix(self._words[0].fill(params))
        if _has_folder(program):
            program = str(folder / program if self._is_copied(program) else self._source(program))
        elif found := shutil.which(program):
            program = str(Path(found).absolute())
        return [program] + [
            str(self._source(word.text)) if self._is_script(word.text) else word.fill(params)
            for word in self._words[1:]
        ]

    @cached_property
    def _words(self) -> list[Template]:
        shells = shells_of_command([self._with_suffix(self.command[0]), *self.command[1:]])
        return [Template(word, "the command", shells.get(i)) for i, word in enumerate(self.command)]

    @cached_property
    def _decks(self) -> dict[str, Template]:
        """Read once, so that editing a deck does not change a run that is under way."""
        return {name: self._read_template(name) for name in self.templates}

    def _read_template(self, name: str) -> Template:
        path = self._source(name)
        with _reading(path):
            if path.stat().st_size > LARGEST_TEMPLATE:
                raise ValueError(
                    f"The template {name} is over 100 MB. Move the lines with placeholders to a "
                    "small file, and list the rest in `files`."
                )
            # Bytes that do not decode, and line ends, are written back as they were.
            text = path.read_bytes().decode(self.encoding, "surrogateescape")
        if "\0" in text:
            raise ValueError(
                f"The template {name} is binary or in UTF-16. Save it as UTF-8, or set `encoding`."
            )
        shell = shell_of_template(name, text, self.command)
        return Template(text, name, shell, is_yaml(name, text))

    def _with_suffix(self, program: str) -> str:
        """On Windows, `./solver` is solver.exe. Before Python 3.12, `which` does not know that."""
        if sys.platform == "win32" and not program.lower().endswith(WINDOWS_PROGRAM_SUFFIXES):
            if not _has_folder(program):
                return shutil.which(program) or program
            for suffix in WINDOWS_PROGRAM_SUFFIXES:
                if _is_file(self._source(program + suffix)):
                    return program + suffix
        return program

    def _check_files(self) -> None:
        places: dict[Path, str] = {}
        for name in (*self.templates, *self.files):
            path = self._source(name)
            if not path.exists() and not self._is_result(name):
                kind = "template" if name in self.templates else "file"
                raise ValueError(f"There is no {kind} {path}. Paths are relative to {self.home}.")
            other = places.setdefault(self._place(name), name)
            if self._source(other) != path:
                raise ValueError(f"{other} and {name} would overwrite each other. Rename one.")
        if self.result is not None and not _is_inside(self.result):
            raise ValueError(
                f"result = {self.result!r} must be inside the call's own folder, such as "
                '"out.txt". Elsewhere, one call could read the result of another.'
            )
        if any(map(self._is_result, self.templates)):
            raise ValueError(
                f"{self.result} is both a template and the result, so its input could be read as "
                "an answer. Have the program write its result under another name."
            )

    def _check_program(self) -> None:
        program = self._with_suffix(self.command[0])
        if has_braces(program):
            return
        path = self._source(program)
        if sys.platform == "win32" and path.is_file() and program.lower().endswith(SCRIPT_SUFFIXES):
            raise ValueError(
                f"Windows cannot start {path} by itself. Put its interpreter first, as in "
                f'["python", "{path.name}"].'
            )
        if shutil.which(str(path) if _has_folder(program) else program):
            return
        if _has_folder(program) and path.is_file():
            raise ValueError(
                f"{path} is not executable. Run `chmod +x` on it, or put its interpreter first, "
                f'as in ["python3", "{program}"].'
            )
        hint = f"It is not at {path}." if _has_folder(program) else "Install it, or give its path."
        if self._source(self._with_suffix(f"./{program}")).is_file():
            hint = f'For the one in {self.home}, write "./{program}".'
        elif " " in program:
            hint = 'Give each word apart, as in ["solver", "-i", "deck.inp"].'
        raise ValueError(f"The program {program!r} was not found. {hint}")

    def _check_argument(self, word: str) -> None:
        if word in ("<", ">", ">>", "|", "&&", "2>", "2>&1"):
            raise ValueError(
                f"The command has {word!r}, but no shell runs it. Output is captured already; for "
                'more, name a shell: ["sh", "-c", "solver < deck.inp"].'
            )
        if Path(word).is_absolute() or self._is_script(word) or self._is_result(word):
            return
        if _is_file(self.home / word) and not self._is_copied(word):
            raise ValueError(
                f"The command names {word}, but each call runs in a fresh folder, without it. "
                f"List it in `templates` or `files` and name it as {self._place(word)}, or give "
                "its full path. If it is an old output, move it away."
            )
        is_source = word.endswith((".py", ".sh", ".jl")) and not (
            has_braces(word) or word[0] == "-"
        )
        if is_source and word == self.command[1] and not self._is_copied(word):
            raise ValueError(f"There is no script {self._source(word)}. Check the command.")

    def _source(self, name: str) -> Path:
        return self.home / Path(name).expanduser()

    def _place(self, name: str) -> Path:
        """Where a file goes in a call's folder."""
        return Path(name) if _is_inside(name) else Path(self._source(name).resolve().name)

    def _is_copied(self, word: str) -> bool:
        places = map(self._place, (*self.templates, *self.files))
        return _is_inside(word) and any(Path(word).is_relative_to(place) for place in places)

    def _is_result(self, name: str) -> bool:
        return self.result is not None and Path(self.result) == (
            self._place(name) if name in self.files or name in self.templates else Path(name)
        )

    def _is_script(self, word: str) -> bool:
        return (
            word.lower().endswith(SCRIPT_SUFFIXES + WINDOWS_SCRIPT_SUFFIXES)
            and not (self._is_copied(word) or self._is_result(word))
            and _is_file(self._source(word))
        )


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _file_digest(path: Path) -> str:
    """A large file is known by its size, to keep the start of a run quick."""
    with _reading(path):
        size = path.stat().st_size
        return digest(path.read_bytes()) if size <= LARGEST_TEMPLATE else f"{size} bytes"


def _folder_digest(folder: Path, calls: Path) -> str:
    marks = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        hidden = any(part[0] == "." or part == "__pycache__" for part in name.parts)
        if path.is_file() and not hidden and not path.resolve().is_relative_to(calls):
            marks[name.as_posix()] = _file_digest(path)
    return digest(ascii(sorted(marks.items())).encode())


def _has_folder(program: str) -> bool:
    return "/" in program or os.sep in program


def _is_inside(name: str) -> bool:
    path = Path(name)
    return not (path.anchor or name.startswith("~") or ".." in path.parts)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a long argument)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from None
