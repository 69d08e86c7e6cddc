"""The `morelike` command."""

import importlib
import os
import sys
from pathlib import Path


def expose_service() -> None:
    """Make `app`, `workers` and `migrations` ours, ahead of any that the user has.

    A wheel keeps them under `morelike/_service`; a checkout has them beside this package.
    """
    package = Path(__file__).resolve().parent
    bundled = package / "_service"
    sys.path.insert(0, str(bundled if bundled.is_dir() else package.parent))


def main() -> None:
    # Our own threads use the cores already, and those of numpy's BLAS would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    expose_service()
    importlib.import_module("app.cli").main()


if __name__ == "__main__":
    main()
