"""From the [oracle] section to something that can be called."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from activelearn.config.schema import RUN_KEYS, OracleTable, StudyTable
from activelearn.errors import ActiveLearnError, suggest
from activelearn.log import Rule
from oracles import Program


def make_program(
    table: OracleTable, settings: StudyTable, home: Path, calls_folder: Path, keep: bool
) -> Callable[..., Any]:
    """The checked program, set to answer as the study's outcomes, threshold or specs need."""
    rule, unlimited = settings.rule(), settings.objective_numbers()
    options = table.model_dump(exclude_unset=True, exclude={*RUN_KEYS})
    options |= _reading(table, rule, unlimited)
    options |= {"keep": keep or table.keep, "calls_folder": calls_folder}
    old_names = [old for old, _ in rule.renamed]  # the program may still answer with them
    outcomes = rule.outcomes and (*rule.outcomes, *old_names)
    try:
        program = Program(
            **options,
            home=home,
            numeric=rule.threshold is not None,
            outcomes=outcomes,
            optional=[*rule.optional, *unlimited],
        )
        program.check(list(settings.parameters))
    except ValueError as error:
        raise ActiveLearnError(str(error)) from None
    for status, label in table.exit_status.items():
        if problem := rule.read(label).error:
            raise ActiveLearnError(f"exit_status {status}: {problem}")
    return program


def _reading(table: OracleTable, rule: Rule, unlimited: list[str]) -> dict[str, Any]:
    """With specs, one pattern or field for each of their names, and each of the objective's."""
    names = [*rule.numbers, *unlimited] if rule.specs else []
    key = "field" if table.pattern is None else "pattern"
    given = getattr(table, key)
    if not names:
        if isinstance(given, dict):
            raise ActiveLearnError(
                f"A table for `{key}` gives several numbers, which need `specs`, such as "
                f"[\"gain > 40\"]. For one answer, write {key} = '...'."
            )
        return {}
    if given is None:
        return {"field": {name: name for name in names}}
    if isinstance(given, str):
        if len(names) > 1:
            lines = ", ".join(f"{key}.{name} = '...'" for name in names)
            raise ActiveLearnError(f"Give one {key} for each number: {lines}")
        return {key: {names[0]: given}}
    for name in names:
        if name not in given:
            user = "The goal names" if name in unlimited else "The specs name"
            raise ActiveLearnError(f"{user} {name!r}, which has no {key}. {suggest(name, given)}")
    return {}
