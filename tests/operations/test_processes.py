"""Starting the commands, and running several of them."""

import subprocess
import sys

import pytest

from tests.service.client import Api, about, unique


def test_a_second_api_process_sees_each_change_at_once(service, api):
    name, corpus, _ = api.search()
    with service.new_api(unique("api")) as second, Api(second.url) as other:
        assert other.results(name) == api.results(name)
        api.finish(api.mark(name, corpus, {"space-1": False}))
        api.ok("DELETE", f"/collections/{corpus}/documents/space-2")
        api.add(corpus, about("space", 1, 500))
        assert other.results(name) == api.results(name)
        assert len(other.results(name)) == 119


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "morelike", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "serve" in done.stdout
    assert not imported & {"numpy", "pydantic", "sqlalchemy", "fastapi", "celery"}


@pytest.mark.parametrize(
    ("settings", "said"),
    [({"database_url": "mysql://me:s3cret@db/x"}, "MORELIKE_DATABASE_URL"), ({}, "MORELIKE_BROKER_URL")],
)
def test_a_wrong_setting_gets_one_line(deploy, settings, said):
    done = deploy("embedded", **settings).run("worker")
    [line] = done.stderr.splitlines()
    assert (done.returncode, said in line, "s3cret" in line) == (1, True, False)
