"""The sentences of an archive that are worth labelling, each with the entity or the pair to ask about."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from attitude_core.devices import training_device
from attitude_core.entities.linking import NAME_FORMS
from attitude_core.io.batching import batched_by_size
from attitude_core.labelling.items import Item, Kind, Target
from attitude_core.labelling.selection import RankedItem
from attitude_core.models.doc import Doc
from attitude_core.models.pipeline import Pipeline
from attitude_core.models.torch_model import TorchModel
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
        self._model = TorchModel.load(model).for_scoring(training_device())
        self._pipeline = Pipeline(self._model.syntax)
        self._lexicon = None if lexicon is None else Matcher((word.text, word) for word in lexicon if word.sign)
        self.counts: Counter[str] = Counter()

    def candidates(self, inputs: Sequence[str], reading: ReadOptions) -> Iterator[RankedItem]:
        files = list(list_files(inputs))
        with progress("files read", len(files)) as advance:
            for file in files:
                for chunk in batched_by_size(read_file(file, reading), lambda _: 1, _DOCUMENTS_AT_ONCE):
                    documents = [record for record in chunk if isinstance(record, Document)]
                    docs = self._pipeline([Article(document.title, document.text) for document in documents])
                    self.counts["records"] += len(chunk)
                    for document, doc in zip(documents, docs, strict=True):
                        if not doc.error:
                            self.counts["documents"] += 1
                            yield from self._of_document(document, doc)
                    advance(0)
                advance(1)

    def _of_document(self, document: Document, doc: Doc) -> Iterator[RankedItem]:
        """A labeller sees one sentence, so only the entities that it names are asked about."""
        tokens, entities = doc.tokens, list(doc.entities)
        article = hashlib.sha256(document.doc_id.encode()).hexdigest()[:16]
        mentions = defaultdict(list)
        for link in (link for link in doc.links if link.form in NAME_FORMS):
            sentence = int(tokens.bounds.searchsorted(link.mention.first, "right")) - 1
            mentions[sentence, doc.entities[link.entity]].append(link.mention)
        options = defaultdict(list)
        for (sentence, chosen), margin in self._margins(doc).items():
            if all((sentence, entity) in mentions for entity in chosen):
                options[sentence].append((margin, chosen))

        for sentence, ranked in options.items():
            first, stop = tokens.bounds[sentence : sentence + 2].tolist()
            if not _SHORTEST <= stop - first <= _LONGEST:
                continue
            if self._lexicon:
                if not (charged := _charged_tokens(self._lexicon, doc, first, stop)):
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
                    targets.append(Target(entities[entity].name, entities[entity].type, spans))
                targets.sort(key=lambda target: target.spans)
                yield RankedItem(rank, Item(span["text"], tuple(targets), document.source or "", article))

    def _margins(self, doc: Doc) -> dict[_Key, float]:
        """For all that the model can score, how far its likeliest label is from an even chance."""
        terms = doc.terms(names_only=not self._model.syntax)
        found = self._model.probabilities(terms, all_pairs=True)
        if self._kind is Kind.SENTIMENT:
            rows, at, values = found.tones[["entity"]], found.tones["term"], found.tones["probabilities"].max(axis=1)
        else:
            rows, values = found.statements[["subject", "object"]], found.statements["probability"]
            at = np.maximum(found.statements["cue_start"], found.statements["subject_term"])
        margins: dict[_Key, float] = {}
        for row, sentence, value in zip(rows.tolist(), terms.sentence_of(at).tolist(), values.tolist(), strict=True):
            key = sentence, tuple(sorted(row))
            margins[key] = min(abs(2 * value - 1), margins.get(key, 1.0))
        return margins

    def _lot(self, names: list[int], charged: list[int]) -> float:
        """Most pairs in a sentence are bystanders, so those with a word of the lexicon between them go first."""
        return self._random.random() - any(min(names) < at < max(names) for at in charged)


def _charged_tokens(lexicon: Matcher[SentimentWord], doc: Doc, first: int, stop: int) -> list[int]:
    words = doc.tokens.words[first:stop]
    for mention, *_ in doc.links:  # "Победа" in an airline's name is no praise
        if first <= mention.first < stop:
            words[mention.first - first : mention.stop - first] = [""] * (mention.stop - mention.first)
    return [first + entry.first for entry in lexicon.find(words)]
