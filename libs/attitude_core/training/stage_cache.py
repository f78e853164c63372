"""Each stage's result is kept, so that a run that was stopped, or differs only in later stages, starts from it."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

Result = TypeVar("Result")


def kept(
    folder: Path | None, stage: str, inputs: Any, make: Callable[[Path], object], load: Callable[[Path], Result]
) -> Result:
    """`inputs` is all that the result depends on. `make` fills a folder, which is published by a rename."""
    if folder is None:
        with TemporaryDirectory() as scratch:
            make(Path(scratch))
            return load(Path(scratch))
    digest = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:12]
    target = folder / f"{stage}-{digest}"
    if not target.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            (made := Path(scratch, stage)).mkdir()
            make(made)
            made.rename(target)
    return load(target)
