"""The hints of `app.signals` over Redis: a Celery task wakes the workers, and a channel tells of ended jobs."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import redis
from celery import Celery
from kombu.common import Broadcast

from app.signals import Signals

log = logging.getLogger(__name__)

WAKE_TASK = "morelike.wake"
ENDED_CHANNEL = "morelike.ended"
TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 2}


def celery_app(url: str) -> Celery:
    """Every worker hears each wake-up and those with a free slot try to claim, so none waits on a busy worker."""
    celery = Celery("morelike", broker=url, set_as_current=False)
    everyone = Broadcast(WAKE_TASK)  # type: ignore[no-untyped-call]
    celery.conf.update(
        task_queues=[everyone],
        # Celery does not declare a broadcast's exchange, and a sender takes an undeclared one for a direct exchange.
        task_routes={WAKE_TASK: {"queue": WAKE_TASK, "declare": [everyone.exchange]}},
        task_ignore_result=True,
        task_publish_retry=False,
        broker_transport_options=TIMEOUTS | {"max_retries": 0},
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_enable_remote_control=False,
    )
    return celery


class Broker(Signals):
    """Sends from its own thread, so that a frozen Redis holds up no request and no job."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.celery = celery_app(url)
        self._redis = redis.Redis.from_url(url, retry=None, **TIMEOUTS)
        self._outbox: queue.Queue[Callable[[], object]] = queue.Queue(maxsize=100)
        threading.Thread(target=self._send_forever, daemon=True).start()

    def queued(self) -> None:
        self._send(partial(self.celery.send_task, WAKE_TASK))

    def ended(self, job_id: str) -> None:
        self._send(partial(self._redis.publish, ENDED_CHANNEL, job_id))

    def listen(self, on_ended: Callable[[str], object]) -> None:
        super().listen(on_ended)
        threading.Thread(target=self._listen_forever, daemon=True).start()

    def health(self) -> dict[str, bool]:
        try:
            return {"broker": bool(self._redis.ping())}
        except redis.RedisError:
            return {"broker": False}

    def _send(self, message: Callable[[], object]) -> None:
        with suppress(queue.Full):
            self._outbox.put_nowait(message)

    def _send_forever(self) -> None:
        while True:
            try:
                self._outbox.get()()
            except Exception as error:
                log.warning("the broker did not take a message", extra={"exception": type(error).__name__})

    def _listen_forever(self) -> None:
        while True:
            with suppress(redis.RedisError), self._redis.pubsub(ignore_subscribe_messages=True) as channel:
                channel.subscribe(ENDED_CHANNEL)
                while True:
                    if message := channel.get_message(timeout=1):
                        super().ended(message["data"].decode())
            time.sleep(1)
