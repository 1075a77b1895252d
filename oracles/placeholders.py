"""`{name}` in arguments and templates. Other braces, and `${name}`, belong to the program."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from oracles.formats import FORMAT, with_decimal_point, written
from oracles.shells import Shell

_BRACES = re.compile(r"(?<!\$)\{([^{}\r\n]+)\}")
_FOREIGN_FORMAT = re.compile(r"(.+):(?:%[-+\d.]*[a-zA-Z]|(?i:ES|[DEFG])\d+\.\d+|I\d+)")
_YAML_LINE = re.compile(r"(?m)\A(?:---\s|%YAML)|^[ -]*[\w.-]+: +\{[^{}\r\n]+\} *(?:#|\r?$)")


@dataclass(frozen=True)
class Template:
    """A text with placeholders: a file, or one word of the command."""

    text: str
    name: str
    shell: Shell | None = None
    yaml: bool = False

    def fill(self, params: Mapping[str, object]) -> str:
        def filled(match: re.Match[str]) -> str:
            self.refuse_double_braces(match, params)
            name, spec = _split(match[1], params)
            return self._write(params[name], spec, match) if name in params else match[0]

        return _BRACES.sub(filled, self.text)

    def check_values(self, values: Mapping[str, Sequence[object]]) -> None:
        """Refuse a value that cannot be written in its place."""
        seen = set()
        for match in _BRACES.finditer(self.text):
            name, spec = _split(match[1], values)
            if name not in values or (match[1] in seen and self.shell is None):
                continue
            seen.add(match[1])
            for value in values[name]:
                self._write(value, spec, match)

    def formats(self, name: str) -> list[str]:
        """Those in which this parameter is written as a number with a set count of digits."""
        return [spec for each, spec in self._formats if each == name]

    def refuse_double_braces(self, match: re.Match[str], names: Collection[str]) -> None:
        """`{{x}}` is the value to Jinja, its expression to SPICE, and no placeholder to Python."""
        name = _split(match[1].partition("|")[0].strip(), names)[0]
        if name in names and _neighbours(match) == ("{", "}"):
            raise ValueError(
                f"{self.where(match)} is inside a second pair of braces, which has several "
                f"meanings. Write {{{name}}} for the value alone, or {{ {{{name}}} }} for the "
                f"value in braces. If it is the program's own {name}, rename one of the two."
            )

    @cached_property
    def _formats(self) -> list[tuple[str, str]]:
        found = dict.fromkeys(_split(inside, ()) for inside in _BRACES.findall(self.text))
        return [(name, spec) for name, spec in found if spec and spec[-1] in "EeFfGg"]

    def where(self, match: re.Match[str]) -> str:
        line = self.text.count("\n", 0, match.start()) + 1
        return f"{match[0]} in {self.name}" + (f", line {line}," if "\n" in self.text else "")

    def _write(self, value: object, spec: str | None, match: re.Match[str]) -> str:
        try:
            text = written(value, spec)
            if self.shell is not None:
                return self.shell.quoted(text, self.text, match.start())
        except ValueError as error:
            raise ValueError(f"{self.where(match)} {error}") from None
        # Within a longer word, such as a file's name, a number is spelt as it is elsewhere.
        if self.yaml and isinstance(value, float) and _stands_alone(match):
            return with_decimal_point(text)
        return text


def fill(text: str, params: Mapping[str, object]) -> str:
    return Template(text, repr(text)).fill(params)


def has_braces(text: str) -> bool:
    return _BRACES.search(text) is not None


def is_yaml(name: str, text: str) -> bool:
    """By its name or, as decks are called anything, by a line such as `key: {x}`."""
    return bool({".yaml", ".yml"} & set(PurePath(name.lower()).suffixes) or _YAML_LINE.search(text))


def check_placeholders(templates: Sequence[Template], names: Sequence[str]) -> None:
    """Refuse a parameter that reaches no text, and braces that were meant to hold one."""
    found: dict[str, str] = {}
    for template, match in _braces(templates):
        template.refuse_double_braces(match, names)
        if (word := _split(match[1], names)[0]) not in found:
            found[word] = template.where(match)
    texts = [template.text for template in templates]
    strangers = [word for word in found if word not in names]
    for word in strangers:
        if (foreign := _FOREIGN_FORMAT.fullmatch(word)) and foreign[1] in names:
            raise ValueError(
                f"{found[word]} has a format of Fortran or C. Write it as in Python, such as "
                f"{{{foreign[1]}:10.3f}}, {{{foreign[1]}:12.4E}} or {{{foreign[1]}:5d}}."
            )
    for name in names:
        if name in found:
            continue
        hint = f"Write {{{name}}} in the command or in a file listed in `templates`."
        if any(f"${{{name}}}" in text for text in texts):
            hint = f"${{{name}}} is left to the program. Write {{{name}}}, with no $."
        elif near := _nearest(name, strangers, 0.6):
            hint = f"Should {found[near]} be {{{name}}}?"
        raise ValueError(f"No placeholder uses the parameter {name!r}. {hint}")
    for word in strangers:
        meant = _nearest(word, names, 0.8) if word.isidentifier() else None
        if meant and not _is_the_decks_own(word, meant, texts):
            raise ValueError(
                f"{found[word]} looks like a misspelling of {{{meant}}}. Mend it or, if it is "
                f"the program's own, write {{ {word} }} or rename one of the two."
            )


def _braces(templates: Sequence[Template]) -> Iterator[tuple[Template, re.Match[str]]]:
    return ((each, match) for each in templates for match in _BRACES.finditer(each.text))


def _split(inside: str, names: Collection[str]) -> tuple[str, str | None]:
    """The name between braces, and its format. A name may itself hold a colon."""
    name, _, spec = inside.rpartition(":")
    return (
        (name, spec) if name and inside not in names and FORMAT.fullmatch(spec) else (inside, None)
    )


def _neighbours(match: re.Match[str]) -> tuple[str, str]:
    text, (start, end) = match.string, match.span()
    return text[max(start - 1, 0) : start], text[end : end + 1]


def _stands_alone(match: re.Match[str]) -> bool:
    """Whether it is a whole YAML scalar, but for a sign."""
    before = match.string[max(match.start() - 2, 0) : match.start()].removesuffix("-")[-1:]
    return before in " \t\n[," and _neighbours(match)[1] in " \t\r\n]},"


def _nearest(word: str, options: Sequence[str], cutoff: float) -> str | None:
    folded = {option.casefold().strip(): option for option in options}
    close = difflib.get_close_matches(word.casefold(), folded, n=1, cutoff=cutoff)
    return folded[close[0]] if close else None


def _is_the_decks_own(word: str, meant: str, texts: Sequence[str]) -> bool:
    """As `{width2}` beside `{width1}`, or `{r}` after `.param r = {R}`."""
    if re.sub(r"[\d_]", "", word) == re.sub(r"[\d_]", "", meant) and (
        re.findall(r"\d+", word) != re.findall(r"\d+", meant)
    ):
        return True
    name = re.escape(word)
    defined = re.compile(rf"(?<![\w-]){name}\s*=(?![\s\"']*\{{{name}\}})")
    return any(defined.search(text) for text in texts)
