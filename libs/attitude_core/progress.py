"""Progress on standard error, as plain lines that read well in a terminal and in a cron log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_APART = 10


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    began = shown = time.monotonic()
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, shown
        done += amount
        if time.monotonic() - shown >= _SECONDS_APART or done == total:
            shown = time.monotonic()
            print(f"{title}: {done:,} of {total:,} in {shown - began:.0f} s", file=sys.stderr, flush=True)

    yield advance
