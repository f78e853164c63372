"""Adapt the bundled model on 1,000 rows of restaurant reviews, with the public corpora and without them.

python -m benchmarks.adaptation
"""

import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_table
from attitude_core.models.pipeline import Pipeline
from attitude_core.models.torch_model import TorchModel
from attitude_core.nn.bundle import DEFAULT_MODEL, model_id
from attitude_core.sources.corpora.answers import ANSWERS, Answer, encode_answers
from attitude_core.sources.corpora.labelled import LabelledMention
from attitude_core.sources.corpora.restaurants import read_restaurants
from attitude_core.training.adaptation import compare
from attitude_core.training.benchmarks import evaluate_rusentne, evaluate_rusentrel

ROWS = 1000
CONFIG = Path(__file__).resolve().parents[1] / "conf" / "adapt.yaml"


def restaurants(part: Literal["train", "test"]) -> list[Answer]:
    """An aspect term is masked as an organisation's name would be. The label "both" has no counterpart here."""
    return [
        Answer.model_validate(
            {"id": str(number), "article": review, "source": "restaurants", "text": text}
            | {"mentions": [LabelledMention(start, end, "ORG", "aspect")], "sentiments": {"aspect": label}}
        )
        for number, (text, start, end, label, review, *_) in enumerate(read_restaurants(part))
        if label != "both"
    ]


def train(corpus: Path, out: Path, environment: dict[str, str]) -> None:
    command = [str(Path(sys.executable).with_name("attitudes")), "train", str(CONFIG), "--no-track"]
    began, used = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([*command, "--features", corpus, "--out", out], env=os.environ | environment, check=True)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    print(f"It took {time.monotonic() - began:.0f} s, and {used:.0f} s of processor time.")


def main() -> None:
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    test = examples(feature_table("", [answer.document() for answer in restaurants("test")], Pipeline()))
    with TemporaryDirectory() as scratch:
        corpus, out = Path(scratch, ANSWERS), Path(scratch, "model")
        corpus.write_bytes(encode_answers(random.Random(0).sample(restaurants("train"), ROWS)))
        for title, environment in (("With", {}), ("Without", {"ATTITUDES_DATA": scratch})):
            print(f"\n{title} the public corpora, from {model_id(DEFAULT_MODEL)}")
            train(corpus, out, environment)
            before, after, rows, interval = compare(TorchModel.load(DEFAULT_MODEL), TorchModel.load(out), test)[
                "sentiment"
            ]
            print(f"The test file, {rows:,} rows: {before:.3f} to {after:.3f}")
            print("  the change is {:+.3f} to {:+.3f} (95%)".format(*interval or ()))
            if environment:
                rusentne, rusentrel = evaluate_rusentne(out, None).f1, evaluate_rusentrel([out], None, 3).f1
                print(f"Measured afterwards: rusentne {rusentne:.3f}, rusentrel {rusentrel:.3f}")


if __name__ == "__main__":
    main()
