"""The files and pipes of `morelike find`."""

import os
import sys

import click

from app.cli.find_request import Request
from app.cli.find_search import Found
from morelike.errors import InvalidInput
from morelike.files import replace_file
from morelike.formats.export import WRITERS, writer_for_path


def check_output(request: Request) -> None:
    """Before the work, so that none of it is wasted."""
    if (path := request.output) is None:
        return
    writer_for_path(path).write([], path.stem, request.kind)
    if not os.access(path.parent, os.W_OK):
        raise InvalidInput("unwritable_file", f"Cannot write {path}: its folder is missing or read-only.")
    if path.exists() and any(path.resolve().is_relative_to(each.resolve()) for each in request.inputs):
        raise InvalidInput("unwritable_file", f"{path} is one of the inputs. Write the results to another file.")


def write(found: Found) -> None:
    request, path = found.request, found.request.output
    entries = found.entries(found.wanted, request.explain)
    if path is None:
        sys.stdout.buffer.writelines(WRITERS["jsonl"].write(entries, "morelike", request.kind))
        sys.stdout.buffer.flush()
        return
    replace_file(path, writer_for_path(path).write(entries, path.stem, request.kind))
    if not request.quiet:
        click.echo(f"Wrote {found.wanted:,} results to {path}, best first.", err=True)
