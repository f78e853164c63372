"""The MLflow wrapper. It is logged as code, so loading a model unpickles nothing."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel, PythonModelContext

from attitude_core.models.extractor import Extractor
from attitude_core.records import Article, Attitude, Span

_SPANS = [name for name, kind in Attitude.__annotations__.items() if kind == Span | None]


class AttitudesModel(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        self._extractor = Extractor.load(Path(context.artifacts["bundle"]))

    def predict(self, context: PythonModelContext, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        """Columns `title` and `text` in; `entities`, `attitudes`, `sentiments` and `error` out."""
        fields = model_input.reindex(columns=list(Article._fields))
        # A null arrives from Spark as NaN.
        articles = [
            Article(*(cell if isinstance(cell, str) else "" for cell in row)) for row in fields.itertuples(index=False)
        ]
        results: list[Any] = [{"error": "", **result} for result in self._extractor.extract(articles)]
        for attitude in (attitude for result in results for attitude in result["attitudes"]):
            # MLflow's `spark_udf` fails on a null struct, so a span that is missing has nulls for its fields.
            attitude |= {name: dict.fromkeys(Span.__annotations__) for name in _SPANS if attitude[name] is None}
        return pd.DataFrame(results, columns=["entities", "attitudes", "sentiments", "error"], index=model_input.index)


set_model(AttitudesModel())
