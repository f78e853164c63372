"""The score job: bring a store up to date with an archive."""

import pickle
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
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
from attitude_core.sources.news.records import PRIVATE_CHAT
from attitude_core.spark import chunks, planning
from attitude_core.spark.news import UNREADABLE_FILE, input_files, read_records, spread_documents
from attitude_core.spark.session import is_submitted, spark_session
from attitude_core.spark.tasks import task_slots
from attitude_core.spark.trial import try_model
from attitude_core.spark.udf import ChosenModel, ShippedModel
from attitude_core.store import Store
from attitude_core.store.alarms import Flagged, Origin, find_alarms, tally
from attitude_core.store.deletion import hide
from attitude_core.store.format import REJECTED, Run
from attitude_core.store.inputs import Alarm, Unread, find_unread
from attitude_core.store.reprints import mark_reprints
from attitude_core.store.store import is_store
from attitude_core.store.verification import check_quickly
from attitude_core.store.writer import (
    OvertakenError,
    Writer,
    caught_up,
    new_run_id,
    open_or_create,
    save_run,
    write_part,
    writing,
)

CHUNK_DOCUMENTS_PER_SLOT = 10_000
MAX_CHUNK_DOCUMENTS = 100_000
PARTITION_BYTES = 64 * 2**20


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
    force: bool = False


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
        inputs=[name.encode(errors="backslashreplace").decode() for name in inputs],  # a name may not be UTF-8
        options={name: str(value) for name, value in settings.reading.model_dump(exclude_defaults=True).items()},
        model=chosen.id,
        model_given_as=settings.model,
    )

    def pass_over(reason: str, name: str) -> None:
        run.passed_over[reason] = run.passed_over.get(reason, 0) + 1
        run.passed_over_examples.setdefault(reason, name)

    try:
        files = input_files(inputs, root, pass_over) if inputs else iter(())
        store = open_or_create(root) if inputs else caught_up(Store.open(root))
        save_run(root, run)
        check_quickly(store)
        _check_model(store, run.model, settings)
        unread = find_unread(store, files, settings.reading)
        run.files_read, run.files_unchanged = len(unread.new) + len(unread.changed), unread.unchanged
        _add_alarms(run, unread.standing)
        rescore = settings.rescore and bool(store.models.keys() - {run.model})
        if run.files_read or rescore:
            with writing(store, run.id) as writer, spark_session("attitudes score", settings.master) as spark:
                job = _ScoreJob(spark, writer, ShippedModel.send(spark, chosen), settings, run, report)
                if rescore:
                    job.rescore()
                if run.files_read:
                    job.add_news(unread)
        elif is_submitted():
            with spark_session("attitudes score", settings.master):
                pass  # YARN takes a driver that never started Spark for a failed one
    except BaseException as error:
        run.status, run.problems = "failed", [*run.problems, str(error) or type(error).__name__]
        with suppress(OSError):  # a full disk must not hide the first error
            if is_store(root):
                save_run(root, run)
        raise
    run.status = "needs attention" if run.problems else "ok"
    save_run(root, run)
    return run


def _add_alarms(run: Run, messages: Iterable[str]) -> None:
    ending = "This is repeated until the input is mended, or `attitudes acknowledge STORE` is run."
    lines = (f"{line} {ending}" for message in set(messages) for line in message.splitlines())
    run.problems += sorted(set(lines) - set(run.problems))


def _check_model(store: Store, model: str, settings: ScoreSettings) -> None:
    others = sorted(store.models.keys() - {model})
    if others and store.chunks[-1].model != model and not (settings.rescore or settings.mix_models):
        raise AttitudesError(
            f"{store.root} was scored with {', '.join(others)}, and this run's model is {model}. "
            "Add --rescore to score the stored documents again (--since and --until narrow it to some dates), "
            "or --mix-models to keep them as they are, or give the earlier model with --model."
        )


