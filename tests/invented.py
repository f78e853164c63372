"""Invented sentences and documents with labels, for the tests of featurizing and training."""

import json
import re

import pyarrow.parquet as pq

from attitude_core.features import table
from attitude_core.features.featurizer import feature_table
from attitude_core.labelling import notation
from attitude_core.records import Article
from attitude_core.sources.corpora.labelled import LabelledDocument, LabelledMention, LabelledSentence
from attitude_core.sources.corpora.news import LabelledArticle

TYPES = {"{": "PER", "[": "LOC", "<": "ORG"}
SIGNS = {"+": "pos", "-": "neg"}
TINY = {
    "width": 24,
    "dropout": 0,
    "vector_dropout": 0,
    "encoders": [{"type": "convolutions", "dilations": [1]}, {"type": "arcs"}],
    "heads": {"attitudes": {"type": "cues", "size": 16}, "sentiment": {"type": "tones"}},
}


def marked(name, line):
    """`{a Петров} осудил [b Чили] в <c ООН>. => a-b b-` says that a is against b, and that b is in a bad light."""
    line, _, labels = line.partition(" =>")
    text, mentions = "", []
    for plain, opening, entity, words in re.findall(r"([^{\[<]+)|([{\[<])(\w) (.+?)[}\]>]", line):
        if words:
            mentions.append(LabelledMention(len(text), len(text) + len(words), TYPES[opening], entity))
        text += plain + words
    attitudes = {(label[0], label[2]): SIGNS[label[1]] for label in labels.split() if len(label) == 3}
    tones = {label[0]: SIGNS[label[1]] for label in labels.split() if len(label) == 2}
    neutral = {mention.entity: "neu" for mention in mentions}
    return LabelledDocument(name, [LabelledSentence(text, mentions)], attitudes, neutral | tones)


def labelled(text, labels="", title="", name="1"):
    """`labels` are in the notation of docs/guide.md."""
    article = Article(title, text)
    [own] = notation.parse([f"# {name}", *labels.split("\n")], {name: article}, "invented")
    return LabelledArticle(name, article, own)


def story(number):
    """The verb decides the label, and in every other story the subject is a pronoun."""
    verb, label = [("осудила", "neg criticise"), ("поддержала", "pos support"), ("посетила", "")][number % 3]
    text, way = (f"Норвегия {verb} Колумбию {number} раз.", "name")
    if number % 2:
        text, way = f"Норвегия провела {number} выборов. Она {verb} Колумбию.", "pronoun:Она"
    sentence = 1 + number % 2
    lines = f'A = Норвегия\nB = Колумбию\n{sentence} A > B {label} {way} name "{verb}"\ntone B {label[:3]} {sentence}'
    return labelled(text, lines if label else "", name=str(number))


def write_features(folder, pipeline, frames=None, **corpora):
    folder.mkdir(exist_ok=True)
    counts = {}
    for name, documents in corpora.items():
        rows = feature_table(name, list(documents), pipeline, frames)
        pq.write_table(rows, folder / f"part-{name}.parquet")
        counts[name] = len(rows)
    manifest = {"format_version": table.FORMAT_VERSION, "id": "1", "corpora": counts}
    (folder / table.MANIFEST).write_text(json.dumps(manifest))
    return folder
