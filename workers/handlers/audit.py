"""The audit job: draw a sample. As a job it takes turns with the model's trainings, which carry the audit over."""

from app.services import audits, snapshots, versions
from app.services.queue import Attempt
from morelike.audit import draw_audit


def run(attempt: Attempt) -> None:
    snapshot = snapshots.take(attempt.workspace, attempt.job.subject)
    audits.check_auditable(snapshot)
    request = audits.AuditRequest.model_validate(attempt.job.payload)
    audit = draw_audit(
        snapshot.ranking, snapshot.model.cut(), snapshot.marks, request.size, request.seed, snapshot.audit
    )
    artifact = snapshot.backend.artifacts.save(audit, attempt.job.key)
    with attempt.publish({"model": snapshot.row.name, "size": len(audit.sample)}) as db:
        versions.amend(db, snapshot.version, "audit", artifact)
