"""The score job: bring a store up to date with an archive."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.sources.news import ROUTINE_REASONS, ReadOptions
from attitude_core.spark import chunks
from attitude_core.spark.news import UNREADABLE_FILE, input_files, read_records, spread_documents
from attitude_core.spark.planning import pending_documents, read_parts, stored_rows, with_rejection_keys
from attitude_core.spark.session import spark_session
from attitude_core.spark.tasks import task_slots
from attitude_core.spark.udf import ChosenModel, ShippedModel
from attitude_core.store import Store
from attitude_core.store.format import Part, Run
from attitude_core.store.inputs import Unread, find_unread
from attitude_core.store.reprints import mark_reprints
from attitude_core.store.store import is_store
from attitude_core.store.writer import OvertakenError, Writer, new_run_id, open_or_create, save_run, write_part, writing

CHUNK_DOCUMENTS_PER_SLOT = 10_000
MAX_CHUNK_DOCUMENTS = 100_000
PARTITION_BYTES = 64 * 2**20
USUAL_REJECTED_SHARE = 0.2
FEW_REJECTED = 10


@dataclass(frozen=True)
class ScoreSettings:
    """The options of `attitudes score`, whose help says what each does."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    model: str | None = None
    background: Path | None = None
    master: str | None = None
    rescore: bool = False
    since: date | None = None
    until: date | None = None
    mix_models: bool = False
    max_rejected: float | None = None
    chunk_size: int | None = None


def score(
    inputs: Sequence[str],
    out: str | Path | Location,
    settings: ScoreSettings | None = None,
    report: Callable[[str], None] = lambda progress: None,
) -> Run:
    """Score what the store lacks. The record that is returned and saved lists what needs attention as `problems`."""
    started, settings = datetime.now(UTC), settings or ScoreSettings()
    root = out if isinstance(out, Location) else Location.parse(out)
    chosen = ChosenModel.open(settings.model, settings.background)
    run = Run(
        id=new_run_id(),
        started=started,
        release=version("attitudes"),
        inputs=list(inputs),
        options=settings.reading.model_dump(exclude_defaults=True),
        model=chosen.id,
        model_given_as=settings.model,
    )
    try:
        files = input_files(inputs, root) if inputs else iter(())
        store = open_or_create(root) if inputs else Store.open(root)
        save_run(root, run)
        _check_model(store, run.model, settings)
        unread = find_unread(store, files, settings.reading)
        run.files_read, run.files_unchanged = len(unread.new) + len(unread.changed), unread.unchanged
        rescore = settings.rescore and bool(store.models.keys() - {run.model})
        if run.files_read or rescore:
            with writing(store, run.id) as writer, spark_session("attitudes score", settings.master) as spark:
                job = _ScoreJob(spark, writer, ShippedModel.send(spark, chosen), settings, run, report)
                if rescore:
                    job.rescore()
                if run.files_read:
                    job.add_news(unread)
    except BaseException as error:
        run.status, run.problems = "failed", [*run.problems, str(error) or type(error).__name__]
        with suppress(OSError):  # a full disk must not hide the first error
            if is_store(root):
                save_run(root, run)
        raise
    run.status = "needs attention" if run.problems else "ok"
    save_run(root, run)
    return run


def _check_model(store: Store, model: str, settings: ScoreSettings) -> None:
    others = sorted(store.models.keys() - {model})
    if others and store.chunks[-1].model != model and not (settings.rescore or settings.mix_models):
        raise AttitudesError(
            f"{store.root} was scored with {', '.join(others)}, and this run's model is {model}. "
            "Add --rescore to score the stored documents again (--since and --until narrow it to some dates), "
            "or --mix-models to keep them as they are, or give the earlier model with --model."
        )


