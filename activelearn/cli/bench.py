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
    from oracles.problems import PROBLEMS
    from oracles.problems.generators import SOURCE

    print(f"{'problem':<16}{'dim':>3}  budget  values  source")
    for name, problem in PROBLEMS.items():
        values = "yes" if problem.has_values else "no"
        sizes = f"{len(problem.bounds):>3}  {problem.budget:>6}"
        print(f"{name:<16}{sizes}  {values:<8}{problem.source}")
    for name, budget in (("simple-Dd-SEED", "50 D"), ("hard-Dd-SEED", "150 D")):
        print(f"{name:<16}2-8  {budget:>6}  {'yes':<8}{SOURCE}")
    say(
        "\n'all' names those of fixed dimension. Add +flip0.1 to a name for 10% wrong labels, or "
        "+values for numeric answers.\nYour own: file.py:name, or a study file with a table."
    )
    raise typer.Exit


@commands.command()
def bench(
    problems: Annotated[
        list[str],
        typer.Option(metavar="A,B", help="Such as disc,pid+flip0.1,hard-3d-7 or all. See --list."),
    ],
    strategies: Annotated[
        list[str], typer.Option(metavar="A,B", help="Such as boundary,sobol,file.py:name or all.")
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
    batch_size: Annotated[int, typer.Option(min=1, metavar="N", help="Points asked at once.")] = 1,
    pool_size: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The candidates that modAL chooses from."),
    ] = None,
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
                batch_size=batch_size,
                workers=workers,
                executor=client,
                pool_size=pool_size or DEFAULT_POOL,
                output=output,
                progress=True,
            )
    print(results.attrs["summary"], flush=True)
    if failures := results.attrs["failures"]:
        say(f"{len(failures):,} of the runs failed. The same command tries those again.")
        raise typer.Exit(1)
