"""The options of every command that reads news, declared once from the fields of `ReadOptions`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from attitude_core.errors import AttitudesError
from attitude_core.sources.options import ReadOptions


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show the command's parameter `reading: ReadOptions` as one option for each field."""

    @wraps(command)
    def wrapper(**arguments: Any) -> None:
        try:
            reading = ReadOptions(**{name: arguments.pop(name) for name in ReadOptions.model_fields})
        except ValidationError as error:
            raise AttitudesError(error.errors()[0]["msg"].removeprefix("Value error, ")) from error
        command(reading=reading, **arguments)

    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "reading"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[field.annotation, typer.Option(help=field.description)],
        )
        for name, field in ReadOptions.model_fields.items()
    ]
    wrapper.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *added]}
    return wrapper
