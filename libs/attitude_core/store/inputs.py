"""Which input files a store has read already."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from attitude_core.sources.news import NewsFile, ReadOptions
from attitude_core.store.format import INPUTS, fingerprint
from attitude_core.store.store import Store


@dataclass
class Unread:
    options: ReadOptions
    new: list[NewsFile] = field(default_factory=list)
    changed: list[NewsFile] = field(default_factory=list)  # or not read whole, or read with other options
    unchanged: int = 0

    def input_rows(self, unreadable: Sequence[str]) -> pa.Table:
        """The rows of `inputs` that say these files have been read."""
        failed = set(unreadable)
        files = self.new + [file for file in self.changed if file.uri not in failed]
        options = _as_text(self.options)
        columns = {
            "file": [file.uri for file in files],
            "key": [fingerprint(file.uri) for file in files],
            "state": [None if file.uri in failed else fingerprint(*file, options) for file in files],
        }
        return pa.table(columns, INPUTS)


def find_unread(store: Store, files: Iterable[NewsFile], options: ReadOptions) -> Unread:
    # Two numbers a file, since an archive may be a million .txt files.
    known = pa.concat_tables([INPUTS.empty_table().select(["key", "state"]), *store.scan("inputs", ["key", "state"])])
    known = known.sort_by("key")  # stable, so a file's last reading comes last
    keys, states = known["key"].to_numpy(), known["state"].fill_null(0).to_numpy()
    unread, options_text = Unread(options), _as_text(options)
    for file in files:
        key = fingerprint(file.uri)
        last = np.searchsorted(keys, key, "right") - 1
        if last < 0 or keys[last] != key:
            unread.new.append(file)
        elif states[last] != fingerprint(*file, options_text):
            unread.changed.append(file)
        else:
            unread.unchanged += 1
    return unread


def _as_text(options: ReadOptions) -> str:
    # Without the defaults, so that a release with one more option does not read every file again.
    return str(sorted(options.model_dump(exclude_defaults=True).items()))