class _ScoreJob:
    """One run's work on Spark. The last chunk is held back, to be published with the rejections and the inputs."""

    def __init__(
        self,
        spark: SparkSession,
        writer: Writer,
        model: ShippedModel,
        settings: ScoreSettings,
        run: Run,
        report: Callable[[str], None],
    ) -> None:
        self.spark, self.writer, self.model = spark, writer, model
        self.settings, self.run, self.report = settings, run, report
        self.chunk = writer.new_chunk(model.id)
        self.unscorable: list[Location] = []

    def rescore(self) -> None:
        store, settings = self.writer.store, self.settings
        for work in self._chunks(chunks.outdated_work(store, self.model.id, settings.since, settings.until), None):
            scored, failures = self._score(work)
            self.run.rescored += len(scored)
            self.run.rescore_failed += failures.total()
        self._add_rejected(None)
        self._publish()
        if self.run.rescore_failed:
            self.run.problems.append(
                f"{self.run.rescore_failed:,} stored documents could not be rescored and keep their earlier results. "
                "`attitudes export --table rejected` gives the reasons."
            )

    def add_news(self, unread: Unread) -> None:
        run = self.run
        self.report(f"Reading {run.files_read:,} new or changed files.")
        readings = [
            read_records(self.spark, files, unread.options).withColumn("new_file", F.lit(files is unread.new))
            for files in (unread.new, unread.changed)
            if files
        ]
        records = (readings[0].union(readings[1]) if readings[1:] else readings[0]).persist(StorageLevel.DISK_ONLY)
        try:
            size = F.sum(F.octet_length("title") + F.octet_length("text")).alias("bytes")
            totals = records.groupBy("reason", "new_file").agg(F.count("*").alias("rows"), size).collect()
            reasons: Counter[str] = Counter()
            for total in (total for total in totals if total["reason"]):
                reasons[total["reason"]] += total["rows"]
            unreadable = self._unreadable_files(records) if reasons.pop(UNREADABLE_FILE, 0) else []
            documents = [total for total in totals if not total["reason"]]
            count = sum(total["rows"] for total in documents)
            run.read, run.rejected = count + reasons.total(), dict(reasons)
            if count:
                self._add_documents(records, count, sum(total["bytes"] for total in documents))
            new_rejections = self._add_rejected(records if reasons else None)
        finally:
            records.unpersist()
        # What an earlier run read of a growing file must not water down tonight's share.
        in_new_files = sum(total["rows"] for total in documents if total["new_file"])
        unscorable = sum(run.rejected.values()) - reasons.total()
        self._check_share(new_rejections, max(in_new_files - unscorable, run.scored))
        if len(input_rows := unread.input_rows(unreadable)):
            self.chunk.parts.append(write_part(self.writer.scratch, "inputs", [input_rows]))
        self._publish()

    def _unreadable_files(self, records: DataFrame) -> list[str]:
        faults = sorted(records.where(F.col("reason") == UNREADABLE_FILE).select("file", "detail").collect())
        self.run.files_unreadable = len(faults)
        self.run.problems += [fault["detail"] for fault in faults]
        return [fault["file"] for fault in faults]

    def _add_documents(self, records: DataFrame, count: int, size: int) -> None:
        run, scratch = self.run, self.writer.scratch
        partitions = max(task_slots(self.spark), size // PARTITION_BYTES)
        distinct = records.where(F.col("reason").isNull()).select("doc_id", "key").distinct()
        unique = distinct.count()
        index = stored_rows(self.writer.store, "index", distinct).repartition(partitions, "doc_id")
        pending = pending_documents(spread_documents(records, partitions), index)
        files, lacking = chunks.stage(pending, scratch, partitions)
        run.repeats, run.already_stored = count - unique, unique - lacking
        self.report(f"Read {run.read:,} records, of which {lacking:,} are to be scored.")
        for work in self._chunks(chunks.staged_work(files), lacking):
            marked, stories = mark_reprints(self.writer.store, work)
            scored, failures = self._score(marked)
            if len(stories):
                self.chunk.parts.append(write_part(scratch, "stories", [stories]))
            run.scored += len(scored)
            run.edited += len(scored["replaces"].drop_null())
            run.reprints += pc.sum(scored["reprint"], min_count=0).as_py()
            run.rejected = dict(Counter(run.rejected) + failures)

    def _chunks(self, work: Iterable[pa.Table], total: int | None) -> Iterator[pa.Table]:
        """Publishes each chunk when the next one begins."""
        size = self.settings.chunk_size or min(CHUNK_DOCUMENTS_PER_SLOT * task_slots(self.spark), MAX_CHUNK_DOCUMENTS)
        started, done = time.monotonic(), 0
        for chunk in chunks.in_chunks(work, size):
            self._publish()
            if self.writer.is_overtaken():
                raise OvertakenError(self.writer.store.root)
            if done:
                speed = done / (time.monotonic() - started)
                left = f" of {total:,}, {timedelta(seconds=round((total - done) / speed))} to go" if total else ""
                self.report(f"Done {done:,}{left}, at {speed:,.0f} articles a second.")
            yield chunk
            done += len(chunk)

    def _score(self, work: pa.Table) -> tuple[pa.Table, Counter[str]]:
        scratch = self.writer.scratch
        tasks = chunks.score_work(self.spark, self.model, work, scratch, self.chunk.number)
        self.unscorable += [scratch / task.rejected.name for task in tasks if task.rejected]
        self.run.attitudes += sum(task.attitudes for task in tasks)
        self.run.with_attitudes += sum(task.with_attitudes for task in tasks)
        failures = Counter(reason for task in tasks for reason in task.failures.values())
        return chunks.add_scored(self.chunk, work, tasks, scratch), failures

    def _add_rejected(self, records: DataFrame | None) -> int:
        """Add the rejections that the store lacks, the model's included. Gives their number, routine ones aside."""
        if records is None and not self.unscorable:
            return 0
        columns = ("file", "position", "reason", "detail", "record")
        rejected = read_parts(self.spark, self.unscorable, "rejected").select(*columns)
        if records is not None:
            rejected = rejected.union(records.where(F.col("reason") != UNREADABLE_FILE).select(*columns))
        rejected = with_rejection_keys(rejected)
        stored = stored_rows(self.writer.store, "rejected", rejected)
        new = rejected.join(stored, "key", "left_anti").withColumn("run", F.lit(self.run.id))
        scratch = self.writer.scratch

        def write(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            reasons: Counter[str] = Counter()

            def counted() -> Iterator[pa.Table]:
                for batch in batches:
                    reasons.update(batch["reason"].to_pylist())
                    yield pa.Table.from_batches([batch])

            part = write_part(scratch, "rejected", counted())
            unusual = sum(count for reason, count in reasons.items() if reason not in ROUTINE_REASONS)
            if part.rows:
                yield pa.record_batch({"part": [part.model_dump_json()], "unusual": [unusual]})

        written = new.sortWithinPartitions("file", "position").mapInArrow(write, "part string, unusual long").collect()
        self.chunk.parts += [Part.model_validate_json(row["part"]) for row in written]
        self.unscorable = []
        return sum(row["unusual"] for row in written)

    def _check_share(self, rejected: int, accepted: int) -> None:
        limit = self.settings.max_rejected
        if limit is None:
            # A share says little about a handful of records, unless none of them was any good.
            limit = 1 if rejected < FEW_REJECTED and accepted else USUAL_REJECTED_SHARE
        if rejected > limit * (rejected + accepted):
            self.run.problems.append(
                f"{rejected:,} of {rejected + accepted:,} new records were rejected, which is over {limit:.0%}. "
                "`attitudes export --table rejected` shows them, and --max-rejected sets the limit."
            )

    def _publish(self) -> None:
        if self.chunk.parts:
            self.writer.publish(self.chunk)
            self.run.chunks.append(self.chunk.number)
            save_run(self.writer.store.root, self.run)
            self.chunk = self.writer.new_chunk(self.model.id)
