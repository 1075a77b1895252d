"""A comparison's tables: as Markdown to read, and as tidy numbers to compute with."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from activelearn.bench.statistics import (
    ALPHA,
    Bounds,
    Comparison,
    calls_needed,
    median_bounds,
    pairs_needed,
    relative_error,
)

MISSING = "–"
_LEVELS = (0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005, 0.0002, 0.0001)
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class TextTable:
    """`name` is the stem of the CSV file that holds `data`."""

    name: str
    title: str
    note: str
    markdown: str
    data: pd.DataFrame


class Bold(str):
    """A cell to be marked."""


def escaped(text: object) -> str:
    """Text on one line that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> str:
    """The first `left` columns are words; the others are numbers, set to the right."""
    lines = [
        [f"**{escaped(cell)}**" if isinstance(cell, Bold) else escaped(cell) for cell in row]
        for row in (header, *rows)
    ]
    if len(lines) == 1:
        return "None."
    lines.insert(1, ["---" if place < left else "---:" for place in range(len(header))])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def number(value: float) -> str:
    """Three significant digits, or the whole number if that has more."""
    if math.isnan(value):
        return MISSING
    if value == 0 or value >= 99.95:
        return f"{value:,.0f}"
    return f"{value:.{2 - math.floor(math.log10(float(f'{value:.3g}')))}f}"


def percent(value: float) -> str:
    return MISSING if math.isnan(value) else f"{number(100 * value)}%"


def calls_text(calls: Bounds) -> str:
    if math.isinf(calls.high):
        return "not reached"
    return f"{'' if calls.low else '≤ '}{calls.high:,.0f}"


def ratio_text(ratio: Bounds) -> str:
    low, high = f"{ratio.low:.2f}", f"{ratio.high:.2f}"
    if math.isinf(ratio.high):
        return f"≥ {low}" if ratio.low else "unknown"
    if low == high:
        return low
    return f"{low} to {high}" if ratio.low else f"≤ {high}"


