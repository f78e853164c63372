import json
import subprocess
import sys
from pathlib import Path

import pytest

from attitude_core.limits import MAX_RECORD_BYTES

COMMAND = str(Path(sys.executable).with_name("attitudes"))
SAID = "Норвегия осудила Колумбию."


def line(**fields):
    return json.dumps(fields).encode()


@pytest.mark.slow
def test_every_line_gets_its_answer_in_order():
    lines = [
        b"\xef\xbb\xbf" + line(id="1", text=SAID) + b"\r",
        line(id=2**70, content=f"\ud83d {SAID}", title=None),
        b"{broken",
        b"",
        line(id=5, text=7),
        line(id=6, body=SAID),
        json.dumps({"text": SAID}, ensure_ascii=False).encode("cp1251"),
        b'{"text": "' + b"a" * 2 * MAX_RECORD_BYTES + b'"}',
        b'{"id": 1e999}',
        line(),
        line(id="last", title=SAID),
    ]
    run = subprocess.run([COMMAND, "extract", "-"], input=b"\n".join(lines), capture_output=True, check=True)
    results = [json.loads(answer) for answer in run.stdout.splitlines()]
    assert [(r["id"], len(r["attitudes"]), r.get("error", "").partition(":")[0]) for r in results] == [
        ("1", 1, ""),
        (2**70, 1, ""),
        (None, 0, "invalid JSON"),
        (None, 0, "invalid JSON"),
        (5, 0, "not text"),
        (6, 0, "no text"),
        (None, 0, "bad encoding"),
        (None, 0, "too long"),
        (None, 0, "bad id"),
        (None, 0, ""),
        ("last", 1, ""),
    ]
    assert results[1]["entities"][0]["mentions"] == [{"field": "text", "start": 2, "end": 10, "text": "Норвегия"}]
    assert run.stderr == b""


def test_a_line_is_answered_while_the_input_stays_open():
    with subprocess.Popen([COMMAND, "extract", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(line(id=1, text=SAID) + b"\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["attitudes"][0]["subject"] == "Норвегия"


def test_a_missing_model_is_a_message_and_no_traceback(tmp_path):
    run = subprocess.run([COMMAND, "extract", SAID, "--model", str(tmp_path)], capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert "is not a model" in run.stderr


def test_the_command_line_loads_no_heavy_library():
    script = "import sys, attitude_core.cli; print({'torch', 'pyspark', 'mlflow', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
