from types import SimpleNamespace

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.spark.session import check_java, check_spark, spark_session
from attitude_core.spark.tasks import task_slots


def test_a_missing_java_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(AttitudesError, match=r"needs Java 17.*apt install"):
        check_java()


@pytest.mark.parametrize(("banner", "version"), [("1.8.0_392", 8), ("11.0.21", 11)])
def test_an_old_java_is_named(tmp_path, monkeypatch, banner, version):
    java = tmp_path / "bin" / "java"
    java.parent.mkdir()
    java.write_text(f"#!/bin/sh\necho 'openjdk version \"{banner}\"' >&2\n")
    java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(AttitudesError, match=f"is Java {version}"):
        check_java()


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (AttitudesError("Mend this."), r"^Mend this\.$"),
        (OSError(28, "No space"), r"^Spark failed: OSError.*No space\n"),
    ],
)
def test_a_task_that_fails_is_reported_by_its_cause(spark, error, message):
    def fail(batches):
        raise error

    with pytest.raises(AttitudesError, match=message), spark_session("test") as session:
        session.range(1).mapInArrow(fail, "id long").collect()
    assert spark.range(3).count() == 3


def test_an_old_spark_is_named():
    with pytest.raises(AttitudesError, match=r"needs Spark 4\.1 or later, and this is Spark 3\.5\.1"):
        check_spark("3.5.1")


def test_a_task_may_have_half_a_core():
    context = SimpleNamespace(defaultParallelism=2, getConf=lambda: {"spark.task.cpus": "0.5"})
    assert task_slots(context) == 4