def _split(data: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Each column of bounds as two of numbers."""
    ends = {
        f"{column}_{end}": [getattr(bounds, end) for bounds in data[column]]
        for column in columns
        for end in ("low", "high")
    }
    return data.drop(columns=list(columns)).assign(**ends)


def _grid(found: Comparison, cell: Callable[[str, str], object]) -> list[list[object]]:
    present = found.errors.notna()
    return [
        [problem, *(cell(problem, m) if present.at[problem, m] else MISSING for m in found.methods)]
        for problem in found.problems
    ]


def _tidy(**columns: pd.DataFrame) -> pd.DataFrame:
    data = pd.DataFrame({name: wide.stack(future_stack=True) for name, wide in columns.items()})
    return data.rename_axis(["problem", "method"]).dropna(how="all").reset_index()


def overall(found: Comparison) -> TextTable:
    complete = found.errors.dropna()
    places = complete.round(12).rank(axis=1).mean()
    rows = [
        (m, *relative_error(found.errors[m], found.errors[found.first]), places[m], rank)
        for m, rank in found.overall_ranks.items()
    ]
    header = ["Method", "Relative error", "Problems", "Mean place", "Rank"]
    note = (
        f"Relative error is the geometric mean of a method's final error divided by that of "
        f"{found.first}, over the problems where both are above zero. Mean place orders the final "
        f"errors, on the problems that every method finished ({len(complete)}). Rank is one more "
        "than the number of methods that are significantly better over problems."
    )
    if len(found.problems) < pairs_needed(len(found.methods)):
        note += " There are too few problems for the ranks to differ."
    shown = [(m, number(ratio), n, number(place), rank) for m, ratio, n, place, rank in rows]
    data = pd.DataFrame(rows, columns=[name.lower().replace(" ", "_") for name in header])
    return TextTable("overall", "Overall", note, markdown(header, shown), data)


def final_errors(found: Comparison) -> TextTable:
    spread, best = found.final("error", "sem"), found.errors.min(axis=1)
    most = found.finished.max().max()

    def cell(problem: str, method: str) -> str:
        error, seeds = found.errors.at[problem, method], found.seeds.at[problem, method]
        text = number(100 * error)
        if seeds > 1:
            text += f" ± {100 * spread.at[problem, method]:.{len(text.partition('.')[2])}f}"
        if seeds < most:
            text += f" ({seeds:.0f} of {most:.0f} seeds)"
        return Bold(text) if math.isclose(error, best[problem]) else text

    budgets = found.finals.groupby("problem")["calls"].max()
    rows = [[name, budgets[name], *cells] for name, *cells in _grid(found, cell)]
    note = "In percent: the mean over seeds ± its standard error. The lowest is in bold."
    data = _tidy(error=found.errors, standard_error=spread, seeds=found.seeds)
    data = data.astype({"seeds": int})
    shown = markdown(["Problem", "Calls", *found.methods], rows)
    return TextTable("final_error", "Final error", note, shown, data)


def problem_ranks(found: Comparison) -> TextTable:
    note = (
        "One more than the number of methods with a significantly lower final error. Wilcoxon's "
        f"signed-rank test pairs the runs by seed: two-sided, at {ALPHA:.0%}, on the relative "
        "difference (a − b) / (a + b), with Holm's correction for all pairs of methods within a "
        "problem. The overall rank pairs the mean errors by problem. P-values are in tests.csv."
    )
    rows = _grid(found, lambda problem, method: found.ranks[problem][method])
    short = found.short_of_seeds()
    rows = [[f"{name} (too few seeds)" if name in short else name, *cells] for name, *cells in rows]
    tidy = [(p, m, rank) for p, ranks in found.ranks.items() for m, rank in ranks.items()]
    data = pd.DataFrame(tidy, columns=["problem", "method", "rank"])
    return TextTable("ranks", "Ranks", note, markdown(["Problem", *found.methods], rows), data)


def all_tests(found: Comparison) -> pd.DataFrame:
    """Every paired test. Those over problems name no problem."""
    parts = [*found.tests.items(), ("", found.overall_tests)]
    rows = [(problem, *row) for problem, tests in parts for row in tests.to_numpy()]
    return pd.DataFrame(rows, columns=["problem", *found.overall_tests.columns])


def telling_levels(lowest_errors: pd.Series) -> list[float]:
    """The lowest round errors that all methods, half of them and the best reach; at least three."""
    reached = [level for level in _LEVELS if level >= lowest_errors.min()]
    levels = {
        min((level for level in reached if level >= error), default=_LEVELS[0])
        for error in lowest_errors.quantile([0, 0.5, 1], interpolation="lower")
    }
    spare = [level for level in reversed(reached) if level not in levels]
    return sorted([*levels, *spare[: 3 - len(levels)]], reverse=True)


def calls_for_levels(found: Comparison) -> TextTable:
    rows, tidy = [], []
    for problem in found.problems:
        part = found.curves[found.curves["problem"] == problem]
        lines = dict(iter(part.groupby("method")))
        for level in telling_levels(part.groupby("method")["error"].min()):
            needed = {
                m: calls_needed(lines[m]["calls"], lines[m]["error"], level)
                for m in found.methods
                if m in lines
            }
            tidy += [(problem, level, method, calls) for method, calls in needed.items()]
            cells = [calls_text(needed[m]) if m in needed else MISSING for m in found.methods]
            rows.append([problem, f"{100 * level:g}%", *cells])
    note = (
        "Where the mean curve first falls to the error, interpolated on log axes and never "
        "extrapolated. ≤ marks an error already reached at the first checkpoint."
    )
    data = _split(pd.DataFrame(tidy, columns=["problem", "error", "method", "calls"]), "calls")
    shown = markdown(["Problem", "Error", *found.methods], rows)
    return TextTable("calls_needed", "Calls needed to reach an error", note, shown, data)


def median_savings(found: Comparison) -> pd.DataFrame:
    pairs = dict(iter(found.savings.groupby(["method", "baseline"])))
    rows = []
    for pair in ((m, baseline) for m in found.methods for baseline in found.methods):
        if pair in pairs:
            part = pairs[pair]
            reached = sum(math.isfinite(calls.high) for calls in part["calls"])
            rows.append((*pair, len(part), reached, median_bounds(part["times_fewer"])))
    return pd.DataFrame(rows, columns=["method", "baseline", "problems", "reached", "times_fewer"])


def fewer_calls(found: Comparison) -> TextTable:
    data = median_savings(found)
    cells = {
        (method, baseline): f"{ratio_text(ratio)} ({reached}/{problems})"
        for method, baseline, problems, reached, ratio in data.to_numpy()
    }
    rows = [[m, *(cells.get((m, b), MISSING) for b in found.methods)] for m in found.methods]
    note = (
        "The calls with which the column's method first reached its own final error, divided by "
        "the calls that the row's method needs for that error. Above 1, the row's method needs "
        "fewer. Each cell is the median over problems, and then on how many of them the error was "
        "reached. A problem where it was not reached still counts, as a ratio known only to be "
        "below 1, so a median may be a bound or a range."
    )
    shown = markdown(["Method", *found.methods], rows)
    return TextTable("fewer_calls", "Times fewer calls", note, shown, _split(data, "times_fewer"))


def calls_for_baselines(found: Comparison) -> TextTable:
    own = found.savings[found.savings["method"] == found.first]
    cells = {
        (row.problem, row.baseline): calls_text(row.calls) + f" / {calls_text(row.baseline_calls)}"
        for row in own.itertuples()
    }
    others = found.methods[1:]
    rows = [[p, *(cells.get((p, b), MISSING) for b in others)] for p in found.problems]
    note = (
        f"The calls that {found.first} needs for each method's final error / the calls that "
        "the method itself needed. The CSV file has every pair of methods."
    )
    data = _split(found.savings, "calls", "baseline_calls", "times_fewer")
    title = "Calls needed for another method's final error"
    return TextTable("calls_to_match", title, note, markdown(["Problem", *others], rows), data)


def losses(found: Comparison) -> TextTable:
    tidy, rows = [], []
    for problem, errors in found.errors.iterrows():
        own, tests = errors[found.first], found.tests[problem]
        against = tests[tests["method"] == found.first].set_index("other")
        lower = errors[errors < own * (1 - 1e-9)].sort_values()
        sure = [m for m in lower.index if against["better"].get(m) == m]
        tidy += [(problem, own, m, error, m in sure) for m, error in lower.items()]
        if len(lower):
            winners = ", ".join(f"{m} ({percent(error)})" for m, error in lower.items())
            rows.append([problem, percent(own), winners, ", ".join(sure) or "none"])
    header = ["Problem", "Its error", "Methods with a lower error", "Significantly lower"]
    data = pd.DataFrame(tidy, columns=["problem", "own_error", "method", "error", "significant"])
    note = "Every problem on which another method's mean final error is lower."
    return TextTable("losses", f"Where {found.first} loses", note, markdown(header, rows, 4), data)


def thinking_time(found: Comparison) -> TextTable:
    seconds = found.final("thinking_seconds")
    rows = _grid(found, lambda problem, method: f"{seconds.at[problem, method]:,.2f}")
    shown = markdown(["Problem", *found.methods], rows)
    note = "Seconds spent choosing points in a whole run, as a mean over seeds."
    return TextTable("thinking_time", "Thinking time", note, shown, _tidy(thinking_seconds=seconds))


def comparison_tables(found: Comparison) -> list[TextTable]:
    makers = [final_errors, calls_for_levels, thinking_time]
    if len(found.methods) > 1:
        makers[1:1] = [overall, problem_ranks, losses, fewer_calls, calls_for_baselines]
    return [make(found) for make in makers]


def failure_table(failures: list[dict[str, Any]]) -> TextTable:
    data = pd.DataFrame(failures, columns=["problem", "strategy", "model", "seed", "reason"])
    groups = data.groupby(["problem", "strategy", "model", "reason"], sort=False, dropna=False)
    rows = [(*key, ", ".join(map(str, part["seed"]))) for key, part in groups]
    shown = markdown(["Problem", "Strategy", "Model", "Reason", "Seeds"], rows, 5)
    return TextTable("failures", "Failed runs", "", shown, data)


def settings_tables(settings: dict[str, Any]) -> list[TextTable]:
    def listing(name: str, header: list[str], values: dict[str, Any], note: str = "") -> TextTable:
        rows = [(key, _setting_text(value)) for key, value in values.items()]
        data = pd.DataFrame(rows, columns=[word.lower() for word in header])
        return TextTable(name, name.title(), note, markdown(header, rows, 2), data)

    rest = {key: value for key, value in settings.items() if key != "versions"}
    pool = settings.get("pool_size")
    note = f"modAL's strategies choose from a pool of {pool:,} points." if pool else ""
    return [
        listing("settings", ["Setting", "Value"], rest, note),
        listing("versions", ["Software", "Version"], settings.get("versions", {})),
    ]


def _setting_text(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_setting_text(part)}" for key, part in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_setting_text, value))
    return "default" if value is None else str(value)
