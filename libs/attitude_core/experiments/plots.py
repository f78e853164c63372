"""The first paper's Figures 8 and 9."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from scipy.stats import gaussian_kde

from attitude_core.experiments.attention import (
    GROUPS,
    INVENTED,
    WeighedSentence,
    attentive_models,
    group_statistics,
    group_weights,
    weigh_sentences,
)
from attitude_core.experiments.grid import Grid

_KINDS = {"neutral": (True, "tab:gray"), "sentiment": (False, "tab:orange")}
_LETTER_INCHES = 0.085


def density_plot(weights: pd.DataFrame) -> Figure:
    """A row for each model and a column for each group. The dashed lines are the means."""
    models = weights.groupby("model", sort=False)
    figure = Figure(figsize=(2.4 * len(GROUPS), 0.6 + 1.5 * len(models)), dpi=80, layout="constrained")
    plots = figure.subplots(len(models), len(GROUPS), squeeze=False)
    for row, (model, contexts) in zip(plots, models, strict=True):
        row[0].set_ylabel(model, fontsize=9)
        for plot, group in zip(row, GROUPS, strict=True):
            points = np.linspace(0, max(contexts[group].quantile(0.98), 0.05), 100)
            for kind, (neutral, colour) in _KINDS.items():
                values = contexts[group][contexts["neutral"] == neutral]
                plot.axvline(values.mean(), color=colour, linestyle="--", linewidth=1, label=kind)
                if values.nunique() > 1:
                    plot.plot(points, gaussian_kde(values)(points), color=colour)
            plot.set(yticks=[], title=group if plot.get_subplotspec().is_first_row() else "")
    plots[0, -1].legend(fontsize=8)
    figure.supxlabel("a group's share of the attention in a context", fontsize=10)
    return figure


def heat_map(sentences: Sequence[WeighedSentence], title: str = "") -> Figure:
    """A term's shade is its weight over the largest in its context. Frames are bold."""
    widths = [np.array([len(term) + 1.5 for term in sentence.terms]) for sentence in sentences]
    widest = max(width.sum() for width in widths)
    figure = Figure(figsize=(2.2 + _LETTER_INCHES * widest, 0.6 + 0.28 * len(sentences)), dpi=90, layout="constrained")
    plot = figure.subplots()
    for row, (sentence, width) in enumerate(zip(sentences, widths, strict=True)):
        shades = colormaps["Oranges"](0.65 * np.array(sentence.weights) / max(sentence.weights))
        plot.barh(row, width, 0.9, width.cumsum() - width, color=shades, edgecolor="white")
        for term, frame, middle in zip(sentence.terms, sentence.frames, width.cumsum() - width / 2, strict=True):
            weight = "bold" if frame else "normal"
            plot.text(middle, row, term, ha="center", va="center", size=9, weight=weight, parse_math=False)
    plot.set_yticks(range(len(sentences)), [sentence.model for sentence in sentences], size=9)
    plot.set(xticks=[], xlim=(0, widest), ylim=(len(sentences) - 0.5, -0.5), title=title, frame_on=False)
    return figure


def write_analysis(grid: Grid, texts: Sequence[str]) -> list[Path]:
    models = attentive_models(grid)
    sentences, weights = weigh_sentences(models, texts or INVENTED), group_weights(grid, models)
    table, densities, heat = paths = [
        grid.results_folder / f"{grid.name}-{name}" for name in ("attention.csv", "densities.png", "heat-map.png")
    ]
    grid.results_folder.mkdir(parents=True, exist_ok=True)
    group_statistics(weights).round(4).to_csv(table, index=False, float_format="%.4f")
    density_plot(weights).savefig(densities)
    heat_map(sentences, "" if texts else "Invented sentences").savefig(heat)
    return paths
