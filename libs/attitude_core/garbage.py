"""Results and caches hold no cycles, and Python's search for some takes a tenth of the time."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_SEARCHES = 300
_last_search = time.monotonic()


@contextmanager
def gc_paused() -> Iterator[None]:
    """For any program: afterwards the collector works as before."""
    was_enabled = gc.isenabled()
    if was_enabled:
        gc.collect(1)  # the caller's garbage, while it is still young
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if not gc.get_freeze_count():
                gc.freeze()  # and back: that makes the new objects old, with no search
                gc.unfreeze()
            gc.enable()


@contextmanager
def gc_frozen() -> Iterator[None]:
    """For the command and Spark's workers: hides what is alive at the end, until a rare search frees its cycles.

    A full collection takes most of a second. PySpark runs one after every task, and Python as it exits.
    """
    global _last_search
    gc.collect(1)
    gc.disable()
    try:
        yield
    finally:
        if time.monotonic() - _last_search >= SECONDS_BETWEEN_SEARCHES:
            gc.unfreeze()
            gc.collect()
            _last_search = time.monotonic()
        gc.freeze()
        gc.enable()
