import os
import pickle
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from attitude_core.errors import AttitudesError
from attitude_core.io.checksums import DamageError
from attitude_core.spark import master as master_module
from attitude_core.spark.master import local_slots
from attitude_core.spark.workers import Executors, start_workers
from attitude_core.store import Store
from benchmarks.processes import BIN, JOB, measure
from benchmarks.synthetic import articles, write_news


@pytest.fixture(autouse=True)
def no_spark_settings(monkeypatch):
    for name in ("SPARK_HOME", "SPARK_CONF_DIR", "PYSPARK_SUBMIT_ARGS", "MASTER"):
        monkeypatch.delenv(name, raising=False)


def damaged(name):
    raise DamageError(name)


@pytest.mark.parametrize(
    ("master", "slots"),
    [("local", 1), ("local[3]", 3), ("local[3, 2]", 3), ("yarn", 0), ("local-cluster[2,1,512]", 0), ("local[0]", 0)],
)
def test_only_a_local_master_has_local_slots(master, slots):
    assert local_slots(master) == slots


def test_the_defaults_of_spark_are_left_to_spark(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    assert local_slots("local[2]") == 2
    (tmp_path / "spark-defaults.conf").touch()
    assert local_slots("local[2]") == 0


def test_the_defaults_of_a_spark_from_pip_lie_in_its_package(tmp_path, monkeypatch):
    monkeypatch.setattr(master_module, "find_spec", lambda name: SimpleNamespace(origin=tmp_path / "__init__.py"))
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf" / "spark-defaults.conf").touch()
    assert local_slots("local[2]") == 0


@pytest.mark.parametrize(
    ("files", "slots"),
    [
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": "150000", "cpu/cpu.cfs_period_us": "100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_container_gets_a_worker_for_each_core_of_its_quota(tmp_path, monkeypatch, files, slots):
    monkeypatch.setattr(master_module, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(f"{content}\n")
    assert local_slots("local[*]") == slots


def test_a_large_task_stays_out_of_the_description_that_spark_limits(spark, monkeypatch):
    context, described = spark.sparkContext, []
    parallelize = context.parallelize
    monkeypatch.setattr(context, "parallelize", lambda rows, count: described.extend(rows) or parallelize(rows, count))
    assert Executors(context).map(len, [bytes(2**20), b""]) == [2**20, 0]
    assert len(pickle.dumps(described)) < 1000


@pytest.mark.parametrize(("master", "is_small"), [(None, True), ("local[2]", False)])
def test_spark_takes_a_large_input_and_one_for_the_callers_session(spark, master, is_small):
    with start_workers("test", master, is_small) as workers:
        assert isinstance(workers, Executors)


@pytest.mark.parametrize(("work", "message"), [(damaged, r"^1 is damaged[^1]*store\.$"), (os._exit, "has gone")])
def test_a_process_that_fails_is_reported_by_its_cause(work, message):
    with pytest.raises(AttitudesError) as raised, start_workers("test", "local[2]", True) as workers:
        workers.map(work, [1, 2])
    assert raised.match(message)
    assert str(raised.value).count("is damaged") <= 1


def test_a_task_that_fails_while_others_wait_ends_the_run_cleanly():
    program = """if True:
        import time
        from contextlib import suppress
        from attitude_core.spark.workers import start_workers
        def work(task):
            time.sleep(task[0])
        with suppress(ValueError), start_workers("test", "local[2]", True) as workers:
            workers.map(work, [(seconds, bytes(2**20)) for seconds in [-1] + [600] * 11])
    """
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, "")


def test_processes_end_with_a_driver_that_is_killed():
    program = """if True:
        import time
        from attitude_core.spark.workers import start_workers
        with start_workers("test", "local[2]", True) as workers:
            workers.map(abs, [1, 2])
            print(flush=True)
            workers.map(time.sleep, [600, 600])
    """
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as driver:
        driver.stdout.readline()
        assert len(psutil.Process(driver.pid).children()) >= 2
        driver.kill()
        assert driver.communicate(timeout=60)[0] == b""  # the pipe stays open while a worker lives


def test_a_small_night_under_spark_submit_starts_no_spark_context(tmp_path):
    news = write_news(tmp_path / "news.jsonl", articles(0, 4))
    run = measure([BIN / "spark-submit", "--master", "local[2]", JOB, news, "--out", tmp_path / "store"])
    assert "SparkContext" not in run.output
    assert sum(Store.open(tmp_path / "store").models.values()) == 4
