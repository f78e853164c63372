"""RuSentRel's `*.author.txt`: what the author of an article thinks of those named in it."""

from collections.abc import Iterator

from attitude_core.errors import AttitudesError
from attitude_core.sources.corpora.folder import corpus_file, read_text
from attitude_core.sources.corpora.labelled import LabelledDocument, Tone
from attitude_core.sources.corpora.rusentrel import Synonyms, read_rusentrel

_TONES: dict[str, Tone] = {"pos": "pos", "neg": "neg"}


def read_author_opinions() -> Iterator[LabelledDocument]:
    """The articles that have such a file. Every entity that one mentions gets a sentiment, neutral unless listed."""
    folder, synonyms = corpus_file("rusentrel", "synonyms.txt").parent, Synonyms()
    for document in read_rusentrel():
        for path in folder.glob(f"*/art{document.id}.author.txt"):
            listed = {}
            for number, line in enumerate(read_text(path).splitlines(), 1):
                cells = [cell.strip() for cell in line.split(",")]
                if len(cells) > 2 and cells[2] in _TONES:
                    listed[synonyms.entity(cells[1])] = _TONES[cells[2]]
                elif any(cells):
                    raise AttitudesError(f"{path}, line {number}: {line[:80]!r} is not `author, name, pos or neg`.")
            named = [mention.entity for sentence in document.sentences for mention in sentence.mentions]
            yield document._replace(sentiments={entity: listed.get(entity, "neu") for entity in named if entity})
