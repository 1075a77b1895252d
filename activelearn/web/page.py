"""What the page's template is given."""

from typing import Any

from activelearn.errors import ActiveLearnError
from activelearn.log.runs import LastRun
from activelearn.sheets.files import MOST_BYTES
from activelearn.sheets.rows import result_columns
from activelearn.space import Choice
from activelearn.study import Study, log_of
from activelearn.web import fields
from activelearn.web.actions import Reply, status, versions

MOST_WAITING = 100
MOST_RECENT = 30
SHEET_OPTIONS = ("column.", "tab", "treat_as", "revert", "own_ids")


def live_version(version: int, run: LastRun | None) -> str:
    """It changes when the page must be drawn again. A run's death writes nothing to the log."""
    return f"{version} {run.began} {run.state}" if run else str(version)


def contents(study: Study, reply: Reply) -> dict[str, Any]:
    """The records are the log's own, so fill the template before anything else reads the log."""
    log, typed, summary = log_of(study), reply.typed, study.summary()
    with log.reading():
        space, rule, records = log.settings.space, log.settings.rule, log.records
        seen = versions(log)
    pending = [record for record in records if record.state == "pending"]
    waiting = [record for record in pending if record.origin != "run"]
    settled = [record for record in records if record.state != "pending"]
    # A trial that has typing stays open, even if it was answered elsewhere.
    touched = {name.partition(".")[0] for name in typed}
    cards = [record for record in settled if str(record.id) in touched]
    cards += [r for i, r in enumerate(waiting) if i < MOST_WAITING or str(r.id) in touched]
    problem = summary.problem
    try:
        fields.view(typed, space)
    except ActiveLearnError as error:
        problem = str(error)
    return {
        "reply": reply,
        "typed": typed,
        "study_summary": summary,
        "space": space,
        "free": [name for name in space.names if name not in space.fixed],
        "choices": {n: p.values for n, p in space.parameters.items() if isinstance(p, Choice)},
        "numbers": rule.numbers,
        "optional": rule.optional,
        "limits": [limit.text for limit in rule.limits],
        "labels": log.labels,
        "listed": rule.outcomes is not None,
        "columns": [column.name for column in result_columns(log.settings)],
        "cards": cards,
        "misfits": {
            record.id: space.why_not(record.params)
            for record in cards
            if record.state == "pending" and not space.can_ask(record.point)
        },
        "waiting": len(waiting),
        "most_waiting": MOST_WAITING,
        "running": len(pending) - len(waiting),
        "going": summary.last_run is not None and summary.last_run.state == "going",
        "simulated": any(record.origin == "run" for record in records),
        "settled": len(settled),
        "recent": settled[: -MOST_RECENT - 1 : -1],
        "remaining": log.remaining,
        "version": live_version(log.version, summary.last_run),
        "versions": seen,
        "view": {k: v for k, v in typed.items() if k in fields.AXES or k.startswith("at.")},
        "map_problem": problem,
        "most_bytes": MOST_BYTES,
        "options_open": reply.about_sheet or any(name.startswith(SHEET_OPTIONS) for name in typed),
        "status": status,
        "encode": fields.encode,
        "shown": space.show,
    }
