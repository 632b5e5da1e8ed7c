"""Bit sets: a set of cards, suits or actions is an integer with a bit for each member."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .compiler import kernel

_WORD = ir.IntType(64)


@intrinsic
def count(typing_context: Any, members: Any) -> Any:
    """The size of a set (popcount)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), generate


@intrinsic
def lowest(typing_context: Any, members: Any) -> Any:
    """The lowest member, or 64 for the empty set."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def highest(typing_context: Any, members: Any) -> Any:
    """The highest member, or -1 for the empty set."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(_WORD(63), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), generate


@intrinsic(prefer_literal=True)
def spread(typing_context: Any, out: Any, start: Any, width: Any, members: Any) -> Any:
    """Write a set as zeros and ones to `out[start:start + width]`, which is contiguous, and int8 or float32.

    `width` is a constant. As a loop this would be most of the cost of an observation. As LLVM vector code it is a
    few instructions on any CPU.
    """
    if not isinstance(width, types.IntegerLiteral) or out.dtype not in (types.int8, types.float32) or out.layout != "C":
        return None
    size = width.literal_value

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, args[0])
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, builder.add(args[1], _WORD(size - 1)), array.nitems)
        done = 0
        for piece in (32, 16, 8, 4, 2, 1):  # LLVM is only good at vectors whose length is a power of two
            while size - done >= piece:
                bits = builder.trunc(builder.lshr(args[3], _WORD(done)), ir.IntType(piece))
                flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), piece))
                convert = builder.zext if out.dtype == types.int8 else builder.uitofp
                values = convert(flags, ir.VectorType(context.get_value_type(out.dtype), piece))
                target = builder.gep(array.data, [builder.add(args[1], _WORD(done))])
                builder.store(values, builder.bitcast(target, values.type.as_pointer()), align=1)
                done += piece
        return context.get_dummy_value()

    return types.none(out, types.int64, width, types.int64), generate


@kernel
def has(members: int, member: int) -> bool:
    return (members >> member) & 1 != 0


@kernel
def without_lowest(members: int) -> int:
    return members & (members - 1)


@kernel
def nth(members: int, n: int) -> int:
    """The `n`-th lowest member, counting from 0."""
    # Most choices are among a few cards. Those steps are unrolled into conditional moves, since the exit of a loop
    # over a random n is a branch that the CPU cannot predict.
    for step in range(4):
        members = without_lowest(members) if step < n else members
    for _ in range(4, n):
        members = without_lowest(members)
    return lowest(members)
