"""A checksum of tensors, fast enough to take at every move."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from ...engine.compiler import kernel
from ...engine.randomness import derive
from ...engine.state import Ints

_KEYS = np.random.PCG64(0).random_raw(1024)  # one for each word of a block
_HALF, _LOW_HALF = np.uint64(32), np.uint64(0xFFFFFFFF)


@intrinsic
def _read(typing_context: Any, address: Any, index: Any, dtype: Any) -> Any:
    """The number at an index of the array that starts at an address."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.inttoptr(args[0], context.get_data_type(dtype.instance_type).as_pointer())
        return builder.load(builder.gep(start, [args[1]]), align=1)

    return dtype.instance_type(types.int64, types.int64, dtype), generate


@kernel
def checksum(regions: Ints) -> int:
    """A hash of the memory at rows of (address, bytes). It chains the NH hashes, as in UMAC, of blocks of words."""
    result = 0
    for index in range(len(regions)):
        address, size = regions[index, 0], regions[index, 1]
        words = size // 8
        for first in range(0, words, len(_KEYS)):
            total = np.uint64(0)
            for place in range(min(words - first, len(_KEYS))):
                keyed = _read(address, first + place, np.uint64) + _KEYS[place]
                total += (keyed & _LOW_HALF) * (keyed >> _HALF)
            result = derive(result, int(np.int64(total)))
        for place in range(8 * words, size):
            result = derive(result, int(np.int64(_read(address, place, np.uint8))))
    return result
