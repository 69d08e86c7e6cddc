"""The `morelike` command. Commands import what they need when they run, so that `--help` is quick."""

from typing import Any

import click

from app.cli import find, keys, service
from morelike.errors import MorelikeError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MorelikeError as error:
            raise click.ClickException(str(error)) from None
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            error.ctx = None  # with its context it prints the usage too, and a mistake should get one line
            raise


@click.group("morelike", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="morelike", prog_name="morelike")
def main() -> None:
    """Give it documents you like and a pile you haven't read, and it finds the rest.

    \b
    Examples:
      morelike find liked.bib papers.csv    rank a file, here and now
      morelike serve                        the web page and the API
    """


for command in (find.find, service.serve, service.worker, service.migrate, keys.keys):
    main.add_command(command)
