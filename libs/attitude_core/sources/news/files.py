"""Which files an input names, on any file system that Arrow reaches."""

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

import pyarrow as pa
from pyarrow.fs import FileInfo, FileSelector, FileSystem, FileType, LocalFileSystem

from attitude_core.errors import AttitudesError
from attitude_core.sources.news.records import NewsFile

# A question mark starts the file system's settings only when a key=value follows. Otherwise it is a wildcard.
_URI = re.compile(r"(?P<scheme>[a-zA-Z][\w+.-]+):(?://(?P<host>[^/]*))?(?P<path>/.*?|)(?P<query>\?\w+=.*)?", re.S)
_WILDCARD = re.compile(r"[*?\[]")
# Anything else that can't be read is an error, so that an .xlsx among the .csv files is never passed over.
_NOT_NEWS = re.compile(
    r"^[._]|^~\$|~$|^(thumbs\.db|desktop\.ini|(readme|license)(\.\w+)?)$"
    r"|\.(jpe?g|png|gif|webp|svg|ico|mp[34]|mov|webm|ogg|tgs|crc|md5|sha\d+|tmp|part|crdownload|_copying_)$",
    re.I,
)
_TELEGRAM_ATTACHMENTS = {"chats", "contacts", "files", "photos", "stickers", "video_files", "voice_messages"}


def list_files(inputs: Sequence[str]) -> Iterator[NewsFile]:
    """Files, folders and globs. A path that isn't there, or a glob that matches nothing, is an error."""
    seen: set[str] = set()
    for given in inputs:
        filesystem, path, to_uri = _locate(given)
        matched = False
        for match in _matches(filesystem, path):
            matched = True
            for info in _walk(filesystem, match):
                uri = to_uri(info.path)
                if uri not in seen:
                    yield NewsFile(uri, info.size, info.mtime_ns or 0)
                if len(inputs) > 1:
                    seen.add(uri)
        if not matched:
            raise AttitudesError(f"No input matches {given}. Give a file, a folder or a glob that exists.")


def open_file(uri: str) -> pa.NativeFile:
    filesystem, path, _ = _locate(uri)
    return filesystem.open_input_file(path)


def readable_name(uri: str) -> str:
    """A file's URI as a person would type it."""
    return unquote(uri.removeprefix("file://")) if _URI.fullmatch(uri) else uri


def is_clutter(name: str) -> bool:
    return _NOT_NEWS.search(name) is not None


def _locate(given: str) -> tuple[FileSystem, str, Callable[[str], str]]:
    if not given:
        raise AttitudesError("An input is empty. Give a file, a folder or a glob.")
    uri = _URI.fullmatch(given)
    if uri is None or uri["scheme"] == "file":
        local = Path(unquote(uri["path"])) if uri else Path(given).expanduser()
        # Links in the folder are resolved, so that a file has one URI; its own name is kept for its suffix.
        local = local.resolve() if local.is_dir() else local.parent.resolve() / local.name
        return LocalFileSystem(), local.as_posix(), lambda path: "file://" + quote(path)
    scheme = "s3" if uri["scheme"] in ("s3a", "s3n") else uri["scheme"]
    root, query = f"{scheme}://{uri['host'] or ''}", uri["query"] or ""
    try:
        filesystem, bucket = FileSystem.from_uri(f"{root}/{query}")
    except (pa.ArrowException, OSError) as error:
        raise AttitudesError(f"Can't reach {given}: {error}") from error
    bucket = bucket.rstrip("/")
    path = bucket + unquote(uri["path"]).rstrip("/")
    return filesystem, path or "/", lambda path: root + quote(path.removeprefix(bucket)) + query


def _matches(filesystem: FileSystem, path: str) -> Iterator[FileInfo]:
    # The literal name goes first: "news [2024].csv" is a file, not a pattern.
    info = filesystem.get_file_info(path)
    if info.type != FileType.NotFound:
        yield info
    elif _WILDCARD.search(path):
        parent, _, pattern = path.rpartition("/")
        for folder in _matches(filesystem, parent or "/"):
            if folder.type != FileType.Directory:
                continue
            if pattern == "**":
                yield from _folders(filesystem, folder)
            elif _WILDCARD.search(pattern):
                for child in _children(filesystem, folder):
                    if fnmatchcase(child.base_name, pattern):
                        yield child
            elif (child := filesystem.get_file_info(f"{folder.path}/{pattern}")).type != FileType.NotFound:
                yield child


def _children(filesystem: FileSystem, folder: FileInfo) -> list[FileInfo]:
    children = filesystem.get_file_info(FileSelector(folder.path))
    if any(child.base_name == "result.json" for child in children):
        children = [child for child in children if child.base_name not in _TELEGRAM_ATTACHMENTS]
    return sorted((child for child in children if not is_clutter(child.base_name)), key=lambda child: child.path)


def _folders(filesystem: FileSystem, folder: FileInfo) -> Iterator[FileInfo]:
    yield folder
    for child in _children(filesystem, folder):
        if child.type == FileType.Directory:
            yield from _folders(filesystem, child)


def _walk(filesystem: FileSystem, info: FileInfo) -> Iterator[FileInfo]:
    if info.type == FileType.Directory:
        for child in _children(filesystem, info):
            yield from _walk(filesystem, child)
    elif info.type == FileType.File:
        yield info


def partition_values(uri: str) -> dict[str, str]:
    """Spark and Hive move columns out of the files and into folder names, as in `source=tass/part-0.parquet`."""
    folders = (part.partition("=") for part in PurePosixPath(readable_name(uri)).parent.parts)
    return {key: unquote(value) for key, _, value in folders if value and value != "__HIVE_DEFAULT_PARTITION__"}
