"""Tensors become NumPy arrays, without importing the libraries that they come from."""

from typing import Any

import numpy as np

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.wording import printable, quoted

_ADDED_BY_A_LIBRARY = 2


def is_tensor(value: Any) -> bool:
    """An array that is not NumPy's. Those with `to_numpy` have labels or nulls to keep."""
    if isinstance(value, np.ndarray | np.generic) or hasattr(type(value), "to_numpy"):
        return False
    return hasattr(type(value), "__array__") and hasattr(value, "shape")


def widened(array: Array) -> Array:
    """The types of ml_dtypes, such as bfloat16, as numbers that NumPy can work on."""
    return array.astype(np.float64) if array.dtype.isbuiltin == _ADDED_BY_A_LIBRARY else array


def as_array(value: Any, name: str) -> Array:
    """It may share the tensor's memory. A tensor keeps its gradient and its device."""
    try:
        if not hasattr(value, "detach"):
            # TensorFlow gives a lone bfloat16 only through its own method.
            return widened(np.asarray(value.numpy() if hasattr(value, "numpy") else value))
        value = value.detach().cpu()
        try:
            return np.asarray(value)
        except TypeError:  # NumPy has no bfloat16 or float8, and float32 holds them exactly
            return np.asarray(value.float())
    except (TypeError, ValueError, RuntimeError) as error:
        said = printable(str(error).strip().partition("\n")[0][:200])
        raise InputError(
            f"{quoted(name)} cannot be read as an array ({said}).",
            fix="Pass a dense tensor that holds its values, or a NumPy array.",
        ) from None
