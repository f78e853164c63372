"""Creating an object only if there is none. Arrow has no such write, so it goes through the cloud's own client."""

from contextlib import closing
from typing import Any
from urllib.parse import quote

from attitude_core.io.location import Location

_TAKEN = (409, 412)


def create_once(target: Location, content: bytes) -> None:
    """Of several writers, one has its content kept. Each learns which by reading it, as a retry may hide a success."""
    bucket, _, key = target.path.partition("/")
    # The arguments that the file system was made with, which Arrow gives only to pickle.
    [settings] = target.filesystem.__reduce__()[1]
    {"s3": _create_on_s3, "gcs": _create_on_gcs}[target.filesystem.type_name](settings, bucket, key, content)


def _endpoint(settings: dict[str, Any]) -> str | None:
    address = settings["endpoint_override"] or None
    return f"{settings['scheme'] or 'https'}://{address}" if address and "://" not in address else address


def _create_on_s3(settings: dict[str, Any], bucket: str, key: str, content: bytes) -> None:
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.session import Session

    try:
        client = Session().create_client(
            "s3",
            region_name=settings["region"] or None,
            endpoint_url=_endpoint(settings),
            aws_access_key_id=settings["access_key"] or None,
            aws_secret_access_key=settings["secret_key"] or None,
            aws_session_token=settings["session_token"] or None,
            config=Config(request_checksum_calculation="when_required"),  # not every S3 server knows the newer ones
        )
        with closing(client):
            client.put_object(Bucket=bucket, Key=key, Body=content, IfNoneMatch="*")
    except (BotoCoreError, ClientError) as error:
        if not isinstance(error, ClientError) or error.response["ResponseMetadata"]["HTTPStatusCode"] not in _TAKEN:
            raise OSError(f"Can't write {bucket}/{key}: {error}") from error


def _create_on_gcs(settings: dict[str, Any], bucket: str, key: str, content: bytes) -> None:
    import google.auth
    from google.auth.credentials import AnonymousCredentials
    from google.auth.exceptions import GoogleAuthError
    from google.auth.transport.requests import AuthorizedSession

    url = f"{_endpoint(settings) or 'https://storage.googleapis.com'}/upload/storage/v1/b/{quote(bucket)}/o"
    query = {"uploadType": "media", "name": key, "ifGenerationMatch": "0"}
    try:
        scopes = ["https://www.googleapis.com/auth/devstorage.read_write"]
        credentials = AnonymousCredentials() if settings["anonymous"] else google.auth.default(scopes)[0]
        with AuthorizedSession(credentials) as session:
            response = session.post(url, content, params=query, headers={"Content-Type": "text/plain"})
    except GoogleAuthError as error:
        raise OSError(f"Can't write {bucket}/{key}: {error}") from error
    if response.status_code not in _TAKEN:
        response.raise_for_status()
