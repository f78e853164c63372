"""Which documents and rows are wanted, and the periods that they fall in."""

from dataclasses import dataclass
from datetime import date
from functools import reduce
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.errors import AttitudesError

Period = Literal["day", "week", "month"]


@dataclass(frozen=True)
class Selection:
    """A row must meet every condition that is given, and any one of several sources or entities."""

    since: date | None = None
    until: date | None = None
    sources: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    min_confidence: float = 0

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise AttitudesError(f"--since {self.since} is after --until {self.until}.")

    def documents(self, batch: pa.RecordBatch, timezone: str) -> pa.RecordBatch:
        """An undated document is outside every range of dates."""
        conditions = []
        if self.since:
            conditions.append(pc.greater_equal(period_starts(batch["date"], "day", timezone), self.since))
        if self.until:
            conditions.append(pc.less_equal(period_starts(batch["date"], "day", timezone), self.until))
        if self.sources:
            conditions.append(pc.is_in(pc.utf8_lower(batch["source"]), pc.utf8_lower(pa.array(self.sources))))
        return batch.filter(reduce(pc.and_, conditions)) if conditions else batch

    def unknown_sources(self, stored: set[str]) -> list[str]:
        """A message for each source that is asked for and is not among the `stored`."""
        known = {source.lower() for source in stored}
        choices = ", ".join(sorted(stored)[:20]) + (" and more" if len(stored) > 20 else "") or "none"
        unknown = (source for source in self.sources if source.lower() not in known)
        return [f"no document has the source {source!r}. The store has: {choices}" for source in unknown]


def period_starts(dates: pa.Array, period: Period, timezone: str) -> pa.Array:
    """The first day of each moment's period, by the clocks of `timezone`. A week starts on Monday."""
    local = pc.local_timestamp(dates.cast(pa.timestamp("us", timezone)))
    return pc.floor_temporal(local, unit=period, week_starts_monday=True).cast(pa.date32())
