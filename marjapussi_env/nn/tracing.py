"""Tracing a network: running its `forward` once to learn which arithmetic it does for one position.

The network is called on tensors that hold the *addresses* of numbers in place of the numbers. An operation that only
moves numbers, such as a slice or `cat`, is left to torch, and moves the addresses. Arithmetic is recorded as a `Node`,
and gives that node's addresses. They are float64, which tells them from the network's own float32 tensors.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ..engine.state import Floats, Ints
from ..support.torch_threads import one_torch_thread
from .kernels import steps
from .kernels.vectors import PIECE

INPUT = -1  # a kind of node, beside those of `steps`
_SPAN = 2**24  # the addresses of each node
_ARITHMETIC = {"add": steps.ADD, "sub": steps.SUBTRACT, "mul": steps.MULTIPLY, "div": steps.DIVIDE, "ne": steps.DIFFERS}
_MOVES = {
    *("__get__", "__getitem__", "size", "dim", "contiguous", "clone", "view", "reshape", "flatten", "unflatten"),
    *("squeeze", "unsqueeze", "transpose", "permute", "expand", "repeat", "split", "chunk", "unbind", "index_select"),
}


class UntraceableError(Exception):
    """The network does something that no step does."""


def padded(width: int) -> int:
    """A width rounded up to whole vectors."""
    return -(-width // PIECE) * PIECE


class Operand(NamedTuple):
    """Evenly spaced rows within a node's result."""

    node: "Node"
    start: int
    stride: int


@dataclass(eq=False)
class Node:
    """One operation, whose result for a position is `rows` padded rows of `width` numbers."""

    kind: int
    rows: int
    width: int
    left: Operand | None = None
    right: Operand | None = None
    depth: int = 0  # the width of `left`, for LINEAR and GATHER
    numbers: Floats | None = None  # a CONSTANT's values, or a LINEAR's (width, depth) weights
    bias: Floats | None = None
    relu: bool = False  # whether a LINEAR ends with one
    taken: list[tuple["Node", int]] = field(default_factory=list)  # where each number of a TAKE comes from

    @property
    def sources(self) -> list["Node"]:
        """The nodes that it reads."""
        return [each.node for each in (self.left, self.right) if each] + list(dict(self.taken))


class Trace(NamedTuple):
    """The nodes of a forward pass, in order."""

    nodes: list[Node]
    inputs: dict[str, Node]
    result: Operand  # one row
    width: int


def _is_traced(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_traced, value))
    return isinstance(value, Tensor) and value.dtype == torch.float64


def _numbers(value: Tensor | float) -> Floats:
    return np.asarray(value.detach() if isinstance(value, Tensor) else value, np.float32)


