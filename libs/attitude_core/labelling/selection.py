"""Choose what to label: no sentence twice, the sources in turn, and the least used entities first."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from attitude_core.labelling.items import Item
from attitude_core.morphology.analyzer import fold

_SPARE = 5  # candidates kept for each one wanted, so that later ones can still shift the balance
_SMALLEST_POOL = 20_000
_PHRASE = 3  # words
_REPEATED_SHARE = 0.7


class RankedItem(NamedTuple):
    rank: float  # the lowest is the most wanted
    item: Item


def choose(candidates: Iterable[RankedItem], count: int, taken: Iterable[Item] = ()) -> list[Item]:
    """Memory follows `count`, not the number of candidates. Sentences like those `taken` are passed over."""
    seen = {phrase for item in taken for phrase in _phrases(item.text)}
    pool: list[RankedItem] = []
    for candidate in candidates:
        pool.append(candidate)
        if len(pool) >= max(_SMALLEST_POOL, 4 * _SPARE * count):
            pool = _balanced(pool, _SPARE * count, set(seen))
    return [candidate.item for candidate in _balanced(pool, count, seen)]


def _balanced(pool: list[RankedItem], count: int, seen: set[tuple[str, ...]]) -> list[RankedItem]:
    queues: dict[str, list[tuple[int, RankedItem]]] = defaultdict(list)
    for candidate in sorted(pool):
        queues[candidate.item.source].append((0, candidate))
    uses: Counter[str] = Counter()
    chosen: list[RankedItem] = []
    while queues:
        for source, queue in list(queues.items()):
            if found := _take(queue, uses, seen):
                chosen.append(found)
                if len(chosen) == count:
                    return chosen
            else:
                del queues[source]
    return chosen


def _take(queue: list[tuple[int, RankedItem]], uses: Counter[str], seen: set[tuple[str, ...]]) -> RankedItem | None:
    while queue:
        noted, candidate = heapq.heappop(queue)
        names = [target.name for target in candidate.item.targets]
        # Uses only grow, so a candidate's place in the queue needs correcting only when it comes up.
        if (used := sum(uses[name] for name in names)) > noted:
            heapq.heappush(queue, (used, candidate))
            continue
        # A reprint often adds a few words, such as who reported it.
        phrases = _phrases(candidate.item.text)
        if len(phrases & seen) < _REPEATED_SHARE * len(phrases):
            seen |= phrases
            uses.update(names)
            return candidate
    return None


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W\d_]+", fold(text).replace("\xad", ""))
    return {tuple(words[at : at + _PHRASE]) for at in range(max(1, len(words) - _PHRASE + 1))}
