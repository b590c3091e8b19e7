"""Turns what callers pass into what the extension takes."""

import math
import operator

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def floats(values: ArrayLike, name: str, axes: int | None = None) -> Floats:
    """`values` as float64, with masked entries as NaN so that they are refused."""
    if np.iscomplexobj(values):
        raise ValueError(f"{name} is complex; pass its real and imaginary parts as two columns")
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
    array = np.require(np.asarray(values, dtype=np.float64), requirements="A")
    if axes is not None and array.ndim != axes:
        raise ValueError(f"{name} must be {axes}-dimensional, but has shape {array.shape}")
    return array


def table(values: ArrayLike, name: str = "x") -> Floats:
    """`values` as (samples, columns), where one signal is one column."""
    array = floats(values, name)
    return floats(array[:, None] if array.ndim == 1 else array, name, axes=2)


def natural(number: int, name: str) -> int:
    """A whole number that is not negative."""
    if operator.index(number) < 0:
        raise ValueError(f"{name} must not be negative, but is {number}")
    return number


def unit(base: float) -> float:
    """The nats in one unit of information."""
    if not 1 < base < math.inf:
        raise ValueError(f"base must be greater than 1, but is {base}")
    return math.log(base)
