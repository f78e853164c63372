"""Paths on any file system that Arrow reaches."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, unquote

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow.fs import FileInfo, FileSelector, FileSystem, FileType, LocalFileSystem, copy_files

from attitude_core.errors import AttitudesError
from attitude_core.io.secrets import without_secrets

OBJECT_STORES = ("s3", "gcs")
# A question mark starts the file system's settings only when a key=value follows. Otherwise it is a wildcard.
URI = re.compile(
    r"(?P<scheme>[a-zA-Z][\w+.-]+):(?://(?P<host>(?:[^/@:]*:(?!\d{1,5}/)[^@]*@)?[^/?]*))?(?P<path>/.*?|)(?P<query>\?\w+=.*)?",
    re.S,
)


def remote_filesystem(given: str) -> tuple[FileSystem, str]:
    """Arrow wants a URI escaped, and people paste names and secret keys as they are."""
    uri = URI.fullmatch(given)
    if uri is None:
        raise AttitudesError(f"{without_secrets(given)} is not a URI.")
    if uri["scheme"] in ("abfs", "abfss"):
        raise AttitudesError(
            f"{without_secrets(given)} is on Azure, which attitudes does not support: Arrow can't move files in every "
            "account there. Use a disk, HDFS, S3 or GCS."
        )
    scheme = "s3" if uri["scheme"] in ("s3a", "s3n") else uri["scheme"]
    root = f"{scheme}://{quote(uri['host'] or '', safe='%@:[]')}"
    try:
        filesystem, path = FileSystem.from_uri(f"{root}{quote(unquote(uri['path']))}{uri['query'] or ''}")
    except (pa.ArrowException, OSError) as error:
        raise AttitudesError(without_secrets(f"Can't reach {given}: {error}")) from None
    return filesystem, path.rstrip("/")


def children(filesystem: FileSystem, folder: str) -> list[FileInfo]:
    """What a folder holds. One that isn't there holds nothing."""
    if filesystem.type_name != "gcs":
        return list(filesystem.get_file_info(FileSelector(folder, allow_not_found=True)))
    # On GCS, Arrow's shallow listing leaves out the folders that have no object of their own.
    found = {}
    for info in filesystem.get_file_info(FileSelector(folder, allow_not_found=True, recursive=True)):
        name, below, _ = info.path.removeprefix(f"{folder}/").partition("/")
        found[name] = FileInfo(f"{folder}/{name}", FileType.Directory) if below else info
    return [info for name, info in found.items() if name]


@dataclass(frozen=True)
class Location:
    """A file or a folder. It can be sent to executors."""

    filesystem: FileSystem
    path: str

    @classmethod
    def parse(cls, uri: str | Path) -> "Location":
        uri = str(uri)
        if not uri:
            raise AttitudesError("A folder's name is empty. Give a path or a URI.")
        if uri.startswith("file:"):
            uri = unquote(re.sub(r"^file:(//[^/]*)?", "", uri))
        elif re.match(r"[a-zA-Z][\w+.-]+://", uri):
            return cls(*remote_filesystem(uri))
        return cls(LocalFileSystem(), Path(uri).expanduser().resolve().as_posix())

    def __truediv__(self, name: str) -> "Location":
        return Location(self.filesystem, f"{self.path}/{name}")

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Location":
        return Location(self.filesystem, self.path.rpartition("/")[0])

    @property
    def renames_folders(self) -> bool:
        return self.filesystem.type_name.removeprefix("py::") not in OBJECT_STORES

    def exists(self) -> bool:
        return bool(self.filesystem.get_file_info(self.path).type != FileType.NotFound)

    def is_file(self) -> bool:
        return bool(self.filesystem.get_file_info(self.path).type == FileType.File)

    def names(self) -> list[str]:
        """What the folder holds, in order. A folder that isn't there holds nothing."""
        return sorted(info.base_name for info in children(self.filesystem, self.path))

    def files(self) -> list[str]:
        """The paths of the files at any depth, from this folder on."""
        listing = self.filesystem.get_file_info(FileSelector(self.path, allow_not_found=True, recursive=True))
        return [info.path.removeprefix(f"{self.path}/") for info in listing if info.type == FileType.File]

    def create(self) -> "Location":
        if self.renames_folders:  # an object store needs no folders, and making one takes rights to the whole bucket
            self.filesystem.create_dir(self.path)
        return self

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            if self.exists():  # GCS has no FileNotFoundError
                self.filesystem.delete_dir(self.path)

    def move(self, target: "Location") -> None:
        self.filesystem.move(self.path, target.path)

    def read_bytes(self) -> bytes:
        with self.filesystem.open_input_stream(self.path) as stream:
            return bytes(stream.read())

    def write_bytes(self, content: bytes) -> None:
        with self.filesystem.open_output_stream(self.path) as stream:
            stream.write(content)

    def parquet(self) -> pq.ParquetFile:
        return pq.ParquetFile(self.path, filesystem=self.filesystem)

    def parquet_writer(self, schema: pa.Schema, compression: str = "zstd", **options: object) -> pq.ParquetWriter:
        return pq.ParquetWriter(self.path, schema, filesystem=self.filesystem, compression=compression, **options)


@contextmanager
def local_folder(uri: str) -> Iterator[Path]:
    """A folder on this disk as it is, or a copy of a remote one that lasts as long as the block."""
    location = Location.parse(uri)
    if isinstance(location.filesystem, LocalFileSystem):
        yield Path(location.path if uri.startswith("file:") else uri)
        return
    if not (names := location.files()):
        raise AttitudesError(f"There is nothing at {without_secrets(uri)}.")
    with TemporaryDirectory() as scratch:
        for name in names:
            (file := Path(scratch, location.name, name)).parent.mkdir(parents=True, exist_ok=True)
            copy_files((location / name).path, str(file), location.filesystem, LocalFileSystem())
        yield Path(scratch, location.name)
