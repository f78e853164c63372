"""Score an archive on a standalone cluster on loopback, kill a worker on the way, and compare with a local run.

python -m benchmarks.cluster NEWS [ENVIRONMENT ARCHIVE]

ENVIRONMENT is a virtual environment outside the checkout and ARCHIVE is its packed copy, as docs/cluster.md makes them.
Without them, the plain install is made and packed in that way. NEWS should fill three chunks or more.
It needs Linux, where a mount namespace hides the checkout from the workers.
"""

import os
import socket
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.install import CHECKOUT, plain_environment, run
from benchmarks.processes import JOB, differences, exported, family, kill, launch, measure

LOOPBACK = "127.0.0.1"
HIDE_CHECKOUT = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"']


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])


def packed_plain_install(folder: Path) -> tuple[Path, Path]:
    environment = plain_environment(folder, "-c", CHECKOUT / "constraints.txt", CHECKOUT, "venv-pack")
    archive = folder / "environment.tar.gz"
    run(environment / "bin" / "venv-pack", "-p", environment, "--compress-level", "1", "-o", archive, cwd=folder)
    print(f"The packed environment has {archive.stat().st_size / 1e6:.0f} MB", flush=True)
    return environment, archive


def main(
    news: Path,
    environment: Annotated[Path | None, typer.Argument()] = None,
    archive: Annotated[Path | None, typer.Argument()] = None,
    kill_at: str = "chunks/00000001",
    chunk_size: int = 2000,
) -> None:
    """One worker is killed, with its executor, when a path that matches KILL_AT appears in the store."""
    if environment and not archive:
        raise typer.BadParameter("Give ENVIRONMENT and ARCHIVE together, or neither.")
    with TemporaryDirectory() as temporary, ExitStack() as stack:
        folder = Path(temporary)
        if not (environment and archive):
            environment, archive = packed_plain_install(folder)
        tools, port = environment.resolve() / "bin", free_port()
        master = f"spark://{LOOPBACK}:{port}"
        variables = {"SPARK_LOCAL_IP": LOOPBACK, "PYSPARK_DRIVER_PYTHON": str(tools / "python"), "PYTHONPATH": ""}
        variables["PATH"] = f"{tools}{os.pathsep}{os.environ['PATH']}"  # Spark's scripts find Spark by the first Python
        log = stack.enter_context((folder / "log").open("wb"))
        daemons = [[tools / "spark-class", "org.apache.spark.deploy.master.Master", "-h", LOOPBACK, "-p", str(port)]]
        for name in ("first", "second"):
            worker = [tools / "spark-class", "org.apache.spark.deploy.worker.Worker", "-h", LOOPBACK]
            daemons.append([*HIDE_CHECKOUT, CHECKOUT, *worker, "-c", "1", "-m", "2g", "-d", name, master])
        no_rest = {"SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false", "SPARK_LOCAL_DIRS": temporary}
        started = [launch(daemon, log, cwd=folder, env=variables | no_rest) for daemon in daemons]  # type: ignore[arg-type]
        for daemon in started:
            stack.callback(lambda daemon=daemon: kill(member for _, member in family(daemon)))  # type: ignore[misc]

        job: list[str | Path] = [JOB, news.resolve(), "--chunk-size", str(chunk_size), "--out"]
        submit: list[str | Path] = [tools / "spark-submit", "--master", master, "--conf", "spark.ui.enabled=false"]
        submit += [
            "--archives",
            f"{archive.resolve()}#environment",
            "--conf",
            "spark.pyspark.python=environment/bin/python",
        ]
        submit += ["--conf", f"spark.pyspark.driver.python={tools / 'python'}"]
        began = time.monotonic()
        driver = launch([*submit, *job, "cluster"], log, cwd=folder, env=variables)
        stack.callback(lambda: kill(member for _, member in family(driver)))
        while driver.poll() is None and not any((folder / "cluster").glob(kill_at)):
            time.sleep(0.1)
        time.sleep(2)
        victims = family(started[-1])
        busy = [member.cmdline()[0] for role, member in victims if role == "worker"]
        if driver.poll() is None:
            kill(member for _, member in victims)
            print(f"Killed a worker after {time.monotonic() - began:.0f} s, with its Python: {busy}", flush=True)
        if driver.wait() or not busy:
            raise SystemExit(f"The job failed, or the worker had no task:\n{(folder / 'log').read_text()[-5000:]}")
        print(f"The cluster finished in {time.monotonic() - began:.0f} s", flush=True)
        stack.close()

        local = measure([tools / "spark-submit", *job, "local"], cwd=folder, env=variables)
        print(f"The local run took {local.seconds:.0f} s, peak MB {local.peak_mb}")
        tables = exported(folder / "cluster")
        found = differences(tables, exported(folder / "local"))
        print({table: len(rows) for table, rows in tables.items()}, f"{len(found)} differences", *found[:5], sep="\n")
    raise typer.Exit(bool(found))


if __name__ == "__main__":
    typer.run(main)
