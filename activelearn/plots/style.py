"""Colours, markers and text."""

from matplotlib.colors import to_hex, to_rgb

INK = "#2b2f36"
MUTED = "#6b7280"
BLANK = "#f4f5f7"
RULED_OUT = "#d4d4d4"
HATCH = "////"
HATCH_INK = "#a3a9b3"

# Okabe and Ito's palette for the colour-blind, then three of Paul Tol's.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#882255", "#999933"),
)
# Seven shapes against ten colours: no pair comes twice in 70 classes.
_MARKERS = ("o", "^", "s", "D", "v", "P", "p")
# Areas that make the shapes look equally heavy.
AREAS = {"o": 0.8, "s": 0.7, "D": 0.6}


def colour(code: int) -> str:
    return _COLOURS[code % len(_COLOURS)]


def tint(code: int) -> tuple[float, float, float]:
    """The class's colour, pale enough for markers to stand out on it."""
    red, green, blue = (1 - 0.26 * (1 - part) for part in to_rgb(colour(code)))
    return red, green, blue


def limit_tint(index: int) -> tuple[float, float, float]:
    """A ground for a broken limit, unlike those of the first two classes, "fail" and "pass"."""
    return tint((2, 3, 7, 6, 8, 9, 4, 5)[index % 8])


def shade(code: int) -> str:
    """The class's colour, dark enough to outline a marker."""
    red, green, blue = (0.55 * part for part in to_rgb(colour(code)))
    return to_hex((red, green, blue))


def marker(code: int) -> str:
    return _MARKERS[code % len(_MARKERS)]


def literal(text: object, longest: int = 60) -> str:
    """A user's text on one line, with the dollar signs that would start a formula escaped."""
    line = " ".join(str(text).split())
    if len(line) > longest:
        half = longest // 2
        line = f"{line[:half]}…{line[1 - half :]}"
    return line.replace("$", r"\$")
