"""Writing by rename, so that a reader finds the old content or the new one, and never a part."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Gives a path to write. The file takes the place of `target` if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as scratch:
        yield (staged := Path(scratch, target.name))
        staged.replace(target)


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Gives an empty folder to fill. It takes the place of `target`, and of all that it holds, if the block ends well."""
    target = target.resolve()
    with atomic_file(target) as staged:
        staged.mkdir()
        yield staged
        if target.exists():
            target.rename(staged.with_name(f"{target.name}.old"))
