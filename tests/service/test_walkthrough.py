"""The calls of docs/walkthrough.md. Its figures move with the method, so they are checked for sense."""

import json
import re
from xml.etree import ElementTree

import pytest

from tests.markdown import run_page

DECIMALS = re.compile(r"(?<=:)[\d.]+")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("walkthrough")


@pytest.fixture(scope="module")
def steps(deploy, folder):
    with deploy("embedded") as deployment:
        return run_page("docs/walkthrough.md", folder, deployment.url)


def output(steps, code):
    (step,) = (step for step in steps if code in step.code)
    return step.output


def test_the_page_shows_what_the_calls_answer(steps):
    for step in steps:
        assert "failed" not in step.output.split()
        if step.shown and step.shown.startswith("{\n"):
            assert json.loads(step.output).keys() == json.loads(step.shown).keys()
        elif step.shown:
            assert DECIMALS.sub("", step.output) == DECIMALS.sub("", step.shown)


def test_the_first_result_is_on_pollinators_and_says_why(steps):
    first = json.loads(output(steps, "explain=true"))
    assert re.search("pollinat|bee", " ".join(first["terms"]))
    assert first["nearest"]


def test_the_filter_holds(steps):
    assert min(int(line[:4]) for line in output(steps, "year>=2020").splitlines()) >= 2020


def test_the_search_ends_with_few_unread_and_most_in_the_reading_list(steps, folder):
    first, second = (
        json.loads(output(steps, code).splitlines()[-1])["unread"] for code in (".estimates", "results?limit=20")
    )
    assert second["high"] < min(first["high"], 15)
    assert 22 <= (folder / "pollinators.ris").read_text().count("ER  -") <= 35


def test_the_feed_holds_the_relevant_arrival_alone(steps):
    (title,) = ElementTree.fromstring(output(steps, "format=atom")).findall("{*}entry/{*}title")
    assert title.text.startswith("Wild bees and hoverflies")
