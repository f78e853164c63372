"""PySpark collects garbage after every task, and searching the model's caches for some takes most of a second."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_SEARCHES = 300
_last_search = time.monotonic()


@contextmanager
def seldom_searched() -> Iterator[None]:
    """Hides what is alive at the end from the collector. Any cycle among it is freed by a later, rarer search."""
    global _last_search
    was_enabled = gc.isenabled()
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
        if was_enabled:
            gc.enable()
