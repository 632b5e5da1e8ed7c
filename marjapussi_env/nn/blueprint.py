"""Making a network from its factory, in any process, and trying it before anything relies on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field

import torch
from torch import nn

from ..game.game import ViewBatch
from ..game.rules import Rules
from ..support.checks import InputError, shown
from ..support.importing import UserCodeError, import_function, search_path, users_code
from .architecture import BUILT_IN, Architecture
from .inputs import arrays_for
from .interface import Outputs, as_tensors, outputs_of
from .tensor_file import Tensors


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Torch's random draws in the block follow the seed, and the user's own stream is left as it was."""
    cuda = [device] if device is not None and device.type == "cuda" else []
    with torch.random.fork_rng(devices=cuda):
        torch.default_generator.manual_seed(seed)
        if cuda:
            torch.cuda.manual_seed(seed)
        yield


@dataclass(frozen=True)
class Blueprint:
    """It holds names, and no function, so that another process can build from it."""

    architecture: Architecture
    rules: Rules
    folders: tuple[str, ...] = field(default_factory=search_path, compare=False)

    @contextmanager
    def _blaming(self, doing: str) -> Iterator[None]:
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
        factory = import_function(BUILT_IN.get(name, name), "network", self.folders)
        with self._blaming("the factory"), torch.device("cpu"), torch.inference_mode(False):
            network = factory(self.rules, **deepcopy(self.architecture.options))
        if not isinstance(network, nn.Module):
            raise UserCodeError(f"{name} must return a torch.nn.Module, not {shown(network)}")
        return network.cpu().float().eval()

    def holding(self, weights: Tensors) -> nn.Module:
        """A new network with a copy of these weights."""
        with seeded(0):
            network = self.build()
        wanted = network.state_dict()
        for name in sorted(wanted.keys() | weights.keys()):
            if name not in wanted or name not in weights:
                problem = f"{name} is missing from the {'weights' if name in wanted else 'network'}"
            elif not nn.parameter.is_lazy(wanted[name]) and wanted[name].shape != weights[name].shape:
                problem = f"{name} has shape {tuple(weights[name].shape)}, not {tuple(wanted[name].shape)}"
            else:
                continue
            raise InputError(f"its weights do not fit the network {self.architecture.factory}: {problem}")
        network.load_state_dict(weights)
        return network

    def tried(self, network: nn.Module, views: ViewBatch) -> Outputs:
        """Its outputs for some views that are on turn, which must have the right shapes and be finite."""
        with self._blaming("its first call"), torch.no_grad():
            outputs = outputs_of(network, as_tensors(arrays_for(network, views)), self.rules.sides)
            legal = outputs.logits[torch.from_numpy(views.action_mask != 0)]
            for name, part in zip(Outputs._fields, (legal, *outputs[1:]), strict=True):
                if part is not None and not part.isfinite().all():
                    raise UserCodeError(
                        f"the network must return finite {name}, not {part[~part.isfinite()][0].item()}"
                    )
        return outputs
