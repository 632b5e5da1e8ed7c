"""Vectors of float32 for kernels (SIMD). Without them, numba cannot keep a row of sums in registers.

LLVM maps them to whatever registers the CPU has, so this code names no instruction set.
"""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

# A vector is an array of pieces, since LLVM is only good at vectors whose length is a power of two.
PIECE = 16
_PIECE, _INDEX, _WORD = ir.VectorType(ir.FloatType(), PIECE), ir.IntType(32), ir.IntType(64)


class _Vector(types.Type):
    def __init__(self, size: int) -> None:
        super().__init__(f"Vector{size}")
        self.size = size


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.ArrayType(_PIECE, vector.size // PIECE))


def _joined(builder: Any, pieces: Iterable[Any]) -> Any:
    return cgutils.pack_array(builder, list(pieces))


def _pointers(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """A pointer to each piece, for the arguments of `load` or `store`."""
    array, start, size = (
        context.make_array(signature.args[0])(context, builder, args[0]),
        args[1],
        signature.args[2].size,
    )
    if context.enable_boundscheck:
        for index in (start, builder.add(start, _WORD(size - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    first = builder.bitcast(builder.gep(array.data, [start]), _PIECE.as_pointer())
    return [builder.gep(first, [_WORD(piece)]) for piece in range(size // PIECE)]


@intrinsic(prefer_literal=True)
def zeros(typing_context: Any, size: Any) -> Any:
    """A vector of zeros. `size` is a constant, and a multiple of `PIECE`."""
    if not isinstance(size, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return _Vector(size.literal_value)(size), generate


@intrinsic
def load(typing_context: Any, array: Any, start: Any, like: Any) -> Any:
    """The vector at `array[start:]`, of the same size as `like`. The array is contiguous."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _joined(builder, (builder.load(each, align=4) for each in _pointers(context, builder, signature, args)))

    return like(array, types.int64, like), generate


@intrinsic
def store(typing_context: Any, array: Any, start: Any, vector: Any) -> Any:
    """Write a vector to `array[start:]`. The array is contiguous."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pieces = cgutils.unpack_tuple(builder, args[2])
        for piece, pointer in zip(pieces, _pointers(context, builder, signature, args), strict=True):
            builder.store(piece, pointer, align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, vector), generate


@intrinsic
def multiply_add(typing_context: Any, factor: Any, vector: Any, total: Any) -> Any:
    """`factor * vector + total` for a scalar factor, fused if the CPU can."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_PIECE(None), args[0], _INDEX(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(_INDEX, PIECE)(None))
        kind = ir.FunctionType(_PIECE, [_PIECE] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{PIECE}f32")
        pairs = zip(*(cgutils.unpack_tuple(builder, each) for each in args[1:]), strict=True)
        return _joined(builder, (builder.call(function, [factors, *pair]) for pair in pairs))

    return vector(types.float32, vector, vector), generate


@intrinsic
def nonzero(typing_context: Any, vector: Any) -> Any:
    """The bit set of the indices whose values are not 0, for a vector of at most 64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        members = _WORD(0)
        for index, piece in enumerate(cgutils.unpack_tuple(builder, args[0])):
            bits = builder.bitcast(builder.fcmp_unordered("!=", piece, _PIECE(None)), ir.IntType(PIECE))
            members = builder.or_(members, builder.shl(builder.zext(bits, _WORD), _WORD(index * PIECE)))
        return members

    return types.int64(vector), generate


def _elementwise(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(*(cgutils.unpack_tuple(builder, each) for each in args), strict=True)
        return _joined(builder, (operation(builder, *pair) for pair in pairs))

    @intrinsic
    def function(typing_context: Any, left: Any, right: Any) -> Any:
        return left(left, left), generate

    return function


add = _elementwise(ir.IRBuilder.fadd)
subtract = _elementwise(ir.IRBuilder.fsub)
multiply = _elementwise(ir.IRBuilder.fmul)
divide = _elementwise(ir.IRBuilder.fdiv)
# A NaN on the left stays, as in torch's relu.
maximum = _elementwise(lambda builder, left, right: builder.select(builder.fcmp_ordered(">", right, left), right, left))
differs = _elementwise(lambda builder, left, right: builder.uitofp(builder.fcmp_unordered("!=", left, right), _PIECE))
