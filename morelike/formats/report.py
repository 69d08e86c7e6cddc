"""The account of an import: what became of every record."""

from dataclasses import dataclass

from pydantic import BaseModel, Field, PrivateAttr

MAX_PROBLEMS = 1_000
MAX_WARNINGS = 20
MAX_REASON_CHARS = 1_000


@dataclass(frozen=True, slots=True)
class Rejected:
    """What a reader yields in place of a document. A record is skipped when it is sound but has nothing to rank."""

    reason: str
    skipped: bool = False


class RecordProblem(BaseModel):
    file: str
    record: int | None = Field(description="Counted from 1; null when the whole file is meant.")
    reason: str


class ImportReport(BaseModel):
    """`received` is the sum of `created`, `updated`, `duplicates`, `skipped` and `failed`."""

    received: int = 0
    created: int = 0
    updated: int = 0
    duplicates: int = 0
    skipped: int = 0
    failed: int = 0
    without_text: int = Field(0, description="Documents that have only a title or a link.")
    files: int = Field(0, description="Files read, counting those inside archives.")
    format: str | None = Field(None, description="Separated by commas, if the files differ.")
    encoding: str | None = Field(None, description="Separated by commas, if the files differ.")
    columns: dict[str, str] = Field(default_factory=dict, description="The column that each part was read from.")
    problems: list[RecordProblem] = Field(default_factory=list, description=f"The first {MAX_PROBLEMS:,}.")
    warnings: list[str] = Field(default_factory=list)

    _claimed: set[int] = PrivateAttr(default_factory=set)

    def reject(self, file: str, record: int | None, rejected: Rejected) -> None:
        if rejected.skipped:
            self.skipped += 1
        else:
            self.failed += 1
        self.note(file, record, rejected.reason)

    def note(self, file: str, record: int | None, reason: str) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(RecordProblem(file=file, record=record, reason=reason[:MAX_REASON_CHARS]))

    def warn(self, warning: str) -> None:
        if warning not in self.warnings and len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(warning)

    def count_file(self, format_name: str, encoding: str | None) -> None:
        self.files += 1
        self.format = _with_item(self.format, format_name)
        self.encoding = _with_item(self.encoding, encoding)

    def claim(self, document_id: str) -> bool:
        """True only the first time that this import asks for an id."""
        is_first = hash(document_id) not in self._claimed
        self._claimed.add(hash(document_id))
        return is_first


def _with_item(listed: str | None, item: str | None) -> str | None:
    items = [*(listed or "").split(", "), item]
    return ", ".join(dict.fromkeys(filter(None, items))) or None
