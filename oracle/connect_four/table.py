"""The transposition table: bounds on scores, in buckets of two int64 entries.

    | discs: 6 | high: 6 | low: 6 | tag: 45 |

`mine + filled` names a position in 49 bits, and multiplying by an odd number shuffles such names one to
one. The top bits of the result pick the bucket, at least four of them, and the low 45 are the tag. Bucket
and tag together are the whole name, so two positions can never be taken for each other.

The first entry of a bucket keeps the position with the fewest discs, which cost the most; the second
takes the latest of the others.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ...engine.games.connect_four.bitboard import mirror
from ...engine.kernels.bits import trailing_zeros
from ...engine.kernels.compiler import inlined, kernel
from .scores import UNBOUNDED

SMALLEST = 32
"""The fewest entries that keep the promise above. A table's size is a power of two."""

_KEY_BITS = 49
_TAG_BITS = 45
_TAG = (1 << _TAG_BITS) - 1
_LOW_AT = _TAG_BITS
_HIGH_AT = _TAG_BITS + 6
_DISCS_AT = _TAG_BITS + 12
_FIELD = 63
_SHUFFLE = 0x13C6EF372FE95
_MIRRORED_DISCS = 12
"""With more discs than this, a search seldom meets a position's mirror image."""


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        for_reading, into_every_cache, as_data = flag(0), flag(3), flag(1)
        builder.call(instruction, [builder.bitcast(address, pointer), for_reading, into_every_cache, as_data])
        return context.get_dummy_value()

    return types.void(array, index), emit


prefetch: Any = intrinsic(_prefetch)
"""`(array, index)`: start to load an element, so that reading it later need not wait for memory."""


@inlined
def key_of(mine: int, filled: int, discs: int) -> int:
    name = mine + filled
    if discs <= _MIRRORED_DISCS:
        name = min(name, mirror(name))
    return name * _SHUFFLE & (1 << _KEY_BITS) - 1


@inlined
def _bucket(table: np.ndarray, key: int) -> int:
    return key >> _KEY_BITS - trailing_zeros(len(table)) & ~1


@inlined
def _unpack(entry: int) -> tuple[int, int]:
    # Each bound is held as its distance from "nothing known", so that a zeroed entry claims nothing.
    return (entry >> _LOW_AT & _FIELD) - UNBOUNDED, UNBOUNDED - (entry >> _HIGH_AT & _FIELD)


@inlined
def fetch_early(table: np.ndarray, key: int) -> None:
    prefetch(table, _bucket(table, key))


@inlined
def look_up(table: np.ndarray, key: int) -> tuple[int, int]:
    """Return the least and the most that the position can score."""
    at = _bucket(table, key)
    first, second = table[at], table[at + 1]
    return _unpack(first if (first ^ key) & _TAG == 0 else second if (second ^ key) & _TAG == 0 else 0)


@inlined
def store(table: np.ndarray, key: int, discs: int, low: int, high: int) -> None:
    known_low, known_high = look_up(table, key)
    bounds = UNBOUNDED + max(low, known_low) << _LOW_AT | UNBOUNDED - min(high, known_high) << _HIGH_AT
    at = _bucket(table, key)
    first = table[at]
    if first != 0 and (first ^ key) & _TAG != 0:
        if first >> _DISCS_AT < discs:
            at += 1
        else:
            table[at + 1] = first
    table[at] = discs << _DISCS_AT | bounds | key & _TAG


def _move_entries(old: np.ndarray, new: np.ndarray) -> None:
    shift = _KEY_BITS - trailing_zeros(len(old))
    for at in range(len(old)):
        if old[at] != 0:
            low, high = _unpack(old[at])
            store(new, (at & ~1) << shift | old[at] & _TAG, old[at] >> _DISCS_AT, low, high)


move_entries = kernel(_move_entries, allocates=False)
"""Copy a table's entries into a larger, empty one."""
