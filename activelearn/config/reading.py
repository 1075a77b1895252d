"""From a file's bytes to TOML data."""

import re
import tomllib
from pathlib import Path
from typing import Any

from activelearn.errors import ActiveLearnError

LARGEST_FILE = 1_000_000  # bytes


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ActiveLearnError("It is over 1 MB, too large for a study file. Check the name.")
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except FileNotFoundError:
        raise ActiveLearnError("There is no such file. `activelearn init` writes one.") from None
    except OSError as error:
        raise ActiveLearnError(f"It cannot be read as a study file: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ActiveLearnError(
            "It is not text in UTF-8. If it is the study file, save it again with that encoding."
        ) from None
    except tomllib.TOMLDecodeError as error:
        raise ActiveLearnError(f"It is not valid TOML: {error}.{_quote(text, error)}") from None


def _quote(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The line at fault, and how such a line is written."""
    found = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().rpartition("\n")[2]
    return (
        f"\n    {line.strip()[:200]!r}\n"
        'Write each key once, text in "straight quotes", numbers like 0.5, and / in paths.'
        + (" Put a pattern in 'single quotes'." if "\\" in line else "")
    )
