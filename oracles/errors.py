"""How a call of a program fails. A mistake in setting it up is a plain ValueError."""

import math


class ProgramError(RuntimeError):
    """A call gave no answer. The message says why, and where its files are kept."""


def shown(text: object) -> str:
    """A value for a message, cut short."""
    full = "NaN" if isinstance(text, float) and math.isnan(text) else repr(text)
    return full if len(full) <= 200 else f"{full[:200]}..."
