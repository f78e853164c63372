"""Keeping the credentials in a URI out of stores, messages and exports."""

import re
from typing import Annotated

from pydantic import AfterValidator

# A port is no password. Azure, which format 1 may name, writes its container before the @.
_LOGIN = re.compile(r"(?<=://)([^\s/@:]*):(?!\d{1,5}/)[^\s@]*@")
_SETTINGS = re.compile(r"\b((?:s3[an]?|gc?s|abfss?|hdfs)://[^\n]*?)\?(\w+=[^\s'\"]*[^\s'\".,:])")
_HARMLESS = re.compile(r"(region|scheme|endpoint_override|allow_bucket_\w+|enable_tls|project_id|retry_limit_\w+)=")


def without_secrets(text: str) -> str:
    """Every URI in the text loses its login, and all of its settings but those known to be harmless."""

    def harmless(uri: re.Match[str]) -> str:
        settings = "&".join(filter(_HARMLESS.match, uri[2].split("&")))
        return f"{uri[1]}?{settings}" if settings else uri[1]

    def container(login: re.Match[str]) -> str:
        return f"{login[1]}@" if login[1] and text.endswith(("abfs://", "abfss://"), 0, login.start()) else ""

    return _SETTINGS.sub(harmless, _LOGIN.sub(container, text)) if "://" in text else text


# A field of a saved record. It is cleaned on reading too, since earlier releases saved URIs as they were given.
PublicText = Annotated[str, AfterValidator(without_secrets)]
