"""What to tell a user whose install lacks one of the extras in setup.py."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from attitude_core.errors import AttitudesError

# For each module, the extra to suggest. `train` includes `accurate` and `mlflow`.
EXTRA_OF = {
    **dict.fromkeys("torch safetensors onnx onnx_ir onnxscript gensim matplotlib scipy sklearn".split(), "train"),
    **dict.fromkeys(("flaml", "lightgbm", "xgboost"), "research"),
    "transformers": "accurate",
    "mlflow": "mlflow",
    "crowdkit": "labelling",
}
_OTHER_WAYS = {
    "torch": " For `--model accurate`, the smaller extra `accurate` is enough.",
    "mlflow": " `attitudes train` runs without it under --no-track.",
}


def missing_extra(error: str) -> str | None:
    """It takes the error's text, as that is all that comes back from a Spark worker."""
    found = re.search(r"No module named '(\w+)'", error)
    if not found or not (extra := EXTRA_OF.get(module := found[1])):
        return None
    return (
        f"This needs {module}, which comes with the extra `{extra}`. "
        f'In the checkout of attitudes, run `pip install ".[{extra}]"`.{_OTHER_WAYS.get(module, "")}'
    )


@contextmanager
def naming_extras() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if advice := missing_extra(str(error)):
            raise AttitudesError(advice) from None
        raise
