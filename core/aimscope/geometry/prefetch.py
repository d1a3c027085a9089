"""Asks the processor for memory before it is needed. A walk through a large index mostly waits for memory."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from aimscope.geometry.jit import Table, inlined

_CACHE_LINE = 64


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_byte(_: Any, table: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        start = builder.bitcast(context.make_array(signature.args[0])(context, builder, arguments[0]).data, pointer)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        for_reading, to_keep, as_data = word(0), word(3), word(1)
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(hint, [builder.gep(start, [arguments[1]]), for_reading, to_keep, as_data])
        return context.get_dummy_value()

    return numba.void(table, numba.int64), emit


@inlined
def prefetch_rows(table: Table, row_bytes: int, first: int, count: int) -> None:
    """Only a hint, so rows past the end do no harm. With a constant size, the loop is unrolled."""
    for line in range(count * row_bytes // _CACHE_LINE + 1):
        _prefetch_byte(table, first * row_bytes + line * _CACHE_LINE)
