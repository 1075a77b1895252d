"""Users' names in a page of HTML: in the right order, and with places to break the long ones."""

import re
from html import unescape

from markupsafe import Markup, escape

from activelearn.wording import RIGHT_TO_LEFT, in_order

LONG_NAME, LONGEST_WORD = 16, 24  # letters; chosen, the second to hold any number or real word
# Templates escape every < and > in users' text. A note has dir="auto", and is ordered as a whole.
_TEXT = re.compile(r'(?<=>)(?<!dir="auto">)(?:[^<>]|<wbr>)+')


def ordered(html: str) -> str:
    def one(found: re.Match[str]) -> str:
        text = unescape(found[0].replace("<wbr>", "\u200b"))
        if not RIGHT_TO_LEFT.search(text) or RIGHT_TO_LEFT.fullmatch(text):
            return found[0]
        return escape(in_order(text))

    return _TEXT.sub(one, html)


def pieces(name: object) -> list[str]:
    """Its words, of which the long ones are cut after their underscores, or else anywhere."""
    cut = re.compile(rf"[^_]{{0,{LONGEST_WORD}}}_|.{{1,{LONGEST_WORD}}}\s*")
    words = re.findall(r"\S+\s*", str(name))
    return [x for word in words for x in (cut.findall(word) if len(word) > LONG_NAME else [word])]


def breakable(name: object) -> Markup:
    return Markup("<wbr>").join(pieces(name)).replace(Markup(" <wbr>"), " ")
