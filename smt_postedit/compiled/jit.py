"""The one way that loops are compiled: cached on disk, and without the interpreter's lock."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

Array = npt.NDArray[Any]
int64 = cast(Callable[[Any], int], np.int64)  # a cast in compiled code, which type checkers should read as int
Function = TypeVar("Function", bound=Callable[..., Any])


class _QuickCache(FunctionCache):
    """Loads machine code without first importing numba's whole compiler and SciPy, which doubles start-up time."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def _compiled(function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = _QuickCache(function)
    return cast(Function, dispatcher)


def jit(function: Function) -> Function:
    return _compiled(function)


def inner(function: Function) -> Function:
    """For helpers of compiled loops. They cannot allocate, which spares them all reference counting."""
    return _compiled(function, _nrt=False, no_cfunc_wrapper=True)


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        items = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(items, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hints = map(cgutils.int32_t, (0, 3, 1))  # for reading, into the nearest cache, as data
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *hints])

    return numba.void(array, index), generate


prefetch = cast(Callable[[Array, int], None], intrinsic(_prefetch))
"""In compiled code, start to load array[index], so that waits for memory overlap."""
