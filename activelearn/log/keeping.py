"""A study that was given no file gets one, once its answers would be dear to lose."""

import sys
from collections.abc import Iterable
from datetime import datetime
from time import time

from platformdirs import user_state_path

from activelearn.errors import StorageError, warn
from activelearn.log.events import Event, Started, Told
from activelearn.log.store import Store

DEAR_SECONDS = 60.0  # chosen: less is sooner made again than looked for


class Keeper:
    """Adds up the time that answers take, and then moves the study to the user's state folder."""

    def __init__(self, store: Store) -> None:
        self._store, self._seconds, self._last = store, 0.0, time()
        self._began: dict[int, float] = {}

    def note(self, events: Iterable[Event]) -> None:
        """A call counts from its beginning, and any other answer from the commit before it."""
        now = time()
        waited = now - self._last
        for event in events:
            if isinstance(event, Started):
                self._began[event.id] = now
            elif isinstance(event, Told):
                self._seconds += now - self._began.pop(event.id, now - waited)
                waited = 0  # the rest of a sheet came with it
            self._last = now
        if self._seconds >= DEAR_SECONDS and not (self._store.path or self._store.is_busy):
            self._seconds = 0  # after a failure, it is tried again as much later
            self._move()

    def _move(self) -> None:
        name = f"{datetime.now():%Y-%m-%d-%H%M%S}-{self._store.get('tag')}.db"
        path = user_state_path("activelearn", appauthor=False) / name
        try:
            self._store.move_to(path)
        except StorageError as error:
            warn(f"The results are in memory only, since {error}")
        else:
            print(
                f"Results are now kept in {path}. To resume after a crash, give that as storage.",
                file=sys.stderr,
            )
