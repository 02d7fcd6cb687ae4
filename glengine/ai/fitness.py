"""Turns whatever a game gives as a fitness into one that the native loop can call."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._ext.ai.fitness import BUILT_IN, ArrayFitness, CFitness, Fitness, open_capsule
from glengine.errors import suggestion

Array = NDArray[np.float64]
Function = Callable[[Array], ArrayLike]

C_SIGNATURE = "double f(const double* x, int length)"
CAPSULE_SIGNATURES = ("double (double const *, int)", "double (double *, int)")


def as_fitness(f: Any, length: int) -> Fitness:
    address = _address_of(f, length)
    if address is not None:
        return CFitness(address, f)
    if not callable(f):
        raise TypeError(f"the fitness must be a function, a name or a C function, not {f!r}")
    return ArrayFitness(partial(_serial, f))


def _address_of(f: Any, length: int) -> int | None:
    if isinstance(f, str):
        if f not in BUILT_IN:
            hint = suggestion(f, BUILT_IN) or f": there are {', '.join(BUILT_IN)}"
            raise ValueError(f"there is no built-in fitness {f!r}{hint}")
        if length < 2 or (f == "six_hump_camel" and length != 2):
            raise ValueError(f"{f} is not defined on {length} numbers")
        return BUILT_IN[f]
    if type(f).__name__ == "PyCapsule":
        signature, address = open_capsule(f)
        if signature not in CAPSULE_SIGNATURES:
            raise TypeError(f"a C fitness must be {C_SIGNATURE}, not {signature!r}")
        return address
    pointer = getattr(f, "ctypes", f)  # numba's cfunc keeps its pointer there
    if not hasattr(pointer, "argtypes"):
        return None
    wanted = (ctypes.c_double, ctypes.POINTER(ctypes.c_double), ctypes.c_int)
    if (pointer.restype, *(pointer.argtypes or ())) != wanted:
        raise TypeError(f"a C fitness must have the restype and argtypes of {C_SIGNATURE}")
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def checked_values(values: ArrayLike, count: int) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"the fitness must give real numbers, not {values!r:.80}")
    if array.shape != (count,):
        hint = "" if array.ndim else ". Each row is an individual, so reduce with axis=1, or loop"
        raise ValueError(
            f"the fitness must give one number for each row, an array of shape ({count},), "
            f"not of shape {array.shape}{hint}"
        )
    return np.ascontiguousarray(array, np.float64)


def _serial(f: Function, rows: Array) -> Array:
    return checked_values(f(rows), len(rows))
