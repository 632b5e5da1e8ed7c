"""The interpreter of a compiled network: it runs a table of steps on the memory of each position.

Every sum is taken in one fixed order, so a position's result does not depend on the rest of its batch. Operands are
rows of numbers, padded to whole vectors: `left` is where the first row starts, and `left_stride` leads to the next.
"""

from typing import Any

import numpy as np

from ...engine.bits import lowest, without_lowest
from ...engine.compiler import kernel
from ...engine.state import Floats
from .vectors import PIECE, add, differs, divide, load, maximum, multiply, multiply_add, nonzero, store, subtract, zeros

# The kinds of step. Those up to RELU are elementwise.
ADD, SUBTRACT, MULTIPLY, DIVIDE, DIFFERS, RELU, LINEAR, CONSTANT, TAKE, GATHER, CUMSUM = range(11)
NOWHERE = -1
STEP = np.dtype([
    (name, np.int64)
    for name in (
        *("kind", "rows", "width"),
        *("out", "out_stride", "left", "left_stride", "right", "right_stride"),
        "depth",  # the length of a row of `left`, for LINEAR and GATHER
        "constants",  # where the step's own numbers start
        "relu",  # whether LINEAR ends with one
    )
])  # fmt: skip
# The widths of a LINEAR step. The wide ones skip zeros, and their sums fill most of AVX2's 16 registers.
WIDEST, WIDE, NARROW = 96, 64, PIECE
GROUP = 4  # the rows that a narrow step takes at once
BLOCK = 64  # the inputs that a wide step takes at once: their weights fit the L1 cache, and their bit set one word


@kernel
def _start(step: Any, constants: Floats, memory: Floats, addend: int, like: Any) -> Any:
    """What a LINEAR step's sums start from: its `right` if it has one, and else its bias."""
    return load(constants, step.constants, like) if step.right == NOWHERE else load(memory, addend, like)


@kernel
def _finish(step: Any, memory: Floats, out: int, total: Any, zero: Any) -> None:
    store(memory, out, maximum(total, zero) if step.relu else total)


@kernel
def _sparse_linear(step: Any, constants: Floats, memory: Floats, size: int, positions: int, zero: Any) -> None:
    """A matrix product, row by row, that skips the inputs that are 0. After a relu, most are."""
    for first in range(0, step.depth, BLOCK):
        weights, remaining = step.constants + (1 + first) * step.width, step.depth - first
        in_block = -1 if remaining >= BLOCK else (1 << remaining) - 1
        for row in range(step.rows):
            start = step.left + row * step.left_stride + first
            upcoming = nonzero(load(memory, start, zeros(BLOCK))) & in_block
            for base in range(0, positions * size, size):
                out, left = base + step.out + row * step.out_stride, base + start
                # Found a position ahead (software pipelining), so that the CPU learns early where the loop below ends.
                inputs, upcoming = upcoming, nonzero(load(memory, left + size, zeros(BLOCK))) & in_block
                if first == 0:
                    total = _start(step, constants, memory, base + step.right + row * step.right_stride, zero)
                else:
                    total = load(memory, out, zero)
                while inputs:
                    index, inputs = lowest(inputs), without_lowest(inputs)
                    factor = memory[np.uint64(left + index)]
                    total = multiply_add(factor, load(constants, weights + index * step.width, zero), total)
                if remaining > BLOCK:
                    store(memory, out, total)
                else:
                    _finish(step, memory, out, total, zero)


