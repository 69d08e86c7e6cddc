"""Throwaway Postgres, Redis and morelike processes on free loopback ports."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import psycopg
import pytest

from app.settings import Settings
from tests.service.client import Api


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=60):
    """The first true value of `check`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return value


def program(name):
    """Debian keeps Postgres off the PATH."""
    found = shutil.which(name) or next(iter(sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))), None)
    if found is None:
        pytest.skip(f"{name} is not installed, and the distributed mode needs it")
    return str(found)


class Process:
    """A process with a group of its own, which can be signalled and started again."""

    def __init__(self, command, log, is_up=lambda: True, **options):
        self.command, self.log, self.is_up, self.options = command, log, is_up, options
        self.popen = None

    def start(self):
        with self.log.open("a") as log:
            self.popen = subprocess.Popen(self.command, stdout=log, stderr=log, start_new_session=True, **self.options)

    def wait_until_up(self):
        eventually(lambda: self.popen.poll() is not None or self.is_up())
        assert self.popen.poll() is None, self.log.read_text()

    def send(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def stop(self, number=signal.SIGTERM):
        if self.popen.poll() is None:
            self.send(number)
            self.send(signal.SIGCONT)
        try:
            return self.popen.wait(30)
        finally:
            if self.popen.poll() is None:
                self.send(signal.SIGKILL)

    def __enter__(self):
        self.start()
        self.wait_until_up()
        return self

    def __exit__(self, *_):
        self.stop()


class Postgres(Process):
    def __init__(self):
        initdb, server = program("initdb"), program("postgres")
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix="morelike-postgres-"))
        options = {"cwd": self.folder}
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            shutil.chown(self.folder, "nobody")
            options["user"] = "nobody"
        data = str(self.folder / "data")
        setup = [initdb, "-D", data, "-U", "morelike", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **options)
        command = [server, "-D", data, "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "fsync=off"]
        super().__init__(command, self.folder / "log", self._answers, **options)

    def url(self, database="postgres"):
        return f"postgresql://morelike:s3cret-password@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True

    def __exit__(self, *_):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis(Process):
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        super().__init__(command, Path(os.devnull), self._answers)

    def _answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


class Deployment:
    """`serve` alone, or with Postgres and Redis also a worker. Each process then has a data folder of its own."""

    def __init__(self, folder, settings, postgres=None, redis=None):
        self.folder, self.postgres, self.redis = folder, postgres, redis
        self.settings = {"data_dir": folder / "data"} | settings
        if postgres:
            self.settings |= {"database_url": postgres.new_database(), "broker_url": redis.url}
        self.api = self.new_api("api")
        self.url = self.api.url
        self.worker = self.new_worker("worker") if postgres else self.api

    def new_api(self, name):
        port = free_port()
        url = f"http://127.0.0.1:{port}"

        def answers():
            with suppress(httpx.TransportError):
                return httpx.get(f"{url}/healthz", trust_env=False, verify=False).is_success

        process = self._process(name, ["serve", "--port", str(port)], answers)
        process.url = url
        return process

    def new_worker(self, name):
        return self._process(name, ["worker"], lambda: True)

    def client(self, key=None):
        return Api(self.url, key)

    def run(self, *arguments):
        """A command against the same database."""
        command = [sys.executable, "-m", "morelike", *arguments]
        return subprocess.run(command, env=self._environment(), capture_output=True, text=True, timeout=60)

    def as_settings(self):
        """For looking at the same database from the test's own process."""
        return Settings(**self.settings)

    def log_lines(self):
        lines = (line for path in self.folder.glob("*.log") for line in path.read_text().splitlines())
        return [json.loads(line) for line in lines if line.startswith("{")]

    def _process(self, name, arguments, is_up):
        own = {"data_dir": self.folder / name} if self.postgres else {}
        command = [sys.executable, "-m", "morelike", *arguments]
        return Process(command, self.folder / f"{name}.log", is_up, env=self._environment(**own))

    def _environment(self, **settings):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MORELIKE_")}
        return inherited | {
            f"MORELIKE_{name.upper()}": str(value) for name, value in (self.settings | settings).items()
        }

    def __enter__(self):
        with ExitStack() as stack:
            if self.redis:
                stack.enter_context(self.redis)
            for process in dict.fromkeys([self.api, self.worker]):
                process.start()
                stack.callback(process.stop)
            self.api.wait_until_up()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()
