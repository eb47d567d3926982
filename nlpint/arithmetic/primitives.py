"""Operations that mean the same on a NumPy array and on a scalar inside compiled code."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload, register_jitable

_OPTIONS: Any = {"forceinline": True, "error_model": "numpy", "_nrt": False}


def inlined(function: Any) -> Any:
    """Let compiled code call `function`, which stays an ordinary Python function."""
    return register_jitable(**_OPTIONS)(function)


def select(condition: Any, chosen: Any, otherwise: Any) -> Any:
    return np.where(condition, chosen, otherwise)[()]


def to_bits(x: Any) -> Any:
    return np.asarray(x, dtype=np.float64).view(np.int64)


def from_bits(bits: Any) -> Any:
    return np.asarray(bits, dtype=np.int64).view(np.float64)


def _select(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    signature = types.float64(types.boolean, types.float64, types.float64)
    return signature, lambda _context, builder, _signature, args: builder.select(*args)


def _reinterpret(_: Any, value: Any) -> Any:
    result = types.int64 if value == types.float64 else types.float64

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(result))

    return result(value), emit


_choose: Any = intrinsic(_select)
_cast: Any = intrinsic(_reinterpret)
overload(select, _OPTIONS, strict=False)(lambda c, a, b: lambda c, a, b: _choose(c, a, b))
overload(to_bits, _OPTIONS, strict=False)(lambda x: lambda x: _cast(x))
overload(from_bits, _OPTIONS, strict=False)(lambda x: lambda x: _cast(x))