class _Tracer(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.nodes: list[Node] = []

    def record(self, node: Node, shape: tuple[int, ...]) -> Tensor:
        """Add a node, and return the addresses of its result in this shape."""
        offsets = np.arange(node.rows)[:, None] * padded(node.width) + np.arange(node.width)
        self.nodes.append(node)
        return torch.from_numpy((offsets + float((len(self.nodes) - 1) * _SPAN)).reshape(shape))

    def operand(self, addresses: Tensor) -> Operand:
        """The rows along the last axis. If they are not evenly spaced in one node, they are first copied."""
        rows: Ints = addresses.numpy().astype(np.int64).reshape(-1, addresses.shape[-1])
        first, stride = int(rows[0, 0]), int(rows[1, 0] - rows[0, 0]) if len(rows) > 1 else 0
        even = first + stride * np.arange(len(rows))[:, None] + np.arange(rows.shape[1])
        if (rows == even).all() and first // _SPAN == rows[-1, -1] // _SPAN:
            return Operand(self.nodes[first // _SPAN], first % _SPAN, stride)
        taken = [(self.nodes[each // _SPAN], each % _SPAN) for each in rows.ravel().tolist()]
        self.nodes.append(Node(steps.TAKE, 1, rows.size, taken=taken))
        return Operand(self.nodes[-1], 0, rows.shape[1])

    def _addresses(self, value: Any, width: int | None = None) -> Tensor:
        """A traced tensor as it is, and a constant as a new node, broadcast along its last axis to `width`."""
        if _is_traced(value):
            return value
        numbers = _numbers(value)
        if width is not None:
            numbers = np.broadcast_to(numbers, (*numbers.shape[:-1], width))
        return self.record(Node(steps.CONSTANT, 1, numbers.size, numbers=numbers), numbers.shape)

    def _elementwise(self, kind: int, *values: Any) -> Tensor:
        shape = np.broadcast_shapes(*(getattr(each, "shape", ()) for each in values))
        left, *right = (self.operand(self._addresses(each, shape[-1]).expand(shape)) for each in values)
        return self.record(Node(kind, prod(shape[:-1]), shape[-1], left, right[0] if right else None), shape)

    def _linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        (width, depth), rows = weight.shape, inputs.shape[:-1]
        node = Node(steps.LINEAR, prod(rows), width, self.operand(inputs), depth=depth, numbers=_numbers(weight))
        node.bias = None if bias is None else _numbers(bias)
        return self.record(node, (*rows, width))

    def _sum(self, inputs: Tensor, dim: int, keepdim: bool = False) -> Tensor:
        total = reduce(lambda left, right: self._elementwise(steps.ADD, left, right), inputs.split(1, dim))
        return total if keepdim else total.squeeze(dim)

    def _gather(self, source: Tensor, indices: Tensor) -> Tensor:
        operands = self.operand(source), self.operand(self._addresses(indices))
        return self.record(Node(steps.GATHER, 1, indices.shape[1], *operands, depth=source.shape[1]), indices.shape)

    def _arithmetic(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Tensor:
        match name, args:
            case "relu", (inputs,) if not kwargs.get("inplace"):
                return self._elementwise(steps.RELU, inputs)
            case "clamp", (inputs,) if kwargs == {"min": 0}:
                return self._elementwise(steps.RELU, inputs)
            case "cumsum", (inputs, 1) if inputs.ndim == 2 and not kwargs:
                return self.record(Node(steps.CUMSUM, 1, inputs.shape[1], self.operand(inputs)), inputs.shape)
            case "pad", (inputs, margins) if kwargs.get("mode", "constant") == "constant":
                return torch.nn.functional.pad(inputs, margins, value=self._addresses(kwargs.get("value") or 0).item())
            case "sum" | "mean", (inputs, int(dim)) if dim % inputs.ndim and kwargs.keys() <= {"keepdim"}:
                total = self._sum(inputs, dim, **kwargs)
                return total if name == "sum" else self._elementwise(steps.DIVIDE, total, inputs.shape[dim])
            case "linear", (_, *parameters) if not (kwargs or _is_traced(parameters)):
                return self._linear(*args)
            case "gather", (source, 1, indices) if source.ndim == 2 and _is_traced(source):
                return self._gather(source, indices)
            case _, (left, right) if name in _ARITHMETIC and not kwargs:
                return self._elementwise(_ARITHMETIC[name], left, right)
        raise UntraceableError(f"this call of {name} has no step")

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = func.__name__, kwargs or {}
        if not _is_traced([args, *kwargs.values()]):
            if _is_traced(constant := func(*args, **kwargs)):
                raise UntraceableError(f"{name} makes a float64 constant, which would be taken for addresses")
            return constant
        if name in ("cat", "stack") and args:
            return func([self._addresses(each) for each in args[0]], *args[1:], **kwargs)
        if name == "float" or (name == "to" and args[1:] in [(torch.float32,), (torch.float64,)]):
            return args[0]
        if name in _MOVES and not _is_traced([args[1:], *kwargs.values()]):
            return func(*args, **kwargs)
        result = self._arithmetic(name.removesuffix("_"), args, kwargs)
        if name.endswith("_") and not _is_traced(args[0]):
            raise UntraceableError(f"{name} writes into a constant")
        return args[0].copy_(result) if name.endswith("_") else result


@one_torch_thread()  # after a fork, torch's thread pool would hang
def trace(network: Callable[..., Any], arrays: Mapping[str, NDArray[Any]], output: int) -> Trace:
    """What the network computes, from inputs of the shapes of `arrays`, for the `output`-th of its results."""
    tracer = _Tracer()
    inputs = {name: Node(INPUT, 1, prod(array.shape[1:])) for name, array in arrays.items()}
    addresses = {name: tracer.record(node, (1, *arrays[name].shape[1:])) for name, node in inputs.items()}
    with torch.no_grad(), tracer:
        result = network(**addresses)[output]
    return Trace(tracer.nodes, inputs, tracer.operand(result), result.shape[1])
