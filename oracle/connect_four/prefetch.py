"""The machine's prefetch instruction, for compiled code only."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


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
