"""Settings of the interpreter that suit a long-lived process with busy threads."""

import gc
import sys


def tune() -> None:
    """Call it once the imports are done."""
    # The work makes millions of objects and few cycles, so the collector would search them again and again in vain.
    gc.freeze()
    gc.set_threshold(50_000)
    # A thread gives up the interpreter's lock at each query, and beside a busy one would wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)
