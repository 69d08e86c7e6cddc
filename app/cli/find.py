"""`morelike find`: its options, and where its results go."""

import gc
import sys
from pathlib import Path
from typing import Any

import click

from app.cli.find_request import Request
from morelike.errors import MorelikeError

INTERRUPTED = 130
COLLECT_AFTER_OBJECTS = 500_000
Input = click.Path(path_type=Path)


@click.command()
@click.argument("liked", type=Input)
@click.argument("corpus", type=Input, nargs=-1)
@click.option("-n", "--top", type=click.IntRange(1), metavar="N", help="Only the N best, whatever the cut.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a .jsonl, .csv, .xlsx, .ris, .bib, .html (bookmarks) or .atom file.",
)
@click.option("--recall", type=float, metavar="R", help="Move the cut to reach this recall, such as 0.95.")
@click.option("--relevant", is_flag=True, help="Only the results above the cut.")
@click.option("--where", multiple=True, metavar="CONDITION", help="Only the results that meet it, like 'year>=2020'.")
@click.option("--explain", is_flag=True, help="Add the reasons for each result to a file or pipe.")
@click.option("--liked-where", multiple=True, metavar="CONDITION", help="Learn only from this part of LIKED.")
@click.option("--negatives", type=Input, multiple=True, help="Documents that you do not want.")
@click.option(
    "--negatives-where", multiple=True, metavar="CONDITION", help="Pick those out of --negatives, or out of LIKED."
)
@click.option("--classes", is_flag=True, help="Sort the corpus into the classes that LIKED's labels name.")
@click.option("--method", default="auto", metavar="NAME", help="Such as biased-svm or s-em.  [default: auto]")
@click.option("--option", "options", multiple=True, metavar="NAME=VALUE", help="An option of the method, like seed=1.")
@click.option("--kind", type=click.Choice(["text", "table"]), default="text", help="A table has numbers, not text.")
@click.option("--fetch", is_flag=True, help="Download the pages of bookmarks and other bare links.")
@click.option("--id-column", metavar="NAME", help="The column that holds the id.")
@click.option("--title-column", metavar="NAME", help="The column that holds the title.")
@click.option("--text-column", metavar="NAME", help="The column that holds the text.")
@click.option("--label-column", metavar="NAME", help="The column of LIKED that holds the class.")
@click.option("--input-format", metavar="NAME", help="Such as ris or csv. By default the content decides.")
@click.option("--encoding", metavar="NAME", help="Such as cp1252. By default it is detected.")
@click.option("-q", "--quiet", is_flag=True, help="No progress, estimates or warnings.")
def find(**arguments: Any) -> None:
    """Rank a pile of documents by the ones you like, with no server.

    LIKED and CORPUS are files or folders: RIS, BibTeX, CSV, Excel, JSON, bookmarks, PDFs and more. Without CORPUS, the
    examples are picked out of LIKED and the rest of it is searched. A terminal gets the first screen of results. A
    pipe gets them all, as JSON Lines.

    \b
    Examples:
      morelike find liked.bib aaai.csv ijcai.csv
      morelike find included.ris search.ris --recall 0.95 --relevant -o read.ris
      morelike find bookmarks.html --liked-where folder=Recipes --fetch
      morelike find customers.csv prospects.csv --kind table -o leads.xlsx
      morelike find sorted.csv inbox/ --classes --label-column topic -o all.csv
    """
    from app.cli.find_words import for_command_line

    # Documents live to the end, so frequent garbage collection would only walk them again and again.
    usual = gc.get_threshold()
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    try:
        _run(Request(**arguments))
    except MorelikeError as error:
        raise click.ClickException(for_command_line(str(error))) from None
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.set_threshold(*usual)


def _run(request: Request) -> None:
    from app.cli.find_output import check_output, write
    from app.cli.find_search import search
    from app.cli.find_words import summary, warnings
    from morelike.progress_bar import progress_bar

    check_output(request)
    with progress_bar(not request.quiet) as progress:
        found = search(request, progress)
    remarks = [] if request.quiet else [*summary(found), *warnings(found)]
    if request.output is None and sys.stdout.isatty():
        from app.cli.find_table import show

        show(found, remarks)
    else:
        for remark in remarks:
            click.echo(remark, err=True)
        write(found)
