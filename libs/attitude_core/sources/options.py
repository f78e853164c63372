"""What a user can tell the readers."""

from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, ConfigDict, Field, field_validator

DEFAULT_TIMEZONE = "Europe/Moscow"
DateOrder = Literal["day-first", "month-first"]


def find_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone. Give a name such as Europe/Moscow or UTC.") from None


class ReadOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)  # `--help` builds none

    text_column: str | None = Field(default=None, description="The column with the text, if it has an unusual name.")
    title_column: str | None = Field(default=None, description="The column with the title.")
    url_column: str | None = Field(default=None, description="The column with the document's own URL.")
    date_column: str | None = Field(default=None, description="The column with the date of publication.")
    source_column: str | None = Field(default=None, description="The column with the outlet or channel.")
    id_column: str | None = Field(default=None, description="The column with an id that is unique within a source.")
    timezone: str = Field(default=DEFAULT_TIMEZONE, description="The time zone of dates that name none.")
    encoding: str | None = Field(default=None, description="The encoding of text files. Detected by default.")
    date_order: DateOrder | None = Field(
        default=None,
        description="How to read 01/02/2024, day-first or month-first, where no other date in the file shows it.",
    )
    private_chats: bool = Field(default=False, description="Read a Telegram export's private chats and groups too.")

    @field_validator("timezone")
    @classmethod
    def _check_timezone(cls, name: str) -> str:
        find_zone(name)
        return name

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is not an encoding. Give a name such as utf-8 or cp1251.") from None
        return name
