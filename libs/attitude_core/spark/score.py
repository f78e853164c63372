"""The score job: bring a store up to date with an archive."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.fs import LocalFileSystem

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.sources.news import ReadOptions
from attitude_core.sources.news.records import PRIVATE_CHAT
from attitude_core.spark import chunks
from attitude_core.spark.master import is_submitted
from attitude_core.spark.model import ChosenModel, ShippedModel
from attitude_core.spark.news import input_files
from attitude_core.spark.reading import Reading, read_news
from attitude_core.spark.trial import try_model
from attitude_core.spark.workers import Workers, shares, start_workers
from attitude_core.store import Store, planning
from attitude_core.store.alarms import Flagged, Origin, find_alarms, origins
from attitude_core.store.deletion import hide
from attitude_core.store.format import Run
from attitude_core.store.inputs import Alarm, Unread, find_unread
from attitude_core.store.lookup import first_of_each, lacking
from attitude_core.store.rejections import write_new_rejections
from attitude_core.store.reprints import mark_reprints
from attitude_core.store.staging import merged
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

_NAME = "attitudes score"
CHUNK_DOCUMENTS_PER_SLOT = 10_000
MAX_CHUNK_DOCUMENTS = 100_000
# A local run with no more than this to read and to rescore does not start Spark.
SMALL_BYTES = 32 * 2**20
SMALL_STORE_DOCUMENTS = 10_000
# The records that one task plans. Each bucket searches the whole index, so few records are not split among the slots.
MIN_BUCKET_RECORDS = 20_000
MAX_BUCKET_RECORDS = 200_000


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
            is_small = _is_small(store, unread, rescore)
            with writing(store, run.id) as writer, start_workers(_NAME, settings.master, is_small) as workers:
                job = _ScoreJob(workers, writer, ShippedModel.send(workers.share, chosen), settings, run, report)
                workers.warm_up(job.model.load)
                if rescore:
                    job.rescore()
                if run.files_read:
                    job.add_news(unread)
        elif is_submitted():
            with start_workers(_NAME, settings.master, may_skip_spark=True):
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


def _is_small(store: Store, unread: Unread, rescore: bool) -> bool:
    """It must be on this machine's disks too: the clients of other file systems don't survive a fork."""
    files = unread.new + unread.changed
    on_disk = all(file.uri.startswith("file:") for file in files)
    is_local = on_disk and isinstance(store.root.filesystem, LocalFileSystem)
    to_rescore = sum(store.models.values()) if rescore else 0
    return is_local and sum(file.size for file in files) <= SMALL_BYTES and to_rescore <= SMALL_STORE_DOCUMENTS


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


class _ScoreJob:
    """One run's work. The last chunk is held back, to be published with the rejections and the inputs."""

    def __init__(
        self,
        workers: Workers,
        writer: Writer,
        model: ShippedModel,
        settings: ScoreSettings,
        run: Run,
        report: Callable[[str], None],
    ) -> None:
        self.workers, self.writer, self.model = workers, writer, model
        self.settings, self.run, self.report = settings, run, report
        self.chunk = writer.new_chunk(model.id)
        self.unscorable: list[Location] = []
        self.flagged: list[Flagged] = []
        self.scored: Counter[Origin] = Counter()
        self.refused: Counter[Origin] = Counter()  # by the model

    def rescore(self) -> None:
        store, settings = self.writer.store, self.settings
        outdated = chunks.outdated(self.model.id, settings.since, settings.until)
        if not settings.force:
            try_model(self.workers, self.model, store, outdated)
        for work in self._chunks(chunks.outdated_work(store, outdated), None):
            scored, failures = self._score(work)
            self.run.rescored += len(scored)
            self.run.rescore_failed += failures.total()
        self._add_rejected([])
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
        reading = read_news(self.workers, unread, self.writer.scratch)
        run.files_unreadable = len(reading.unreadable)
        run.problems += [detail for _, detail in sorted(reading.unreadable)]
        if private := reading.reasons.pop(PRIVATE_CHAT, 0):
            run.passed_over[PRIVATE_CHAT] = private
        run.read, run.rejected = reading.origins.total() + reading.reasons.total(), dict(reading.reasons)
        if reading.documents:
            self._add_documents(reading, [file.uri for file in unread.changed])
        self._add_rejected(reading.rejections)
        alarms = self._alarms(reading, unread)
        _add_alarms(run, (alarm.message for alarm in alarms.values()))
        if len(input_rows := unread.input_rows([file for file, _ in reading.unreadable], alarms)):
            self.chunk.parts.append(write_part(self.writer.scratch, "inputs", [input_rows]))
        self._publish()

    def _alarms(self, reading: Reading, unread: Unread) -> dict[str, Alarm]:
        accepted = self.scored
        if any(own.symptom == "were rejected" for own in self.flagged):
            # What an earlier run read of a growing file must not water down tonight's share.
            new = {file.uri for file in unread.new}
            in_new_files = Counter({origin: count for origin, count in reading.origins.items() if origin[1] in new})
            accepted = accepted | (in_new_files - self.refused)
        alarms = find_alarms(self.flagged, self.scored, accepted, self.settings.max_rejected)
        for file in reading.suspect:
            alarm = alarms.get(file, earlier := unread.to_review[file])
            alarms[file] = Alarm(alarm.message, list({*alarm.suspects, *earlier.suspects}))
        return alarms

    def _add_documents(self, reading: Reading, changed: list[str]) -> None:
        run, workers, scratch, store = self.run, self.workers, self.writer.scratch, self.writer.store
        count = reading.origins.total()
        buckets = 1 + max(min(workers.slots - 1, count // MIN_BUCKET_RECORDS), count // MAX_BUCKET_RECORDS)
        dealt = workers.map(partial(planning.deal, scratch, buckets), shares(reading.documents, buckets))
        plans = workers.map(partial(planning.plan, store, scratch, dealt, bool(changed)), range(buckets))
        records = [plan.records for plan in plans if plan.records]
        cuts = workers.map(partial(planning.cut_documents, store, records), shares(changed, buckets))
        cut = first_of_each(pa.concat_tables(cuts), ["doc_id"]) if cuts else None
        completes = dict(zip(cut["whole"].to_pylist(), cut["doc_id"].to_pylist(), strict=True)) if cut else {}
        unique, pending = sum(plan.documents for plan in plans), sum(plan.pending for plan in plans)
        run.repeats, run.already_stored = count - unique, unique - pending
        self.report(f"Read {run.read:,} records, of which {pending:,} are to be scored.")
        for work in self._chunks(merged([plan.work for plan in plans]), pending):
            completed = pa.array(map(completes.get, work["doc_id"].to_pylist()), pa.string())
            signed = chunks.signed(workers, work.append_column("completes", completed), scratch)
            marked, stories = mark_reprints(self.writer.store, signed)
            scored, failures = self._score(marked)
            if len(stories):
                self.chunk.parts.append(write_part(scratch, "stories", [stories]))
            run.scored += len(scored)
            run.edited += len(scored["replaced_model"].drop_null()) + len(scored["completes"].drop_null())
            run.undated += scored["day"].null_count
            run.sources = dict(Counter(run.sources) + Counter(scored["source"].fill_null("").to_pylist()))
            self.scored += origins(scored)
            self.refused += origins(lacking(work, scored, ["doc_id"]))
            run.reprints += pc.sum(scored["reprint"], min_count=0).as_py()
            run.rejected = dict(Counter(run.rejected) + failures)
        if cut:
            hide(self.chunk, scratch, cut, for_good=False)

    def _chunks(self, work: Iterable[pa.Table], total: int | None) -> Iterator[pa.Table]:
        """Publishes each chunk when the next one begins."""
        size = self.settings.chunk_size or min(CHUNK_DOCUMENTS_PER_SLOT * self.workers.slots, MAX_CHUNK_DOCUMENTS)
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
        tasks = chunks.score_work(self.workers, self.model, work, scratch, self.chunk.number)
        self.unscorable += [task.rejected for task in tasks if task.rejected]
        self.flagged += [own for task in tasks for own in task.flagged]
        self.run.attitudes += sum(task.attitudes for task in tasks)
        self.run.with_attitudes += sum(task.with_attitudes for task in tasks)
        failures = Counter(reason for task in tasks for reason in task.failures.values())
        return chunks.add_scored(self.chunk, work, tasks, scratch), failures

    def _add_rejected(self, staged: list[Location]) -> None:
        """Add the rejections that the store lacks, the model's included, and flag those that are not routine."""
        write = partial(write_new_rejections, self.writer.store, self.writer.scratch, self.run.id)
        for part, flagged in self.workers.map(write, shares(self.unscorable + staged, self.workers.slots)):
            self.chunk.parts += [part] if part.rows else []
            self.flagged += flagged
        self.unscorable = []

    def _publish(self) -> None:
        if self.chunk.parts:
            self.writer.publish(self.chunk)
            self.run.chunks.append(self.chunk.number)
            save_run(self.writer.store.root, self.run)
            self.chunk = self.writer.new_chunk(self.model.id)
