"""The commands that read or look after a store must work on a plain install, and start quickly."""

import shutil
import subprocess
import sys

import pytest

PROGRAM = """
import sys
from attitude_core.cli import application

for command in sys.argv[1:]:
    application()(command.split(), standalone_mode=False)
print("Loaded:", *sorted({"torch", "mlflow", "gensim", "sklearn", "pyspark"} & set(sys.modules)))
"""
TABLES = "documents attitudes sentiments entities pairs names rejected".split()


@pytest.mark.slow
def test_they_load_neither_spark_nor_what_training_needs(request, tmp_path):
    shutil.copytree(request.path.parents[1] / "store" / "format-1" / "store", tmp_path / "store")
    commands = [
        *(f"export store --table {table} --to {table}.csv" for table in TABLES),
        "export store --table pairs --level country --entity Франции --contains санкции --to pairs.gexf",
        "report store --to report.html --master local[2]",
        "digest store --to digest.html",
        "delete store --since 1900-01-01",
        "compact store",
        "verify store",
    ]
    run = subprocess.run([sys.executable, "-c", PROGRAM, *commands], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert run.stdout.splitlines()[-1] == "Loaded:"
