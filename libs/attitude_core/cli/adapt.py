"""`attitudes train` for a config of `kind: adapt`."""

from pathlib import Path

import typer


def train(config: Path, features: Path | None, out: Path | None, register: str | None, track: bool) -> None:
    from attitude_core.config import load_config
    from attitude_core.errors import AttitudesError
    from attitude_core.tracking.registry import resolve_model
    from attitude_core.tracking.runs import log_run, open_experiment
    from attitude_core.training.adaptation import AdaptConfig, adapt

    if register and not track:
        raise AttitudesError("--register needs MLflow. Leave out --no-track.")
    settings = load_config(config, AdaptConfig)
    settings = settings.model_copy(update={"features": features or settings.features, "out": out or settings.out})
    if track:
        open_experiment()  # a store that can't be reached is reported before the work, not after
    outcome = adapt(settings, resolve_model(settings.start_from))

    typer.echo(f"{'F1':<20}{'before':>7}{'after':>7}")
    metrics: dict[str, float] = {}
    for name, change in ({f"held_out_{task}": c for task, c in outcome.own.items()} | outcome.public).items():
        line = f"{name:<20}{change.before:>7.3f}{change.after:>7.3f}"
        if change.interval:
            low, high = change.interval
            line += f"  {change.rows:,} labels; the change is {low:+.3f} to {high:+.3f} (95%)"
            line += "" if low > 0 else ", so no gain is shown"
        typer.echo(line)
        metrics |= {f"{name}_f1_before": change.before, f"{name}_f1": change.after}
    typer.echo(f"Wrote {settings.out}.")
    if track:
        curves = {"adaptation_loss": list(enumerate(outcome.losses, 1))}
        uri = log_run(settings.name, settings.model_dump(mode="json"), metrics, curves, settings.out, register)
        typer.echo(f"Logged as {uri}")
