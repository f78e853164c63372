"""Opening a report in a headless browser, for its tests, its timing and its picture."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

LAPTOP = 1366, 768
PHONE = 390, 844
PATIENCE_MS = 180_000  # a busy machine is no failure
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox", "firefox-esr")}
BROWSER = os.environ.get("ATTITUDES_BROWSER", "chromium")


def find_browser() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS[BROWSER])), None)


@contextmanager
def launched(downloads: Path | None = None) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        options: dict[str, Any] = {"channel": "moz-firefox"} if BROWSER == "firefox" else {"args": _QUIET}
        yield playwright[BROWSER].launch(executable_path=find_browser(), downloads_path=downloads, **options)


@contextmanager
def opened(browser: Browser, file: Path, size: tuple[int, int] = LAPTOP, scale: float = 1) -> Iterator[Page]:
    """Fails at the end if the page has asked for anything but its own file, or logged an error."""
    address, faults = file.resolve().as_uri(), []
    with browser.new_context(
        viewport={"width": size[0], "height": size[1]}, device_scale_factor=scale, offline=True
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        own = address, "data:", "blob:"
        page.on("request", lambda request: None if request.url.startswith(own) else faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: faults.append(str(error.stack)))
        try:
            page.goto(address)
            page.wait_for_selector("body.ready")
            yield page
        finally:
            if faults:
                raise RuntimeError(f"{file} made requests or logged errors: {faults}")
