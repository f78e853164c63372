"""A round trip through a real Label Studio, on loopback: invented news in, three scripted labellers, a corpus out.

python -m venv ~/label-studio && ~/label-studio/bin/pip install label-studio
python -m benchmarks.label_studio ~/label-studio/bin/label-studio out/label-studio
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page

from attitude_core.cli import application
from attitude_core.labelling.items import QUESTIONS, Choice, Item, Kind, unpack
from attitude_core.sources.corpora.answers import read_answers
from benchmarks.browser import launched

_OFFLINE = {"COLLECT_ANALYTICS": "0", "LATEST_VERSION_CHECK": "0", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
_COUNT = 18
# Invented. The markup in the last rows must be shown as text.
_CONTROLS = {
    Kind.SENTIMENT: "text,entity,answer\nОлега Ручьёва наградили за спасение детей.,Олега Ручьёва,positive\n"
    "<img src=x onerror=alert(1)> 🙂 Завод «Кварцит» снова отравил реку & <b>молчит</b>.,Кварцит,negative\n",
    Kind.ATTITUDE: "text,subject,object,answer,reverse\nРучьёв похвалил «Кварцит».,Ручьёв,Кварцит,positive,neutral\n"
    "<img src=x onerror=alert(1)> Ручьёв осудил Лугову.,Ручьёв,Лугову,negative,neutral\n",
}


@contextmanager
def server(command: str, folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [
        "--no-browser",
        "--internal-host",
        "127.0.0.1",
        "--port",
        str(port),
        "--data-dir",
        str(folder / "server"),
    ]
    environment = os.environ | _OFFLINE | {"XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    with (folder / "server.log").open("wb") as log:
        process = subprocess.Popen([command, "start", *options], env=environment, stdout=log, stderr=log)
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(1)
        else:
            raise RuntimeError(f"Label Studio did not start. See {folder / 'server.log'}.")
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def sign_up(browser: Browser, address: str) -> Page:
    page = browser.new_context(base_url=address, viewport={"width": 1280, "height": 800}).new_page()
    page.set_default_timeout(120_000)
    # The server would fetch its "tips" from the internet.
    page.route(lambda url: not url.startswith(address) or "heidi-tips" in url, lambda route: route.abort())
    page.request.get("/user/signup/")
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    account = {"email": f"{secrets.token_hex(4)}@example.org", "password": secrets.token_hex(8)}
    page.request.post("/user/signup/", form={**account, "csrfmiddlewaretoken": token, "how_find_us": "Other"})
    return page


def call(page: Page, path: str, body: Any = None) -> Any:
    response = page.request.get(path) if body is None else page.request.post(path, data=body)
    if not response.ok:
        raise RuntimeError(f"{path}: {response.status} {response.text()[:500]}")
    return response.json()


def scripted_answer(item: Item) -> tuple[Choice, ...]:
    """Arbitrary, and the same for every labeller."""
    return item.gold or tuple(list(Choice)[zlib.crc32(f"{item.id}{q}".encode()) % 3] for q in QUESTIONS[item.kind])


def label(people: list[Page], kind: Kind, folder: Path) -> tuple[Path, list[Item]]:
    tasks, controls = folder / f"{kind}.json", folder / f"{kind}-controls.csv"
    controls.write_text(_CONTROLS[kind], "utf-8")
    sample = str(files("attitude_core") / "data/sample/invented-news.jsonl")
    options = ["--count", str(_COUNT), "--to", str(tasks), "--kind", kind, "--controls", str(controls)]
    application()(["label", "select", sample, "--by", "uncertainty", *options], standalone_mode=False)

    owner, config = people[0], tasks.with_suffix(".config.xml").read_text("utf-8")
    project = call(owner, "/api/projects/", {"title": kind, "label_config": config, "maximum_annotations": 3})["id"]
    call(owner, f"/api/projects/{project}/import", json.loads(tasks.read_bytes()))
    stored = call(owner, f"/api/projects/{project}/export?exportType=JSON&download_all_tasks=true")
    items = {task["id"]: unpack(task["data"]["item"]) for task in stored}
    ordinary = next(number for number, item in items.items() if item.role == "task")
    marked_up = next(number for number, item in items.items() if "<img" in item.text)
    for name, number in (("task", ordinary), ("markup", marked_up)):
        owner.goto(f"/projects/{project}/data?task={number}")
        owner.get_by_text(Choice.WRONG).first.wait_for()
        owner.wait_for_timeout(2000)
        owner.screenshot(path=folder / f"{kind}-{name}.png")

    # One answer goes through the page itself, to see what a click stores.
    for question, choice in enumerate(scripted_answer(items[marked_up])):
        owner.get_by_text(f"({choice})").nth(question).click()
    with owner.expect_response(lambda response: response.request.method == "POST" and "/annotations" in response.url):
        owner.get_by_role("button", name="Submit").first.click()
    for page in people:
        for number, item in items.items():
            result = [
                {"from_name": name, "to_name": "sentence", "type": "choices", "value": {"choices": [choice]}}
                for name, choice in zip(QUESTIONS[kind], scripted_answer(item), strict=True)
            ]
            if (page, number) != (owner, marked_up):
                call(page, f"/api/tasks/{number}/annotations/", {"result": result, "lead_time": 8})
    export = folder / f"{kind}-export.json"
    export.write_bytes(owner.request.get(f"/api/projects/{project}/export?exportType=JSON").body())
    return export, [item for item in items.values() if item.role == "task"]


def main(command: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with server(command, folder) as address, launched() as browser:
        people = [sign_up(browser, address) for _ in range(3)]
        rounds = [label(people, kind, folder) for kind in Kind]
    exports = [str(export) for export, _ in rounds]
    application()(["label", "aggregate", *exports, "--out", str(folder / "corpus")], standalone_mode=False)
    documents = {document.id.rpartition("#")[2]: document for document in read_answers(folder / "corpus")}
    for item in (item for _, items in rounds for item in items):
        names, document = [target.name for target in item.targets], documents[item.id]
        pairs = zip(names, reversed(names), strict=True)
        stored = list(document.sentiments.values()) or [document.attitudes.get(pair, "neu") for pair in pairs]
        if stored != [choice.name.lower() for choice in scripted_answer(item)]:
            raise RuntimeError(f"{item} came back as {stored}")
    print(f"All {len(documents)} items came back with the answers given. The screenshots are in {folder}.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())