def _origins(work: pa.Table) -> Counter[Origin]:
    return Counter(zip(work["source"].to_pylist(), work["file"].to_pylist(), strict=True))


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
        self.flagged: list[Flagged] = []
        self.scored: Counter[Origin] = Counter()
        self.refused: Counter[Origin] = Counter()  # by the model
        self.cached = ExitStack()

    def rescore(self) -> None:
        store, settings = self.writer.store, self.settings
        outdated = chunks.outdated(self.model.id, settings.since, settings.until)
        if not settings.force:
            try_model(self.spark, self.model, store, outdated)
        for work in self._chunks(chunks.outdated_work(store, outdated), None):
            scored, failures = self._score(work)
            self.run.rescored += len(scored)
            self.run.rescore_failed += failures.total()
        self._add_rejected(None)
        self.flagged = []  # alarms are about tonight's news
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
        with self.cached:
            records = self._keep(readings[0].union(readings[1]) if readings[1:] else readings[0])
            size = F.sum(F.octet_length("title") + F.octet_length("text")).alias("bytes")
            totals = records.groupBy("reason").agg(F.count("*").alias("rows"), size).collect()
            reasons: Counter[str] = Counter()
            for total in (total for total in totals if total["reason"]):
                reasons[total["reason"]] += total["rows"]
            unreadable = self._unreadable_files(records) if reasons.pop(UNREADABLE_FILE, 0) else []
            if private := reasons.pop(PRIVATE_CHAT, 0):
                run.passed_over[PRIVATE_CHAT] = private
            documents = [total for total in totals if not total["reason"]]
            count = sum(total["rows"] for total in documents)
            run.read, run.rejected = count + reasons.total(), dict(reasons)
            if count:
                self._add_documents(records, count, sum(total["bytes"] for total in documents), bool(unread.changed))
            self._add_rejected(records if reasons else None)
            alarms = self._alarms(records, unread.to_review)
        _add_alarms(run, (alarm.message for alarm in alarms.values()))
        if len(input_rows := unread.input_rows(unreadable, alarms)):
            self.chunk.parts.append(write_part(self.writer.scratch, "inputs", [input_rows]))
        self._publish()

    def _keep(self, frame: DataFrame) -> DataFrame:
        self.cached.callback(frame.unpersist)
        return frame.persist(StorageLevel.DISK_ONLY)

    def _alarms(self, records: DataFrame, earlier: dict[str, Alarm]) -> dict[str, Alarm]:
        accepted = self.scored
        if any(own.symptom == "were rejected" for own in self.flagged):
            # What an earlier run read of a growing file must not water down tonight's share.
            counts = records.where("new_file and reason is null").groupBy("source", "file").count().collect()
            in_new_files = Counter[Origin]({(source, file): count for source, file, count in counts})
            accepted = accepted | (in_new_files - self.refused)
        alarms = find_alarms(self.flagged, self.scored, accepted, self.settings.max_rejected)
        if earlier:
            suspects = [(file, version) for file, alarm in earlier.items() for version in alarm.suspects]
            left = self.spark.createDataFrame(suspects, "file string, version long")
            for [file] in records.join(left, ["file", "version"]).select("file").distinct().collect():
                new = alarms.get(file, earlier[file])
                alarms[file] = Alarm(new.message, list({*new.suspects, *earlier[file].suspects}))
        return alarms

    def _unreadable_files(self, records: DataFrame) -> list[str]:
        faults = sorted(records.where(F.col("reason") == UNREADABLE_FILE).select("file", "detail").collect())
        self.run.files_unreadable = len(faults)
        self.run.problems += [fault["detail"] for fault in faults]
        return [fault["file"] for fault in faults]

    def _add_documents(self, records: DataFrame, count: int, size: int, has_changed_files: bool) -> None:
        run, scratch, store = self.run, self.writer.scratch, self.writer.store
        partitions = max(task_slots(self.spark), size // PARTITION_BYTES)

        def keep(frame: DataFrame) -> DataFrame:
            return self._keep(frame.repartition(partitions, "key"))  # a cache would keep a shuffle's 200 partitions

        documents = records.where(F.col("reason").isNull())
        index = keep(planning.stored_rows(store, "index", planning.search_keys(documents)))
        documents = planning.identified(documents, index, store, keep)
        unique = documents.select("doc_id").distinct().count()
        cut = planning.cut_documents(documents, store) if has_changed_files else None
        completes = dict(zip(cut["whole"].to_pylist(), cut["doc_id"].to_pylist(), strict=True)) if cut else {}
        pending = planning.pending_documents(spread_documents(documents, partitions), index)
        files, lacking = chunks.stage(pending, scratch, partitions)
        run.repeats, run.already_stored = count - unique, unique - lacking
        self.report(f"Read {run.read:,} records, of which {lacking:,} are to be scored.")
        for work in self._chunks(chunks.staged_work(files), lacking):
            completed = pa.array(map(completes.get, work["doc_id"].to_pylist()), pa.string())
            marked, stories = mark_reprints(self.writer.store, work.append_column("completes", completed))
            scored, failures = self._score(marked)
            if len(stories):
                self.chunk.parts.append(write_part(scratch, "stories", [stories]))
            run.scored += len(scored)
            run.edited += len(scored["replaced_model"].drop_null()) + len(scored["completes"].drop_null())
            run.undated += scored["day"].null_count
            run.sources = dict(Counter(run.sources) + Counter(scored["source"].fill_null("").to_pylist()))
            self.scored += _origins(scored)
            self.refused += _origins(work) - _origins(scored)
            run.reprints += pc.sum(scored["reprint"], min_count=0).as_py()
            run.rejected = dict(Counter(run.rejected) + failures)
        if cut:
            hide(self.chunk, scratch, cut, for_good=False)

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
        self.flagged += [own for task in tasks for own in task.flagged]
        self.run.attitudes += sum(task.attitudes for task in tasks)
        self.run.with_attitudes += sum(task.with_attitudes for task in tasks)
        failures = Counter(reason for task in tasks for reason in task.failures.values())
        return chunks.add_scored(self.chunk, work, tasks, scratch), failures

    def _add_rejected(self, records: DataFrame | None) -> None:
        """Add the rejections that the store lacks, the model's included, and flag those that are not routine."""
        if records is None and not self.unscorable:
            return
        columns = ("file", "position", "reason", "detail", "record", "version", "source")
        rejected = planning.read_parts(self.spark, [(file, None) for file in self.unscorable], REJECTED)
        rejected = rejected.withColumns({"version": F.col("key"), "source": F.lit(None).cast("string")}).select(
            *columns
        )
        if records is not None:
            rejected = rejected.union(
                records.where(~F.col("reason").isin(UNREADABLE_FILE, PRIVATE_CHAT)).select(*columns)
            )
        new = rejected = planning.with_rejection_keys(rejected)
        for table in ("rejected", "withdrawn"):
            stored = planning.stored_rows(self.writer.store, table, rejected.select("key"), ["key"])
            new = new.join(stored, "key", "left_anti")
        scratch = self.writer.scratch

        def write(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            flagged = []

            def counted() -> Iterator[pa.Table]:
                for batch in batches:
                    unusual = batch.filter(~pc.field("reason").isin(ROUTINE_REASONS)).to_pylist()
                    flagged.extend(tally(("were rejected", r["source"], r["file"], r["version"]) for r in unusual))
                    yield pa.Table.from_batches([batch])

            part = write_part(scratch, "rejected", counted())
            if part.rows:
                yield pa.record_batch({"written": [pickle.dumps((part, flagged))]})

        ordered = new.withColumn("run", F.lit(self.run.id)).sortWithinPartitions("file", "position")
        for [written] in ordered.mapInArrow(write, "written binary").collect():
            part, flagged = pickle.loads(written)
            self.chunk.parts.append(part)
            self.flagged += flagged
        self.unscorable = []

    def _publish(self) -> None:
        if self.chunk.parts:
            self.writer.publish(self.chunk)
            self.run.chunks.append(self.chunk.number)
            save_run(self.writer.store.root, self.run)
            self.chunk = self.writer.new_chunk(self.model.id)
