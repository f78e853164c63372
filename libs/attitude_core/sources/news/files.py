"""Which files an input names, on any file system that Arrow reaches."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from urllib.parse import quote, unquote

from pyarrow.fs import FileInfo, FileSystem, FileType

from attitude_core.errors import AttitudesError
from attitude_core.io.location import URI, children, remote_filesystem
from attitude_core.io.secrets import without_secrets
from attitude_core.sources.news.records import NewsFile

_WILDCARD = re.compile(r"[*?\[]")
# Anything else that can't be read is an error, so that a .pdf among the .csv files is never passed over.
_NOT_NEWS = {
    "name starts with . or _": re.compile(r"^[._]"),
    "unfinished or temporary file": re.compile(r"^~\$|~$|\.(tmp|part|crdownload|_copying_)$", re.I),
    "picture, sound or video": re.compile(r"\.(jpe?g|png|gif|webp|svg|ico|mp[34]|mov|webm|ogg|tgs)$", re.I),
    "README, checksum or system file": re.compile(
        r"^(thumbs\.db|desktop\.ini|(readme|license)(\.\w+)?)$|\.(crc|md5|sha\d+)$", re.I
    ),
}
_TELEGRAM_ATTACHMENTS = {
    "animations", "chats", "contacts", "files", "lists", "photos", "profile_pictures", "round_video_messages",
    "stickers", "stories", "video_files", "voice_messages",
}  # fmt: skip
_TELEGRAM_EXPORT = re.compile(rb'"(date_unixtime|personal_information|messages|chats)"\s*:')

# Takes the reason and the name of a file or folder that is not read.
PassOver = Callable[[str, str], None]


def list_files(inputs: Sequence[str], pass_over: PassOver = lambda reason, name: None) -> Iterator[NewsFile]:
    """Files, folders and globs. A path that isn't there, or a glob that matches nothing, is an error."""
    seen: set[str] = set()
    for given in inputs:
        filesystem, path, to_uri = _locate(given)
        tree, matched = _Tree(filesystem, to_uri, pass_over), False
        for match in tree.matches(path):
            matched = True
            for entry in (entry for entry in tree.walk(match) if not entry.is_folder):
                uri = without_secrets(secret_uri := to_uri(entry.path))
                if uri not in seen:
                    yield NewsFile(uri, entry.size, entry.modified_ns, None if secret_uri == uri else secret_uri)
                if len(inputs) > 1 or "**" in path:
                    seen.add(uri)
        if not matched:
            raise AttitudesError(
                f"No input matches {without_secrets(given)}. Give a file, a folder or a glob that exists."
            )


def file_uri(given: str) -> str:
    """The name under which a store knows a file or folder, which need not be there any more."""
    _, path, to_uri = _locate(given)
    return without_secrets(to_uri(path))


def open_file(uri: str) -> IO[bytes]:
    filesystem, path, _ = _locate(uri)
    return filesystem.open_input_file(path) if filesystem else Path(path).open("rb", buffering=0)


def readable_name(uri: str) -> str:
    """A file's URI as a person would type it."""
    name = unquote(without_secrets(uri).removeprefix("file://"), errors="backslashreplace")
    return name if URI.fullmatch(uri) else uri


def clutter_reason(name: str) -> str | None:
    return next((reason for reason, pattern in _NOT_NEWS.items() if pattern.search(name)), None)


def may_be_attachments(name: str) -> bool:
    return name in _TELEGRAM_ATTACHMENTS or name.endswith("_files")


def attachments_of(name: str, open_it: Callable[[], IO[bytes]]) -> dict[str, str]:
    """The folders that Telegram or a browser saves beside the file of this name, with the reason to pass over each."""
    if name.endswith((".html", ".htm")):
        return {name.rpartition(".")[0] + "_files": "scripts and pictures of a saved page"}
    if name != "result.json":
        return {}
    with suppress(OSError), open_it() as file:  # what can't be told may be private
        if not _TELEGRAM_EXPORT.search(file.read(2**16)):
            return {}
    return dict.fromkeys(_TELEGRAM_ATTACHMENTS, "Telegram attachments")


