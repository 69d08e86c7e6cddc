"""Input far past each limit is refused by processes that have little memory, and costs them little time."""

import gzip
import http.client
import io
import itertools
import json
import sys
import zipfile
from functools import reduce
from urllib.parse import urlsplit

import psutil
import pytest
import xlsxwriter

from morelike.limits import MIB, Limits
from tests.operations.faults import child_of
from tests.service.client import as_lines, problem, unique

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process that is already running")

DEFAULT = Limits()
# Reaching these takes long by nature, so they are set lower. The others are tried at their defaults.
LOWERED = {"max_upload_bytes": 100 * MIB, "max_expanded_bytes": 200 * MIB, "max_archive_files": 1000}
SPARE_MEMORY = 400 * MIB
# Of the processor, which unlike the clock does not depend on what else the machine is doing.
CPU_SECONDS = 5
GOOD = b'{"id": "good", "text": "A comet"}\n'
DEEP = 200_000


@pytest.fixture(scope="module")
def capped(deploy):
    with deploy("embedded", job_slots=1, **LOWERED) as deployment, deployment.client() as api:
        api.model_name, api.corpus, _ = api.search()
        api.processes = [psutil.Process(deployment.api.popen.pid), child_of(deployment.api)]
        for process in api.processes:
            process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + SPARE_MEMORY,) * 2)
        yield api


@pytest.fixture
def api(capped):
    def spent():
        return sum(process.cpu_times().user for process in capped.processes)

    before = spent()
    yield capped
    assert all(process.is_running() for process in capped.processes)
    assert spent() - before < CPU_SECONDS


def run_import(api, content, status, name="upload"):
    job = api.ok("POST", f"/collections/{unique('papers')}/imports", files={"file": (name, content)})
    return api.finish(job, status)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def gzipped(block, times):
    return gzip.compress(block) * times


def far_corners():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        for cell in ("A1", "A2", "XFD1048576"):
            sheet.write(cell, "text")
    return file.getvalue()


@pytest.mark.parametrize(("path", "size"), [("/collections/papers/imports", 2**50), ("/models", 65 * MIB)])
def test_a_declared_size_is_refused_before_the_body_is_sent(api, path, size):
    connection = http.client.HTTPConnection(urlsplit(api.root).netloc, timeout=60)
    connection.request("POST", f"/v1{path}", headers={"Content-Length": size, "Content-Type": "application/json"})
    with connection.getresponse() as response:
        assert (response.status, json.load(response)["code"]) == (413, "request_too_large")
    connection.close()


@pytest.mark.parametrize("path", ["/collections/papers/imports", "/models"])
def test_an_undeclared_size_is_refused_on_the_way(api, path):
    body = itertools.repeat(b" " * MIB, 2 * SPARE_MEMORY // MIB)
    problem(api.post(path, content=body, headers={"Content-Type": "application/json"}), 413, "request_too_large")


def test_too_many_files(api):
    files = [("file", (f"{number}.txt", b"A comet")) for number in range(2 * LOWERED["max_archive_files"])]
    problem(api.post("/collections/papers/imports", files=files), 422, "too_many_files")


ARCHIVES = {
    "max_expansion_ratio": lambda: gzipped(b" " * MIB, 100),
    "max_expanded_bytes": lambda: gzipped(b" " * MIB, 10_000),
    "max_archive_files": lambda: zipped({f"{number}.txt": "" for number in range(5000)}),
    "max_workbook_cells": far_corners,
    "nested": lambda: reduce(lambda inner, _: zipped({"inner.zip": inner}), range(50), GOOD),
}


@pytest.mark.parametrize("limit", ARCHIVES)
def test_an_archive_past_a_limit_fails_its_import(api, limit):
    error = run_import(api, ARCHIVES[limit](), "failed")["error"]
    assert (error["status"], limit in error["detail"]) == (422, True), error


RECORDS = {
    "max_record_bytes": lambda: b'{"text": "%s"}\n' % (b"a" * 3 * DEFAULT.max_record_bytes),
    "max_document_chars": lambda: as_lines([{"text": "a " * DEFAULT.max_document_chars}]),
    "max_id_chars": lambda: as_lines([{"id": "a" * MIB, "text": "A comet"}]),
    "max_nesting": lambda: b'{"text": "A comet", "deep": %s1%s}\n' % (b"[" * 100, b"]" * 100),
    "nested": lambda: b'{"text": "A comet", "deep": %s1%s}\n' % (b"[" * DEEP, b"]" * DEEP),
}


@pytest.mark.parametrize("limit", RECORDS)
def test_a_record_past_a_limit_is_named_and_the_rest_import(api, limit):
    report = run_import(api, GOOD + RECORDS[limit]() + GOOD, "succeeded", "papers.jsonl")["result"]
    assert (report["created"], report["duplicates"], report["failed"]) == (1, 1, 1)
    assert limit in report["problems"][0]["reason"]


ENTITIES = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
FEED = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>%s</title></entry></feed>'
FILES = {
    "deep.json": "[" * DEEP,
    "deep.xml": "<xml><records><record>" + "<a>" * DEEP,
    "deep.atom": FEED % ("<a>" * DEEP),
    "deep.html": "<!DOCTYPE NETSCAPE-Bookmark-file-1>" + "<DT><H3>Folder</H3><DL>" * DEEP,
    "deep.bib": "@article{a, title = " + "{" * DEEP,
    "entities.atom": f'<?xml version="1.0"?><!DOCTYPE feed [<!ENTITY e0 "comet">{ENTITIES}]>{FEED % "&e12;"}',
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_nests_without_end_does_no_harm(api, name):
    job = api.ok("POST", f"/collections/{unique('papers')}/imports?wait=60", files={"file": (name, FILES[name])})
    assert job["status"] == "succeeded" or job["error"]["status"] == 422, job


def test_a_request_that_nests_without_end(api):
    response = api.post("/models", content="[" * DEEP, headers={"Content-Type": "application/json"})
    problem(response, 422, "invalid_request")


@pytest.mark.parametrize("count", [DEFAULT.max_batch_size + 1, 100_000])
def test_a_batch_past_the_limit(api, count):
    requests = {
        f"/models/{api.model_name}/predictions": {"documents": [{"text": "A comet"}] * count},
        f"/models/{api.model_name}/feedback": {"items": [{"collection": "a", "id": "a", "relevant": True}] * count},
        f"/collections/{api.corpus}/similar": {"texts": ["A comet"] * count},
    }
    for path, body in requests.items():
        problem(api.post(path, json=body), 422, "batch_too_large")


def test_a_request_of_millions_of_tiny_values(api):
    body = b'{"documents": [%s{}]}' % (b"{}," * (DEFAULT.max_request_bytes // 3 - 10))
    response = api.post(
        f"/models/{api.model_name}/predictions", content=body, headers={"Content-Type": "application/json"}
    )
    problem(response, 413, "request_too_large")
