"""The collect job: label an archive's titles by rule, and make a corpus of the articles whose titles pass."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import uuid4

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from attitude_core.entities.joining import join_names
from attitude_core.errors import AttitudesError
from attitude_core.export.files import Target, write_table
from attitude_core.io.location import Location
from attitude_core.io.secrets import without_secrets
from attitude_core.sources.corpora import collected
from attitude_core.sources.corpora.rusentiframes import read_frames
from attitude_core.sources.news import Document, ReadOptions
from attitude_core.spark import collect_tasks as tasks
from attitude_core.spark.news import UNREADABLE_FILE, input_files, read_records
from attitude_core.spark.session import spark_session
from attitude_core.spark.stages import stage
from attitude_core.spark.tasks import task_slots
from attitude_core.store import Store
from attitude_core.store.format import fingerprint
from attitude_core.store.reprints import mark_reprints
from attitude_core.store.views.aliases import Aliases, read_aliases
from attitude_core.supervision.guards import GUARDS, check_names
from attitude_core.supervision.labelling import Finding, FrameRule, Rule, TitleAnalysis, decide, mining_votes
from attitude_core.supervision.pair_files import read_pairs
from attitude_core.supervision.pairs import MinedPair, Names, Pair, PairList, match_key, mine_pairs
from attitude_core.supervision.prefilter import TitlePrefilter
from attitude_core.supervision.summary import summarize, why_nothing
from attitude_core.supervision.titles import lead_as_title

TASK_TITLES = 20_000
TASK_ARTICLES = 2_000
_LEAST_AGREEMENT = 0.2
_SIFTED = pa.schema(
    {
        "row": pa.int64(),  # a hash that stands for the record; null if its title can get no label
        **dict.fromkeys(("doc_id", "url", "source", "file", "title", "text", "reason", "detail"), pa.string()),
        "date": pa.timestamp("us", "UTC"),
        "position": pa.int64(),
        "titled": pa.bool_(),
    }
)


@dataclass(frozen=True)
class CollectSettings:
    """The options of `attitudes collect`, whose help says what each does."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    pairs: Path | None = None
    aliases: Path | None = None
    rule: Rule | None = None
    guards: tuple[str, ...] = tuple(GUARDS)
    min_stories: int = 3
    min_share: float = 0.8
    master: str | None = None
    paper_rule: bool = False


class Collected(NamedTuple):
    counts: dict[str, int]
    unmet_pairs: list[Pair]  # of a given list
    unreadable: list[str]  # what is wrong with each such file
    rule: Rule  # the one that made the corpus


class _Story(NamedTuple):
    row: int
    story: str
    reading: TitleAnalysis


def collect(inputs: Sequence[str], out: str | Path | Location, settings: CollectSettings | None = None) -> Collected:
    """A corpus that is already at `out` is replaced only by a whole new one."""
    settings = settings or CollectSettings()
    root = out if isinstance(out, Location) else Location.parse(out)
    check_names(settings.guards)
    pairs_file, pairs = read_pairs(settings.pairs) if settings.pairs else (None, [])
    aliases = read_aliases(settings.aliases)
    edition = collected.next_edition(root, pairs_file)
    files = list(input_files(inputs, root))
    frame_rule = FrameRule.of(read_frames(), settings.guards, settings.paper_rule)
    sift = partial(_sift, None if settings.rule is Rule.PAIRS else TitlePrefilter(frame_rule), not settings.paper_rule)
    run = uuid4().hex[:12]
    scratch = collected.scratch_folder(root, edition, run)

    with spark_session("attitudes collect", settings.master) as spark:
        job = _CollectJob(spark, root, read_records(spark, files, settings.reading, sift, _SIFTED), frame_rule)
        try:
            unreadable = job.read_archive(len(files))
            if unreadable and edition > 1:
                raise AttitudesError(f"{unreadable[0]} {root} is left as it was, since the new corpus would lack news.")
            names = _names(job.read_titles(), aliases)
            stories = job.stories(job.titles.where("voted"))
            if pairs_file is None:
                pairs_file, pairs = _mined_pairs(stories, names, settings)
            listed = PairList(pairs, names)
            rule = settings.rule or _default_rule(stories, listed, names, settings)
            rules = (listed, names, rule)
            met = job.count_outcomes(rules)
            job.counts["listed"] = len(pairs)
            if rule is Rule.PAIRS:
                stories = job.stories(job.labelled_titles(rules))
            findings = _first_printings(stories, rules)
            job.counts["reprints"] = job.counts["labelled"] - len(findings)
            parts = job.write_articles(findings, names, scratch) if findings else []
            if not parts:
                reasons = " ".join([why_nothing(job.counts, rule), *unreadable[:1]])
                raise AttitudesError(
                    f"The archive has no usable title, so nothing was written to {root}. {reasons}\n"
                    f"{summarize(job.counts)}"
                )
            manifest = collected.Manifest(
                id=run,
                created=datetime.now(UTC),
                release=version("attitudes"),
                inputs=list(map(without_secrets, inputs)),
                settings=vars(settings) | {"rule": rule, "reading": settings.reading.model_dump(exclude_defaults=True)},
                counts=dict(sorted(job.counts.items())),
                parts=[f"part-{number:05d}.parquet" for number in range(len(parts))],
            )
            staged = (scratch / "new").create()
            for part, name in zip(parts, manifest.parts, strict=True):
                part.move(staged / name)
            collected.publish_edition(staged, root, edition, manifest, pairs_file)
        finally:
            scratch.delete()
            job.release()
    return Collected(manifest.counts, [pair for pair in pairs if pair.line not in met], unreadable, rule)


