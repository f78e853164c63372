"""The second paper's baselines. Each gives a label for every example."""

import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from attitude_core.papers.settings import SentimentSettings
from attitude_core.papers.word_states import WordStates
from attitude_core.sources.corpora.rusentilex import read_rusentilex
from attitude_core.text.frames import Matcher


def random_labels(train_labels: Sequence[str], count: int, seed: int) -> list[str]:
    labels: list[str] = np.random.default_rng(seed).choice(sorted(set(train_labels)), count).tolist()
    return labels


def majority_labels(train_labels: Sequence[str], count: int) -> list[str]:
    return [Counter(train_labels).most_common(1)[0][0]] * count


def lexicon_labels(train_labels: Sequence[str], sentences: Sequence[Sequence[str]]) -> list[str]:
    """The sign with more words in the sentence. A tie goes to the corpus's commoner sign.

    A sentence with no such word is neutral, or a tie where the corpus has no neutral class.
    """
    lexicon = Matcher((word.text, word.sign) for word in read_rusentilex() if word.sign)
    counts = Counter(train_labels)
    tie = max(("pos", "neg"), key=counts.__getitem__)
    labels = []
    for sentence in sentences:
        signs = [entry.value for entry in lexicon.find(sentence)]
        undecided = "neu" if counts["neu"] and not signs else tie
        labels.append("pos" if sum(signs) > 0 else "neg" if sum(signs) < 0 else undecided)
    return labels


def automl_labels(
    train_labels: Sequence[str], states: WordStates, learned: np.ndarray, asked: np.ndarray, settings: SentimentSettings
) -> list[str]:
    """FLAML picks a classifier of the aspect's mean vector, judging by a part of the training examples."""

    def means(examples: np.ndarray) -> np.ndarray:
        words = (states.vectors[states.starts[sentence] :][first:stop] for sentence, first, stop in examples)
        return np.array([vectors.mean(axis=0, dtype=np.float32) for vectors in words])

    search = _automl()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # candidates that don't converge simply lose
        search.fit(
            means(learned),
            np.array(train_labels),
            task="classification",
            metric="macro_f1",
            estimator_list=["lgbm", "sgd", "extra_tree"],
            eval_method="holdout",
            split_ratio=0.2,
            # A count of trials, taken in turn, repeats for a seed. A time budget does not.
            max_iter=settings.automl_trials,
            learner_selector="roundrobin",
            seed=settings.seed,
            n_jobs=1,
            mlflow_logging=False,
            verbose=0,
        )
        return [str(label) for label in search.predict(means(asked))]


def _automl() -> Any:
    # FLAML starts a Spark session as it is imported, if it can find pyspark. None in `modules` hides a package.
    hidden = {name: sys.modules.get(name) for name in ("pyspark", "pyspark.sql", "mlflow")}
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        from flaml import AutoML

        return AutoML()
    finally:
        for name, module in hidden.items():
            sys.modules.pop(name) if module is None else sys.modules.update({name: module})
