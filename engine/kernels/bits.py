"""The machine's bit-counting instructions, for compiled code only."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _popcount(typing_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, builder.ctpop(args[0]), word, types.int64)

    return types.int64(word), emit


def _trailing_zeros(typing_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero_is_defined = context.get_constant(types.boolean, False)
        return context.cast(builder, builder.cttz(args[0], zero_is_defined), word, types.int64)

    return types.int64(word), emit


popcount: Any = intrinsic(_popcount)
"""The number of set bits."""
trailing_zeros: Any = intrinsic(_trailing_zeros)
"""The index of the lowest set bit; 64 for zero."""


def signed(word: int) -> int:
    """Return a 64-bit pattern as the int64 that kernels take."""
    return word - (1 << 64) if word >> 63 > 0 else word
