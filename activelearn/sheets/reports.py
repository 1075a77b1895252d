"""What the functions on sheets hand back. `print` either for plain words."""

from dataclasses import dataclass, field
from pathlib import Path

from activelearn.sheets.problems import shortened
from activelearn.wording import counted, name_trials

MOST_LINES = 50


@dataclass(frozen=True)
class Sheet:
    """A sheet that was made: the file's `data`, its count of `rows`, and its `path` if saved."""

    data: bytes = field(repr=False)
    rows: int
    path: Path | None = None
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        where = f" to {self.path}" if self.path else ""
        lines = [f"Warning: {text}" for text in self.warnings]
        return "\n".join([f"Wrote {counted(self.rows, 'row')}{where}", *lines])


@dataclass
class Receipt:
    """What a sheet did to a study. Each row's trial is in one of the lists of ids.

    Attributes
    ----------
    told : trials that got their first result.
    added : new trials, from rows without an id.
    corrected : trials whose outcome, values or note changed.
    spoiled, cancelled : trials newly marked so.
    unchanged : trials of which the study already knew as much.
    stale : trials whose rows are older than a correction, and were passed over.
    pending : trials whose outcome is still blank.
    noted : of the unchanged, stale and pending trials, those that got a note or other cells.
    details, warnings : sentences on single rows.
    """

    told: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)
    corrected: list[int] = field(default_factory=list)
    spoiled: list[int] = field(default_factory=list)
    cancelled: list[int] = field(default_factory=list)
    unchanged: list[int] = field(default_factory=list)
    stale: list[int] = field(default_factory=list)
    pending: list[int] = field(default_factory=list)
    noted: list[int] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        changes = {
            "Recorded": self.told,
            "Added": self.added,
            "Corrected": self.corrected,
            "Spoiled": self.spoiled,
            "Cancelled": self.cancelled,
            "Noted": self.noted,
        }
        rest = {"Already known": self.unchanged, "Stale": self.stale, "Still pending": self.pending}
        lines = [] if any(changes.values()) else ["Nothing new was recorded."]
        for title, ids in (changes | rest).items():
            if ids:
                lines.append(f"{title}: {len(ids):,} ({name_trials(sorted(ids))})")
        lines += shortened(self.details, MOST_LINES)
        lines += [f"Warning: {text}" for text in shortened(self.warnings, MOST_LINES)]
        return "\n".join(lines)
