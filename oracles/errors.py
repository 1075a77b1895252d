"""How a call of a program fails. A mistake in setting it up is a plain ValueError."""


class ProgramError(RuntimeError):
    """A call gave no answer. The message says why, and where its files are kept."""


class ProgramWarning(UserWarning):
    """A set-up that runs, but perhaps not as it was meant. A study passes it on as its own."""


def shown(text: object) -> str:
    """A value for a message, cut short."""
    full = repr(text)
    return full if len(full) <= 200 else f"{full[:200]}..."
