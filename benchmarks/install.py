"""Check that the plain install is small, has no CUDA, and runs outside the checkout.

python -m benchmarks.install

It installs twice, from a wheel and from the checkout's git URL, so commit your changes first.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

CHECKOUT = Path(__file__).resolve().parents[1]
MAX_BYTES = 1.5e9
GPU_PACKAGE = re.compile(r"cuda|nvidia|cudnn|triton|gpu|^torch$|^xgboost$", re.I)
COMMANDS = (
    "score news.jsonl --out store",
    "export store --table attitudes --to attitudes.csv",
    "report store --to report.html",
    "digest store",
)


def run(*command: str | Path, cwd: Path) -> str:
    """Without the settings that would give pip other wheels than PyPI's, or give Python the checkout."""
    hidden = ("PYTHONPATH", "PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL", "PIP_CONSTRAINT")
    variables = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(
        command, cwd=cwd, env=variables | {"PIP_CONFIG_FILE": os.devnull}, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"{command} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-5000:]}")
    return done.stdout


def plain_environment(folder: Path, *requirements: str | Path) -> Path:
    environment = folder / "environment"
    run(sys.executable, "-m", "venv", environment, cwd=folder)
    run(environment / "bin" / "pip", "install", *requirements, cwd=folder)
    return environment


def check(source: str, folder: Path) -> bool:
    environment = plain_environment(folder, source)
    packages = re.findall(r"^[\w.-]+", run(environment / "bin" / "pip", "freeze", cwd=folder), re.M)
    for_gpu = list(filter(GPU_PACKAGE.search, packages))
    size = sum(file.lstat().st_blocks * 512 for file in environment.rglob("*"))
    print(f"{source}: {len(packages)} packages, {size / 1e9:.2f} GB, for a GPU: {for_gpu or 'none'}", flush=True)

    [sample] = environment.glob("lib/*/site-packages/attitude_core/data/sample/invented-news.jsonl")
    (folder / "news.jsonl").symlink_to(sample)
    for command in COMMANDS:
        run(environment / "bin" / "attitudes", *command.split(), cwd=folder)
    found = len((folder / "attitudes.csv").read_bytes().splitlines()) - 1
    print(f"The commands ran, and found {found} attitudes.", flush=True)
    return size < MAX_BYTES and not for_gpu and found > 0


def main() -> None:
    url = f"git+{CHECKOUT.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=CHECKOUT).strip()}"
    with TemporaryDirectory() as wheels:
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", url, cwd=Path(wheels))
        [wheel] = Path(wheels).glob("*.whl")
        for source in str(wheel), url:
            with TemporaryDirectory() as folder:
                if not check(source, Path(folder)):
                    raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
