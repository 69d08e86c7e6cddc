"""The child process that does the work of jobs, one at a time, and stays warm between them.

It reads lines of JSON from its supervisor: the settings, then a job's key and attempt for each job. It writes its
progress several times a second, which also shows that it is alive, and then the job's outcome.
"""

import json
import mmap
import os
import queue
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from app import interpreter, logs
from app.backend import TIDY_SECONDS, Backend
from app.errors import problem_for
from app.services.queue import Superseded, resume
from app.settings import Settings
from morelike.limits import MIB
from workers.handlers import HANDLERS

PULSE_SECONDS = 0.2


class Pipe:
    def __init__(self) -> None:
        # Whatever a library prints must not end up in the conversation.
        self._out = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)
        self._lock = threading.Lock()
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._progress: tuple[str, float] | None = None
        for target in (self._read, self._pulse):
            threading.Thread(target=target, daemon=True).start()

    def receive(self) -> Any:
        return self._inbox.get()

    def report(self, stage: str, fraction: float) -> None:
        self._progress = stage, min(1.0, max(0.0, float(fraction)))

    def finish(self, error: dict[str, Any] | None) -> None:
        with self._lock:
            self._progress = None
            print(json.dumps({"error": error}, default=str), file=self._out)

    def _read(self) -> None:
        for line in sys.stdin:
            self._inbox.put(json.loads(line))
        os._exit(0)  # The supervisor is gone, and with it the lease.

    def _pulse(self) -> None:
        while True:
            time.sleep(PULSE_SECONDS)
            with self._lock:
                if self._progress:
                    print(json.dumps({"progress": self._progress}), file=self._out)


def main() -> None:
    pipe = Pipe()
    settings = Settings.model_validate(pipe.receive())
    logs.configure(settings.log_level)
    backend = Backend(settings)
    threading.Thread(target=_trim_forever, args=(backend,), daemon=True).start()
    _limit_memory(settings.job_memory_bytes)
    interpreter.tune()
    while True:
        key, number, job_id = pipe.receive()
        logs.job_id.set(job_id)
        pipe.report("starting", 0)
        problem = None
        try:
            attempt = resume(backend, key, number, pipe.report)
            HANDLERS[attempt.job.type](attempt)
        except Superseded:
            pass
        except Exception as error:
            problem = problem_for(MemoryError() if _is_starved(error, settings.job_memory_bytes) else error)
        pipe.finish(problem)


def _trim_forever(backend: Backend) -> None:
    while True:
        time.sleep(TIDY_SECONDS)
        with suppress(SQLAlchemyError):
            backend.trim_caches()


def _is_starved(error: Exception, limit: int | None) -> bool:
    """Close to the limit, starting a thread or loading a library fails under another name."""
    if not (limit and sys.platform == "linux" and isinstance(error, RuntimeError | ImportError)):
        return False
    data_pages = int(Path("/proc/self/statm").read_text().split()[5])
    return data_pages * mmap.PAGESIZE > limit - 64 * MIB


def _limit_memory(limit: int | None) -> None:
    if sys.platform != "linux":
        return
    import resource

    # When the host runs out, the kernel should end a job and not the server.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    if limit:
        # Unlike the address space, this leaves out the files that are mapped for reading.
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
