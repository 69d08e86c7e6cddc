"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "artifacts",
        sa.Column("id", NAME, nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.Column("job", KEY, nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_artifacts_expires_at", "artifacts", ["expires_at"])
    op.create_table(
        "documents",
        sa.Column("key", KEY, autoincrement=False, nullable=False),
        sa.Column("collection", KEY, nullable=False),
        sa.Column("id", NAME, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("fields", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_documents_id_collection", "documents", ["id", "collection"])
    op.create_table(
        "indexes",
        sa.Column("key", KEY, nullable=False),
        sa.Column("signature", NAME, nullable=False),
        sa.Column("space", NAME, nullable=False),
        sa.Column("segments", sa.JSON(), nullable=False),
        sa.Column("published", sa.JSON(), nullable=False),
        sa.Column("extensions", sa.Integer(), nullable=False),
        sa.Column("built_documents", sa.BigInteger(), nullable=False),
        sa.Column("built_revision", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_indexes_signature", "indexes", ["signature"])
    op.create_table(
        "workspaces",
        sa.Column("key", KEY, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "api_keys",
        sa.Column("id", NAME, nullable=False),
        sa.Column("digest", NAME, nullable=False),
        sa.Column("workspace", KEY, nullable=False),
        sa.Column("read_only", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("revoked_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest"),
    )
    op.create_table(
        "artifact_chunks",
        sa.Column("artifact", NAME, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["artifact"], ["artifacts.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("artifact", "position"),
    )
    op.create_table(
        "collections",
        sa.Column("key", KEY, nullable=False),
        sa.Column("workspace", KEY, nullable=False),
        sa.Column("name", NAME, nullable=True),
        sa.Column("kind", sa.Text(), nullable=True),
        sa.Column("documents", sa.BigInteger(), nullable=False),
        sa.Column("published", sa.BigInteger(), nullable=False),
        sa.Column("reserved", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("workspace", "name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "jobs",
        sa.Column("key", KEY, nullable=False),
        sa.Column("id", NAME, nullable=False),
        sa.Column("workspace", KEY, nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("large", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("fraction", sa.Double(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("crashes", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("result", sa.JSON(), nullable=True),
        sa.Column("error", sa.JSON(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=True),
        sa.Column("finished_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_finished_at", "jobs", ["finished_at"])
    op.create_index("ix_jobs_status_key", "jobs", ["status", "key"])
    op.create_index("ix_jobs_workspace_key", "jobs", ["workspace", "key"])
    op.create_table(
        "models",
        sa.Column("key", KEY, nullable=False),
        sa.Column("workspace", KEY, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("version", sa.Integer(), nullable=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("job", NAME, nullable=True),
        sa.Column("feedback", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("workspace", "name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "arrivals",
        sa.Column("collection", KEY, nullable=False),
        sa.Column("first_key", KEY, nullable=False),
        sa.Column("added_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["collection"], ["collections.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection", "first_key"),
    )
    op.create_table(
        "idempotency_keys",
        sa.Column("workspace", KEY, nullable=False),
        sa.Column("id", NAME, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("job", KEY, nullable=False),
        sa.ForeignKeyConstraint(["job"], ["jobs.key"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["workspace"], ["workspaces.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "id"),
    )
    op.create_index("ix_idempotency_keys_job", "idempotency_keys", ["job"])
    op.create_table(
        "job_locks",
        sa.Column("job", KEY, nullable=False),
        sa.Column("resource", NAME, nullable=False),
        sa.Column("exclusive", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["job"], ["jobs.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job", "resource"),
    )
    op.create_index("ix_job_locks_resource_job", "job_locks", ["resource", "job"])
    op.create_table(
        "marks",
        sa.Column("key", KEY, nullable=False),
        sa.Column("model", KEY, nullable=False),
        sa.Column("collection", KEY, nullable=False),
        sa.Column("id", NAME, nullable=False),
        sa.Column("relevant", sa.Boolean(), nullable=False),
        sa.Column("marked_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["collection"], ["collections.key"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["model"], ["models.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("model", "collection", "id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_marks_collection_id", "marks", ["collection", "id"])
    op.create_table(
        "model_collections",
        sa.Column("model", KEY, nullable=False),
        sa.Column("collection", KEY, nullable=False),
        sa.ForeignKeyConstraint(["collection"], ["collections.key"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["model"], ["models.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("model", "collection"),
    )
    op.create_index("ix_model_collections_collection", "model_collections", ["collection"])
    op.create_table(
        "removals",
        sa.Column("collection", KEY, nullable=False),
        sa.Column("document", KEY, nullable=False),
        sa.ForeignKeyConstraint(["collection"], ["collections.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection", "document"),
    )
    op.create_table(
        "versions",
        sa.Column("model", KEY, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("spec", sa.JSON(), nullable=False),
        sa.Column("revisions", sa.JSON(), nullable=False),
        sa.Column("index_key", KEY, nullable=False),
        sa.Column("trained", NAME, nullable=False),
        sa.Column("ranking", NAME, nullable=False),
        sa.Column("audit", NAME, nullable=True),
        sa.Column("feedback", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["model"], ["models.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("model", "number"),
    )
    op.execute("INSERT INTO workspaces (name) VALUES ('default')")
    if op.get_bind().dialect.name == "postgresql":
        # Compressing the chunks costs more time than it saves.
        op.execute("ALTER TABLE artifact_chunks ALTER COLUMN data SET STORAGE EXTERNAL")
