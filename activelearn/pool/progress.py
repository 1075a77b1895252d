"""A progress bar on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn


@contextmanager
def progress_bar(
    total: int, show: bool | None, *, lines: bool = False
) -> Iterator[Callable[[str], None]]:
    """Yield a function to call at each step. By default, show only where someone watches.

    With `lines`, progress that is asked for goes to a file or a pipe as a line for each step.
    """
    # Notebooks draw a terminal's bar well, while rich's own kind for them needs ipywidgets.
    console = Console(stderr=True, force_jupyter=False, force_terminal=Console().is_jupyter or None)
    bar = Progress(
        BarColumn(bar_width=24),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.description}", markup=False),
        console=console,
        redirect_stdout=sys.stdout.isatty(),  # what an oracle prints into a pipe stays there
    )
    task = bar.add_task("", total=total)
    drawn = total and (console.is_terminal if show is None or (show and lines) else show)

    def advance(text: str) -> None:
        bar.update(task, advance=1, description=text)
        if show and not drawn:
            print(f"{bar.tasks[0].completed:.0f}/{total} {text}", file=sys.stderr, flush=True)

    with bar if drawn else nullcontext():
        yield advance
