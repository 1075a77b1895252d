"""A call's answer on disk, written by the process that made the call, before anyone is told."""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple


class Receipt(NamedTuple):
    path: Path
    last_try: bool  # otherwise, a call that gave no answer is to be made again

    def write(self, answer: object, error: str | None) -> None:
        """Whole or not at all. If it cannot be written, the answer still travels to the driver."""
        try:
            self._write(answer, error)
        except KeyboardInterrupt:
            self._write(answer, error)
            raise

    def read(self) -> dict[str, Any] | None:
        with suppress(OSError, ValueError):
            return dict(json.loads(self.path.read_bytes()))
        return None

    def _write(self, answer: object, error: str | None) -> None:
        with suppress(Exception):
            if self.path.exists():
                return
            text = json.dumps({"answer": plain(answer), "error": error, "last_try": self.last_try})
            part = self.path.with_suffix(".part")
            with part.open("w", encoding="ascii") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            part.replace(self.path)


def plain(answer: object) -> Any:
    """`answer` in JSON's types. What has no such form becomes a list holding its repr."""
    # A worker need not load these: an answer can be of their types only if they are loaded.
    np, pd = sys.modules.get("numpy"), sys.modules.get("pandas")
    if isinstance(answer, Enum):
        return plain(answer.value)
    if answer is None or isinstance(answer, bool):
        return answer
    if isinstance(answer, str):
        return str(answer)
    if isinstance(answer, Integral):
        return int(answer)
    if isinstance(answer, Real | Decimal):
        return float(answer)
    if isinstance(answer, Mapping):
        return {str(name): plain(value) for name, value in answer.items()}
    if isinstance(answer, list | tuple):
        return [plain(item) for item in answer]
    if (pd and (answer is pd.NA or answer is pd.NaT)) or (np and answer is np.ma.masked):
        return None
    if np and isinstance(answer, np.ndarray | np.bool_) and answer.size == 1:
        return plain(answer.item())
    if pd and isinstance(answer, pd.Series):
        return plain(answer.item() if answer.size == 1 else answer.to_dict())
    return [repr(answer)]
