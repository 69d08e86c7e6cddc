"""The progress bar, files and pipes of `morelike find`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from app.cli.find_request import Request
from app.cli.find_search import Found
from app.cli.find_words import one_line
from morelike.errors import InvalidInput
from morelike.formats.export import WRITERS, writer_for_path
from morelike.progress import Progress, silent


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    if quiet or not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    stage = progress.TextColumn("{task.description}", markup=False)
    columns = (progress.SpinnerColumn(), stage, progress.BarColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=1)
        # A task that reaches its total stops its spinner and clock for good.
        yield lambda name, fraction: bar.update(task, description=one_line(name), completed=min(fraction, 0.999))


def check_output(request: Request) -> None:
    """Before the work, so that none of it is wasted."""
    if (path := request.output) is None:
        return
    writer_for_path(path).write([], path.stem, request.kind)
    if not os.access(path.parent, os.W_OK):
        raise InvalidInput("unwritable_file", f"Cannot write {path}: its folder is missing or read-only.")
    if path.exists() and any(each.exists() and path.samefile(each) for each in request.inputs):
        raise InvalidInput("unwritable_file", f"{path} is one of the inputs. Write the results to another file.")


def write(found: Found) -> None:
    request, path = found.request, found.request.output
    entries = found.entries(found.wanted, request.explain)
    if path is None:
        sys.stdout.buffer.writelines(WRITERS["jsonl"].write(entries, "morelike", request.kind))
        sys.stdout.buffer.flush()
        return
    _replace(path, writer_for_path(path).write(entries, path.stem, request.kind))
    if not request.quiet:
        click.echo(f"Wrote {found.wanted:,} results to {path}, best first.", err=True)


def _replace(path: Path, chunks: Iterator[bytes]) -> None:
    """An earlier file stays as it was until the new one is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(path)
    except OSError as error:
        raise InvalidInput("unwritable_file", f"Cannot write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)
