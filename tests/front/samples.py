"""The bundled example, and small files of other shapes."""

import csv
import json
import random
import re

from tests.markdown import ROOT
from tests.service.client import about

LIKED, PAPERS, LABELED = (ROOT / "examples" / name for name in ("liked.jsonl", "papers.jsonl", "labeled.csv"))


def is_on_pollinators(text):
    return bool(re.search(r"(?i)pollinat|bees|beekeep|honeybee|bumblebee|hoverfl|nectar", text))


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_bookmarks(path):
    """Twelve recipes in the folder Recipes, and twelve more among the unsorted."""

    def folder(name, documents):
        links = (f'<DT><A HREF="https://example.org/{each["id"]}">{each["text"]}</A>\n' for each in documents)
        return f"<DT><H3>{name}</H3>\n<DL><p>\n{''.join(links)}</DL><p>\n"

    unsorted = about("space", 20) + about("cooking", 12, start=100) + about("football", 20)
    folders = folder("Recipes", about("cooking", 12)) + folder("Unsorted", unsorted)
    path.write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{folders}</DL><p>\n")
    return path


def write_people(path, buyers, others):
    """Buyers have high incomes, and ids that say so."""
    draw = random.Random(path.name)
    kinds = [("buyer", 90)] * buyers + [("other", 40)] * others
    rows = (
        f"{kind}-{path.stem}-{number},{draw.gauss(income, 6):.1f},{draw.randint(20, 70)},{draw.choice('NSEW')}\n"
        for number, (kind, income) in enumerate(kinds)
    )
    path.write_text("id,income,age,region\n" + "".join(rows))
    return path