def _locate(given: str) -> tuple[FileSystem | None, str, Callable[[str], str]]:
    """The local disk is given as None, and read through Python: Arrow fails on a name that is not UTF-8."""
    if not given:
        raise AttitudesError("An input is empty. Give a file, a folder or a glob.")
    uri = URI.fullmatch(given)
    if uri is None or uri["scheme"] == "file":
        local = Path(unquote(uri["path"], errors="surrogateescape")) if uri else Path(given).expanduser()
        # Links in the folder are resolved, so that a file has one URI; its own name is kept for its suffix.
        local = Path(os.path.realpath(local)) if local.is_dir() else Path(os.path.realpath(local.parent), local.name)
        return None, local.as_posix(), lambda path: "file://" + quote(os.fsencode(path))
    filesystem, path = remote_filesystem(given)
    bucket = path.removesuffix(unquote(uri["path"]).rstrip("/"))
    root = f"{'s3' if uri['scheme'] in ('s3a', 's3n') else uri['scheme']}://{uri['host'] or ''}"
    slash = "" if bucket or path.startswith("/") else "/"
    return filesystem, path or "/", lambda path: root + slash + quote(path.removeprefix(bucket)) + (uri["query"] or "")


class _Entry(NamedTuple):
    path: str
    is_folder: bool
    size: int
    modified_ns: int

    @classmethod
    def of(cls, info: FileInfo) -> "_Entry":
        return cls(info.path.rstrip("/"), info.type == FileType.Directory, info.size or 0, info.mtime_ns or 0)


@dataclass
class _Tree:
    filesystem: FileSystem | None
    to_uri: Callable[[str], str]
    pass_over: PassOver

    def matches(self, path: str) -> Iterator[_Entry]:
        # The literal name goes first: "news [2024].csv" is a file, not a pattern.
        if entry := self._entry(path):
            yield entry
        elif _WILDCARD.search(path):
            parent, _, pattern = path.rpartition("/")
            for folder in (folder for folder in self.matches(parent or "/") if folder.is_folder):
                if pattern == "**":
                    yield from self.walk(folder, only_folders=True)
                elif _WILDCARD.search(pattern):
                    yield from self._children(folder, pattern)
                elif child := self._entry(f"{folder.path}/{pattern}"):
                    yield child

    def walk(self, entry: _Entry, only_folders: bool = False, above: Sequence[Path] = ()) -> Iterator[_Entry]:
        if entry.is_folder and not self.filesystem:
            real = Path(entry.path).resolve()
            if any(folder.is_relative_to(real) for folder in above):
                self._pass_over("link that loops", entry.path)
                return
            above = [*above, real]
        yield entry
        for child in self._children(entry, only_folders=only_folders) if entry.is_folder else ():
            yield from self.walk(child, only_folders, above)

    def _children(self, folder: _Entry, pattern: str = "*", only_folders: bool = False) -> Iterator[_Entry]:
        found: dict[str, _Entry | None]
        if self.filesystem:
            found = {info.base_name: _Entry.of(info) for info in children(self.filesystem, folder.path)}
        else:
            found = {path.name: self._entry(str(path)) for path in Path(folder.path).iterdir()}
        attachments: dict[str, str] = {}
        for name in found if any(map(may_be_attachments, found)) else ():
            attachments |= attachments_of(name, partial(open_file, self.to_uri(f"{folder.path}/{name}")))
        for name, entry in sorted(found.items()):
            if not fnmatchcase(name, pattern) or (only_folders and entry and not entry.is_folder):
                continue
            reason = attachments.get(name) or clutter_reason(name)
            if entry and not reason:
                yield entry
            else:
                self._pass_over(reason or "broken link or special file", f"{folder.path}/{name}")

    def _entry(self, path: str) -> _Entry | None:
        if self.filesystem:
            info = self.filesystem.get_file_info(path)
            return None if info.type == FileType.NotFound else _Entry.of(info)
        if not (local := Path(path)).exists():
            return None
        found = local.stat()
        is_folder = stat.S_ISDIR(found.st_mode)
        is_plain = is_folder or stat.S_ISREG(found.st_mode)
        return _Entry(path, is_folder, found.st_size, found.st_mtime_ns) if is_plain else None

    def _pass_over(self, reason: str, path: str) -> None:
        self.pass_over(reason, readable_name(self.to_uri(path)))


def partition_values(uri: str) -> dict[str, str]:
    """Spark and Hive move columns out of the files and into folder names, as in `source=tass/part-0.parquet`."""
    folders = (part.partition("=") for part in PurePosixPath(readable_name(uri)).parent.parts)
    return {key: unquote(value) for key, _, value in folders if value and value != "__HIVE_DEFAULT_PARTITION__"}
