"""The checkpoint that a run resumes from: its counters, weights and optimiser states."""

from collections import defaultdict
from pathlib import Path

import torch
from pydantic import ConfigDict, Field
from torch import nn

from marjapussi_env.nn.blueprint import mismatch
from marjapussi_env.nn.fingerprint import Fingerprint
from marjapussi_env.nn.tensor_file import Tensors, read_tensors, write_tensors
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.validation import Strict, validated

from ..ppo.algorithm import Ppo
from ..ppo.optimisers import Optimisers
from ..ppo.pool import Pool
from .upgrades import upgraded_weights

CHECKPOINT_VERSION = 3


class Counters(Strict):
    """A checkpoint's header: how far the run has come. A field that an earlier format lacks has its default."""

    model_config = ConfigDict(frozen=False)
    updates: int = 0
    steps: int = 0
    seconds: float = 0.0
    segments: int = Field(default=0, alias="legs")
    started_from: str | None = None  # the SHA-256 of the model that a fine-tune began with
    run: str | None = None  # the id in its origin, from format 2 on
    skips_forced: bool = True  # whether the stored moves leave out the forced ones, from format 3 on
    fingerprint: Fingerprint | None = None  # of the network, from format 3 on


def read_checkpoint(path: Path) -> tuple[Counters, Tensors]:
    """The counters and the tensors of a checkpoint in any format up to the current one."""
    tensors, header = read_tensors(path, "checkpoint", CHECKPOINT_VERSION)
    return validated(Counters, header), tensors


def write_checkpoint(path: Path, counters: Counters, tensors: Tensors) -> None:
    write_tensors(path, "checkpoint", CHECKPOINT_VERSION, tensors, counters.model_dump(by_alias=True))


def _modules(ppo: Ppo, pool: Pool) -> nn.Module:
    """Every module with stored state, under its name in the file. `race` is the match equity."""
    learner = ppo.learner
    modules = {"network": learner.network, "critic": learner.critic, "race": learner.equity, "pool": pool}
    return nn.ModuleDict(
        {**modules, "loss": ppo.loss, "unaveraged": ppo.averaging, "rewards": ppo.reward_scale or nn.Module()}
    )


def _named(optimisers: Optimisers) -> dict[str, torch.optim.Optimizer]:
    return {"muon": optimisers.muon, "adam": optimisers.adam, "race_adam": optimisers.equity}


def training_state(ppo: Ppo, pool: Pool) -> Tensors:
    """All weights and optimiser states, by their names in a checkpoint."""
    tensors = _modules(ppo, pool).state_dict(prefix="weights/")
    for name, optimiser in _named(ppo.optimisers).items():
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{name}/{index}/{key}": tensor for key, tensor in state.items()}
    return tensors


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def network_weights(tensors: Tensors) -> Tensors:
    """The network's `state_dict`, out of a checkpoint's tensors."""
    return _under("weights/network.", tensors)


def _lay_out_like_weights(optimiser: torch.optim.Optimizer) -> None:
    """Give the optimiser's state the memory layout of its weights.

    Files hold contiguous tensors, but fused Adam walks a weight and its moments in the order of their memory.
    """
    for weight, state in optimiser.state.items():
        for key, tensor in state.items():
            if tensor.ndim and tensor.shape == weight.shape:
                state[key] = torch.empty_like(weight).copy_(tensor)


def restore_training_state(ppo: Ppo, pool: Pool, tensors: Tensors) -> None:
    """Load the tensors of `training_state` into the modules and the optimisers."""
    modules = _modules(ppo, pool)
    weights = upgraded_weights(_under("weights/", tensors), guesses="hidden_cards" in ppo.loss)
    if problem := mismatch(weights, modules.state_dict()):
        raise InputError(f"its weights do not fit what the run's code builds: {problem}")
    modules.load_state_dict(weights)
    for name, optimiser in _named(ppo.optimisers).items():
        state: dict[int, Tensors] = defaultdict(dict)
        for place, tensor in _under(f"{name}/", tensors).items():
            index, key = place.split("/")
            state[int(index)][key] = tensor
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        _lay_out_like_weights(optimiser)
