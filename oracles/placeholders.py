"""`{name}` in arguments and templates. Other braces, and `${name}`, belong to the program."""

import difflib
import re
from collections.abc import Mapping, Sequence
from numbers import Integral, Real

_BRACES = re.compile(r"(?<!\$)\{([^{}\r\n]+)\}")
_FORMATTED = re.compile(r"(.+):[<>+]?[\d.]*[dEeFfGg]")


def fill(text: str, params: Mapping[str, object]) -> str:
    return _BRACES.sub(lambda m: _written(params[m[1]]) if m[1] in params else m[0], text)


def has_braces(text: str) -> bool:
    return _BRACES.search(text) is not None


def _written(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Real) and not isinstance(value, Integral):
        return repr(float(value))  # the shortest text that reads back as the same number
    return str(value)


def check_placeholders(texts: Mapping[str, str], names: Sequence[str]) -> None:
    """Refuse a parameter that reaches no text, and braces that were meant to hold one."""
    found: dict[str, tuple[str, int]] = {}
    for place, text in texts.items():
        for match in _BRACES.finditer(text):
            found.setdefault(match[1], (place, match.start()))

    def where(word: str) -> str:
        place, start = found[word]
        line = texts[place].count("\n", 0, start) + 1
        return f"{{{word}}} in {place}" + (f", line {line}," if "\n" in texts[place] else "")

    strangers = [word for word in found if word not in names]
    for word in strangers:
        if (formatted := _FORMATTED.fullmatch(word)) and formatted[1] in names:
            raise ValueError(
                f"{where(word)} has a format, but values are always written in full. "
                f"Write {{{formatted[1]}}}, and give the parameter a step if it needs few digits."
            )
    for name in names:
        if name in found:
            continue
        hint = f"Write {{{name}}} in the command or in a file listed in `templates`."
        if any(f"${{{name}}}" in text for text in texts.values()):
            hint = f"${{{name}}} is left to the program. Write {{{name}}}, with no $."
        elif near := _nearest(name, strangers, 0.6):
            hint = f"Should {where(near)} be {{{name}}}?"
        raise ValueError(f"No placeholder uses the parameter {name!r}. {hint}")
    for word in strangers:
        meant = _nearest(word, names, 0.8) if word.isidentifier() else None
        if meant and not _is_the_decks_own(word, meant, texts):
            raise ValueError(
                f"{where(word)} looks like a misspelling of {{{meant}}}. Mend it or, if it is "
                f"the program's own, write {{ {word} }} or rename one of the two."
            )


def _nearest(word: str, options: Sequence[str], cutoff: float) -> str | None:
    folded = {option.casefold().strip(): option for option in options}
    close = difflib.get_close_matches(word.casefold(), folded, n=1, cutoff=cutoff)
    return folded[close[0]] if close else None


def _is_the_decks_own(word: str, meant: str, texts: Mapping[str, str]) -> bool:
    """As `{width2}` beside `{width1}`, or `{r}` after `.param r = {R}`."""
    if re.sub(r"[\d_]", "", word) == re.sub(r"[\d_]", "", meant) and (
        re.findall(r"\d+", word) != re.findall(r"\d+", meant)
    ):
        return True
    name = re.escape(word)
    defined = re.compile(rf"(?<![\w-]){name}\s*=(?![\s\"']*\{{{name}\}})")
    return any(defined.search(text) for text in texts.values())
