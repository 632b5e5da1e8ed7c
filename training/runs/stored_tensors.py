"""The names under which a checkpoint holds the weights and the optimisers' states. It calls the match equity `race`."""

from collections import defaultdict

import torch
from torch import nn

from marjapussi_env.nn.tensor_file import Tensors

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


def restore(ppo: Ppo, pool: Pool, tensors: Tensors) -> None:
    def under(prefix: str) -> Tensors:
        return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}

    _modules(ppo, pool).load_state_dict(under("weights/"))
    for name, optimiser in _named(ppo.optimisers).items():
        state: dict[int, Tensors] = defaultdict(dict)
        for place, tensor in under(f"{name}/").items():
            index, key = place.split("/")
            state[int(index)][key] = tensor
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
