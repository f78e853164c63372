import os
import subprocess
import sys

import psutil
import pytest

from attitude_core.errors import AttitudesError
from attitude_core.io.checksums import DamageError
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
