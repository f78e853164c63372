import re
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark.errors import PythonException

import attitude_core
from attitude_core.errors import AttitudesError
from attitude_core.extras import EXTRA_OF, naming_extras
from attitude_core.spark.session import _cause

ROOT = Path(__file__).parents[1]
# The command as it is in a plain install, where no finder knows the modules of the extras.
PLAIN = """
import sys
from importlib.machinery import PathFinder
from attitude_core.extras import EXTRA_OF
from attitude_core.cli import main

find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in EXTRA_OF else find(name, *rest)
main(sys.argv[1:])
"""


def plain(*arguments, cwd):
    return subprocess.run([sys.executable, "-c", PLAIN, *arguments], capture_output=True, text=True, cwd=cwd)


@pytest.mark.slow
def test_scoring_needs_no_extra(tmp_path):
    done = plain("extract", "Франция осудила Турцию.", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Турция" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        (["train", ROOT / "conf" / "default.yaml", "--features", "."], "train"),
        (["extract", "Текст", "--model", ROOT / "tests" / "models" / "format-1"], "train"),
        (["extract", "Текст", "--model", "models:/attitudes@champion"], "mlflow"),
    ],
)
def test_a_command_names_the_extra_that_it_lacks(tmp_path, arguments, extra):
    done = plain(*arguments, cwd=tmp_path)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert f'pip install ".[{extra}]"' in line


def test_a_python_call_names_the_extra_that_it_lacks(monkeypatch):
    monkeypatch.delitem(sys.modules, "mlflow", raising=False)
    monkeypatch.setattr(sys, "meta_path", [WithoutMlflow, *sys.meta_path])
    with pytest.raises(AttitudesError, match=r'pip install "\.\[mlflow\]"'):
        attitude_core.extract("Текст", model="models:/attitudes@champion")


class WithoutMlflow:
    @staticmethod
    def find_spec(name, *rest):
        if name == "mlflow":
            raise ModuleNotFoundError("No module named 'mlflow'")


def test_an_import_that_fails_in_a_worker_names_the_extra():
    traceback = "Traceback (most recent call last):\n  File \"a.py\"\nModuleNotFoundError: No module named 'torch'\n"
    [line] = _cause(PythonException(traceback)).splitlines()
    assert 'pip install ".[train]"' in line


def test_another_missing_module_is_left_as_it_is():
    with pytest.raises(ModuleNotFoundError), naming_extras():
        import no_such_module  # noqa: F401


def test_every_extra_that_is_named_exists():
    assert set(EXTRA_OF.values()) <= set(re.findall(r'^ +"(\w+)": [A-Z]', (ROOT / "setup.py").read_text(), re.M))
