"""What each step of training adds, from the checkpoints and models that `attitudes train CONFIG` left.

python -m benchmarks.steps CONFIG RT_5_FILE
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from attitude_core.config import Thresholds, TrainConfig, Weighing, load_config
from attitude_core.features.examples import examples
from attitude_core.features.table import read_rows
from attitude_core.models.model import Model, guess_examples, predict
from attitude_core.nn.network import Network
from attitude_core.splits import training_documents
from attitude_core.training.evaluation import evaluate_rusentne, evaluate_rusentrel
from attitude_core.training.stages import ATTITUDE_CORPUS, SENTIMENT_CORPUS, Stages, withhold
from attitude_core.training.thresholds import attitude_threshold, choose_weighing, sentiment_threshold
from benchmarks import confidence

FOLDS = ("fold1", "fold2", "fold3")


def main(config_file: Path, news: str) -> None:
    config = load_config(config_file, TrainConfig)
    stages = Stages(config)
    print("| Step | RuSentRel CV | RuSentNE | Precision at one attitude an article |")
    first = stages.teachers[0] if stages.teachers and not config.pretraining else stages
    steps = [("Pretraining", first.pretrained(), False), ("Distilling", first.base(), False)]
    if first is not stages:
        steps.append(("Distilling again", stages.base(), False))
    for step, network, cues in [*steps, ("An article's cues", stages.base(), True)]:
        with TemporaryDirectory() as folder:
            _save_untuned(network, config, cues, Path(folder))
            _row(step, Path(folder), news)
    _row("Tuning", config.out, news)


def _save_untuned(network: Network, config: TrainConfig, cues: bool, out: Path) -> None:
    """The network has met none of the examples that set its thresholds, so they need no folds."""
    articles, rows = (examples(read_rows(config.features, name)) for name in (ATTITUDE_CORPUS, SENTIMENT_CORPUS))
    _, rows = withhold(rows)
    tones = zip(rows, guess_examples(network, rows), strict=True)
    sentiment, _ = sentiment_threshold([(row.sentiments, guesses) for row, (_, guesses) in tones])
    for split in ("test", *FOLDS):
        own = [article for article in articles if int(article.document) in training_documents(split)]
        if cues:
            weighing, attitude, _ = choose_weighing([(a, predict(network, a.terms)) for a in own], config.calibration)
        else:
            trials = zip(own, guess_examples(network, own), strict=True)
            weighing, (attitude, _) = Weighing(), attitude_threshold([(a.attitudes, pairs) for a, (pairs, _) in trials])
        best = Thresholds(attitude=attitude, sentiment=sentiment)
        Model(network, config.scoring_thresholds, best, weighing).save(out / split, config.name, {"split": split})


def _row(step: str, out: Path, news: str) -> None:
    figures = (
        evaluate_rusentrel([out / fold for fold in FOLDS], None, 3).f1,
        evaluate_rusentne(out / "test", None).f1,
        confidence.precision_of_surest(confidence.read(Model.load(out / "test"), news), 1),
    )
    print(f"| {step} |", *(f"{figure:.3f} |" for figure in figures), flush=True)


if __name__ == "__main__":
    typer.run(main)
