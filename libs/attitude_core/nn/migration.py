"""A model of format 1, which had one fixed network, as a model of format 2."""

import re
from typing import Any

from torch import Tensor

from attitude_core.config import ATTITUDES, SENTIMENT

# The pair head had a second output for each direction, which scoring never read.
_SCORED_OUTPUTS = [0, 1, 4, 5]


def from_format_1(manifest: dict[str, Any], weights: dict[str, Tensor]) -> tuple[dict[str, Any], dict[str, Tensor]]:
    sizes, reranker = dict(manifest["network"]), dict(manifest.get("weighing", {}))
    dilations, line = sizes.pop("dilations"), reranker.pop("calibration", None)
    encoders: list[dict[str, Any]] = [{"type": "convolutions", "dilations": dilations}]
    if settings := dict(manifest.get("encoder", {})):
        lengths = {"tokenizer_bytes": len(weights["encoder.tokenizer"]), "pieces": len(weights["encoder.rows"])}
        model = {"family": settings.pop("model_type"), "settings": settings, **lengths}
        encoders.insert(0, {"type": "transformer", "model": model, "rank": 0})
    heads = {ATTITUDES: {"type": "pairs", "repetition": sizes.pop("repetition")}, SENTIMENT: {"type": "mentions"}}
    convolutions = f"encoders.{len(encoders) - 1}."
    renames = {
        r"(words|shapes|endings)\.": r"embeddings.\1.",
        rf"norms\.{len(dilations)}\.": "norm.",
        r"norms\.": f"{convolutions}norms.",
        r"convolutions\.": f"{convolutions}layers.",
        r"(edges|between|gaps|crowds)\.": rf"heads.{ATTITUDES}.\1.",
        r"attitude\.": f"heads.{ATTITUDES}.layers.",
        r"sentiment\.": f"heads.{SENTIMENT}.layers.",
        r"(centre|scale|projection)": r"encoders.0.\1",
        r"encoder\.tokenizer": "encoders.0.tokenizer",
        r"encoder\.rows": "encoders.0.piece_rows",
        r"encoder\.": "encoders.0.embedded.",
    }
    renamed = {}
    for key, value in weights.items():
        # The one layer that has no new name served a side task in training.
        if pattern := next((pattern for pattern in renames if re.match(pattern, key)), None):
            kept = value[_SCORED_OUTPUTS] if key.startswith("attitude.4.") else value
            renamed[f"0.{re.sub(pattern, renames[pattern], key, count=1)}"] = kept
    return manifest | {
        "networks": [sizes | {"syntax": False, "encoders": encoders, "heads": heads}],
        "calibration": {"attitude": {"log_odds": line["slope"], "bias": line["shift"]} if line else {}},
        "reranker": reranker | {"reports_implied": True},
    }, renamed
