"""Progress for someone who is watching a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from morelike.progress import Progress, silent


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Progress]:
    """A bar on standard error that leaves no trace. Where that is no terminal, nothing is shown or imported."""
    if not (wanted and sys.stderr.isatty()):
        yield silent
        return
    from rich import console, progress

    stage = progress.TextColumn("{task.description}", markup=False)
    columns = (progress.SpinnerColumn(), stage, progress.BarColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=1)
        # A task that reaches its total stops its spinner and clock for good.
        yield lambda name, fraction: bar.update(task, description=name, completed=min(fraction, 0.999))
