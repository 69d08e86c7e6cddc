"""Uploads, indexes and models: immutable blobs in the database, with a copy of the large ones on local disk.

A new artifact expires unless the transaction that refers to it calls `keep`, so a failed attempt leaks nothing.
"""

import io
import mmap
import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from sqlalchemy import Connection, delete, exists, insert, select, update
from sqlalchemy.exc import SQLAlchemyError

from app.cache import Cache
from app.database import NOW, Database
from app.errors import Unavailable
from app.settings import Settings
from app.tables import artifact_chunks, artifacts, job_locks
from morelike import saving

T = TypeVar("T")

CHUNK_BYTES = 4 * 2**20
SMALL_BYTES = 2**20
UNCLAIMED_SECONDS = 3600
# A request that has just read an artifact's id gets this long to fetch it.
GRACE_SECONDS = 5


class Artifacts:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._folder = settings.private_folder("cache")
        self._capacity = settings.cache_bytes
        self.loaded = Cache(128)

    @contextmanager
    def draft(self) -> Iterator[BinaryIO]:
        """A scratch file to fill and then `store`."""
        path = self._folder / f"{uuid.uuid4().hex}.draft"
        try:
            with path.open("w+b") as file:
                yield file
        finally:
            path.unlink(missing_ok=True)

    def store(self, draft: BinaryIO, job: int | None = None) -> str:
        artifact, size = uuid.uuid4().hex, draft.tell()
        draft.seek(0)
        for position in range(size // CHUNK_BYTES + 1):
            data = draft.read(CHUNK_BYTES)
            with self._database.write(durable=False) as db:
                if position == 0:
                    expiry = NOW + (0 if job else UNCLAIMED_SECONDS)
                    db.execute(insert(artifacts).values(id=artifact, size=size, job=job, expires_at=expiry))
                db.execute(insert(artifact_chunks), {"artifact": artifact, "position": position, "data": data})
        if size > SMALL_BYTES:
            self._cache(draft, artifact)
        return artifact

    def save(self, value: object, job: int | None = None) -> str:
        with self.draft() as file:
            file.writelines(saving.dump(value))
            return self.store(file, job)

    def open(self, artifact: str) -> BinaryIO:
        path = self._folder / artifact
        with suppress(FileNotFoundError):
            os.utime(path)
            return path.open("rb")
        with self._database.read() as db:
            size = db.scalar(select(artifacts.c.size).where(artifacts.c.id == artifact)) or 0
        if size <= SMALL_BYTES:
            return io.BytesIO(self._chunk(artifact, 0))
        with self.draft() as file:
            file.writelines(self._chunk(artifact, position) for position in range(size // CHUNK_BYTES + 1))
            self._cache(file, artifact)
        return path.open("rb")

    def load(self, artifact: str, expected: type[T]) -> T:
        """The saved value, its arrays memory-mapped."""

        def parse() -> T:
            with self.open(artifact) as file:
                if isinstance(file, io.BytesIO):
                    return saving.parse(file.getvalue(), expected)
                return saving.parse(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), expected)

        return self.loaded.get(artifact, parse)

    def discard_unclaimed(self, artifact: str) -> None:
        unclaimed = update(artifacts).filter_by(id=artifact, job=None).values(expires_at=NOW)
        with suppress(SQLAlchemyError), self._database.write(durable=False) as db:  # It expires anyway.
            db.execute(unclaimed)

    def delete_expired(self) -> None:
        in_use = exists().where(job_locks.c.job == artifacts.c.job)
        with self._database.read() as db:
            expired = db.execute(select(artifacts).where(artifacts.c.expires_at < NOW, ~in_use)).all()
        for artifact in expired:
            # From the end, in short transactions, so that other writers get their turn.
            for position in range(artifact.size // CHUNK_BYTES, 0, -8):
                with self._database.write(durable=False) as db:
                    tail = (artifact_chunks.c.artifact == artifact.id) & (artifact_chunks.c.position >= position)
                    db.execute(delete(artifact_chunks).where(tail))
            with self._database.write(durable=False) as db:
                db.execute(delete(artifacts).where(artifacts.c.id == artifact.id))

    def trim_disk(self) -> None:
        """Remove abandoned drafts, copies of deleted artifacts, and the least used copies past the capacity."""
        files = {}
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                files[path] = path.stat()
        if not files:
            return
        with self._database.read() as db:
            stored = set(db.scalars(select(artifacts.c.id).where(artifacts.c.size > SMALL_BYTES)))
        room = self._capacity
        for path, status in sorted(files.items(), key=lambda item: -item[1].st_mtime):
            idle = time.time() - status.st_mtime
            if path.name in stored:
                room -= status.st_size
                unwanted = room < 0 and idle > GRACE_SECONDS
            else:
                unwanted = path.suffix != ".draft" or idle > UNCLAIMED_SECONDS
            if unwanted:
                path.unlink(missing_ok=True)

    def _chunk(self, artifact: str, position: int) -> bytes:
        with self._database.read() as db:
            data: bytes | None = db.scalar(
                select(artifact_chunks.c.data).filter_by(artifact=artifact, position=position)
            )
        if data is None:
            raise Unavailable("replaced", "What this request was reading has just been replaced. Try again.")
        return data

    def _cache(self, draft: BinaryIO, artifact: str) -> None:
        draft.flush()
        os.fsync(draft.fileno())
        draft.close()
        Path(draft.name).replace(self._folder / artifact)


def keep(db: Connection, ids: Iterable[str]) -> None:
    db.execute(update(artifacts).where(artifacts.c.id.in_(list(ids))).values(expires_at=None, job=None))


def keep_for_job(db: Connection, artifact: str, job: int) -> None:
    db.execute(update(artifacts).where(artifacts.c.id == artifact).values(expires_at=NOW, job=job))


def release(db: Connection, ids: Iterable[str]) -> None:
    if released := list(ids):
        db.execute(update(artifacts).where(artifacts.c.id.in_(released)).values(expires_at=NOW + GRACE_SECONDS))
