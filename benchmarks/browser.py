"""Opening a report in headless Chromium, for its tests, its timing and its picture."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

LAPTOP = 1366, 768
PHONE = 390, 844
PATIENCE_MS = 180_000  # a busy machine is no failure
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)


@contextmanager
def opened(browser: Browser, file: Path, size: tuple[int, int] = LAPTOP, scale: float = 1) -> Iterator[Page]:
    """Fails at the end if the page has asked for anything but its own file, or logged an error."""
    address, faults = file.resolve().as_uri(), []
    with browser.new_context(
        viewport={"width": size[0], "height": size[1]}, device_scale_factor=scale, offline=True
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("request", lambda request: faults.append(request.url) if request.url != address else None)
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: faults.append(str(error.stack)))
        try:
            page.goto(address)
            page.wait_for_selector("body.ready")
            yield page
        finally:
            if faults:
                raise RuntimeError(f"{file} made requests or logged errors: {faults}")
