"""How a value is written into a deck: in full, or in a format such as `10.3f`."""

import re
from numbers import Integral, Real

from oracles.errors import shown

# Python's format specification, less what decks write themselves: `{x:1}` and `{x: e}` are maps.
FORMAT = re.compile(
    r"(?=[<>^]|.*[dEeFfGgs]\Z)[<>^]?(?:[+-]| (?=[\d.]))?#?"
    r"(?P<width>\d{0,4})(?:\.\d{1,2})?(?P<kind>[dEeFfGgs]?)"
)


def written(value: object, spec: str | None = None) -> str:
    """The value as text. ValueError if the format cannot hold it."""
    if isinstance(value, bool):
        text = str(value).lower()
    elif isinstance(value, Real) and not isinstance(value, Integral):
        text = repr(float(value))  # the shortest text that reads back as the same number
    else:
        text = str(value)
    if spec is None:
        return text
    parts = FORMAT.fullmatch(spec)
    assert parts is not None
    if parts["kind"] in ("", "s"):
        if "." in spec:
            raise ValueError(f"would cut {shown(value)} short. End the format with f, e or g.")
        text = format(text, spec)
    elif not isinstance(value, Real):
        raise ValueError(f"is for numbers, not {shown(value)}. For text, write a format like <8s.")
    elif parts["kind"] != "d":
        text = format(float(value), spec)
    elif float(value).is_integer() and "." not in spec:
        text = format(int(float(value)), spec)
    else:
        raise ValueError(f"is for whole numbers, with no decimals. For {value}, end it with f.")
    if len(text) > int(parts["width"] or len(text)):
        raise ValueError(
            f"is too narrow for {text.strip()}, which would shift the columns after it. "
            "Give it more width or fewer digits, or leave the width out."
        )
    return text


def with_decimal_point(text: str) -> str:
    """YAML 1.1 reads `1e-05` as text: its floats need a point (yaml.org/type/float.html)."""
    return re.sub(r"\A( *[+-]?\d+)(?=[Ee][+-]\d+ *\Z)", r"\1.0", text)
