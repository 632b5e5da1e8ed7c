"""The names under which a checkpoint holds the weights and the optimisers' states. It calls the match equity `race`."""

from collections import defaultdict

import torch
from torch import nn

from marjapussi_env.nn.blueprint import misfit
from marjapussi_env.nn.tensor_file import Tensors
from marjapussi_env.support.checks import InputError

from ..ppo.algorithm import Ppo
from ..ppo.optimisers import Optimisers
from ..ppo.pool import Pool


def _modules(ppo: Ppo, pool: Pool) -> nn.Module:
    learner = ppo.learner
    modules = {"network": learner.network, "critic": learner.critic, "race": learner.equity, "pool": pool}
    return nn.ModuleDict({**modules, "unaveraged": ppo.averaging, "rewards": ppo.reward_scale or nn.Module()})


def _named(optimisers: Optimisers) -> dict[str, torch.optim.Optimizer]:
    return {"muon": optimisers.muon, "adam": optimisers.adam, "race_adam": optimisers.equity}


def stored(ppo: Ppo, pool: Pool) -> Tensors:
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
    """Files hold contiguous tensors, but fused Adam walks a weight and its moments in the order of their memory."""
    for weight, state in optimiser.state.items():
        for key, tensor in state.items():
            if tensor.ndim and tensor.shape == weight.shape:
                state[key] = torch.empty_like(weight).copy_(tensor)


def restore(ppo: Ppo, pool: Pool, tensors: Tensors) -> None:
    """Load what `stored` gave."""
    modules, weights = _modules(ppo, pool), _under("weights/", tensors)
    if problem := misfit(weights, modules.state_dict()):
        raise InputError(f"its weights do not fit what the run's code builds: {problem}")
    modules.load_state_dict(weights)
    for name, optimiser in _named(ppo.optimisers).items():
        state: dict[int, Tensors] = defaultdict(dict)
        for place, tensor in _under(f"{name}/", tensors).items():
            index, key = place.split("/")
            state[int(index)][key] = tensor
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        _lay_out_like_weights(optimiser)
