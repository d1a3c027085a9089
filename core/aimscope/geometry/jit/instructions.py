"""The processor's instructions that compiled code uses by name."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from aimscope.geometry.tables import SHAPE
from aimscope.geometry.transforms import TRANSFORM


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_byte(_: Any, table: Any, offset: Any) -> Any:
    """Asks the processor to load the cache line at a byte offset into an array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        start = builder.bitcast(context.make_array(signature.args[0])(context, builder, arguments[0]).data, pointer)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        for_reading, to_keep, as_data = word(0), word(3), word(1)
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(hint, [builder.gep(start, [arguments[1]]), for_reading, to_keep, as_data])
        return context.get_dummy_value()

    return numba.void(table, numba.int64), emit


def _row_on_the_stack(dtype: np.dtype[Any]) -> Any:
    """Returns an instruction that gives a row of a dtype of doubles, in its caller's stack frame."""
    row_type = numba.from_dtype(dtype)

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        doubles = cgutils.alloca_once(builder, ir.ArrayType(ir.DoubleType(), dtype.itemsize // 8))
        return builder.bitcast(doubles, context.get_value_type(row_type))

    return intrinsic(lambda _: (row_type(), emit))


_BY_NAME = {
    "_prefetch_byte": _prefetch_byte,
    "_trailing_zeros": trailing_zeros,
    "spare_shape": _row_on_the_stack(SHAPE),
    "spare_transform": _row_on_the_stack(TRANSFORM),
}


def instruction_type(name: str) -> Any:
    """Returns numba's type for the instruction with a name."""
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(_BY_NAME[name])
