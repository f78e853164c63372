"""Looking for damage in a store."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from attitude_core.errors import AttitudesError
from attitude_core.io.checksums import CheckedFile, DamageError, measure
from attitude_core.store.format import Run
from attitude_core.store.store import Store, chunk_folder, read_record, row_groups

# What `check_quickly` reads whole, so that a run costs the same however large the store is.
QUICK_BYTES = 128 * 2**20
_THREADS = 8  # for the latency of an object store


def verify(store: Store) -> list[str]:
    """What is wrong, found by reading every file whole."""
    files = store.all_files()
    problems = _problems([*(partial(_check_whole, file) for file in files), *_run_checks(store)])
    # A stray file is not read by `Store`, but it is by a glob.
    listed = {file.path for file in files}
    for folder in (chunk_folder(store.root, chunk.number) for chunk in store.chunks):
        found = (folder / name for name in folder.files() if name.endswith(".parquet"))
        problems += [f"{file} is not part of the store. Move it away." for file in found if file.path not in listed]
    return problems or _problems([partial(check_count, store)])


def check_quickly(store: Store) -> None:
    """Reads the newest files whole, and the end of each other one."""
    checks, total = _run_checks(store), 0
    for file in reversed(store.all_files()):
        total += file.size or file.rows * 10_000
        checks.append(partial(_check_whole if total <= QUICK_BYTES else _check_end, file))
    if problems := _problems(checks):
        raise AttitudesError(f"{problems[0]} `attitudes verify` lists all damage.")


def check_count(store: Store) -> None:
    found, expected = sum(map(len, store.documents(["doc_id"]))), sum(store.models.values())
    if found != expected:
        raise AttitudesError(f"{store.root} has {found:,} documents and should have {expected:,}. Restore a backup.")


def _run_checks(store: Store) -> list[Callable[[], None]]:
    def check(name: str) -> None:
        # Format 1 has no other trace of a newest chunk that is lost. A run may also have published just now.
        newest = max(read_record(store.root / "runs" / name, Run).chunks, default=0)
        if newest > store.last_number and newest > Store.open(store.root).last_number:
            raise DamageError(chunk_folder(store.root, newest), missing=True)

    return [partial(check, name) for name in (store.root / "runs").names() if name.endswith(".json")]


def _check_end(file: CheckedFile) -> None:
    file.parquet().close()


def _check_whole(file: CheckedFile) -> None:
    _check_end(file)
    if file.checksums is None:
        for _ in row_groups(file):
            pass
    elif measure(file) != (file.size, file.checksums):
        raise DamageError(file)


def _problems(checks: Iterable[Callable[[], None]]) -> list[str]:
    def problem(check: Callable[[], None]) -> str | None:
        try:
            check()
        except AttitudesError as error:
            return str(error)
        return None

    with ThreadPoolExecutor(_THREADS) as pool:
        return list(dict.fromkeys(filter(None, pool.map(problem, checks))))
