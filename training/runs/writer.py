"""A run folder for a user's own training loop, whose model then enters the arena like one of our trainer's."""

import logging
import os
import time
from contextlib import ExitStack
from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from marjapussi_env.game.game import ViewBatch
from marjapussi_env.game.rules import GameRules, checked_rules
from marjapussi_env.nn.architecture import BUILT_IN, Architecture
from marjapussi_env.nn.inputs import arrays_for
from marjapussi_env.support.checks import InputError, flag, shown, whole_number
from marjapussi_env.support.importing import UserCodeError
from marjapussi_env.support.run_folder import MODEL_FILE, PLACE_METRICS, Metrics, read_metrics
from marjapussi_env.support.validation import validated

from ..config import NetworkConfig
from .folder import InUseError, WriterFolder
from .metrics_log import MetricsLog

if TYPE_CHECKING:
    from torch import Tensor, nn

MAX_STEPS = 10**15
_log = logging.getLogger(__name__)


def network_inputs(network: "nn.Module", views: ViewBatch) -> dict[str, "Tensor"]:
    """The tensors that a network takes for these views, on the CPU, for `network(**inputs)`."""
    from marjapussi_env.nn.interface import as_tensors, typed

    if not isinstance(views, ViewBatch):
        raise InputError(f"expected a ViewBatch, such as env.views() or chunk.views, not {shown(views)}")
    return dict(typed(network, as_tensors(arrays_for(network, views))))


def _number(name: str, value: Any) -> float:
    """A Python number from any scalar, such as a tensor of one element."""
    number = value.item() if getattr(value, "shape", None) in ((), (1,)) else value
    if not isinstance(number, Real):
        raise InputError(f"{name} must be one number, not {shown(value)}")
    return int(number) if isinstance(number, Integral) else float(number)


