"""The sentences of an archive that are worth labelling, each with the entity or the pair to ask about."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from attitude_core.entities.tagger import Tagger
from attitude_core.labelling.items import Item, Kind, Target
from attitude_core.labelling.selection import RankedItem
from attitude_core.models.model import Model, predict
from attitude_core.models.pipeline import Analysis, analyse, batches
from attitude_core.nn.terms import sentence_of
from attitude_core.progress import progress
from attitude_core.records import Article
from attitude_core.sources.corpora.rusentilex import SentimentWord
from attitude_core.sources.news import Document, ReadOptions, list_files, read_file
from attitude_core.text.frames import Matcher

_DOCUMENTS_AT_ONCE = 50
_SHORTEST, _LONGEST = 4, 100  # tokens: a caption says too little, and a list is too much to judge
_PER_SENTENCE = 4  # targets offered, of which the balance picks one

_Key = tuple[int, tuple[int, ...]]  # a sentence, and its entity or its two entities in ascending order


class Finder:
    """With a lexicon, it offers sentences that hold one of its words, at random. Without, the model's doubts first."""

    def __init__(self, kind: Kind, model: Path, lexicon: Sequence[SentimentWord] | None, seed: int = 0) -> None:
        self._kind, self._random = kind, random.Random(seed)
        self._model, self._tagger = Model.load(model), Tagger()
        self._lexicon = None if lexicon is None else Matcher((word.text, word) for word in lexicon if word.sign)
        self.counts: Counter[str] = Counter()

    def candidates(self, inputs: Sequence[str], reading: ReadOptions) -> Iterator[RankedItem]:
        files = list(list_files(inputs))
        with progress("files read", len(files)) as advance:
            for file in files:
                records = read_file(file, reading)
                while chunk := list(islice(records, _DOCUMENTS_AT_ONCE)):
                    documents = [record for record in chunk if isinstance(record, Document)]
                    articles = [Article(document.title, document.text) for document in documents]
                    analyses = (analysis for batch in batches(articles) for analysis in analyse(self._tagger, batch))
                    self.counts["records"] += len(chunk)
                    for document, analysis in zip(documents, analyses, strict=True):
                        if isinstance(analysis, Analysis):
                            self.counts["documents"] += 1
                            yield from self._of_document(document, analysis)
                    advance(0)
                advance(1)

    def _of_document(self, document: Document, analysis: Analysis) -> Iterator[RankedItem]:
        tokens, terms = analysis.tokens, analysis.terms
        article = hashlib.sha256(document.doc_id.encode()).hexdigest()[:16]
        sentences, entities = sentence_of(terms, terms.places).tolist(), terms.entities.tolist()
        mentions = defaultdict(list)
        for mention, sentence, entity in zip(analysis.mentions, sentences, entities, strict=True):
            mentions[sentence, entity].append(mention)
        options = defaultdict(list)
        for (sentence, chosen), margin in self._margins(analysis, sentences, entities).items():
            options[sentence].append((margin, chosen))

        for sentence, ranked in options.items():
            first, stop = tokens.bounds[sentence : sentence + 2].tolist()
            if not _SHORTEST <= stop - first <= _LONGEST:
                continue
            if self._lexicon:
                if not (charged := _charged_tokens(self._lexicon, analysis, first, stop)):
                    continue
                ranked = [
                    (self._lot([mentions[sentence, entity][0].first for entity in chosen], charged), chosen)
                    for _, chosen in ranked
                ]
            span = tokens.span(first, stop)
            for rank, chosen in sorted(ranked)[:_PER_SENTENCE]:
                targets = []
                for entity in chosen:
                    places = (tokens.span(mention.first, mention.stop) for mention in mentions[sentence, entity])
                    spans = tuple((place["start"] - span["start"], place["end"] - span["start"]) for place in places)
                    targets.append(Target(*analysis.entities[entity][:2], spans))
                targets.sort(key=lambda target: target.spans)
                yield RankedItem(rank, Item(span["text"], tuple(targets), document.source or "", article))

    def _margins(self, analysis: Analysis, sentences: list[int], entities: list[int]) -> dict[_Key, float]:
        """For all that the model can score, how far its likeliest label leads the next."""
        found = predict(self._model.network, analysis.terms)
        if self._kind is Kind.SENTIMENT:
            chances, groups = found.mentions, np.arange(len(entities))[:, None]
        else:
            chances, groups = found.pairs, np.stack([found.subjects, found.objects], axis=1)
        ordered = np.sort(np.column_stack([chances, 1 - chances.sum(axis=1)]), axis=1)
        margins: dict[_Key, float] = {}
        for group, margin in zip(groups.tolist(), (ordered[:, -1] - ordered[:, -2]).tolist(), strict=True):
            key = sentences[group[0]], tuple(sorted(entities[mention] for mention in group))
            margins[key] = min(margin, margins.get(key, 1.0))
        return margins

    def _lot(self, names: list[int], charged: list[int]) -> float:
        """Most pairs in a sentence are bystanders, so those with a word of the lexicon between them go first."""
        return self._random.random() - any(min(names) < at < max(names) for at in charged)


def _charged_tokens(lexicon: Matcher[SentimentWord], analysis: Analysis, first: int, stop: int) -> list[int]:
    words = analysis.tokens.words[first:stop]
    for mention in analysis.mentions:  # "Победа" in an airline's name is no praise
        if first <= mention.first < stop:
            words[mention.first - first : mention.stop - first] = [""] * (mention.stop - mention.first)
    return [first + entry.first for entry in lexicon.find(words)]
