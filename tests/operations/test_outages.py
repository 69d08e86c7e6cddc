"""Redis and Postgres go away under a running service."""

import signal
from datetime import datetime

import pytest
import redis

from app.broker import WAKE_TASK, celery_app
from tests.operations.faults import half_done_import, restart
from tests.service.client import about, problem
from tests.service.servers import eventually
from workers.runner import POLL_SECONDS


def checks(api):
    return api.get(f"{api.root}/readyz").json()["checks"]


def wait_until_ready(api):
    eventually(lambda: all(checks(api).values()))


def is_woken(api):
    """Whether a job that follows another starts before the worker's next poll."""
    for _ in range(2):
        job = api.finish(api.send_import("woken", about("space", 1)))
    waited = datetime.fromisoformat(job["started_at"]) - datetime.fromisoformat(job["created_at"])
    return waited.total_seconds() < POLL_SECONDS / 4


def test_redis_is_wiped_while_jobs_wait(cluster):
    with half_done_import(cluster) as held:
        waiting = held.api.send_import("waiting", about("space", 5))
        with redis.Redis.from_url(cluster.redis.url) as server:
            server.flushall()
            server.client_kill_filter(_type="pubsub")
        assert held.finish()["attempts"] == 1
        assert held.api.finish(waiting)["result"]["created"] == 5
        eventually(lambda: is_woken(held.api))


def test_a_message_is_delivered_many_times(cluster):
    with half_done_import(cluster) as held, celery_app(cluster.redis.url) as celery:
        waiting = held.api.send_import("repeated", about("space", 5))
        for _ in range(20):
            celery.send_task(WAKE_TASK)
        assert held.finish()["attempts"] == 1
        job = held.api.finish(waiting)
        assert (job["attempts"], job["result"]["created"]) == (1, 5)


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["down", "frozen"])
def test_jobs_run_without_redis(cluster, fault):
    with cluster.client() as api:
        cluster.redis.send(fault)
        try:
            eventually(lambda: checks(api)["broker"] is False)
            name = api.collection(about("space", 5))
            assert api.read(f"/collections/{name}")["documents"] == 5
        finally:
            cluster.redis.stop(signal.SIGKILL)
            restart(cluster.redis)
        wait_until_ready(api)
        eventually(lambda: is_woken(api))


def test_postgres_crashes_during_an_import(cluster):
    with half_done_import(cluster) as held:
        api = held.api
        cluster.postgres.stop(signal.SIGQUIT)  # With no checkpoint, so it has to recover.
        try:
            assert problem(api.get(f"{api.root}/readyz"), 503, "not_ready")["checks"]["database"] is False
            assert api.get(f"{api.root}/healthz").is_success
            refused = api.post("/collections/refused/imports", content=b"{}")
            problem(refused, 503, "database_unavailable")
            assert refused.headers["retry-after"]
        finally:
            restart(cluster.postgres)
        wait_until_ready(api)
        held.finish()
    assert "s3cret" not in refused.text + cluster.api.log.read_text() + cluster.worker.log.read_text()


def test_a_restart_of_postgres_costs_the_next_job_nothing(cluster):
    with cluster.client() as api:
        api.collection(about("space", 1))
        cluster.postgres.stop(signal.SIGINT)
        restart(cluster.postgres)
        wait_until_ready(api)
        assert api.finish(api.send_import("next", about("space", 5)))["attempts"] == 1


def test_sigterm_hands_the_job_back_while_redis_is_down(cluster):
    with half_done_import(cluster) as held:
        cluster.redis.stop(signal.SIGKILL)
        try:
            eventually(lambda: checks(held.api)["broker"] is False)
            assert cluster.worker.stop() == 0
            assert held.api.read(f"/jobs/{held.job['id']}")["status"] == "queued"
            restart(cluster.worker)
            held.finish()
        finally:
            restart(cluster.redis)
