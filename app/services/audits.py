"""A random sample for the user to judge. The verdicts are ordinary feedback."""

from dataclasses import asdict

from pydantic import Field
from sqlalchemy import Connection

from app.backend import Workspace
from app.database import Record
from app.errors import NotFound
from app.services import items, jobs, snapshots
from app.services.values import Json, Strict
from morelike.audit import MIN_JUDGED
from morelike.errors import InvalidInput


class AuditRequest(Strict):
    size: int = Field(100, ge=MIN_JUDGED, le=5000, description="How many documents to draw, or to add to the audit.")
    seed: int = Field(0, ge=0, lt=2**32)


def start(workspace: Workspace, name: str, request: AuditRequest, idempotency: jobs.Idempotency) -> Record:
    check_auditable(snapshots.take(workspace, name))

    def plan(db: Connection) -> Record:
        row = snapshots.find_trained(db, workspace, name)
        return jobs.enqueue(db, workspace, "audit", name, request.model_dump(), writes=[jobs.model_lock(row.key)])

    return jobs.submit(workspace, idempotency, plan)


def check_auditable(snapshot: snapshots.Snapshot) -> None:
    if snapshot.model.classes:
        raise InvalidInput("not_for_classes", "An audit judges relevance, so a model of classes cannot have one.")


def get(workspace: Workspace, name: str, limit: int) -> Json:
    snapshot = snapshots.take(workspace, name)
    audit, findings, cut = snapshot.audit, snapshot.findings, snapshot.model.cut()
    if audit is None:
        message = f"The model {name!r} has no audit. Draw one with POST /v1/models/{name}/audit."
        raise NotFound("audit_not_found", message)
    pending = audit.pending(snapshot.ranking, snapshot.marks)
    # Without scores or ranks, which would sway the judge.
    blind: dict[int, Json] = {key: {} for key in pending[:limit].tolist()}
    return {
        "size": len(audit.sample),
        "judged": len(audit.sample) - len(pending),
        "pending": len(pending),
        "min_judged": MIN_JUDGED,
        "items": items.results(workspace.backend.database, snapshot.names, snapshot.ranking, blind, None),
        "estimates": findings and asdict(findings.estimates(cut)),
        "unread": findings and asdict(findings.unread(cut)),
    }
