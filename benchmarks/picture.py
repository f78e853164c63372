"""Remake the README's picture from the demo's report, which holds only invented news.

python -m benchmarks.picture
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from attitude_core.cli.demo import demo
from benchmarks.browser import launched, opened

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "report.png"
SIZE, SCALE = (1280, 800), 1.25


def photograph(report: Path) -> None:
    with launched() as browser, opened(browser, report, SIZE, SCALE) as page:
        page.wait_for_selector(".quote")
        page.screenshot(path=PICTURE)
    print(f"Wrote {PICTURE} ({PICTURE.stat().st_size // 1000} KB)")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        demo(Path(folder))
        photograph(Path(folder, "report.html"))
