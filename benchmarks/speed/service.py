"""A throwaway service on either database, and the steps that the rows take on it."""

import http.client
import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.speed.corpus import FEWEST_DOCUMENTS, Corpora
from benchmarks.speed.measure import Memory
from tests.service.client import Api
from tests.service.servers import Deployment, Postgres, Process, Redis, eventually

DATABASES = ("SQLite", "Postgres")
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
WARMING_ROUNDS = 4

Json = dict[str, Any]


class Unfinished(Exception):
    pass


@dataclass(frozen=True)
class Service:
    deployment: Deployment
    processes: list[Process]
    api: Api
    connection: http.client.HTTPConnection

    def memory(self) -> Memory:
        return Memory(*(process.popen.pid for process in self.processes))

    def ask(self, path: str, body: Json | None = None) -> bytes:
        """For short requests, where httpx would take as long as the server and flatter the ratios."""
        content, headers = body and json.dumps(body).encode(), {"Content-Type": "application/json"}
        self.connection.request("POST" if body else "GET", f"/v1{path}", content, headers)
        response = self.connection.getresponse()
        answer = response.read()
        assert response.status == 200, answer
        return answer

    def reconnect(self) -> None:
        """The server drops a connection that has been idle. The next `ask` opens another."""
        self.connection.close()

    def start_import(self, name: str, file: Path, **options: Any) -> Json:
        with file.open("rb") as content:
            return self.api.ok("POST", f"/collections/{name}/imports", content=content, params=options)

    def start_training(self, name: str, **spec: Any) -> Json:
        """By default from `liked`, on the collection of the same name."""
        examples = {} if "labeled" in spec else {"positives": ["liked"]}
        return self.api.ok("POST", "/models", json={"name": name, "corpus": [name]} | examples | spec)

    def upload(self, name: str, file: Path, **options: Any) -> None:
        self.finish(self.start_import(name, file, **options))

    def train(self, name: str, **spec: Any) -> None:
        self.finish(self.start_training(name, **spec))

    def run(self, path: str, body: Json | None = None) -> None:
        self.finish(self.api.ok("POST", path, json=body, params={"wait": 60}))

    def finish(self, job: Json) -> None:
        while job["status"] in ("queued", "running"):
            job = self.api.read(f"/jobs/{job['id']}", wait=60)
        if job["status"] != "succeeded":
            raise Unfinished(job["error"])

    def settle(self) -> None:
        """Wait for the jobs that the service has set itself."""
        while any(self.api.read("/jobs", status=status)["items"] for status in ("queued", "running")):
            time.sleep(0.2)

    def projects(self, names: list[str], pile: Path) -> None:
        """An import and a training for each name, all queued at once."""
        jobs = [job for name in names for job in (self.start_import(name, pile), self.start_training(name))]
        for job in jobs:
            self.finish(job)
        self.settle()


@contextmanager
def serving(corpora: Corpora, database: str = "SQLite", one_thread_workers: int = 0) -> Iterator[Service]:
    """It holds `liked`, and each of its processes has loaded its libraries."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="morelike-speed-")))
        servers = {"postgres": stack.enter_context(Postgres()), "redis": Redis()} if database == "Postgres" else {}
        deployment = Deployment(folder, {}, **servers)
        others = [deployment.new_worker(f"worker-{number}") for number in range(1, one_thread_workers)]
        for worker in [deployment.worker, *others][:one_thread_workers]:
            worker.options["env"] |= ONE_THREAD | {"MORELIKE_JOB_SLOTS": "1"}
        for process in (deployment, *others):
            stack.enter_context(process)
        eventually(lambda: len(list(folder.glob("worker*/alive"))) >= one_thread_workers)
        api = stack.enter_context(deployment.client())
        connection = stack.enter_context(closing(http.client.HTTPConnection(api.base_url.host, api.base_url.port)))
        service = Service(deployment, [deployment.api, deployment.worker, *others, *servers.values()], api, connection)
        service.upload("liked", corpora.liked())
        service.projects([f"warm-{number}" for number in range(WARMING_ROUNDS)], corpora.pile(FEWEST_DOCUMENTS))
        yield service
