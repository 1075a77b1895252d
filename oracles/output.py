"""A program's output, read from its end in blocks, since it may not fit in memory."""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

from oracles.errors import ProgramError

BLOCK = 1 << 20  # bytes
MARGIN = 1 << 16  # read on each side of a block; also the longest match and the longest answer
_COLOURS = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


@dataclass(frozen=True)
class Output:
    path: Path
    name: str
    encoding: str

    def end(self, size: int) -> str:
        """The text of the last `size` bytes."""
        stop = self.path.stat().st_size
        return self._text(stop - size, stop)

    def last_line(self) -> str:
        for text, _, _ in self._blocks():
            if text := text.rstrip():
                line = text.rpartition("\n")[2]
                if len(line) > MARGIN // 4:
                    raise ProgramError(f"The last line of {self.name} is too long for an answer.")
                return line
        raise ProgramError(f"There is no answer: {self.name} is empty.")

    def lines(self) -> Generator[str, None, None]:
        """From the start. One that is longer than a block comes in parts."""
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            while line := file.readline(BLOCK):
                yield _COLOURS.sub("", line.removeprefix("\ufeff"))

    def last_match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        for text, start, stop in self._blocks():
            if not pattern.pattern.isascii() and "\ufffd" in text[start:stop]:
                raise self.undecodable()
            last = None
            for match in pattern.finditer(text):
                if start <= match.start() < stop:
                    last = match
            if last:
                return last
        return None

    def matches_after(
        self, pattern: re.Pattern[str], after: re.Match[str]
    ) -> Iterator[re.Match[str]]:
        """The matches that begin after the group of `after` has ended."""
        for text, start, stop in self._blocks():
            reached = text == after.string and start <= after.start() < stop
            for match in pattern.finditer(text, after.start() if reached else 0):
                later = match.start() >= (after.end(1) if reached else 0)
                if later and start <= match.start() < stop:
                    yield match
            if reached:
                return

    def undecodable(self) -> ProgramError:
        return ProgramError(
            f'Part of {self.name} is not {self.encoding}. Set `encoding`, such as "latin-1".'
        )

    def _blocks(self) -> Iterator[tuple[str, int, int]]:
        """Last first: a block's text with its margins, and where in that the block itself is."""
        stop = self.path.stat().st_size
        while stop > 0:
            start = max(stop - BLOCK, 0)
            text = self._text(start - MARGIN, stop + MARGIN)
            first = len(self._text(start - MARGIN, start))
            yield text, first, len(self._text(start - MARGIN, stop))
            stop = start

    def _text(self, start: int, stop: int) -> str:
        with self.path.open("rb") as file:
            data = file.read(stop - file.seek(max(start, 0)))
        text = data.decode(self.encoding, "replace").removeprefix("\ufeff")
        if text.count("\0") > len(text) / 4 and text.strip("\0"):
            raise self.undecodable()
        return _COLOURS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
