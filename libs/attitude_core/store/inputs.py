"""Which input files a store has read already, and the alarms that they raised."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from attitude_core.sources.news import NewsFile, ReadOptions
from attitude_core.store.format import INPUTS, fingerprint
from attitude_core.store.store import Store
from attitude_core.store.writer import caught_up, new_run_id, write_part, writing


class Alarm(NamedTuple):
    """It stands while its file holds any of the `suspects`, the versions of some of the records that raised it."""

    message: str
    suspects: list[int]


@dataclass
class Unread:
    options: ReadOptions
    new: list[NewsFile] = field(default_factory=list)
    changed: list[NewsFile] = field(default_factory=list)  # or not read whole, or read with other options
    unchanged: int = 0
    standing: list[str] = field(default_factory=list)  # the alarms of unchanged files
    to_review: dict[str, Alarm] = field(default_factory=dict)  # those of changed files

    def input_rows(self, unreadable: Sequence[str], alarms: Mapping[str, Alarm]) -> pa.Table:
        """The rows of `inputs` that say these files have been read."""
        failed = set(unreadable)
        files = self.new + [file for file in self.changed if file.uri not in failed]
        options = _as_text(self.options)
        columns = {
            "file": [file.uri for file in files],
            "key": [fingerprint(file.uri) for file in files],
            "state": [None if file.uri in failed else fingerprint(*file[:3], options) for file in files],
            "alarm": [alarms[file.uri].message if file.uri in alarms else None for file in files],
            "suspects": [alarms[file.uri].suspects if file.uri in alarms else None for file in files],
        }
        return pa.table(columns, INPUTS)


def find_unread(store: Store, files: Iterable[NewsFile], options: ReadOptions) -> Unread:
    # Two numbers a file, since an archive may be a million .txt files.
    known = store.table("inputs", ["key", "state"]).sort_by("key")  # stable, so a file's last reading comes last
    alarms = {row["key"]: Alarm(row["alarm"], row["suspects"]) for row in _alarmed(store).to_pylist()}
    keys, states = known["key"].to_numpy(), known["state"].fill_null(0).to_numpy()
    unread, options_text = Unread(options), _as_text(options)
    for file in files:
        key = fingerprint(file.uri)
        last = np.searchsorted(keys, key, "right") - 1
        if last < 0 or keys[last] != key:
            unread.new.append(file)
        elif states[last] != fingerprint(*file[:3], options_text):
            unread.changed.append(file)
            if key in alarms:
                unread.to_review[file.uri] = alarms[key]
        else:
            unread.unchanged += 1
            if key in alarms:
                unread.standing.append(alarms[key].message)
    return unread


def acknowledge(store: Store) -> list[str]:
    """End the alarms that stand, and give their messages."""
    alarmed = _alarmed(store := caught_up(store))
    if len(alarmed):
        with writing(store, new_run_id()) as writer:
            chunk = writer.new_chunk()
            chunk.parts.append(write_part(writer.scratch, "inputs", [alarmed.drop_columns(["alarm", "suspects"])]))
            writer.publish(chunk)
    return list(dict.fromkeys(line for message in alarmed["alarm"].to_pylist() for line in message.splitlines()))


def _alarmed(store: Store) -> pa.Table:
    """The last row of each file, where that has an alarm."""
    if not any(rows["alarm"].null_count < len(rows) for rows in store.scan("inputs", ["alarm"])):
        return INPUTS.empty_table()
    rows = store.table("inputs")
    _, from_end = np.unique(rows["key"].to_numpy()[::-1], return_index=True)
    last = rows.take(len(rows) - 1 - from_end)
    return last.filter(last["alarm"].is_valid())


def _as_text(options: ReadOptions) -> str:
    # Without the defaults, so that a release with one more option does not read every file again.
    return str(sorted(options.model_dump(exclude_defaults=True).items()))
