"""The corpus `taught`: sentences of raw news, with a teacher's chances for every pair, name and described person."""

import random
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from attitude_core.config import TeacherConfig
from attitude_core.entities.tagger import Tagger
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import FRAME_SIGNS, UNKNOWN_SIGN, Example, Lesson
from attitude_core.models.model import predict
from attitude_core.models.pipeline import Analysis, analyse, batches
from attitude_core.models.scorer import worded_terms
from attitude_core.morphology.forms import dictionary_forms
from attitude_core.nn.inference import freeze
from attitude_core.nn.network import Network
from attitude_core.nn.terms import NO_ENTITY, Terms, join, select, sentence_of
from attitude_core.progress import progress
from attitude_core.records import Article
from attitude_core.sources.corpora.folder import data_folder
from attitude_core.sources.news import ReadOptions, read_documents

TAUGHT = "taught"
_FILE = "taught.parquet"
_LENGTHS = range(4, 51)  # terms
_RANDOM_SHARE = 0.15
_SENTENCES_AT_ONCE = 200


def teach(config: TeacherConfig, pupil: Network, teachers: Callable[[], list[Network]], folder: Path) -> None:
    """Teachers are slow, so they mostly get the sentences in which the pupil sees something."""
    candidates = sorted(_candidates(config, pupil), key=lambda candidate: -candidate[0])
    if not candidates:
        raise AttitudesError(f"{config.news} holds no Russian sentence with a name.")
    surest = round(config.sentences * (1 - _RANDOM_SHARE))
    rest = candidates[surest:]
    chosen = candidates[:surest] + random.Random(0).sample(rest, min(len(rest), config.sentences - surest))
    networks = teachers()  # only now, since they may take hours to train
    rows: list[dict[str, np.ndarray]] = []
    with progress("teacher: labelling", len(chosen)) as advance:
        for start in range(0, len(chosen), _SENTENCES_AT_ONCE):
            sentences = [_with_described_people(terms) for _, terms in chosen[start : start + _SENTENCES_AT_ONCE]]
            rows += _labelled(networks, sentences)
            advance(len(sentences))
    pq.write_table(pa.Table.from_pylist(rows), folder / _FILE)


def load(folder: Path) -> list[Example]:
    found = []
    for number, row in enumerate(pq.read_table(folder / _FILE).to_pylist()):
        codes, places, entities = (np.array(row[name], int) for name in ("codes", "places", "entities"))
        lesson = Lesson(*(np.array(row[name], np.float32).reshape(-1, 2) for name in Lesson._fields))
        signs = np.full((len(codes), len(FRAME_SIGNS)), UNKNOWN_SIGN, np.int8)
        found.append(
            Example(str(number), Terms(codes, np.array([0, len(codes)]), places, entities), [], {}, {}, signs, lesson)
        )
    return found


def _labelled(teachers: list[Network], sentences: list[Terms]) -> Iterator[dict[str, np.ndarray]]:
    joined, firsts = join(sentences), np.cumsum([len(terms.places) for terms in sentences])[:-1]
    found = [predict(teacher, joined) for teacher in teachers]
    first_pairs = np.minimum(found[0].subjects, found[0].objects).searchsorted(firsts)
    pairs = np.split(np.mean([own.pairs for own in found], axis=0), first_pairs)
    mentions = np.split(np.mean([own.mentions for own in found], axis=0), firsts)
    for terms, own_pairs, own_mentions in zip(sentences, pairs, mentions, strict=True):
        chances = {"pairs": own_pairs.ravel(), "mentions": own_mentions.ravel()}
        yield {"codes": terms.codes, "places": terms.places, "entities": terms.entities, **chances}


def _candidates(config: TeacherConfig, pupil: Network) -> Iterator[tuple[float, Terms]]:
    """Each different sentence with a name, and the pupil's highest chance in it."""
    news = config.news.replace("$ATTITUDES_DATA", str(data_folder()))
    documents = islice(read_documents(news, ReadOptions()), config.articles)
    articles, tagger = [Article(document.title, document.text) for document in documents], Tagger()
    frozen, met = freeze(pupil), set()
    with progress("teacher: choosing sentences", len(articles)) as advance:
        for batch in batches(articles):
            if analyses := [analysis for analysis in analyse(tagger, batch) if isinstance(analysis, Analysis)]:
                terms = join([worded_terms(analysis) for analysis in analyses])
                found, sentences = predict(pupil, terms, frozen), sentence_of(terms, terms.places)
                chances = np.zeros(len(terms.bounds) - 1)
                np.maximum.at(chances, sentences[found.subjects], found.pairs.max(axis=1))
                np.maximum.at(chances, sentences, found.mentions.max(axis=1) ** 4)  # only a strong tone competes
                for number in np.unique(sentences):
                    own, _ = select(terms, np.array([number]))
                    if len(own.codes) in _LENGTHS and own.codes.tobytes() not in met:
                        met.add(own.codes.tobytes())
                        entities = np.unique(own.entities, return_inverse=True)[1]
                        yield chances.item(number), own._replace(entities=entities)
            advance(len(batch))


def _with_described_people(sentence: Terms) -> Terms:
    """RuSentNE also asks how "террористы" or "врач" is portrayed."""
    assert sentence.words is not None
    entities = {place: NO_ENTITY for place, word in enumerate(sentence.words) if _is_animate(word)}
    entities |= zip(sentence.places.tolist(), sentence.entities.tolist(), strict=True)
    places, numbers = np.array(sorted(entities.items())).T
    return sentence._replace(places=places, entities=numbers)


def _is_animate(word: str) -> bool:
    return word.islower() and any({"NOUN", "anim"} <= form.grammemes for form in dictionary_forms(word)[:1])
