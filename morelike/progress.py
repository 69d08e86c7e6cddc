"""How long work tells its caller where it is."""

from collections.abc import Callable

# Takes the stage's name and the fraction of that stage that is done.
Progress = Callable[[str, float], None]


def silent(stage: str, fraction: float) -> None:
    """Report to nobody."""
