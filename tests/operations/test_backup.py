"""The backup and the restore of docs/deployment.md."""

import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace

from tests.operations.conftest import FRAGILE
from tests.operations.faults import half_done_import
from tests.service.servers import program

SQLITE_FILE = "data/database/morelike.sqlite"


def copy_sqlite(source, target):
    """What the sqlite3 shell's `.backup` does."""
    (target.folder / SQLITE_FILE).parent.mkdir(parents=True)
    with (
        closing(sqlite3.connect(source.folder / SQLITE_FILE)) as live,
        closing(sqlite3.connect(target.folder / SQLITE_FILE)) as copy,
    ):
        live.backup(copy)


def copy_postgres(source, target):
    dump = subprocess.check_output([program("pg_dump"), "--format=custom", source.settings["database_url"]])
    restore = [program("pg_restore"), "--single-transaction", "--no-owner", "--dbname", target.settings["database_url"]]
    subprocess.run(restore, input=dump, check=True)


def answers(api, model, corpus):
    return [
        api.results(model, judged="include"),
        api.ok("POST", f"/models/{model}/predictions", json={"documents": [{"id": "new", "text": "comet orbit"}]}),
        api.ok("POST", f"/collections/{corpus}/similar", json={"ids": ["cooking-1"]}),
        api.all(f"/collections/{corpus}/documents"),
    ]


def test_a_backup_of_a_busy_service_restores_its_answers_and_its_jobs(victim, deploy, mode):
    restored = deploy(mode, **FRAGILE)
    with victim.client() as api:
        model, corpus, _ = api.search()
        api.finish(api.mark(model, corpus, {"space-1": True, "cooking-1": False}))
        expected = answers(api, model, corpus)
    with half_done_import(victim) as held:
        (copy_postgres if victim.postgres else copy_sqlite)(victim, restored)
        held.finish()
        with restored, restored.client() as api:
            assert answers(api, model, corpus) == expected
            assert replace(held, api=api).finish()["attempts"] == 2
            assert api.finish(api.mark(model, corpus, {"space-2": True}))["result"]["version"] == 3
