"""The corpus `taught`: sentences of raw news, with a teacher's sentiment toward each name and each described person."""

import random
from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch

from attitude_core.config import TeacherConfig, TrainConfig
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import FRAME_SIGNS, UNKNOWN_SIGN, Example
from attitude_core.features.table import read_rows
from attitude_core.features.terms import NO_ENTITY, Terms, sentence_of, term_starts
from attitude_core.models.reader import Analysis, analyse, batches
from attitude_core.models.tagger import Tagger
from attitude_core.models.teacher import Question, Teacher, question
from attitude_core.progress import progress
from attitude_core.records import Article
from attitude_core.sources.corpora.folder import data_folder
from attitude_core.sources.news import Document, ReadOptions, list_files, read_file
from attitude_core.text.forms import dictionary_forms
from attitude_core.text.mentions import written

TAUGHT = "taught"
_LENGTHS = range(6, 46)  # terms


def taught_examples(config: TrainConfig) -> list[Example]:
    if not config.teacher:
        raise AttitudesError(f"The corpus `{TAUGHT}` is labelled by a `teacher`, and the config has none.")
    sentences = list(_sentences(config.teacher, random.Random(config.seed)))
    if not sentences:
        raise AttitudesError(f"{config.teacher.news} holds no Russian sentence with a name.")
    torch.manual_seed(config.seed)
    teacher = Teacher(config.teacher)
    teacher.learn(read_rows(config.features, config.teacher.corpus), config.seed)
    answers = teacher.answer([asked for _, asked in sentences])
    return [
        Example(str(n), terms, [], {}, {}, np.full((len(terms.codes), len(FRAME_SIGNS)), UNKNOWN_SIGN, np.int8), tones)
        for n, ((terms, _), tones) in enumerate(zip(sentences, answers, strict=True))
    ]


def _sentences(config: TeacherConfig, shuffler: random.Random) -> Iterator[tuple[Terms, Question]]:
    news = config.news.replace("$ATTITUDES_DATA", str(data_folder()))
    records = (r for file in list_files([news]) for r in read_file(file, ReadOptions()))
    documents = islice((record for record in records if isinstance(record, Document)), config.articles)
    articles, tagger = [Article(document.title, document.text) for document in documents], Tagger()
    with progress("teacher: finding names", len(articles)) as advance:
        for batch in batches(articles):
            for document in analyse(tagger, batch):
                if isinstance(document, Analysis):
                    yield from _some_sentences(document, config.sentences_per_article, shuffler)
            advance(len(batch))


def _some_sentences(document: Analysis, count: int, shuffler: random.Random) -> Iterator[tuple[Terms, Question]]:
    terms, names = document.terms, {mention.first: mention for mention in document.mentions}
    starts = term_starts(len(document.tokens.words), document.mentions).tolist()
    spans = [terms.bounds[number : number + 2].tolist() for number in np.unique(sentence_of(terms, terms.places))]
    spans = [(first, stop) for first, stop in spans if stop - first in _LENGTHS]
    for first, stop in shuffler.sample(spans, min(count, len(spans))):
        own = starts[first:stop]
        words = [written(document.tokens, names[at]) if at in names else document.tokens.words[at] for at in own]
        places = [place for place, at in enumerate(own) if at in names or _is_animate(words[place])]
        masked = Terms(
            terms.codes[first:stop], np.array([0, len(own)]), np.array(places), np.full(len(places), NO_ENTITY)
        )
        yield masked, question(words, places)


def _is_animate(word: str) -> bool:
    return word.islower() and any({"NOUN", "anim"} <= form.grammemes for form in dictionary_forms(word)[:1])
