"""A full disk and too little memory fail the work at hand, by name, and nothing else."""

import sys
from contextlib import contextmanager

import psutil
import pytest

from morelike.limits import MIB
from tests.operations.faults import child_of, database_of, half_done_import, stored_rows
from tests.service.client import about, as_lines, ids, problem, unique
from tests.service.servers import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process that is already running")

REFUSE_DOCUMENTS = """
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
CREATE TRIGGER refuse BEFORE INSERT ON documents EXECUTE FUNCTION refuse()
"""


@contextmanager
def files_cannot_grow(process):
    limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (1, limits[1]))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, limits)


@contextmanager
def postgres_is_full(deployment):
    """The error that Postgres gives when it cannot extend a table."""
    with database_of(deployment) as database, database.read() as db:
        db.exec_driver_sql(REFUSE_DOCUMENTS)
        try:
            yield
        finally:
            db.exec_driver_sql("DROP FUNCTION refuse CASCADE")


def test_a_full_disk_refuses_an_upload_and_reads_go_on(victim):
    with victim.client() as api:
        before, more = about("cooking", 3), about("space", 50)
        name = api.collection(before)
        with files_cannot_grow(psutil.Process(victim.api.popen.pid)):
            problem(api.post(f"/collections/{name}/imports", content=as_lines(more)), 507, "storage_full")
            assert ids(api.all(f"/collections/{name}/documents")) == ids(before)
        assert not list(victim.folder.rglob("*.draft"))
        assert api.add(name, more)["created"] == len(more)


def test_a_disk_that_fills_during_an_import_fails_it_whole(victim):
    with half_done_import(victim) as held:
        with postgres_is_full(victim) if victim.postgres else files_cannot_grow(child_of(victim.worker)):
            held.page.released.set()
            job = held.api.finish(held.job, "failed")
        assert (job["error"]["code"], job["attempts"], held.visible()) == ("storage_full", 1, ids(held.before))
        eventually(lambda: stored_rows(victim, held.collection) == len(held.before))
        assert held.api.add(held.collection, held.sent)["created"] == len(held.sent)


def test_a_job_that_the_system_keeps_killing_fails_for_want_of_memory(victim):
    with half_done_import(victim) as held:
        for _ in range(2):
            child_of(victim.worker).kill()
            held.wait_until_held()
        child_of(victim.worker).kill()
        job = held.api.finish(held.job, "failed")
        assert (job["error"]["code"], job["attempts"], held.visible()) == ("out_of_memory", 3, ids(held.before))


def test_a_job_past_its_memory_cap_fails_with_that_reason_and_the_next_runs(deploy, mode):
    # Each of these takes three bytes in the file and over sixty in memory.
    greedy = b'{"text": "Lists", "lists": [%s[]]}' % (b"[]," * 10 * MIB)
    with deploy(mode, job_slots=1, job_memory_bytes=500 * MIB) as capped, capped.client() as api:
        job = api.finish(api.ok("POST", f"/collections/{unique('greedy')}/imports", content=greedy), "failed")
        assert (job["error"]["code"], job["attempts"]) == ("out_of_memory", 1)
        assert api.add("modest", about("space", 5))["created"] == 5
