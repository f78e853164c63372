"""From the facts of `report.facts` to as many counts and quotes as a page has room for.

DuckDB gets little memory, so every step is one that DuckDB can do on the disk. Gathering lists is not
such a step, and is left until only the page's own cells remain.
"""

from dataclasses import asdict, dataclass
from math import prod
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from attitude_core.report.facts import FACET_SHAPE, LABELS, TOPIC_BITS
from attitude_core.store.views.counting import UNIT

_QUOTES_A_PLACE = 40
_NEUTRAL_DELAY = 4
_NEUTRAL_CANDIDATES = 200


@dataclass(frozen=True)
class Limits:
    """What a page holds of one level. `facets` are summed over cells, for pairs and for entities."""

    pairs: int = 12_000
    entities: int = 5_000
    facets: int = 700_000
    quotes: int = 50_000


class Counted(NamedTuple):
    cells: pa.Table  # rank, topic, facets, stories
    sample: pa.Table  # the facts to quote, with their ranks
    totals: dict[str, dict[str, int]]  # of the topics and the stories, those left out included


def _facet_up_to(part: str) -> str:
    """The facet without the parts that follow this one."""
    return f"facet // {prod([*FACET_SHAPE.values()][[*FACET_SHAPE].index(part) + 1 :])}"


# Hashes stand for the ids, since numbers are several times as quick to sort. They also give a random order.
_FACTS = f"""create or replace temp table facts as
    select topic, facet, confidence, hash(unit) as story, hash(doc_id) as document, reprint
    from (select *, {UNIT} as unit from attitudes_{{level}}) where selected
    union all select topic, facet, confidence, hash(story), hash(doc_id), reprint from tones_{{level}}"""
# A cell is the stories that have a topic at exactly the same facets. One of them stands for all.
_CELLS = """create or replace temp table cells as
    with stories as (
        select topic, story, count(*) as size, sum(hash(facet)) as signature
        from (select distinct topic, story, facet from facts) group by all
    )
    select topic, min(story) as story, size, count(*) as stories from stories group by topic, size, signature"""
_SIZES = f"""create or replace temp table sizes as
    select topic, sum(stories)::bigint as stories, sum(size) as size,
        if(topic >> {TOPIC_BITS} = topic % {1 << TOPIC_BITS}, 'entities', 'pairs') as kind
    from cells group by topic"""
# A topic is kept whole or not at all, so its counts are exact.
_KEPT = """create or replace temp table kept as
    select topic, stories, row_number() over ranking - 1 as rank from sizes
    window ranking as (partition by kind order by stories desc, topic)
    qualify rank < if(kind = 'pairs', {pairs}, {entities}) and sum(size) over ranking <= {facets}"""
_LISTED = """
    select rank, topic, list_sort(list_distinct(list(facet))) as facets, cells.stories
    from cells join kept using (topic) join facts using (topic, story)
    group by rank, topic, story, cells.stories order by topic, facets"""
# Every edge gets a quote before any gets two. Within a topic and label, every period gets one, and then every source
# in it, so that a point on a timeline has something to open. A topic's share grows as the root of its stories.
_SUREST = "reprint, confidence desc, document"
_MOST_NEEDED = "turn, stories desc, topic, label"
_SAMPLE = f"""
    with candidates as (
        select *, {_facet_up_to("label")} % {FACET_SHAPE["label"]} as label, label = {LABELS.index("neu")} as is_neutral
        from facts join kept using (topic)
        -- Most mentions are neutral and few of those are quoted, so they are thinned before the sorting.
        where not is_neutral or document % stories < {_NEUTRAL_CANDIDATES}
    ), by_place as (
        select *, row_number() over (partition by topic, label, {_facet_up_to("source")} order by {_SUREST}) as in_place
        from candidates qualify in_place <= {_QUOTES_A_PLACE} // if(is_neutral, {_NEUTRAL_DELAY}, 1)
    ), by_period as (
        select *, row_number() over (
            partition by topic, label, {_facet_up_to("period")} order by in_place, {_SUREST}
        ) as in_period from by_place
    ), by_topic as (
        select *, row_number() over (partition by topic, label order by in_place, in_period, {_SUREST}) as in_topic
        from by_period
    ), chosen as (
        select topic, facet, confidence, story, document, stories, label,
            if(is_neutral, in_topic * {_NEUTRAL_DELAY}, in_topic - 1) / sqrt(stories) as turn
        from by_topic order by {_MOST_NEEDED} limit {{quotes}}
    )
    select row_number() over (order by {_MOST_NEEDED}) as rank, topic, chosen.facet, confidence, chosen.story, doc_id
    from documents join chosen on hash(doc_id) = document"""


def database_settings(documents: int) -> dict[str, str | int]:
    """A thread needs some 250 MB. In a very large store it needs more, to sort the stories of the largest topics."""
    memory = f"{max(1000, documents // 5000)}MB"
    return {"memory_limit": memory, "threads": min(pa.cpu_count(), 4), "preserve_insertion_order": "false"}


def count_volume(database: DuckDBPyConnection) -> tuple[pa.Table, pa.Table]:
    """From the table `documents`: the documents of each facet, and the cells of all stories."""
    database.execute("create temp table facts as select 0 as topic, facet, hash(story) as story from documents")
    database.execute(_CELLS)
    database.execute("create temp table kept as select 0 as topic, 0 as rank")
    documents = database.sql("select facet, count(*) as documents from facts group by facet order by facet")
    return pa.table(documents), pa.table(database.sql(_LISTED))


def count_topics(database: DuckDBPyConnection, level: str, limits: Limits) -> Counted:
    """From the tables `attitudes_LEVEL` and `tones_LEVEL`. The topics with the most stories are kept."""
    for step in (_FACTS.format(level=level), _CELLS, _SIZES, _KEPT.format(**asdict(limits))):
        database.execute(step)
    totals = {kind: {"topics": 0, "stories": 0} for kind in ("pairs", "entities")}
    for kind, topics, stories in database.sql("select kind, count(*), sum(stories) from sizes group by all").fetchall():
        totals[kind] = {"topics": topics, "stories": stories}
    return Counted(pa.table(database.sql(_LISTED)), pa.table(database.sql(_SAMPLE.format(**asdict(limits)))), totals)
