"""A checksum of tensors, fast enough to take at every move."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from ...engine.compiler import kernel
from ...engine.randomness import derive
from ...engine.state import Ints

_KEY_STEP, _HALF, _LOW_HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32), np.uint64(0xFFFFFFFF)


@intrinsic
def _read(typing_context: Any, address: Any, index: Any, dtype: Any) -> Any:
    """The number at an index of the array that starts at an address."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.inttoptr(args[0], context.get_data_type(dtype.instance_type).as_pointer())
        return builder.load(builder.gep(start, [args[1]]), align=1)

    return dtype.instance_type(types.int64, types.int64, dtype), generate


@kernel
def checksum(regions: Ints) -> int:
    """A 64-bit hash of rows of (address, bytes). Each word is mixed with a key for its place, as in UMAC's NH."""
    result = 0
    for index in range(len(regions)):
        address, size = regions[index, 0], regions[index, 1]
        words = size // 8
        total = key = np.uint64(0)
        for place in range(words):
            key += _KEY_STEP
            mixed = _read(address, place, np.uint64) + key
            total += (mixed & _LOW_HALF) * (mixed >> _HALF) + mixed
        result = derive(result, np.int64(total))
        for place in range(8 * words, size):
            result = derive(result, np.int64(_read(address, place, np.uint8)))
    return result
