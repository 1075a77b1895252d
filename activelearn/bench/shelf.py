"""Finished runs on disk, one file for each, named by all that decides its result."""

import json
from pathlib import Path

from activelearn.bench.runs import Rows
from activelearn.errors import write_whole, writing


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> Rows | None:
        """None if the run is missing or damaged: it can be made again."""
        try:
            stored = json.loads((self._folder / f"{key}.json").read_bytes())
        except (OSError, ValueError):
            return None
        return stored.get("rows") if isinstance(stored, dict) else None

    def put(self, key: str, about: dict[str, object], rows: Rows) -> None:
        write_whole(self._folder / f"{key}.json", json.dumps(about | {"rows": rows}).encode())
