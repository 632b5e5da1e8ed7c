"""The `train` command, which the two training scripts run too, and what `exploit` shares with it."""

import logging
import sys
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from marjapussi_training.config import Config, merge
from marjapussi_training.errors import TrainingError
from marjapussi_training.runs.launch import train
from marjapussi_training.runs.result import Run
from marjapussi_training.runs.signals import held_back

from ..render.text import printable
from ..support.checks import InputError, first_line, known_keys, shown
from ..support.run_folder import Metrics, win_rates_in
from . import terminal

Minutes = Annotated[float | None, typer.Option(help="Train for this long.")]
Steps = Annotated[  # a float, so that 1e6 is read
    float | None,
    typer.Option(metavar="NUMBER", help="Train for this many decisions, which gives the same model each time."),
]
Out = Annotated[Path | None, typer.Option(help="The run's folder.", show_default="a new one in runs/")]
Cores = Annotated[int | None, typer.Option(help="Cores to use.", show_default="all")]
Device = Annotated[str | None, typer.Option(help="auto, cpu, cuda or cuda:N.", show_default="auto")]
_MAX_KEY_DEPTH = 10
Settings = Annotated[list[str] | None, typer.Option("--set", help="Any config key, such as ppo.epochs=2. May repeat.")]


def changes_from(settings: list[str] | None, **flags: Any) -> dict[str, Any]:
    """The config keys that `--set` and the other flags give."""
    changes: dict[str, Any] = {}
    for setting in settings or []:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise InputError(f"--set takes KEY=VALUE, such as ppo.epochs=2, not {shown(setting)}")
        try:
            value = tomllib.loads(f"value = {text.lower() if text in ('True', 'False') else text}")["value"]
        except (ValueError, RecursionError):
            value = text  # the shell has taken its quotes
        table, *names = key.split(".", maxsplit=_MAX_KEY_DEPTH)
        for name in reversed(names):
            value = {name: value}
        known_keys("key", [table], list(Config.model_fields))
        if table == "rules" and not isinstance(value, dict):
            raise InputError(f"--set takes one rule at a time, such as rules.deck=32, not {shown(setting)}")
        merge(changes, table, value)
    for key, value in flags.items():
        if value not in (None, {}):
            merge(changes, key, value)
    return changes


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


@contextmanager
def _notices_shown() -> Iterator[None]:
    logger, handler = logging.getLogger("marjapussi_training"), _Notices()
    logger.addHandler(handler)
    theirs, logger.propagate = (logger.level, logger.propagate), False
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(theirs[0])
        logger.propagate = theirs[1]


@contextmanager
def watched_training() -> Iterator[Callable[[Metrics], None]]:
    """A progress bar for a run, and one line if the run fails. A signal that stops it is left to `exit_if_stopped`."""
    rates: dict[str, str] = {}
    spent = 0.0
    try:
        with held_back() as signals, _notices_shown(), terminal.progress_bar("Training") as show:

            def report(metrics: Metrics) -> None:
                nonlocal spent
                rates.update({name: f"{rate:.0%}" for name, (rate, _, _) in win_rates_in(metrics).items()})
                against, spent = "".join(f", {name} {rate}" for name, rate in rates.items()), metrics["progress"]
                show(spent, 1, f"{metrics['steps'] / 1e6:.1f}M steps{against}")

            yield report
            if spent < 1:
                signals.clear()
    except TrainingError as error:
        terminal.fail(str(error), 1)
    except RuntimeError as error:
        if type(error).__name__ != "OutOfMemoryError":  # torch's, which may not have been imported
            raise
        terminal.fail(f"{first_line(error)} A lower play.games or ppo.minibatch needs less.", 1)


def exit_if_stopped(run: Run) -> None:
    if run.stopped_by:
        print(run)
        raise typer.Exit(128 + run.stopped_by)


@terminal.with_rule_flags
def train_command(
    variant: dict[str, Any],
    config: Annotated[
        str | None, typer.Argument(help="A TOML file or a preset's name.", show_default="the default settings")
    ] = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Annotated[int | None, typer.Option(help="Of the weights and the games.", show_default="0")] = None,
    out: Out = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
    start_from: Annotated[str | None, typer.Option(help="Begin with this model's weights.")] = None,
    cores: Cores = None,
    device: Device = None,
    settings: Settings = None,
) -> None:
    """Train a model by PPO self-play, and write model.safetensors in the run's folder."""
    changes = changes_from(
        settings,
        rules=variant,
        minutes=minutes,
        steps=steps,
        seed=seed,
        start_from=start_from,
        cores=cores,
        device=device,
    )
    with watched_training() as report:
        run = train(config, out, resume=resume, progress=report, **changes)
    if run is None:
        return
    exit_if_stopped(run)
    print(run)


def train_script(players: int) -> NoReturn:
    app = terminal.new_app()
    app.command()(train_command)
    terminal.run_app(app, ["--players", str(players), *sys.argv[1:]])
