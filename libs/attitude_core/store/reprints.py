"""Which documents tell the same story, by their signatures.

A story is known by its first document. Later ones are compared with that one alone, so that a chain of small changes
can't join two stories, and a thousand copies cost no more than one.
"""

from datetime import date
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.io.location import Location
from attitude_core.store.format import STORIES, Part, fingerprint
from attitude_core.store.signatures import HASHES
from attitude_core.store.store import Store, conformed, row_groups

MIN_SIMILARITY = 0.7
# A chunk is compared with this many stored stories at most, which bounds its cost however large the store is.
HORIZON = 500_000
# A text shorter than this recurs by chance, so it joins only a story that began within DAYS_APART of it.
SHORT_CHARS = 500
DAYS_APART = 30


def mark_reprints(store: Store, documents: pa.Table) -> tuple[pa.Table, pa.Table]:
    """`documents` with `story` and `reprint` added, and the stories that they start. Earlier rows come first.

    Reads `doc_id`, `version`, `day` and `signature`, and if they are there, `chars` and `completes`: the id of the
    document that was this one's cut version.
    """
    optional = conformed(documents, pa.schema({"chars": pa.int64(), "completes": pa.string()}))
    stored = _candidates(store, documents)
    rows = pa.concat_tables([stored.drop_columns("story"), documents.select(["doc_id", "day", "signature"])])
    signatures = _matrix(rows["signature"])
    keys, buckets, sizes = np.unique(_keys(signatures), return_inverse=True, return_counts=True)
    buckets = buckets.reshape(len(rows), -1)
    nobody = len(rows)
    # Only the first story in a bucket is a candidate, or boilerplate would make the comparisons quadratic.
    owners = np.full(len(keys), nobody)
    firsts = np.arange(len(rows))
    days = _days(rows)
    is_short = np.concatenate([np.zeros(len(stored), bool), optional["chars"].to_numpy() < SHORT_CHARS]) & (days > 0)
    # For the buckets of short texts, the first story of each period as well. Undated stories are in period 0.
    watched = np.zeros(len(keys), bool)
    watched[buckets[is_short]] = True
    in_period: dict[tuple[int, int], int] = {}
    sharing = np.flatnonzero(sizes[buckets].max(axis=1) > 1)  # most rows are alone in all their buckets
    for row, period in zip(sharing.tolist(), (days[sharing] // DAYS_APART).tolist(), strict=True):
        found = owners[buckets[row]]
        if row >= len(stored) and found.min() < nobody:
            candidates = found[found < nobody]
            if is_short[row]:
                near = product(buckets[row].tolist(), (0, period - 1, period, period + 1))
                candidates = np.array([in_period[place] for place in near if place in in_period], int)
                candidates = candidates[(days[candidates] == 0) | (abs(days[candidates] - days[row]) <= DAYS_APART)]
            alike = (signatures[candidates] == signatures[row]).sum(axis=1) >= MIN_SIMILARITY * HASHES
            if alike.any():
                firsts[row] = candidates[alike].min()
                continue
        owners[buckets[row]] = np.minimum(found, row)
        for bucket in buckets[row][watched[buckets[row]]].tolist():
            in_period.setdefault((bucket, period), row)
    firsts = firsts[len(stored) :]

    own = zip(documents["doc_id"].to_pylist(), documents["version"].to_pylist(), strict=True)
    names = pa.array(stored["story"].to_pylist() + [f"{fingerprint(*version) % 2**64:016x}" for version in own])
    marked = documents.append_column("story", names.take(firsts))
    # A small edit of a story's first document is no reprint of itself, nor is the whole of a cut one.
    first = rows["doc_id"].take(firsts)
    is_whole = pc.equal(first, optional["completes"]).fill_null(False)
    marked = marked.append_column("reprint", pc.and_not(pc.not_equal(first, documents["doc_id"]), is_whole))
    return marked, marked.filter(firsts == np.arange(len(stored), len(rows))).select(STORIES.names)


def _candidates(store: Store, documents: pa.Table) -> pa.Table:
    """For each of the documents' buckets, the first stored story of each period in it."""
    wanted = pc.unique(pa.array(_keys(_matrix(documents["signature"])).ravel()))
    # Most keys miss, and a table of their low bits shows that faster than a hash set does.
    bits = np.uint64(2**25 - 1)
    maybe = np.zeros(int(bits) + 1, bool)
    maybe[wanted.to_numpy() & bits] = True
    wanted = np.sort(wanted.to_numpy())
    taken: set[int] = set()
    found = [STORIES.empty_table()]
    for file in _nearest_files(store, documents["day"]):
        for stories in row_groups(file):
            keys = _keys(_matrix(stories["signature"]))
            rows, columns = np.nonzero(maybe[keys & bits])
            places = np.searchsorted(wanted, keys := keys[rows, columns]).clip(max=len(wanted) - 1)
            rows, places = rows[hits := wanted[places] == keys], places[hits]
            slots, first = np.unique(_days(stories)[rows] // DAYS_APART * len(wanted) + places, return_index=True)
            is_free = np.array([slot not in taken for slot in slots.tolist()], bool)
            taken.update(slots.tolist())
            found.append(stories.take(np.unique(rows[first[is_free]])))
    return pa.concat_tables(found)


def _nearest_files(store: Store, days: pa.ChunkedArray) -> list[Location]:
    """The files within the horizon, oldest first: the nearest in date, and of those the last to be stored."""
    wanted = np.array([day.toordinal() for day in pc.unique(days.drop_null()).to_pylist()])

    def distance(part: Part) -> int:
        if not len(wanted):
            return 0
        if part.days is None:
            return 0 if days.null_count else date.max.toordinal()
        first, last = (day.toordinal() for day in part.days)
        return int(np.maximum(first - wanted, wanted - last).clip(min=0).min())

    parts = list(store.parts("stories"))
    chosen, stories = [], 0
    for order in sorted(range(len(parts)), key=lambda order: (distance(parts[order][1]), -order)):
        if stories >= HORIZON:
            break
        chosen.append(order)
        stories += parts[order][1].rows
    return [parts[order][0] for order in sorted(chosen)]


def _days(rows: pa.Table) -> np.ndarray:
    """Days since year 1, and 0 for none."""
    return np.asarray(pc.add(rows["day"].cast(pa.int32()), date(1970, 1, 1).toordinal()).fill_null(0), np.int64)


def _matrix(signatures: pa.ChunkedArray) -> np.ndarray:
    packed = signatures.cast(pa.binary(2 * HASHES)).combine_chunks()
    return np.frombuffer(packed.buffers()[1], "<u2").reshape(-1, HASHES)[packed.offset :][: len(packed)]


def _keys(signatures: np.ndarray) -> np.ndarray:
    """16 bands of four hashes, each read as one number, and a 17th of all of them, by which a copy is always found."""
    bands = np.ascontiguousarray(signatures).view("<u8")
    return np.column_stack([bands, bands.sum(axis=1)])
