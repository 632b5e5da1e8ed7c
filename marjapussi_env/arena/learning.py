"""What a model's run folder says of its training: the budget, how far it got, and its learning curve."""

import math
import os
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agents.loading import Spec, is_named
from ..agents.spec import BUILT_IN_NAMES, EXPERT, AgentSpec
from ..game.rules import GameRules, rules_from
from ..nn.shipped import PRETRAINED
from ..support.files import open_text
from ..support.run_folder import CONFIG_FILE, METRICS_FILE, MODEL_FILE, read_metrics, snapshots_by_steps
from .intervals import mean_over_seeds
from .series import Loaded

MAX_SNAPSHOTS = 20  # the most that are evaluated for one curve
_LASTING_NAMES = {*BUILT_IN_NAMES} - {PRETRAINED, EXPERT}  # these agents never change, so logged rates still hold


@dataclass(frozen=True)
class CurvePoint:
    steps: int
    seconds: float
    win_rate: float


@dataclass(frozen=True)
class Training:
    """The run behind a model, up to that model."""

    steps: int  # the learner's decisions
    seconds: float
    progress: float  # the share of its budget; below 1 if it is unfinished, and then 0 for a `RunWriter`'s
    curve: tuple[CurvePoint, ...]  # against the comparison's opponent; empty unless curves were asked for


class RunLog:
    """A run's metrics up to its model. A killed or running trainer has logged more than it has saved."""

    def __init__(self, folder: Path, policy: Any, plays_plainly: bool) -> None:
        self._folder, self._plays_plainly = folder, plays_plainly
        saved = policy.model.provenance.get("steps")
        self.lines = [
            {name: value for name, value in line.items() if not name.startswith(("ppo/", "time/"))}
            for line in read_metrics(folder)
            if "progress" in line and (not isinstance(saved, int) or line["steps"] <= saved)
        ]

    def training(self, curve: Sequence[CurvePoint]) -> Training:
        last = self.lines[-1]
        return Training(int(last["steps"]), last["seconds"], last["progress"], tuple(curve))

    def _rules(self) -> GameRules | None:
        try:
            with open_text(self._folder / CONFIG_FILE) as file:
                return rules_from(dict(tomllib.loads(file.read()).get("rules", {})))
        except (TypeError, ValueError):
            return None

    def logged_curve(self, opponent: Spec, rules: GameRules) -> list[CurvePoint]:
        """The win rates that the run logged against this opponent under these rules. Empty if it logged none."""
        same_opponent = isinstance(opponent, str | AgentSpec) and str(opponent) in _LASTING_NAMES
        if not (self._plays_plainly and same_opponent and self._rules() == rules):
            return []
        key = f"win_rate/{opponent}"
        return [CurvePoint(int(line["steps"]), line["seconds"], line[key]) for line in self.lines if key in line]

    def snapshots(self, spec: Spec) -> list[tuple[int, float, Spec]]:
        """The steps and seconds of earlier snapshots, and each as an agent with the options of `spec`."""
        if not is_named(spec) or (parsed := AgentSpec.of(spec)).model is None:
            return []
        seconds = {
            int(line["steps"]): line["seconds"] for line in self.lines if line["steps"] < self.lines[-1]["steps"]
        }
        found: list[tuple[int, float, Spec]] = [
            (steps, seconds[steps], parsed.with_model(path))
            for steps, path in snapshots_by_steps(self._folder).items()
            if steps in seconds
        ]
        return found[:: math.ceil(len(found) / MAX_SNAPSHOTS) or 1]


def run_log(loaded: Loaded) -> RunLog | None:
    """The log of the run whose model the agent plays or searches. None if it has no run folder with metrics."""
    policy: Any = getattr(loaded.source, "policy", loaded.source)
    if not hasattr(getattr(policy, "model", None), "provenance"):
        return None
    path = Path(os.path.expanduser(policy.name))
    folder = path.parent if path.name == MODEL_FILE else path
    if not (folder / METRICS_FILE).is_file():
        return None
    log = RunLog(folder, policy, not policy.sample and policy is loaded.source)
    return log if log.lines else None


def mean_curve(runs: Sequence[Training], axis: str) -> NDArray[np.float64]:
    """Rows of (place, mean, low, high) along `steps` or `seconds`, over the runs that got that far.

    Runs seldom measure at the very same places, so each is interpolated linearly.
    """
    places = [np.array([getattr(point, axis) for point in run.curve], np.float64) for run in runs]
    finished = [own for own, run in zip(places, runs, strict=True) if run.progress == 1]
    first, last = max(own[0] for own in finished or places), min(own[-1] for own in finished or places)
    rows = []
    for place in np.unique(np.clip(max(finished or places, key=len), min(first, last), last)):
        rates = [
            np.interp(place, own, [point.win_rate for point in run.curve])
            for own, run in zip(places, runs, strict=True)
            if place <= own[-1]
        ]
        rows.append((place, *(mean_over_seeds(rates) if len(rates) > 1 else (rates[0], np.nan, np.nan))))
    return np.array(rows)