class RunWriter:
    """Writes the run folder of your own training loop. Use it in a `with` block; the run is finished if that ends well.

    `factory` and `options` name the network as in a config: a built-in one, whose options are `width` and `blocks`, or
    `module:function`. `steps` always counts the learner's decisions so far. The folder must be new or empty, unless you
    `resume`: the run then goes on from its latest snapshot.
    """

    steps: int  # the latest that was logged or saved; after a resume, that of the latest snapshot

    def __init__(
        self,
        folder: str | os.PathLike[str],
        rules: GameRules | None = None,
        factory: str = "insight",
        options: dict[str, Any] | None = None,
        *,
        resume: bool = False,
    ) -> None:
        from marjapussi_env.nn.blueprint import Blueprint

        if not isinstance(folder, str | os.PathLike):
            raise InputError(f"folder must be a path, not {shown(folder)}")
        architecture = validated(Architecture, {"factory": factory, "options": {} if options is None else options})
        if factory in BUILT_IN:
            architecture = Architecture(
                factory=factory, options=NetworkConfig().architecture.options | architecture.options
            )
            _ = architecture.size  # raises if the options are wrong
        self._blueprint = Blueprint(architecture, checked_rules(rules))
        self._folder = WriterFolder(Path(folder).expanduser(), flag("resume", resume))
        self._open: ExitStack | None = None
        self._saved: Metrics | None = None  # the line of the log that the latest snapshot wrote
        self.steps = self._updates = 0
        self._began = 0.0

    @property
    def model(self) -> Path:
        """The path of the run's model file, which is its latest snapshot."""
        return self._folder.name / MODEL_FILE

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(self._folder.locked())
            self._rehearse()
            if self._folder.model_path.exists():
                self._take_up()
            self._open = stack.pop_all()
        self._began = time.monotonic() - (self._saved["seconds"] if self._saved else 0)
        return self

    def _rehearse(self) -> None:
        """Refuse a faulty factory before any training."""
        from .rehearsal import rehearse_playing

        try:
            rehearse_playing(self._blueprint)
        except UserCodeError as error:
            if not isinstance(error.__cause__, InUseError):
                raise
            raise InputError(
                f"importing {self._blueprint.architecture.factory} begins this run again; "
                "run a script's own code only under `if __name__ == '__main__':`"
            ) from None

    def _take_up(self) -> None:
        """Go on from the folder's model, which must have this writer's rules and network."""
        from marjapussi_env.nn.model_file import load_model

        ours = self._blueprint
        model = load_model(self._folder.model_path, ours.rules, ours.architecture.factory)
        if model.provenance.keys() != {"steps"}:
            raise InputError(f"no RunWriter saved {self.model}; name a new folder")
        if model.blueprint != ours:
            began_with = f"{model.rules} and the network {model.blueprint.architecture.model_dump()}"
            raise InputError(f"{self._folder.name} began with {began_with}; resume it with those")
        self.steps = model.provenance["steps"]
        self._saved = {"updates": 0, "steps": self.steps, "seconds": 0}
        for line in read_metrics(self._folder.path):
            if line["steps"] <= self.steps:
                self._saved = {name: line[name] for name in self._saved}
        self._updates = int(self._saved["updates"])

    @cached_property
    def _logs(self) -> MetricsLog:
        """The logs. They open with their first line, so a loop that fails before it leaves the folder as it was."""
        assert self._open
        steps = int(self._saved["steps"]) if self._saved else -1
        self._folder.discard_after(steps)
        return self._open.enter_context(MetricsLog(self._folder.path, steps))

    def _checked_steps(self, steps: Any) -> int:
        if self._open is None:
            raise RuntimeError("a RunWriter writes only inside its block: `with RunWriter(...) as run:`")
        count = whole_number("steps", steps, 0, MAX_STEPS)
        if count < self.steps:
            raise InputError(f"steps is the run's total so far, so it cannot fall from {self.steps:,} to {count:,}")
        return count

    def _place(self, steps: int) -> Metrics:
        """The start of a line of the log. The budget is not known, so `progress` is 0 until the run has finished."""
        return {"updates": self._updates, "steps": steps, "seconds": time.monotonic() - self._began, "progress": 0}

    def _copy_of(self, network: "nn.Module") -> "nn.Module":
        """A network from the factory with these weights. It is refused unless it computes what `network` does."""
        import torch

        from marjapussi_env.nn.probing import CPU, fingerprint_of

        if not isinstance(network, torch.nn.Module):
            raise InputError(f"snapshot takes a torch.nn.Module and then the steps, not {shown(network)}")
        blueprint, modes = self._blueprint, {module: module.training for module in network.modules()}
        copy, weight = blueprint.build_with(network.state_dict()), next(network.parameters(), None)
        try:
            with blueprint.blaming("the network to save"):
                trained = fingerprint_of(network.eval(), blueprint.rules, CPU if weight is None else weight.device)
        finally:
            for module, mode in modes.items():
                module.training = mode
        if not trained.is_matched_by(fingerprint_of(copy, blueprint.rules)):
            raise InputError(
                f"with the same weights, a network from {blueprint.architecture.factory} computes something else than "
                "this one; give RunWriter the options that made it, and keep all that it learns in its state_dict"
            )
        return copy

    def new_network(self) -> "nn.Module":
        """A network from the factory, with new weights, on the CPU and in eval mode."""
        return self._blueprint.build()

    def log(self, steps: int, **metrics: float) -> None:
        """Add a line of figures to `metrics.jsonl` and TensorBoard."""
        steps = self._checked_steps(steps)
        for name in metrics.keys() & PLACE_METRICS:
            raise InputError(f"the log writes {name!r} itself; give your figure another name")
        numbers = {name: _number(name, value) for name, value in metrics.items()}
        self._updates += 1
        self._logs.write(self._place(steps) | numbers)
        self.steps = steps

    def snapshot(self, network: "nn.Module", steps: int) -> Path:
        """Save the network, on any device, as a snapshot and as the run's model. Returns the snapshot's path."""
        from marjapussi_env.nn.model_file import Model

        copy, steps, rules = self._copy_of(network), self._checked_steps(steps), self._blueprint.rules
        chances = rules.spec.part("equity").fixed_table(rules.sides)
        model = Model(copy, chances, self._blueprint, values_are_chances=False, provenance={"steps": steps})
        logs, path = self._logs, self._folder.place_for_snapshot(steps)
        model.save(path)
        place = self._place(steps)
        logs.write(place)  # before the model, since readers take a run's budget from the log's lines up to its model
        model.save(self._folder.model_path)
        self._saved, self.steps = place, steps
        return path

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        assert self._open
        with self._open:
            try:
                if kind is None and self._saved:
                    self._logs.write({**self._saved, "progress": 1})
                elif kind is None:
                    _log.warning("%s has no model, since the run took no snapshot.", self._folder.name)
            finally:
                self._open = None
                vars(self).pop("_logs", None)
