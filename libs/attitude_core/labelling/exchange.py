"""Tasks out and votes in, whichever tool does the labelling."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_write
from attitude_core.io.location import Location
from attitude_core.labelling import label_studio, toloka
from attitude_core.labelling.files import read_text
from attitude_core.labelling.items import Item, Vote

_TOOLS = {".json": label_studio, ".tsv": toloka}


def task_files(to: Path) -> tuple[Path, Path, Path]:
    """Where the tasks, the tool's config and the entry test go. None may be there already."""
    if to.suffix.lower() not in _TOOLS:
        raise AttitudesError(f"Can't tell the tool from {to}. End it in .json for Label Studio or .tsv for Toloka.")
    files = to, to.with_suffix(_TOOLS[to.suffix.lower()].CONFIG_SUFFIX), to.with_suffix(f".entry{to.suffix}")
    if taken := [file for file in files if file.exists()]:
        raise AttitudesError(f"{taken[0]} is there already. Give --to a new name, or delete it.")
    return files


def write_tasks(to: Path, items: Sequence[Item], entry_test: Sequence[Item] = ()) -> list[Path]:
    tasks, config, entry = task_files(to)
    tool = _TOOLS[to.suffix.lower()]
    contents = {tasks: tool.encode_tasks(items), config: tool.config(items[0].kind)}
    if entry_test:
        contents[entry] = tool.encode_tasks(entry_test)
    for file, content in contents.items():
        atomic_write(Location.parse(file), content.encode())
    return list(contents)


def read_items(path: Path) -> list[Item]:
    """The items in a file of tasks or in an export."""
    text = read_text(path)
    if _is_json(text):
        return [item for item, _ in label_studio.read_tasks(path, text)]
    return list(toloka.read_items(path, text))


def read_exports(paths: Sequence[Path]) -> tuple[list[Item], list[Vote]]:
    """The items, answered or not, and the votes. A vote that a later export repeats is taken from there."""
    items: dict[tuple[str, str], Item] = {}
    votes: dict[object, Vote] = {}
    for path in paths:
        for row, (item, given) in enumerate(_read_export(path)):
            items.setdefault((item.id, item.role), item)
            # Without times, only the row tells two showings of one control apart.
            votes |= {(vote.labeller, item.id, vote.page or vote.time or row): vote for vote in given}
    return list(items.values()), list(votes.values())


def _read_export(path: Path) -> Iterator[tuple[Item, list[Vote]]]:
    text = read_text(path)
    if _is_json(text):
        return label_studio.read_tasks(path, text)
    return ((vote.item, [vote]) for vote in toloka.read_votes(path, text))


def _is_json(text: str) -> bool:
    return text.lstrip().startswith(("[", "{"))
