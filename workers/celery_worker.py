"""`morelike worker`: a runner that Celery wakes."""

from celery import signals

from app.backend import Backend
from app.broker import WAKE_TASK, Broker
from workers.runner import Runner


def work(backend: Backend, broker: Broker) -> None:
    """Until SIGTERM or Ctrl-C. The runner also polls, so jobs still run while Redis is away."""
    runner = Runner(backend)

    @broker.celery.task(name=WAKE_TASK)  # type: ignore[untyped-decorator]
    def wake() -> None:
        runner.wake()

    # Any receiver of this signal keeps Celery from replacing our logging.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    runner.start()
    try:
        # The task only sets an event, so it needs no pool: the runner has the processes.
        broker.celery.Worker(
            pool="solo", quiet=True, without_gossip=True, without_mingle=True, without_heartbeat=True
        ).start()
    finally:
        runner.stop()