def _names(joined: dict[str, str], aliases: Aliases) -> Names:
    return Names(
        {match_key(name): shown for name, shown in joined.items() if not aliases.undo(name, shown)},
        {match_key(rule.alias): aliases.chain(key)[-1].name for key, rule in aliases.rules.items()},
    )


def _sift(prefilter: TitlePrefilter | None, leads: bool, document: Document, position: int) -> dict[str, Any]:
    """A row of `_SIFTED`. Its text is dropped as it is read, unless the title may get a label."""
    if leads and not document.title.strip():
        title, text = lead_as_title(document.text)
        document = document._replace(title=title, text=text)
    titled = bool(document.title.strip())
    row = {"doc_id": document.doc_id, "file": document.file, "date": document.date, "position": position}
    if titled and (prefilter is None or prefilter.passes(document.title)):
        row |= document._asdict() | {"row": fingerprint(document.file, position)}
    return row | {"titled": titled}


def _mined_pairs(stories: Sequence[_Story], names: Names, settings: CollectSettings) -> tuple[bytes, list[Pair]]:
    votes = ((*vote, story.story) for story in stories for vote in mining_votes(story.reading, names))
    mined = mine_pairs(votes, settings.min_stories, settings.min_share)
    table = pa.table({name: [getattr(pair, name) for pair in mined] for name in MinedPair._fields})
    with TemporaryDirectory() as folder:
        file = Location.parse(folder) / collected.PAIRS
        write_table(table.to_reader(), Target(file))
        return file.read_bytes(), [Pair(*pair[:3], line) for line, pair in enumerate(mined, 2)]


def _default_rule(stories: Sequence[_Story], pairs: PairList, names: Names, settings: CollectSettings) -> Rule:
    """Both rules must agree, unless the archive is so small that its mined list bears out few of its titles."""
    if settings.pairs or settings.paper_rule:
        return Rule.BOTH
    agreed = sum(bool(decide(story.reading, pairs, names, Rule.BOTH).findings) for story in stories)
    return Rule.BOTH if agreed >= _LEAST_AGREEMENT * len(stories) else Rule.FRAMES


def _first_printings(stories: Sequence[_Story], rules: tasks.Rules) -> dict[int, list[Finding]]:
    """The findings of each labelled title. A reprint counts only if its title says something else."""
    _, names, _ = rules
    kept: dict[tuple[str, frozenset[tuple[str, str, str]]], tuple[int, list[Finding]]] = {}
    for row, story, reading in stories:
        if findings := decide(reading, *rules).findings:
            name = {first: names.shown(e.name) for first, e in zip(reading.firsts, reading.entities, strict=True)}
            said = frozenset((name[found.subject], name[found.object], found.label) for found in findings)
            kept.setdefault((story, said), (row, findings))
    return dict(kept.values())


