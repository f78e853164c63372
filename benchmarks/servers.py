"""An S3 server on loopback, with dummy credentials."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyarrow.fs import FileSystem

KEY, SECRET = "dummy-key", "dummy/secret"


@contextmanager
def minio(folder: Path) -> Iterator[Callable[[str], str]]:
    """Gives a function from a path in the server's bucket to its URI."""
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}
    command = ["minio", "server", "--quiet", "--address", address, "--certs-dir", f"{folder}/certs", f"{folder}/data"]
    server = subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL)
    query = f"?region=us-east-1&scheme=http&endpoint_override={address}"
    try:
        login = f"{KEY}:{SECRET.replace('/', '%2F')}"
        filesystem, bucket = FileSystem.from_uri(f"s3://{login}@bucket{query}&allow_bucket_creation=true")
        for _ in range(100):
            with suppress(OSError):
                filesystem.create_dir(bucket)
                break
            time.sleep(0.2)
        yield lambda path: f"s3://{KEY}:{SECRET}@{bucket}/{path}{query}"
    finally:
        server.kill()
        server.wait()
