"""Hints between the API and the workers. The job row is the truth, so a lost hint only costs a second."""

from collections.abc import Callable
from contextlib import suppress


class Signals:
    """Within one process. `app.broker` carries the same hints between hosts."""

    def __init__(self) -> None:
        self.on_queued: Callable[[], None] = lambda: None
        self._on_ended: Callable[[str], object] = lambda job_id: None

    def queued(self) -> None:
        """A job may be ready to run."""
        self.on_queued()

    def ended(self, job_id: str) -> None:
        with suppress(RuntimeError):  # The listener's event loop has closed.
            self._on_ended(job_id)

    def listen(self, on_ended: Callable[[str], object]) -> None:
        self._on_ended = on_ended

    def health(self) -> dict[str, bool]:
        return {}
