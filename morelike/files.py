"""Writing a file that the user named."""

import os
from collections.abc import Iterable
from pathlib import Path

from morelike.errors import InvalidInput


def replace_file(path: Path, chunks: Iterable[bytes]) -> None:
    """An earlier file stays as it was until the new one is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(path)
    except OSError as error:
        raise InvalidInput("unwritable_file", f"Cannot write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)
