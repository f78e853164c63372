import os
import subprocess
import sys
from pathlib import Path

from benchmarks.report import add_chunk, scored_document


def test_the_submitted_job_makes_a_spark_context_and_the_page(request, tmp_path):
    """YARN counts a driver that makes none as failed. The event log shows that this one did."""
    add_chunk(tmp_path / "store", [[scored_document("1", [], {"Озерия": "LOC"})]])
    (events := tmp_path / "events").mkdir()
    log = "--conf", "spark.eventLog.enabled=true", "--conf", f"spark.eventLog.dir={events}"
    job = request.config.rootpath / "jobs" / "report.py", tmp_path / "store", "--to", tmp_path / "report.html"
    folder = Path(sys.executable).parent
    environment = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "PYSPARK_PYTHON": sys.executable}
    run = subprocess.run([folder / "spark-submit", *log, *job], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "Documents: 1," in run.stdout and (tmp_path / "report.html").is_file()
    assert any(events.iterdir())
