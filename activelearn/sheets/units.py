"""Units as people write them: whether two are the same, and which a header states."""

import re
import unicodedata

_BASES = (
    "m|g|s|A|K|M|L|l|N|J|W|V|S|T|F|C|Pa|Hz|mol|bar|eV|Da|Ω|[Oo]hm|P|St|Torr|torr|rad|Gy|Bq|Wh|Ah|"
    "cal|U"
)
_OTHERS = "min|h|d|atm|psi|ksi|mmHg|rpm|ppm|ppb|in|ft|lb|lbf|eq|equiv|°|(wt|vol|mol|at)?%"
_ATOM = rf"([pnumcdhkMG]?({_BASES})|{_OTHERS})(-?\d)?"
_UNIT = re.compile(rf"/?{_ATOM}([/ ]{_ATOM}){{0,4}}")
_WORDS = {
    "sec(ond)?s?": "s",
    "min(ute)?s?": "min",
    "h(ou)?rs?": "h",
    "days?": "d",
    "celsius": "C",
    "kelvin": "K",
    "percent": "%",
    "molar": "M",
    "millimolar": "mM",
    "micromolar": "uM",
}
_MILLI_OR_MEGA = re.compile(r"(?i)(?<![a-z])m(pa|w|j|v|hz|n|ev|ω|ohm|bq|gy)")
_FAMILIES = [{"C", "K", "F"}, {"s", "min", "h", "d"}]
_BRACKETS = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\]|\{([^{}]*)\}")
_FACTOR = re.compile(r"[x×*/]\s*\d[\d\s,.^eE+−-]*|10(00)+|10\^?[−-]?\d|1[eE][+-]?\d+")


def same_unit(theirs: str, ours: str, case_lost: bool = False) -> bool:
    """Case counts only in an m, where it tells milli from mega and molar.

    `case_lost` says that `theirs` is from a header that was put into one case. Then ML passes for
    mL, but MPA does not for mPa, as both sizes are in use.
    """
    for a, b in zip(_keys(theirs), _keys(ours), strict=True):
        same_size = re.findall("[mM]", a) == re.findall("[mM]", b)
        if a.casefold() == b.casefold() and (
            same_size or (case_lost and not _MILLI_OR_MEGA.search(b))
        ):
            return True
    return False


def is_blank(unit: str) -> bool:
    return not _spelled(unit).strip("-–— ")


def is_unit(text: str) -> bool:
    """Whether it is made of common units. A rare unit is missed, so False proves nothing."""
    return len(text) < 40 and bool(_UNIT.fullmatch(_spelled(text).removeprefix("1")))


def is_factor(text: str) -> bool:
    """Whether a header's remark scales its numbers, as ×1000 does."""
    return bool(_FACTOR.fullmatch(unicodedata.normalize("NFKC", text).strip()))


def split_header(header: str, ours: str | None) -> tuple[str, list[str]]:
    """A header's name, and each part that may be its unit, in a column whose unit is `ours`."""
    header = re.sub(r"^\[([^\[\]]*)\]", r"\1", header)  # a chemist's [NaCl] is the name
    remarks = [found[found.lastindex or 0] for found in _BRACKETS.finditer(header)]
    rest = " ".join(_BRACKETS.sub(" ", header).split())
    for divider in re.finditer(r" ?/ ?|, ?| in |[ _-]|(?=[°%])", rest):
        stem, tail = rest[: divider.start()], rest[divider.end() :]
        if not stem or not tail:
            continue
        spaced = tail.replace("_per_", "/").replace("_", " ")
        if ours and "_" in tail and same_unit(tail.replace("_", "/"), ours):
            return stem, [*remarks, ours]
        if ours and same_unit(spaced, ours):
            return stem, [*remarks, ours]
        # A letter on its own, as in "acid A", is a unit only if it measures what ours does.
        lone = len(tail) == 1 and tail.isalpha() and divider[0] in (" ", "_", "-")
        if is_unit(spaced) and (not lone or _akin(tail, ours)):
            return stem, [*remarks, spaced]
    return rest, remarks


def _akin(letter: str, ours: str | None) -> bool:
    key = _keys(ours or "")[1]
    scaled = re.fullmatch(f"[pnumcdhkMG]?{letter}", key)
    return bool(scaled) or any({letter, key} <= family for family in _FAMILIES)


def _spelled(unit: str) -> str:
    """One spelling for each symbol, with single spaces between those that are multiplied."""
    text = unicodedata.normalize("NFKC", unit.replace("º", "°").replace("˚", "°")).strip("()[] ")
    text = re.sub(r"(?i)deg(rees?)?", "°", text).replace("\u03bc", "u").replace("\u039c", "U")
    for word, symbol in _WORDS.items():
        text = re.sub(rf"(?i)\b{word}\b", symbol, text)
    text = re.sub(r"\^|°\s*(?=[CFcf])", "", text).replace("−", "-")
    return re.sub(r" ?/ ?", "/", re.sub(r"[\s.·⋅*]+", " ", text)).strip()


def _keys(unit: str) -> tuple[str, str]:
    """It without spaces; and that with s-1 and 1/s as /s, and mol/L as M."""
    text = _spelled(unit)
    divided = re.sub(r" ?([^\W\d]+)-(\d)", r"/\1\2", text)
    divided = re.sub(r"(?<=[^\W\d])1\b|^1(?=/)", "", divided)
    return text.replace(" ", ""), re.sub(r"mol/([lL]|dm3)\b", "M", divided).replace(" ", "")
