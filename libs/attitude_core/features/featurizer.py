"""Feature rows for labelled documents, with the names that their corpus left unmarked found and masked too."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from attitude_core.entities.tagger import Tagger
from attitude_core.features.rows import document_rows, tokenize_sentence
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.text.frames import Matcher

_DOCUMENTS_AT_ONCE = 200


def feature_rows(
    corpus: str, documents: Sequence[LabelledDocument], tagger: Tagger, frames: Matcher[Frame] | None = None
) -> Iterator[dict[str, Any]]:
    for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
        batch = documents[start : start + _DOCUMENTS_AT_ONCE]
        tokens = [tokenize_sentence(sentence) for document in batch for sentence in document.sentences]
        tagged = zip(tokens, tagger.mentions(tokens), strict=True)
        for document in batch:
            yield from document_rows(corpus, document, list(islice(tagged, len(document.sentences))), frames)