class _CollectJob:
    """One run's work on Spark. Bodies wait on the executors' disks while the titles are judged."""

    def __init__(self, spark: SparkSession, root: Location, records: DataFrame, frame_rule: FrameRule) -> None:
        self.spark, self.root, self.records, self.frame_rule = spark, root, records, frame_rule
        self.counts: Counter[str] = Counter()
        self.titles = self.records.limit(0)

    def release(self) -> None:
        self.titles.unpersist()
        self.records.unpersist()

    def read_archive(self, files: int) -> list[str]:
        """Gives what is wrong with each file that could not be read to its end."""
        with stage(self.spark, f"Reading {files:,} {'file' if files == 1 else 'files'}."):
            self.records.persist(StorageLevel.DISK_ONLY)
            fault = F.when(F.col("reason") == UNREADABLE_FILE, F.col("detail")).alias("fault")
            totals = self.records.groupBy("reason", fault, "titled").count().collect()
        for total in totals:
            if not total["fault"]:
                kind = f"rejected:{total['reason']}" if total["reason"] else "titled" if total["titled"] else "untitled"
                self.counts.update({"records": total["count"], kind: total["count"]})
        return sorted(total["fault"] for total in totals if total["fault"])

    def read_titles(self) -> dict[str, str]:
        """Reads the newest version of each title. Gives the names that the archive shows to be short for others."""
        titled = self.counts.pop("titled", 0)
        newest = Window.partitionBy("doc_id").orderBy(F.desc_nulls_last("date"), F.desc("file"), F.desc("position"))
        titles = (
            self.records.where("titled")
            .repartition(self._partitions(titled, TASK_TITLES), "doc_id")
            .withColumn("rank", F.row_number().over(newest))
            .where("rank = 1")
            .select("row", "title")
        )
        with stage(self.spark, f"Reading {titled:,} titles."):
            self.titles = _map(titles, partial(tasks.read_titles, self.frame_rule), tasks.READINGS)
            self.titles.persist(StorageLevel.DISK_ONLY)
            # Each title gives one row more, with no name, by which the titles are counted.
            each = F.explode(F.concat("names", F.array(F.lit(None)))).alias("entity")
            passed = F.col("row").isNotNull().alias("passed")
            counted = self.titles.select(each, passed).groupBy("entity.name", "entity.type", "passed").count()
            columns = counted.toArrow().to_pydict().values()
        counts = {}
        for name, kind, has_passed, count in zip(*columns, strict=True):
            if name is None:
                self.counts.update(titles=count, passed=count if has_passed else 0)
            else:
                counts[name, kind] = count
        self.counts["repeats"] = titled - self.counts["titles"]
        return {name: shown for (name, _), shown in join_names(counts).items()}

    def stories(self, titles: DataFrame) -> list[_Story]:
        """The titles, earliest first, each with the story that its article tells."""
        readings = titles.select("row", "reading").toArrow()
        if not len(readings):
            return []
        with stage(self.spark, f"Looking for reprints among {len(readings):,} articles."):
            signed = _map(self._articles(readings["row"].to_pylist()), tasks.sign_articles, tasks.SIGNED).toArrow()
            # A store with no chunks has no earlier stories to compare with.
            marked, _ = mark_reprints(
                Store(self.root, ()), signed.sort_by([(by, "ascending") for by in ("date", "doc_id")])
            )
        by_row = dict(zip(*readings.to_pydict().values(), strict=True))
        return [
            _Story(row, story, pickle.loads(by_row[row]))
            for row, story in zip(marked["row"].to_pylist(), marked["story"].to_pylist(), strict=True)
        ]

    def count_outcomes(self, rules: tasks.Rules) -> set[int]:
        """Gives the lines of the pair list that met a title."""
        with stage(self.spark, "Applying the rules."):
            work = partial(tasks.count_outcomes, self.spark.sparkContext.broadcast(rules))
            return set(map(int, self._add_counts(self._readings(), work, tasks.LINE_PREFIX)))

    def labelled_titles(self, rules: tasks.Rules) -> DataFrame:
        work = partial(tasks.keep_labelled, self.spark.sparkContext.broadcast(rules))
        return _map(self._readings(), work, tasks.LABELLED)

    def write_articles(self, findings: dict[int, list[Finding]], names: Names, scratch: Location) -> list[Location]:
        with stage(self.spark, f"Reading the bodies of {len(findings):,} articles."):
            work = partial(
                tasks.write_articles,
                scratch.create(),
                self.frame_rule,
                self.spark.sparkContext.broadcast((findings, names)),
            )
            articles = self._articles(list(findings)).sortWithinPartitions("doc_id")
            parts = self._add_counts(articles, work, tasks.PART_PREFIX)
        return [scratch / name for name in sorted(parts, key=parts.__getitem__)]

    def _add_counts(
        self, frame: DataFrame, work: Callable[..., Iterator[pa.RecordBatch]], prefix: str
    ) -> dict[str, int]:
        """Adds what the tasks counted to the summary, but for the names with the prefix, which it returns."""
        rest = {}
        for name, count in _map(frame, work, tasks.COUNTS).collect():
            if name.startswith(prefix):
                rest[name.removeprefix(prefix)] = count
            else:
                self.counts[name] += count
        return rest

    def _readings(self) -> DataFrame:
        return self.titles.select("row", "reading").dropna()

    def _articles(self, rows: list[int]) -> DataFrame:
        wanted = F.broadcast(self.spark.createDataFrame(pa.table({"row": pa.array(rows, pa.int64())})))
        return self.records.join(wanted, "row", "left_semi").repartition(
            self._partitions(len(rows), TASK_ARTICLES), "doc_id"
        )

    def _partitions(self, count: int, each: int) -> int:
        """Whole rounds of tasks, so that no core waits through a last one."""
        slots = task_slots(self.spark)
        return slots * (1 + count // (slots * each))


def _map(frame: DataFrame, work: Callable[..., Iterator[pa.RecordBatch]], schema: pa.Schema) -> DataFrame:
    return frame.mapInArrow(work, from_arrow_schema(schema))
