"""How good the labels of `collect` are.

python -m benchmarks.rules agreement         the published rule against RuAttitudes' labels
python -m benchmarks.rules titles FILE       RuAttitudes' titles as a raw archive
python -m benchmarks.rules sample CORPUS     random titles with their labels, to be judged
"""

import random
from collections import Counter
from pathlib import Path

import typer

from attitude_core.entities.mentions import Mention
from attitude_core.io.location import Location
from attitude_core.sources.corpora.collected import Corpus
from attitude_core.sources.corpora.ruattitudes import read_ruattitudes
from attitude_core.sources.corpora.rusentiframes import read_frames
from attitude_core.supervision.titles import paper_label, paper_rule, polar_matcher
from benchmarks.synthetic import write_news

app = typer.Typer()


def count_agreement() -> Counter[str]:
    """Of the `published` attitudes of titles, those on which the rule `fires`, and those where it `agrees`."""
    frames = polar_matcher(read_frames())
    counts: Counter[str] = Counter()
    for document in read_ruattitudes():
        text, marked = document.sentences[0].text, sorted(document.sentences[0].mentions)
        mentions = [Mention(text.count(" ", 0, m.start), text.count(" ", 0, m.end) + 1, m.type) for m in marked]
        labels: dict[tuple[str, str], str] = {}
        for left, entries in paper_rule(text.split(" "), mentions, frames):
            labels.setdefault((marked[left].entity, marked[left + 1].entity), paper_label(entries))
        for pair, label in document.attitudes.items():
            if {mention.entity for mention in marked}.issuperset(pair):
                counts.update(published=1, fires=int(pair in labels), agrees=int(labels.get(pair) == label))
    return counts


@app.command()
def agreement() -> None:
    counts = count_agreement()
    print(f"fires on {counts['fires']:,} of {counts['published']:,}: {counts['fires'] / counts['published']:.1%}")
    print(f"agrees on {counts['agrees']:,} of those: {counts['agrees'] / counts['fires']:.1%}")


@app.command()
def titles(file: Path) -> None:
    write_news(file, ({"title": document.sentences[0].text, "text": ""} for document in read_ruattitudes()))


@app.command()
def sample(corpus: str, size: int = 100, seed: int = 0) -> None:
    rows = sorted(Corpus.open(Location.parse(corpus)).rows(), key=lambda row: row["doc_id"])
    for number, row in enumerate(random.Random(seed).sample(rows, min(size, len(rows))), 1):
        labels = "; ".join(f"{a['subject']} → {a['object']} {a['label']}" for a in row["attitudes"])
        print(number, row["sentences"][0]["text"], labels, sep="\t")


if __name__ == "__main__":
    app()
