"""Compiling the built-in networks for play, and noticing when a network has changed since.

Torch spends most of a small batch on dispatch, and its sums depend on the batch's size. A `Program` has neither fault.
It is traced from the network's own `forward`, so each network has one definition.
"""

from functools import cache
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from ..engine.state import Floats, Ints, Rows
from ..game.game import ViewBatch
from ..game.rules import GameRules
from ..game.spec import GameSpec
from ..support.threads import Threads
from ..support.torch_threads import spare_threads
from .inputs import arrays_for
from .interface import Outputs
from .kernels.checksum import checksum
from .probes import probe_views
from .program import Program
from .tracing import UntraceableError, trace

_ROWS_WORTH_A_THREAD = 64
_ENCODED_AT_ONCE = 128  # rows, so that the inputs of a large batch take little memory
_HOOKS = ("_forward_hooks", "_forward_pre_hooks")
_TENSORS = ("_parameters", "_buffers")


def _registries(network: nn.Module, *names: str) -> list[dict[Any, Any]]:
    """The live dicts of these names in all of a network's modules. Torch's public iterators would cost a whole move."""
    return [vars(module)[name] for module in network.modules() for name in names]


def _is_plain(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.is_contiguous() and tensor.dtype in (torch.float32, torch.int64)


def is_compilable(network: nn.Module) -> bool:
    """Whether a network is built in, and has only our layers and torch's, no hook, and plain tensors on the CPU."""
    modules = list(network.modules())
    return (
        type(network).__module__.startswith("marjapussi_env.")
        and all(type(module).__module__.startswith(("marjapussi_env.", "torch.nn.")) for module in modules)
        and not any(_registries(network, *_HOOKS))
        and all(map(_is_plain, chain(network.parameters(), network.buffers())))
    )


class _Compilation:
    """The programs of a network as it is at one moment. It must not refer to the network, which is its weak key."""

    def __init__(self, network: nn.Module) -> None:
        self.programs: dict[str, Program | None] = {}
        structure = _registries(network, "_modules", *_HOOKS)
        self._empty = [each for each in (*structure, *_registries(network, *_TENSORS)) if not each]
        self._layers = [each for each in structure if each]
        self._layers_then = [each.copy() for each in self._layers]
        self._tensors = [each.values() for each in _registries(network, *_TENSORS) if each]
        # Aliases keep the memory alive, so that no new tensor gets one of these addresses.
        self._aliases = [each.detach() for each in chain(*self._tensors) if each is not None]
        self._addresses = [each.data_ptr() for each in self._aliases]
        self._regions = np.array([(each.data_ptr(), each.nbytes) for each in self._aliases], np.int64)
        self._checksum = checksum(self._regions)

    def is_current(self) -> bool:
        """Whether the network still has the same layers, hooks and weights.

        It reads every weight, because torch's version counters miss a write through `.data` or `.numpy()`.
        """
        return (
            not any(self._empty)
            and self._layers == self._layers_then
            and [each.data_ptr() for each in chain(*self._tensors) if each is not None] == self._addresses
            and checksum(self._regions) == self._checksum
        )


_compilations: WeakKeyDictionary[nn.Module, _Compilation] = WeakKeyDictionary()


def program_of(network: nn.Module, rules: GameRules, output: str) -> Program | None:
    """An up-to-date program for the network's `logits` or `values`, or None if the network must run in torch."""
    if not type(network).__module__.startswith("marjapussi_env."):
        return None
    compilation = _compilations.get(network)
    if compilation is None or not compilation.is_current():
        _compilations.pop(network, None)
        if not is_compilable(network):
            return None
        compilation = _compilations[network] = _Compilation(network)
    if output not in compilation.programs:
        try:
            program = Program(trace(network, arrays_for(network, probe_views(rules)), Outputs._fields.index(output)))
        except UntraceableError:
            program = None
        compilation.programs[output] = program
    return compilation.programs[output]


@cache
def _threads(count: int) -> Threads:
    return Threads(count, _ROWS_WORTH_A_THREAD)


def _run(program: Program, spec: GameSpec, rows: Rows, seats: Ints, out: Floats) -> None:
    for start in range(0, len(rows), _ENCODED_AT_ONCE):
        part = slice(start, start + _ENCODED_AT_ONCE)
        program.run(ViewBatch(spec, rows[part], seats[part]), out[part])


def output_for(program: Program, views: ViewBatch) -> Floats:
    """A program's output for these views. A large batch is encoded and run on several threads."""
    out = np.empty((len(views), program.width), np.float32)
    if len(views) < 2 * _ROWS_WORTH_A_THREAD:
        program.run(views, out)
    else:
        _threads(spare_threads()).run(_run, (program, views.spec), (views.rows, views.seat, out))
    return out
