"""A traced network as a program for the kernel `run_steps`: fused steps, packed weights and a plan of memory."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..engine.state import Floats
from .kernels import steps
from .kernels.vectors import PIECE
from .tracing import INPUT, Node, Operand, Trace, padded

_TILE = 64  # positions at a time: enough to share each load of the weights, and few enough for the cache
_CACHE_LINE = 64  # bytes
_scratch = threading.local()


def _aligned(size: int) -> Floats:
    """Zeros that start on a cache line. A vector that straddles two takes twice as long to load."""
    spare = np.zeros(size + _CACHE_LINE, np.float32)
    return spare[-spare.ctypes.data % _CACHE_LINE // spare.itemsize :][:size]


def _memory(size: int) -> Floats:
    """This thread's working memory, with at least `size` numbers."""
    if len(getattr(_scratch, "memory", ())) < size:
        _scratch.memory = _aligned(size)
    return _scratch.memory


def _needed(trace: Trace) -> list[Node]:
    """The inputs, and the nodes that the result depends on (dead code elimination)."""
    needed = {trace.result.node, *trace.inputs.values()}
    for node in reversed(trace.nodes):
        if node in needed:
            needed.update(node.sources)
    return [node for node in trace.nodes if node in needed]


def _fuse(trace: Trace) -> None:
    """Let each LINEAR do the addition and the relu that follow it, while its sums are in registers."""
    nodes = _needed(trace)
    readers = Counter([trace.result.node, *(source for node in nodes for source in node.sources)])
    for node in nodes:
        for operand, other in ((node.left, node.right), (node.right, node.left)):
            if operand is None or operand.node.kind != steps.LINEAR or operand.node.relu or readers[operand.node] > 1:
                continue
            linear = operand.node
            in_order = operand.start == 0 and (node.rows == 1 or operand.stride == padded(node.width))
            if not in_order or (node.rows, node.width) != (linear.rows, linear.width):
                continue
            if node.kind == steps.RELU:
                vars(node).update(vars(replace(linear, relu=True)))
            elif node.kind == steps.ADD and linear.bias is None and linear.right is None:
                vars(node).update(vars(replace(linear, right=other)))


def _allocate(nodes: list[Node], result: Node) -> tuple[dict[Node, int], int]:
    """Each node's place in a position's memory, and the size of that. A place is reused after its last reader."""
    last_reader = {source: node for node in nodes for source in node.sources}
    places: dict[Node, int] = {}
    free: defaultdict[int, list[int]] = defaultdict(list)
    end = 0
    for node in nodes:
        size = node.rows * padded(node.width)
        if free[size]:
            places[node] = free[size].pop()
        else:
            places[node], end = end, end + size
        for source in dict.fromkeys(node.sources):
            if last_reader[source] is node and source is not result:
                free[source.rows * padded(source.width)].append(places[source])
    return places, end | PIECE  # an odd number of cache lines, so that the positions spread over the cache's sets


def _is_sparse(node: Node) -> bool:
    """Whether most of the node's numbers are likely to be 0."""
    if node.kind == steps.TAKE:
        return all(map(_is_sparse, node.sources))
    return node.relu or node.kind in (INPUT, steps.RELU)


def _panels(node: Node) -> Iterator[tuple[int, Floats]]:
    """A LINEAR's outputs in the widths of its steps: each panel's first column, and its bias above its weights."""
    assert node.left is not None and node.numbers is not None  # noqa: PT018
    matrix = np.zeros((1 + node.depth, padded(node.width)), np.float32)
    matrix[0, : node.width], matrix[1:, : node.width] = 0 if node.bias is None else node.bias, node.numbers.T
    column = 0
    for width in (steps.WIDEST, steps.WIDE, steps.NARROW) if _is_sparse(node.left.node) else (steps.NARROW,):
        while column + width <= matrix.shape[1]:
            yield column, matrix[:, column : column + width]
            column += width


def _parts(node: Node, places: dict[Node, int]) -> Iterator[tuple[int, int, Floats]]:
    """The first column, the width and the constants of each step that a node becomes."""
    if node.kind == steps.LINEAR:
        yield from ((column, panel.shape[1], panel) for column, panel in _panels(node))
    elif node.numbers is not None:
        yield 0, node.width, node.numbers
    elif node.kind != INPUT:
        yield 0, node.width, np.array([places[source] + offset for source, offset in node.taken], np.float32)


class Program:
    """One output of a network, with a copy of its weights. Any number of threads may run it at once."""

    def __init__(self, trace: Trace) -> None:
        _fuse(trace)
        nodes = _needed(trace)
        places, self._size = _allocate(nodes, trace.result.node)

        def located(operand: Operand | None, column: int = 0) -> tuple[int, int]:
            return (places[operand.node] + operand.start + column, operand.stride) if operand else (steps.NOWHERE, 0)

        table, constants, end = [], [], 0
        for node in nodes:
            for column, width, numbers in _parts(node, places):
                out = places[node] + column, padded(node.width)
                operands = *out, *located(node.left), *located(node.right, column)
                table.append((node.kind, node.rows, width, *operands, node.depth, end, node.relu))
                constants.append(numbers)
                end += padded(numbers.size)
        self._steps, self._constants = np.array(table, steps.STEP), _aligned(end)
        self._nodes, self._places = nodes, places
        self._store(constants)
        self._inputs = {name: slice(places[node], places[node] + node.width) for name, node in trace.inputs.items()}
        start, self.width = located(trace.result)[0], trace.width
        self._result = slice(start, start + self.width)

    def _store(self, constants: Iterable[Floats]) -> None:
        start = 0
        for numbers in constants:
            self._constants[start : start + numbers.size].reshape(numbers.shape)[...] = numbers
            start += padded(numbers.size)

    def reload(self) -> None:
        """Copy the weights again after they have changed in place. The trace's nodes share their memory."""
        self._store(numbers for node in self._nodes for *_, numbers in _parts(node, self._places))

    def run(self, inputs: object, out: Floats) -> None:
        """Write the output into `out`, (n, `width`). `inputs` has the arrays as attributes, as a `ViewBatch` does."""
        memory = _memory((_TILE + 1) * self._size + steps.BLOCK)
        positions = memory[: _TILE * self._size].reshape(_TILE, -1)
        for start in range(0, len(out), _TILE):
            count = min(_TILE, len(out) - start)
            for name, columns in self._inputs.items():
                positions[:count, columns] = getattr(inputs, name)[start : start + count].reshape(count, -1)
            steps.run_steps(self._steps, self._constants, memory, self._size, count)
            out[start : start + count] = positions[:count, self._result]
