"""Tiny invented corpora, laid out as the public ones are. A verb alone decides each label."""

import json
import random
from itertools import count

import yaml

from attitude_core.features.lexical import frame_matcher
from attitude_core.models.pipeline import Pipeline
from attitude_core.sources.corpora.labelled import LabelledDocument, LabelledMention, LabelledSentence
from attitude_core.sources.corpora.rusentiframes import read_frames
from attitude_core.sources.corpora.rusentrel import read_rusentrel
from attitude_core.splits import RUSENTREL_DOCUMENTS
from tests.invented import write_features as write_corpora

NAMES = ["Озерия", "Горния", "Лесландия", "Степания", "Морения", "Долиния", "Речания", "Холмия"]
VERBS = {"pos": "поддержала", "neg": "осудила", "neu": "упомянула"}
WORDS = {"pos": "прекрасный", "neg": "ужасный", "neu": "вчерашний"}
SMALL = {"word_size": 16, "filters": 16, "lstm_size": 8, "optimizer": "adam", "learning_rate": 0.03, "batch_size": 32}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def write_grid(path, tables, task="attitudes", **settings):
    folder = path.parent
    grid = {"kind": "grid", "name": "tiny", "task": task, "out": str(folder / "out"), "settings": settings}
    return write(path, yaml.safe_dump(grid | {"tables": tables}, sort_keys=False))


def write_data(folder):
    draw = random.Random(0)
    write(folder / "rusentrel/synonyms.txt", "\n".join(NAMES))
    for number in RUSENTREL_DOCUMENTS:
        _write_article(folder / "rusentrel", number, draw.sample(NAMES, len(NAMES)))
    frames = {
        label: {"variants": [verb], "frames": {"polarity": [["a0", "a1", label, 1]]}}
        for label, verb in (("pos", "поддержать"), ("neg", "осудить"))
    }
    write(folder / "rusentiframes/collection.json", json.dumps(frames))
    lexicon = "прекрасный, Adj, прекрасный, positive, opinion\nужасный, Adj, ужасный, negative, opinion\n"
    write(folder / "rusentilex/rusentilex_2017.txt", lexicon)
    header = "sentence\tentity\tentity_tag\tentity_pos_start_rel\tentity_pos_end_rel\tlabel\n"
    for file, names in (("train_data.csv", NAMES[:6]), ("validation_data_labeled.csv", NAMES[4:])):
        rows = (
            f"{name} дала {WORDS[tone]} ответ.\t{name}\tCOUNTRY\t0\t{len(name)}\t{label}\n"
            for name in names
            for tone, label in (("pos", 1), ("neg", -1), ("neu", 0))
        )
        write(folder / "rusentne" / file, header + "".join(rows))


def _write_article(folder, number, names):
    texts, answers = ("test", "etalon") if number >= 46 else ("train", "train")
    lines = [f"{names[2 * n]} вчера {verb} план, как и {names[2 * n + 1]}." for n, verb in enumerate(VERBS.values())]
    text = "\n".join([*lines, f"{names[6]} дала {WORDS['neg']} ответ.", f"{names[7]} дала {WORDS['pos']} ответ."])
    marks = (f"T{n}\tLOC {text.index(name)} {text.index(name) + len(name)}\t{name}\n" for n, name in enumerate(names))
    write(folder / texts / f"art{number}.txt", text)
    write(folder / texts / f"art{number}.ann", "".join(marks))
    opinions = [(names[0], names[1], "pos"), (names[2], names[3], "neg")]
    if number % 2:
        opinions.append((names[6], names[7], "neg"))  # in two sentences, so that no context has it
    write(folder / answers / f"art{number}.opin.txt", "".join(f"{', '.join(o)}, current\n" for o in opinions))
    if number < 3:
        write(folder / texts / f"art{number}.author.txt", f"author, {names[6]}, neg\nauthor, {names[7]}, pos\n")


def write_features(folder):
    """Of the data folder that ATTITUDES_DATA names, with no Spark."""
    frames, ids = frame_matcher(read_frames()), count()
    mentions = [LabelledMention(0, 6, "LOC", "a"), LabelledMention(-7, -1, "LOC", "b")]
    distant = []
    for label in ["pos", "neg"] * 20:
        text = f"Озерия {VERBS[label]} то, что и Горния."
        placed = [m._replace(start=m.start % len(text), end=m.end % len(text)) for m in mentions]
        distant.append(LabelledDocument(str(next(ids)), [LabelledSentence(text, placed)], {("a", "b"): label}, {}))
    write_corpora(folder, Pipeline(), frames, rusentrel=read_rusentrel(), ruattitudes=distant)
