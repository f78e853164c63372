"""Paths on any file system that Arrow reaches."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow.fs import FileSelector, FileSystem, FileType, LocalFileSystem

from attitude_core.errors import AttitudesError

OBJECT_STORES = ("s3", "gcs", "abfs")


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
            try:
                filesystem, path = FileSystem.from_uri(re.sub(r"^s3[an]:", "s3:", uri))
            except (pa.ArrowException, OSError) as error:
                raise AttitudesError(f"Can't reach {uri}: {error}") from error
            return cls(filesystem, path.rstrip("/"))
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
        return sorted(info.base_name for info in self.filesystem.get_file_info(FileSelector(self.path, True)))

    def create(self) -> "Location":
        self.filesystem.create_dir(self.path)
        return self

    def delete(self) -> None:
        with suppress(FileNotFoundError):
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

    def parquet_writer(self, schema: pa.Schema) -> pq.ParquetWriter:
        return pq.ParquetWriter(self.path, schema, filesystem=self.filesystem, compression="zstd")
