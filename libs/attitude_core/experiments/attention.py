"""The first paper's Section 9: how much attention each group of terms gets, in neutral contexts and in the others."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from attitude_core.arrays import ranges
from attitude_core.errors import AttitudesError
from attitude_core.experiments.grid import Grid
from attitude_core.experiments.results import MODEL, RECORD
from attitude_core.models.pipeline import Pipeline
from attitude_core.morphology.analyzer import fold
from attitude_core.papers.attention import attend
from attitude_core.papers.contexts import PARTS_OF_SPEECH
from attitude_core.papers.corpus import load_corpus
from attitude_core.papers.encoders import encoder_class
from attitude_core.papers.saved import Saved
from attitude_core.papers.scoring import PairwiseModel
from attitude_core.records import Article
from attitude_core.sources.corpora.rusentilex import read_rusentilex
from attitude_core.splits import RUSENTREL_SPLITS

GROUPS = ("frames", "nouns", "prep", "sentiment", "verbs")
INVENTED = (
    "Вчера Франция резко осудила новые планы, которые Турция обнародовала в мае.",
    "По словам дипломатов, Канада и впредь будет поддерживать Норвегию в этом споре.",
    "В четверг Италия и Испания представили доклад о ценах на зерно.",
)


class WeighedSentence(NamedTuple):
    model: str
    terms: list[str]
    frames: list[bool]
    weights: list[float]


def attentive_models(grid: Grid) -> dict[str, Saved]:
    """Those that the paper analyses: 3-scale, on the fixed split. They are taken from the grid's first table."""
    folders = {
        trial.name.removeprefix(f"{trial.table}-").removesuffix("-test"): grid.out / trial.name
        for trial in grid.trials()
        if grid.task == "attitudes"
        and trial.table == next(iter(grid.tables))
        and (trial.settings.scale, trial.settings.split) == (3, "test")
        and encoder_class(trial.settings.encoder).attentive
    }
    models = {name: Saved.load(folder / MODEL) for name, folder in folders.items() if (folder / RECORD).exists()}
    if not models:
        raise AttitudesError(
            f"{grid.out} has no finished run of an attentive encoder with scale 3 and split test. Train the grid "
            "first; with `--out` it is trained even where its results are already listed."
        )
    return models


def term_groups(terms: np.ndarray, in_lexicon: np.ndarray) -> dict[str, np.ndarray]:
    """Which TERM records each group has. `in_lexicon` says of each word whether RuSentiLex lists it."""

    def tagged(*tags: str) -> np.ndarray:
        return np.isin(terms["tag"], [PARTS_OF_SPEECH.index(tag) for tag in tags])

    listed = in_lexicon[terms["word"]] & ~terms["frame"]
    found = (terms["frame"], tagged("NOUN") & ~listed, tagged("PREP"), listed, tagged("VERB", "INFN") & ~listed)
    return dict(zip(GROUPS, found, strict=True))


def group_weights(grid: Grid, models: Mapping[str, Saved]) -> pd.DataFrame:
    """A row for each model and context of RuSentRel's test part: whether it is neutral, and each group's weight."""
    lexicon, frames = {fold(word.text) for word in read_rusentilex()}, []
    limits = {(model.network.sizes.most_terms, model.network.sizes.most_apart): model for model in models.values()}
    corpora = {key: load_corpus(grid.features, model.network.sizes, None, grid.out) for key, model in limits.items()}
    for name, model in models.items():
        corpus = corpora[model.network.sizes.most_terms, model.network.sizes.most_apart]
        pairs = corpus.table.pairs[[p for n in RUSENTREL_SPLITS["test"] for p in corpus.documents[n].pairs.values()]]
        neutral = np.repeat(pairs["label"] == 0, pairs["count"])
        in_lexicon = np.array([word in lexicon for word in corpus.table.words])
        for places, terms, weights in attend(model, corpus.table, ranges(pairs["first"], pairs["count"])):
            sums = {group: (weights * member).sum(axis=1) for group, member in term_groups(terms, in_lexicon).items()}
            frames.append(pd.DataFrame({"model": name, "neutral": neutral[places], **sums}))
    return pd.concat(frames, ignore_index=True)


def group_statistics(weights: pd.DataFrame) -> pd.DataFrame:
    """Formulas 16 and 17: the Kolmogorov-Smirnov statistic, and sentiment contexts' mean less neutral ones'."""
    rows = []
    for model, contexts in weights.groupby("model", sort=False):
        for group in GROUPS:
            sentiment, neutral = contexts[group][~contexts["neutral"]], contexts[group][contexts["neutral"]]
            ks = ks_2samp(sentiment, neutral, method="asymp").statistic
            rows.append((model, group, ks, sentiment.mean() - neutral.mean(), sentiment.mean(), neutral.mean()))
    return pd.DataFrame(rows, columns=["model", "group", "ks", "difference", "sentiment_mean", "neutral_mean"])


def weigh_sentences(models: Mapping[str, Saved], texts: Sequence[str] = INVENTED) -> list[WeighedSentence]:
    """Each model's attention over each text, for the first pair of names in it."""
    readers, found = {name: PairwiseModel(model) for name, model in models.items()}, []
    for text, doc in zip(texts, Pipeline(syntax=False)([Article(text=text) for text in texts]), strict=True):
        for name, reader in readers.items():
            table = reader.contexts(doc.terms(names_only=True))[0]
            if not len(table.contexts):
                raise AttitudesError(f"{text[:80]!r} has no two names close enough to make a context.")
            _, [terms], [weights] = next(attend(reader.saved, table, np.arange(1)))
            terms, weights = (values[: table.contexts["length"][0]] for values in (terms, weights))
            words = [table.words[word] for word in terms["word"]]
            found.append(WeighedSentence(name, words, terms["frame"].tolist(), weights.tolist()))
    return found
