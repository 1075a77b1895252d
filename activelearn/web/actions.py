"""What each button does to the study, and what is said about it."""

import warnings
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from activelearn import sheets
from activelearn.errors import ActiveLearnError, StudyWarning, whole_number
from activelearn.log import Log, Mark, Record, telling
from activelearn.log.telling import Conflict
from activelearn.study import Study, log_of
from activelearn.web import fields
from activelearn.web.fields import Form
from activelearn.wording import name_trials

MOST_ASKED = 1_000


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


@dataclass
class Reply:
    """What the next page shows: the fields as they were typed, and a notice."""

    typed: dict[str, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    refused: bool = False
    about_sheet: bool = False  # a sheet was refused, and the ways to read it may help
    undo: str | None = None  # the value of a button that takes the change back
    place: str | None = None  # the id of the element to scroll to


def versions(log: Log) -> dict[str, str]:
    """What `ask` and `upload` must find unchanged. A running simulator changes neither."""
    with log.reading():
        by_hand = [record for record in log.records if record.origin != "run"]
    return {
        "asked": str(sum(record.origin == "ask" for record in by_hand)),
        "handled": str(sum(1 + record.revision for record in by_hand)),
    }


def status(record: Record) -> str:
    label, value = record.reading.label, record.reading.value
    if record.state != "done":
        return "spoiled" if record.spoiled else record.state
    if isinstance(value, dict):
        label = label or "no label"
        return f"{label} ({', '.join(f'{name} {each:.7g}' for name, each in value.items())})"
    return str(label) if value is None else f"{label} ({value:.7g})"


class Press:
    """One submitted form. Its button is `VERB`, or `VERB:ID:REVISION` with perhaps `:LABEL`."""

    def __init__(self, study: Study, form: Form, upload: Upload | None) -> None:
        self.study, self.log, self.form, self.upload = study, log_of(study), form, upload
        self.reply = Reply(fields.drafts(form))

    def carry_out(self) -> Reply:
        """Warnings are caught for the whole process, so call this under a lock."""
        verb, _, target = self.form.get("do", "").partition(":")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", StudyWarning)
            try:
                self._dispatch(verb, target)
            except ActiveLearnError as error:
                self.reply.refused = True
                self.reply.lines += str(error).splitlines()
        self.reply.lines += [str(each.message) for each in caught if each.category is StudyWarning]
        return self.reply

    def _dispatch(self, verb: str, target: str) -> None:
        if verb in ("tell", "spoil", "cancel", "undo"):
            trial, seen, label = [*target.split(":", 2), "", ""][:3]
            self._change(verb, fields.whole(trial, "An id"), fields.whole(seen, "A version"), label)
        elif verb == "open":
            self._open(target or self.form.get("trial", ""))
        elif verb == "close":
            self._forget(fields.whole(target, "An id"))
        elif verb == "ask":
            self._ask()
        elif verb == "upload":
            self._tell_sheet()
        elif verb == "draw":
            self.reply.place = "map"
        elif verb != "refresh":
            raise ActiveLearnError(f"The page has no button {verb!r}. Nothing was changed.")

    def _change(self, verb: str, trial_id: int, seen: int, label: str) -> None:
        log, reply = self.log, self.reply
        with log.reading():
            record = log.find(trial_id)
            before, was = status(record), record.trial()
        try:
            if was.state == "pending" and was.origin == "run":
                raise ActiveLearnError("It is left to the simulator.")
            if verb == "undo":
                telling.undo(log, trial_id, seen)
            elif verb == "cancel":
                telling.cancel(log, trial_id, seen)
            else:
                self._tell(trial_id, seen, label, spoiled=verb == "spoil")
        except Conflict:
            now = status(log.find(trial_id))
            reply.typed[f"{trial_id}.open"] = "1"
            raise Conflict(
                f"Conflict: trial {trial_id} was changed after your page was shown, and is now "
                f"{now}. Nothing was changed. If you still mean it, press again."
            ) from None
        except ActiveLearnError as error:
            raise ActiveLearnError(f"Trial {trial_id} was not changed. {error}") from error
        record = log.find(trial_id)
        earlier = "" if before in ("pending", status(record)) else f" It was {before}."
        reply.lines.append(f"Trial {trial_id} is now {status(record)}.{earlier}")
        if verb == "undo":
            if record.state == "pending":  # often only the outcome was wrong
                self._offer_again(record, was.params)
            return
        if record.revision != seen:
            reply.undo = f"undo:{trial_id}:{record.revision}"
        if verb == "cancel" and (note := reply.typed.get(f"{trial_id}.note")):
            reply.lines.append(f"Cancelling stores no note. Yours was: {note}")
        self._forget(trial_id)

    def _tell(self, trial_id: int, seen: int, label: str, *, spoiled: bool) -> None:
        with self.log.reading():
            record, space = telling.as_seen(self.log, trial_id, seen), self.log.settings.space
            used = fields.values(self.form, f"{trial_id}.used", space)
            answer = Mark.SPOILED if spoiled else fields.answer(self.form, self.log, record, label)
        if used and not spoiled and (misfit := space.mixture_misfit(record.params | used)):
            raise ActiveLearnError(f"{misfit} Mend the amounts.")
        note = self.reply.typed.get(f"{trial_id}.note")
        telling.tell(self.log, trial_id, answer, used or None, note and note.strip(), seen)

    def _offer_again(self, record: Record, used: dict[str, Any]) -> None:
        for name, value in used.items():
            if value != record.params[name]:
                self.reply.typed[f"{record.id}.used.{name}"] = fields.encode(value)

    def _forget(self, trial_id: int) -> None:
        typed = self.reply.typed
        self.reply.typed = {k: v for k, v in typed.items() if not k.startswith(f"{trial_id}.")}

    def _open(self, text: str) -> None:
        record = self.log.find(fields.whole(text, "The trial to correct"))
        if record.state == "pending" and record.origin == "run":
            raise ActiveLearnError(f"Trial {record.id} is left to the simulator.")
        self.reply.typed.pop("trial", None)
        self.reply.typed[f"{record.id}.open"] = "1"
        self.reply.place = f"trial-{record.id}"

    def _require_unchanged(self, version: str, complaint: str) -> None:
        if self.form.get(version) != versions(self.log)[version]:
            raise Conflict(f"Conflict: {complaint}")

    def _ask(self) -> None:
        self._require_unchanged(
            "asked",
            "a batch was asked for after your page was shown, so no other was added. "
            "If you want one more, ask again.",
        )
        n = fields.whole(self.form.get("n", ""), "The size of a batch")
        if trials := self.study.ask(whole_number("The size of a batch", n, most=MOST_ASKED)):
            self.reply.lines.append(f"Asked for {name_trials([trial.id for trial in trials])}.")

    def _tell_sheet(self) -> None:
        form, upload = self.form, self.upload
        if upload is None:
            raise ActiveLearnError("Choose a CSV or XLSX file, then press Upload.")
        self._require_unchanged(
            "handled",
            "the trials changed after your page was shown, so the sheet was not read. "
            "Look at the results; if it is still needed, upload it again.",
        )
        columns = {
            name.removeprefix("column."): text.strip()
            for name, text in form.items()
            if name.startswith("column.") and text.strip()
        }
        options: dict[str, Any] = {
            "sheet": form.get("tab") or None,
            "encoding": form.get("encoding", "").strip() or None,
            "columns": columns | ({"id": ""} if form.get("own_ids") else {}),
            "treat_as": form.get("treat_as") or None,
            "revert": bool(form.get("revert")),
        }
        with TemporaryDirectory() as folder:
            path = Path(folder, upload.name)  # its name helps to know an edited sheet again
            path.write_bytes(upload.data)
            try:
                receipt = sheets.tell(self.study, path, **options)
            except ActiveLearnError as error:
                self.reply.about_sheet = True
                lines = str(error).replace(str(path), upload.name).splitlines()
                if isinstance(error, sheets.SheetError) and error.problems:
                    lines[1:] = map(str, error.problems)
                raise ActiveLearnError("\n".join(lines)) from error
        self.reply.lines += str(receipt).replace(str(path), upload.name).splitlines()
        for name in ("treat_as", "revert", "own_ids", "tab"):  # they were meant for this sheet
            self.reply.typed.pop(name, None)