@kernel
def _dense_linear(step: Any, constants: Floats, memory: Floats, size: int, positions: int) -> None:
    """A matrix product for four rows at once, which share each load of the weights.

    They are one position's suits, or else the same row of four positions.
    """
    zero, of_one = zeros(NARROW), step.rows % GROUP == 0
    to_out, to_left, to_right = (step.out_stride, step.left_stride, step.right_stride) if of_one else (size, size, size)
    for base in range(0, positions * size, size if of_one else GROUP * size):
        for row in range(0, step.rows, GROUP if of_one else 1):
            out, left = base + step.out + row * step.out_stride, base + step.left + row * step.left_stride
            right = base + step.right + row * step.right_stride
            a = _start(step, constants, memory, right, zero)
            b = _start(step, constants, memory, right + to_right, zero)
            c = _start(step, constants, memory, right + 2 * to_right, zero)
            d = _start(step, constants, memory, right + 3 * to_right, zero)
            for index in range(step.depth):
                weights = load(constants, step.constants + (1 + index) * NARROW, zero)
                a = multiply_add(memory[np.uint64(left + index)], weights, a)
                b = multiply_add(memory[np.uint64(left + to_left + index)], weights, b)
                c = multiply_add(memory[np.uint64(left + 2 * to_left + index)], weights, c)
                d = multiply_add(memory[np.uint64(left + 3 * to_left + index)], weights, d)
            _finish(step, memory, out, a, zero)
            _finish(step, memory, out + to_out, b, zero)
            _finish(step, memory, out + 2 * to_out, c, zero)
            _finish(step, memory, out + 3 * to_out, d, zero)


@kernel
def _elementwise(step: Any, memory: Floats, size: int, positions: int) -> None:
    kind, width, zero = step.kind, step.width, zeros(PIECE)
    for base in range(0, positions * size, size):
        for row in range(step.rows):
            out, left = base + step.out + row * step.out_stride, base + step.left + row * step.left_stride
            right = base + step.right + row * step.right_stride
            for column in range(0, width, PIECE):
                result = load(memory, left + column, zero)
                if kind == ADD:
                    result = add(result, load(memory, right + column, zero))
                elif kind == MULTIPLY:
                    result = multiply(result, load(memory, right + column, zero))
                elif kind == DIVIDE:
                    result = divide(result, load(memory, right + column, zero))
                elif kind == SUBTRACT:
                    result = subtract(result, load(memory, right + column, zero))
                elif kind == DIFFERS:
                    result = differs(result, load(memory, right + column, zero))
                else:
                    result = maximum(result, zero)
                store(memory, out + column, result)


@kernel
def _of_one_row(step: Any, constants: Floats, memory: Floats, size: int, positions: int) -> None:
    """The steps that make a single row. TAKE reads at constant addresses, and GATHER at the indices in `right`."""
    for base in range(0, positions * size, size):
        out = base + step.out
        if step.kind == CONSTANT:
            for column in range(0, step.width, PIECE):
                store(memory, out + column, load(constants, step.constants + column, zeros(PIECE)))
        elif step.kind == TAKE:
            for column in range(step.width):
                address = int(constants[np.uint64(step.constants + column)])
                memory[np.uint64(out + column)] = memory[np.uint64(base + address)]
        elif step.kind == CUMSUM:
            total = 0.0
            for column in range(step.width):
                total += memory[np.uint64(base + step.left + column)]
                memory[np.uint64(out + column)] = total
        else:
            for column in range(step.width):
                # A caller can have written anything into a view's `places`.
                index = min(max(int(memory[np.uint64(base + step.right + column)]), 0), step.depth - 1)
                memory[np.uint64(out + column)] = memory[np.uint64(base + step.left + index)]


@kernel(nogil=True)
def run_steps(steps: Any, constants: Floats, memory: Floats, size: int, positions: int) -> None:
    """Run each step for all the positions, which have `size` numbers of `memory` each.

    The memory must go on to a whole `GROUP`, and then for a position and a `BLOCK` more. What it holds there is unused.
    """
    for step in steps:
        if step.kind <= RELU:
            _elementwise(step, memory, size, positions)
        elif step.kind != LINEAR:
            _of_one_row(step, constants, memory, size, positions)
        elif step.width == WIDEST:
            _sparse_linear(step, constants, memory, size, positions, zeros(WIDEST))
        elif step.width == WIDE:
            _sparse_linear(step, constants, memory, size, positions, zeros(WIDE))
        else:
            _dense_linear(step, constants, memory, size, positions)
