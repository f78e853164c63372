"""Whether what a run read looks like news."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

import pyarrow as pa

from attitude_core.sources.news.files import readable_name
from attitude_core.store.inputs import Alarm

Symptom = Literal["were rejected", "have no Russian text", "name nobody"]
# A share says little about a handful of records. Short posts often name nobody, so that takes more of them.
FEWEST: dict[Symptom, int] = {"were rejected": 3, "have no Russian text": 3, "name nobody": 10}
USUAL_REJECTED_SHARE = 0.2
FEW_REJECTED = 10
SUSPECTS = 20

# A source, which may be unknown, and a file.
Origin = tuple[str | None, str]


class Flagged(NamedTuple):
    symptom: Symptom
    origin: Origin
    records: int
    suspects: list[int]


def origins(records: pa.Table) -> Counter[Origin]:
    return Counter(zip(records["source"].to_pylist(), records["file"].to_pylist(), strict=True))


def tally(records: Iterable[tuple[Symptom, str | None, str, int]]) -> list[Flagged]:
    """Takes the symptom, source, file and version of each suspect record."""
    counts: Counter[tuple[Symptom, Origin]] = Counter()
    suspects = defaultdict(list)
    for symptom, source, file, version in records:
        counts[key := (symptom, (source, file))] += 1
        if counts[key] <= SUSPECTS:
            suspects[key].append(version)
    return [Flagged(*key, count, suspects[key]) for key, count in counts.items()]


def find_alarms(
    flagged: list[Flagged], scored: Mapping[Origin, int], accepted: Mapping[Origin, int], max_rejected: float | None
) -> dict[str, Alarm]:
    """The alarm of each file at fault. Rejections are weighed against `accepted`, and the rest against `scored`."""
    alarms: dict[str, Alarm] = {}
    for symptom in FEWEST:
        is_rejection = symptom == "were rejected"
        groups, totals = defaultdict(list), Counter[str]()
        for own in (own for own in flagged if own.symptom == symptom):
            for scope in _scopes(own.origin):
                totals[scope] += own.records * is_rejection
            for scope in list(_scopes(own.origin))[:2]:
                groups[scope].append(own)
        for origin, count in (accepted if is_rejection else scored).items() if groups else ():
            totals.update(dict.fromkeys(_scopes(origin), count))
        raised = {}
        for scope, members in groups.items():
            count = sum(own.records for own in members)
            if count > (limit := _limit(symptom, scope, count, totals[scope], max_rejected)) * totals[scope]:
                raised[scope] = _message(symptom, scope, count, totals[scope], limit, members[0].origin[1])
        for scope in [""] if "" in raised else raised:  # the whole run's alarm speaks for its parts
            for own in groups[scope]:
                lines, suspects = alarms.get(own.origin[1], Alarm("", []))
                message = "\n".join(dict.fromkeys([*lines.splitlines(), raised[scope]]))
                alarms[own.origin[1]] = Alarm(message, suspects + own.suspects)
    return alarms


def _scopes(origin: Origin) -> Iterator[str]:
    """The whole run, and then the narrower sets that a record is in. It is judged in the first two."""
    source, file = origin
    yield ""
    if source:
        yield f" from {' '.join(source.split())}"
    yield f" in {readable_name(file)}"


def _limit(symptom: Symptom, scope: str, count: int, total: int, max_rejected: float | None) -> float:
    if symptom == "were rejected" and max_rejected is not None:
        return max(max_rejected, 0.5 if count >= FEWEST[symptom] else 1) if scope else max_rejected
    if symptom == "were rejected" and not scope and count >= FEW_REJECTED:
        return USUAL_REJECTED_SHARE
    is_all = not scope and count == total and symptom != "name nobody"
    return 0.5 if count >= FEWEST[symptom] or is_all else 1


def _message(symptom: Symptom, scope: str, count: int, total: int, limit: float, file: str) -> str:
    advice = f"They may be error pages: look at {readable_name(file)}."
    if symptom == "were rejected":
        advice = "`attitudes export --table rejected` shows them, and --max-rejected sets the limit."
    return f"{count:,} of {total:,} new records{scope} {symptom}, which is over {limit:.0%}. {advice}"
