"""The bar that a run shows on standard error."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from activelearn.study.outcomes import Reading


def new_bar() -> Progress:
    # Notebooks draw a terminal's bar well, while rich's own kind for them needs ipywidgets.
    console = Console(stderr=True, force_jupyter=False, force_terminal=Console().is_jupyter or None)
    return Progress(
        BarColumn(bar_width=24),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.description}", markup=False),
        console=console,
        redirect_stdout=sys.stdout.isatty(),  # what an oracle prints into a pipe stays there
    )


@contextmanager
def progress_bar(total: int, show: bool | None) -> Iterator[Callable[[Reading], None]]:
    """Yield a function to call with each result. By default, show only where someone watches."""
    bar = new_bar()
    if not (bar.console.is_terminal if show is None else show) or total == 0:
        yield lambda reading: None
        return
    task = bar.add_task("", total=total)
    tally: Counter[object] = Counter()

    def advance(reading: Reading) -> None:
        tally["no answer" if reading.label is None else reading.label] += 1
        text = ", ".join(f"{label!s:.20}: {n}" for label, n in tally.most_common(4))
        bar.update(task, advance=1, description=text)

    with bar:
        yield advance
