"""A client for a running morelike service. It imports neither the server nor scikit-learn."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, cast

import orjson

from morelike.client.connection import Connection, ServiceError, path_of
from morelike.client.objects import Audit, Collection, Document, ImportReport, Job, Model, Result, Selections
from morelike.client.uploads import Item, Upload
from morelike.files import replace_file
from morelike.formats.export import WRITERS, writer_for_path

__all__ = ["Client", "ServiceError"]

BATCH_SIZE = 1000


class Client(Connection):
    """Calls that start a job wait for it. Keyword arguments that are not named here go to the API as they are."""

    def upload(self, collection: str, *documents: Item | Iterable[Item], **options: Any) -> ImportReport:
        """Import files, folders or dictionaries. The options include `kind`, `upsert`, `fetch` and `text_column`."""
        with tempfile.TemporaryFile() as spool:
            upload, path = Upload(documents, spool), path_of("collections", collection, "imports")
            with self._send("POST", path, options, upload, upload.media_type) as response:
                job = orjson.loads(response.read())
        return cast(ImportReport, self.wait(job)["result"])

    def train(
        self,
        name: str,
        *,
        corpus: str | Iterable[str],
        positives: Selections = (),
        negatives: Selections = (),
        labeled: Selections = (),
        method: str = "auto",
        options: Mapping[str, Any] | None = None,
    ) -> Model:
        """Learn from `positives`, or classes from `labeled`, and score the corpus."""
        roles = {"corpus": corpus, "positives": positives, "negatives": negatives, "labeled": labeled}
        spec = {"name": name, "method": method, "options": dict(options or {})}
        self.wait(self.request("POST", "/models", spec | {role: _listed(given) for role, given in roles.items()}))
        return self.model(name)

    def retrain(self, model: str) -> Model:
        """With its stored settings, on its collections as they are now."""
        self.wait(self.request("POST", path_of("models", model, "retrain")))
        return self.model(model)

    def results(self, model: str, top: int | None = None, **query: Any) -> Iterator[Result]:
        """Best first. The query takes `relevant`, `recall`, `explain`, `judged`, `where`, `words` and `since`."""
        return self._items(path_of("models", model, "results"), top, **query)

    def mark(
        self,
        model: str,
        *,
        relevant: Iterable[Mapping[str, Any]] = (),
        irrelevant: Iterable[Mapping[str, Any]] = (),
        withdraw: Iterable[Mapping[str, Any]] = (),
    ) -> Model:
        """Judge results, or anything with a `collection` and an `id`. The model learns from them."""
        marks = [
            {"collection": result["collection"], "id": result["id"], "relevant": verdict}
            for results, verdict in ((relevant, True), (irrelevant, False), (withdraw, None))
            for result in _listed(results)
        ]
        path = path_of("models", model, "feedback")
        for job in [self.request("POST", path, {"items": batch}) for batch in _batches(marks)]:
            self.wait(job)
        return self.model(model)

    def audit(self, model: str, draw: int | None = None) -> Audit:
        """The sample's next documents to `mark`, and what it shows so far. `draw` adds that many to it first."""
        path = path_of("models", model, "audit")
        if draw:
            self.wait(self.request("POST", path, {"size": draw}))
        return cast(Audit, self.request("GET", path, limit=BATCH_SIZE))

    def predict(self, model: str, documents: Iterable[str | Mapping[str, Any]], **query: Any) -> list[Result]:
        """Score texts or documents without storing them, in the order given."""
        given = [{"text": each} if isinstance(each, str) else each for each in _listed(documents)]
        path = path_of("models", model, "predictions")
        answers = (self.request("POST", path, {"documents": batch, **query}) for batch in _batches(given))
        return [result for answer in answers for result in answer["items"]]

    def similar(
        self, collection: str, texts: str | Iterable[str] = (), *, ids: str | Iterable[str] = (), **query: Any
    ) -> list[Result]:
        """More like these, with no model. The query takes `limit`, `unlike`, `from_collection` and filters."""
        body = {"texts": _listed(texts), "ids": _listed(ids), **query}
        return cast(list[Result], self.request("POST", path_of("collections", collection, "similar"), body)["items"])

    def export(self, model: str, file: str | os.PathLike[str], **query: Any) -> None:
        """Save the reading list in the format that the file's extension names. The query is that of `results`."""
        self._download(path_of("models", model, "export"), Path(file), query)

    def export_collection(self, collection: str, file: str | os.PathLike[str], **query: Any) -> None:
        """Save all its documents, likewise."""
        self._download(path_of("collections", collection, "export"), Path(file), query)

    def documents(self, collection: str, **query: Any) -> Iterator[Document]:
        """In the order of import. The query takes `where`, `words` and `since`."""
        return self._items(path_of("collections", collection, "documents"), **query)

    def collections(self) -> Iterator[Collection]:
        """By name."""
        return self._items("/collections")

    def models(self) -> Iterator[Model]:
        """By name."""
        return self._items("/models")

    def jobs(self, **query: Any) -> Iterator[Job]:
        """Newest first. The query takes `status` and `type`."""
        return self._items("/jobs", **query)

    def model(self, name: str) -> Model:
        """Its estimates, warnings and top terms."""
        return cast(Model, self.request("GET", path_of("models", name)))

    def delete_model(self, name: str) -> None:
        """Its marks and audit go with it."""
        self.request("DELETE", path_of("models", name))

    def delete_collection(self, name: str) -> None:
        """Refused while a model uses it."""
        self.request("DELETE", path_of("collections", name))

    def delete_document(self, collection: str, id: str) -> None:
        """It leaves every result at once."""
        self.request("DELETE", path_of("collections", collection, "documents", id))

    def _download(self, path: str, file: Path, query: dict[str, Any]) -> None:
        if "format" not in query:
            query["format"] = next(name for name, writer in WRITERS.items() if writer is writer_for_path(file))
        with self._send("GET", path, query) as response:
            replace_file(file, response.iter_bytes())


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | Mapping) else list(given)


def _batches(items: list[Any]) -> Iterator[list[Any]]:
    return (items[start : start + BATCH_SIZE] for start in range(0, len(items), BATCH_SIZE))
