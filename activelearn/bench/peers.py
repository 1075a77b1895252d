"""The first method against the best of the others, in error and in calls, family by family."""

import math
from typing import NamedTuple

import pandas as pd
from scipy.stats import gmean

from activelearn.bench.statistics import Comparison, calls_needed
from activelearn.bench.suites import family_of
from activelearn.bench.tables import TextTable, markdown, number

FLOOR = 0.001  # chosen: few need a better map, and ratios of tinier errors would rule the mean
_NOTE = (
    "Error is the first method's at the budget, divided by the peer's. Calls are those that the "
    "peer needs for that error of the first method, divided by the first method's own. Where the "
    "peer never reached it, both are counted at the peer's lowest error instead; --overrun lets "
    f"peers go on. Errors under {FLOOR:.1%} count as {FLOOR:.1%}. Figures are geometric means over "
    "a family's draws, and then over families. For each family and figure, the best peer is the "
    "one that is least flattering to the first method. With few runs, luck helps it to be so."
)


class Match(NamedTuple):
    error_ratio: float
    calls_ratio: float
    reached: bool


def match(own: pd.DataFrame, peer: pd.DataFrame, budget: int) -> Match:
    """Of two mean curves. The peer's may go on past the budget."""
    ours, theirs = (
        max(float(line.loc[line["calls"] == budget, "error"].iloc[0]), FLOOR)
        for line in (own, peer)
    )
    level = max(ours, float(peer["error"].min()))
    needed = [calls_needed(line["calls"], line["error"], level).high for line in (own, peer)]
    return Match(ours / theirs, needed[1] / needed[0], math.isclose(level, ours))


def matches(found: Comparison) -> pd.DataFrame:
    """A row for each family and peer, over the problems that both methods finished."""
    lines = dict(iter(found.whole_curves.groupby(["problem", "method"])))
    rows = [
        (family_of(p), peer, *match(lines[p, found.first], lines[p, peer], found.budgets[p]))
        for p in found.problems
        for peer in found.methods[1:]
        if (p, found.first) in lines and (p, peer) in lines
    ]
    each = pd.DataFrame(rows, columns=["family", "peer", *Match._fields])
    return (
        each.groupby(["family", "peer"], sort=False)
        .agg(
            error_ratio=("error_ratio", gmean),
            calls_ratio=("calls_ratio", gmean),
            reached=("reached", "sum"),
            problems=("reached", "count"),
        )
        .reset_index()
    )


def _best(rows: pd.DataFrame) -> pd.DataFrame:
    families = rows.groupby("family", sort=False)
    by_error = rows.loc[families["error_ratio"].idxmax(), ["family", "peer", "error_ratio"]]
    by_calls = rows.loc[families["calls_ratio"].idxmin()].drop(columns="error_ratio")
    return by_error.merge(by_calls, on="family", suffixes=("_by_error", "_by_calls"))


def best_peers(found: Comparison) -> list[tuple[str, TextTable]]:
    """A headline and a table for the peers with other models, and for those with the same."""
    if len(found.methods) == 1 or (every := matches(found)).empty:
        return []
    models = found.finals.groupby("method")["model"].first()
    same = every["peer"].map(models) == models[found.first]
    kinds = {"another model": every[~same], "the same model": every[same]}
    return [_account(kind, _best(rows), found.first) for kind, rows in kinds.items() if len(rows)]


def _account(kind: str, best: pd.DataFrame, first: str) -> tuple[str, TextTable]:
    error, calls = (number(float(gmean(best[name]))) for name in ("error_ratio", "calls_ratio"))
    reached = f"{best['reached'].sum()} of {best['problems'].sum()}"
    rows = [
        (
            *(row.family, row.peer_by_error, row.peer_by_calls),
            *(number(row.error_ratio), number(row.calls_ratio), f"{row.reached} of {row.problems}"),
        )
        for row in best.itertuples()
    ]
    header = ["Family", "Best by error", "Best by calls", "Error", "Calls", "Reached"]
    shown = markdown(header, [*rows, ("All", "", "", error, calls, reached)], 3)
    line = (
        f"the best peer with {kind}: {error} times the error; the peer needs {calls} times the "
        f"calls (it reached the final error of {first} on {reached})"
    )
    name = f"best_peer_{kind.removeprefix('the ').replace(' ', '_')}"
    return line, TextTable(name, f"Against the best peer with {kind}", _NOTE, shown, best)
