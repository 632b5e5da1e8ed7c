"""Making a network from its factory, in any process."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from ..game.rules import GameRules
from ..support.checks import InputError, shown
from ..support.importing import UserCodeError, import_function, search_path, users_code
from ..support.torch_threads import one_torch_thread
from .architecture import BUILT_IN, Architecture
from .fingerprint import Fingerprint
from .probing import fingerprint_of, seeded
from .tensor_file import Tensors


def mismatch(weights: Tensors, wanted: Tensors) -> str | None:
    """The first difference in names or shapes between some weights and a module's `state_dict`, or None."""
    for name in sorted(wanted.keys() | weights.keys()):
        if name not in wanted or name not in weights:
            return f"{name} is missing from the {'weights' if name in wanted else 'network'}"
        if not nn.parameter.is_lazy(wanted[name]) and wanted[name].shape != weights[name].shape:
            return f"{name} has shape {tuple(weights[name].shape)}, not {tuple(wanted[name].shape)}"
    return None


@dataclass(frozen=True)
class Blueprint:
    """The recipe for a network. It holds the factory's name and not the function, so any process can build from it."""

    architecture: Architecture
    rules: GameRules
    folders: tuple[str, ...] = field(default_factory=search_path, compare=False)

    @contextmanager
    def blaming(self, doing: str) -> Iterator[None]:
        """Turn any error in the block into a `UserCodeError` that names the factory and what it was `doing`."""
        try:
            yield
        except UserCodeError as error:
            raise UserCodeError(f"{self.architecture.factory}: {error}") from error.__cause__
        except BaseException:
            with users_code(f"{self.architecture.factory}: {doing}"):
                raise

    def build(self) -> nn.Module:
        """A new network on the CPU, in float32 and eval mode, which draws its weights from torch's random stream."""
        name = self.architecture.factory
        if name in BUILT_IN:
            factories = self.rules.spec.part("networks").FACTORIES
            if name not in factories:
                others = " or ".join(map(repr, factories))
                raise InputError(f"{self.rules.spec.title} has no network {name!r}; use {others}, or one of your own")
            factory = factories[name]
        else:
            factory = import_function(name, "network", self.folders)
        with self.blaming("the factory"), torch.device("cpu"), torch.inference_mode(False):
            network = factory(self.rules, **deepcopy(self.architecture.options))
        if not isinstance(network, nn.Module):
            raise UserCodeError(f"{name} must return a torch.nn.Module, not {shown(network)}")
        with self.blaming("its state_dict"):
            for key, value in network.state_dict().items():
                if not isinstance(value, Tensor):
                    raise UserCodeError(
                        f"a model file holds only tensors, and {key} in its state_dict is {shown(value)}; "
                        "keep that in a buffer, or in network.options"
                    )
        return network.cpu().float().eval()

    @one_torch_thread()  # after a fork, torch's thread pool would hang
    def build_with(self, weights: Tensors) -> nn.Module:
        """A new network with a copy of these weights."""
        with seeded(0), torch.inference_mode(False):
            network = self.build()
            if problem := mismatch(weights, network.state_dict()):
                raise InputError(f"its weights do not fit the network {self.architecture.factory}: {problem}")
            with self.blaming("load_state_dict"):
                network.load_state_dict(weights)
        return network

    def fingerprint(self, weights: Tensors) -> Fingerprint:
        """The fingerprint of a new network with these weights, on the CPU and in eval mode."""
        network = self.build_with(weights)
        with self.blaming("its first call"):
            return fingerprint_of(network, self.rules)

    def check(self, weights: Tensors, expected: Fingerprint | None) -> None:
        """Refuse the factory's code if, with these weights, it does not give the `expected` fingerprint."""
        if expected and not expected.is_matched_by(self.fingerprint(weights)):
            raise InputError(
                f"the network {self.architecture.factory} computes something else than it did when these weights were "
                "saved; restore its code, and the code that it imports"
            )
