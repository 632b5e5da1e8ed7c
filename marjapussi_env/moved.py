"""Pickled agents and environments of release 1 name classes that have moved since. This lets pickle find them."""

import sys
from importlib import import_module
from types import ModuleType

# The old module, and for each of its classes the module and the name that it has now.
MOVED = {
    "agents.model_file": {"Model": "nn.model_file.Model"},
    "agents.network": {
        "Network": "nn.observation_network.ObservationNetwork",
        **{name: f"nn.layers.{name}" for name in ("ActionHead", "Block", "ValueHead")},
    },
    "agents.seating": {"Seated": "agents.runner.AgentRunner"},
    "envs.company": {"Company": "envs.opponents.Opponents"},
}


class _OldModule(ModuleType):
    """It imports a class only when asked for it, since some need torch."""

    def __getattr__(self, name: str) -> type:
        if not (place := MOVED[self.__name__.partition(".")[2]].get(name)):
            raise AttributeError(name)
        module, _, new_name = place.rpartition(".")
        return getattr(import_module(f".{module}", __package__), new_name)


def keep_old_names() -> None:
    sys.modules.update({f"{__package__}.{old}": _OldModule(f"{__package__}.{old}") for old in MOVED})
