"""Articles in; entities, attitudes and sentiments out, with their evidence."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from threading import Lock

from attitude_core.errors import AttitudesError
from attitude_core.extras import naming_extras
from attitude_core.garbage import gc_paused
from attitude_core.models.background import listed_signs
from attitude_core.models.findings import results
from attitude_core.models.loading import load_predictor
from attitude_core.models.pipeline import Pipeline, article_batches, tokenized
from attitude_core.models.prediction import Predictor
from attitude_core.nn import bundle
from attitude_core.nn.terms import join
from attitude_core.records import Article, Result, failure
from attitude_core.sources.objects import News, as_articles
from attitude_core.supervision.pairs import Names, Pair, PairList

_one_at_a_time = Lock()  # The tables of words are shared by all of a process's threads and extractors.


class Extractor:
    def __init__(self, model: Predictor, background: Sequence[Pair] = ()) -> None:
        self._model, self.thresholds, self._pipeline = model, model.thresholds, Pipeline(model.syntax)
        self._background = PairList(background, Names()) if background else None

    @classmethod
    @naming_extras()
    def load(
        cls, folder: str | Path | None = None, threads: int = 1, device: str = "cpu", background: Sequence[Pair] = ()
    ) -> "Extractor":
        """`folder` is anything that `--model` takes.

        `device` is for the attitude model, such as "cuda:0". Names and syntax are always found on the CPU.
        """
        if not isinstance(folder, str | Path | None):
            raise AttitudesError(f"The model is {folder!r:.60}. Give a folder, an MLflow URI, 'accurate' or None.")
        # The registry is in a higher layer, as it knows MLflow.
        folder = Path(import_module("attitude_core.tracking.registry").resolve_model(folder and str(folder)))
        if background:
            bundle.check_takes_background(folder)
        return cls(load_predictor(folder, device, threads), background)

    def extract(self, articles: News, weak: bool = False) -> list[Result]:
        """A result for each article, in order. One that can't be scored gets an `error`.

        With `weak`, a result also has the findings below the model's thresholds, in lists of their own.
        """
        batches = article_batches(as_articles(articles))
        with _one_at_a_time, gc_paused():
            return [result for batch in batches for result in self._extract_safely(batch, weak)]

    def _extract_safely(self, articles: Sequence[Article], weak: bool) -> list[Result]:
        try:
            docs = self._pipeline.annotate(tokenized(articles))
            terms = join([doc.terms(names_only=not self._model.syntax) for doc in docs])
            entities = [entity for doc in docs for entity in doc.entities]
            background = partial(listed_signs, self._background, entities) if self._background else None
            return results(docs, terms, self._model.predict(terms, background), self._model.thresholds, weak)
        except (ArithmeticError, LookupError, ValueError, TypeError) as error:
            # A fault of ours on one strange text must not cost the archive. Faults of the machine still propagate.
            if len(articles) > 1:
                return [result for article in articles for result in self._extract_safely([article], weak)]
            return [failure(f"internal error: {error!r}")]
