"""Strategies compared on problems with known maps: `bench`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from activelearn.cli.console import resumable, say

commands = typer.Typer()


def _list_problems(wanted: bool) -> None:
    if not wanted:
        return
    from activelearn.bench.suites import EVERY_FAMILY, SUITES
    from oracles.problems import Problem, RandomProblem, drawn, hard, simple
    from oracles.problems.families import FAMILIES

    def span(numbers: list[int]) -> str:
        return "-".join(map(str, sorted({min(numbers), max(numbers)})))

    def show(name: str, *kin: Problem | RandomProblem) -> None:
        dims, budgets = span([len(p.bounds) for p in kin]), span([p.budget for p in kin])
        values = "yes" if kin[0].has_values else "no"
        print(f"  {name:<16}{dims:>5}{budgets:>10}  {values:<8}{kin[0].source}")

    print(f"  {'problem':<16}{'dim':>5}{'budget':>10}  values  source")
    for suite, problems in SUITES.items():
        print(suite)
        for name, problem in problems.items():
            show(name, problem)
    print(f"{EVERY_FAMILY}-N")
    for family in FAMILIES:
        show(f"{family}-N", *(drawn(family, draw) for draw in range(4)))
    print("in no suite")
    for make in (simple, hard):
        show(f"{make.__name__}-Dd-N", make(2), make(8))
    say(
        "\nA suite's name stands for the problems under it. N is a draw, such as 7, or a range, "
        "such as 0..3.\nAdd +flip0.1 to a name for 10% wrong labels, or +values for numeric "
        "answers.\nYour own: file.py:name, or a study file with a table."
    )
    raise typer.Exit


@commands.command()
def bench(
    problems: Annotated[
        list[str],
        typer.Option(metavar="A,B", help="Such as disc,pid+flip0.1 or generated-0..3. See --list."),
    ],
    strategies: Annotated[
        list[str],
        typer.Option(metavar="A,B", help="Such as boundary,modal-margin@stock-gp,file.py:name."),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "-o", "--output", metavar="DIR", help="For the results. The same one resumes."
        ),
    ],
    models: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Such as svm,knn,file.py:name. Default: auto."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="Repeats of each run.")] = 5,
    budget: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Calls in a run. Default: each problem's own."),
    ] = None,
    design: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Of the first points. Default: each problem's own."),
    ] = None,
    batch_size: Annotated[int, typer.Option(min=1, metavar="N", help="Points asked at once.")] = 1,
    pool_size: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The candidates that modAL chooses from."),
    ] = None,
    overrun: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="Let the first method's peers spend N budgets."),
    ] = 1,
    workers: Annotated[int, typer.Option(min=1, metavar="N", help="Runs at a time.")] = 1,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Make the runs on this Dask scheduler's workers."),
    ] = None,
    _: Annotated[
        bool,
        typer.Option(
            "--list",
            help="List the problems, with sources.",
            callback=_list_problems,
            is_eager=True,
        ),
    ] = False,
) -> None:
    """Compare strategies and models on problems whose true map is known."""
    with resumable("Every finished run is saved. To resume, give the same command again."):
        from activelearn.bench import compare
        from activelearn.pool import connect
        from activelearn.strategies import DEFAULT_POOL

        with nullcontext() if scheduler is None else connect(scheduler) as client:
            results = compare(
                ",".join(problems),
                ",".join(strategies),
                models=",".join(models or ["auto"]),
                seeds=seeds,
                budget=budget,
                design=design,
                batch_size=batch_size,
                workers=workers,
                executor=client,
                pool_size=pool_size or DEFAULT_POOL,
                overrun=overrun,
                output=output,
                progress=True,
            )
    print(results.attrs["summary"], flush=True)
    if failures := results.attrs["failures"]:
        say(f"{len(failures):,} of the runs failed. The same command tries those again.")
        raise typer.Exit(1)
