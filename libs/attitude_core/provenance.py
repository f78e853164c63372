"""Which code produced a result."""

import subprocess
from functools import cache
from pathlib import Path


@cache
def git_commit() -> str:
    """Of the checkout that this package runs from, with "-dirty" if the package has changes. Empty if it has none."""
    try:
        # A wheel installed inside some other checkout must not take that one's commit.
        _git("ls-files", "--error-unmatch", Path(__file__).name)
        return _git("rev-parse", "HEAD") + ("-dirty" if _git("status", "--porcelain", ".") else "")
    except (OSError, subprocess.CalledProcessError):
        return ""


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    return subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, check=True, text=True).stdout.strip()
