"""From the facts of `report.facts` to as many counts and quotes as a page has room for."""

from dataclasses import dataclass
from math import prod

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from attitude_core.report.facts import FACET_SHAPE, FACTS, LABELS, TOPIC_BITS
from attitude_core.store.views.counting import UNIT

_QUOTES_A_PLACE = 40
_NEUTRAL_DELAY = 4
_NEUTRAL_CANDIDATES = 200


@dataclass(frozen=True)
class Limits:
    """These bound what reaches the driver for one level. `facets` are summed over cells, for pairs and for entities."""

    pairs: int = 12_000
    entities: int = 5_000
    facets: int = 700_000
    quotes: int = 50_000


def with_units(attitudes: DataFrame, partitions: int) -> DataFrame:
    """The selected facts, each with its unit for a story."""
    # A cached table would otherwise keep Spark's 200 partitions, however little is in them.
    attitudes = attitudes.repartition(partitions, "subject", "object")
    return attitudes.withColumn("story", F.expr(UNIT)).where("selected").select(FACTS.names)


def count_cells(facts: DataFrame, partitions: int) -> DataFrame:
    """How many stories have a topic at exactly the same facets."""
    stories = facts.repartition(partitions, "topic").groupBy("topic", "story")
    facets = stories.agg(F.array_sort(F.collect_set("facet")).alias("facets"))
    return facets.groupBy("topic", "facets").agg(F.count("*").alias("stories"))


def keep_topics(cells: DataFrame, limits: Limits) -> tuple[DataFrame, dict[str, dict[str, int]]]:
    """The topics with the most stories, ranked, and the totals of all. Each is kept whole, so its counts are exact."""
    sizes = cells.groupBy("topic").agg(F.sum("stories").alias("stories"), F.sum(F.size("facets")).alias("facets"))
    is_pair = F.shiftright("topic", TOPIC_BITS) != F.col("topic") % (1 << TOPIC_BITS)
    sums = sizes.groupBy(is_pair.alias("is_pair")).agg(F.count("*"), F.sum("stories")).collect()
    counted = {pairs: {"topics": topics, "stories": stories} for pairs, topics, stories in sums}
    kept, totals = [], {}
    for kind, pairs, limit in (("pairs", True, limits.pairs), ("entities", False, limits.entities)):
        top = sizes.where(is_pair == pairs).orderBy(F.desc("stories"), "topic").limit(limit).toArrow()
        top = top.filter(np.cumsum(top["facets"].to_numpy()) <= limits.facets)
        kept.append(top.append_column("rank", pa.array(np.arange(len(top)))))
        totals[kind] = counted.get(pairs, {"topics": 0, "stories": 0})
    return cells.sparkSession.createDataFrame(pa.concat_tables(kept).combine_chunks()), totals


def sample_quotes(facts: DataFrame, kept: DataFrame, limit: int) -> DataFrame:
    """The `doc_id`, `topic` and `story` of the findings to quote, the most needed first.

    Every edge gets a quote before any gets two. Within a topic and label, every period gets one, and then every source
    in it, so that a point on a timeline has something to open. A topic's share grows as the root of its stories.
    """
    is_neutral = F.col("label") == LABELS.index("neu")

    def number(groups: list[Column], *order: str) -> Column:
        surest = F.col("reprint"), F.desc("confidence"), F.xxhash64("doc_id")
        return F.row_number().over(Window.partitionBy("topic", "label", *groups).orderBy(*order, *surest))

    ranked = (
        facts.join(F.broadcast(kept.select("topic", "stories")), "topic")
        .withColumn("label", _facet_up_to("label") % FACET_SHAPE["label"])
        # Most mentions are neutral and few of those are quoted, so they are thinned before the sorting.
        .where(~is_neutral | (F.pmod(F.xxhash64("doc_id"), F.col("stories")) < _NEUTRAL_CANDIDATES))
        .withColumn("in_place", number([_facet_up_to("source")]))
        .where(F.col("in_place") <= _QUOTES_A_PLACE)
        .where(~is_neutral | (F.col("in_place") <= _QUOTES_A_PLACE // _NEUTRAL_DELAY))
        .repartition("topic", "label")  # one shuffle for both windows
        .withColumn("in_period", number([_facet_up_to("period")], "in_place"))
        .withColumn("in_topic", number([], "in_place", "in_period"))
    )
    turn = F.when(is_neutral, F.col("in_topic") * _NEUTRAL_DELAY).otherwise(F.col("in_topic") - 1)
    order = turn / F.sqrt("stories"), F.desc("stories"), F.col("topic"), F.col("label")
    return ranked.orderBy(*order).limit(limit).select("doc_id", "topic", "story")


def _facet_up_to(part: str) -> Column:
    """The facet without the parts that follow this one."""
    return F.floor(F.col("facet") / prod([*FACET_SHAPE.values()][[*FACET_SHAPE].index(part) + 1 :]))
