"""Checks on a snapshot's arrays. msgspec turns their ValueError into a located message."""

import math

import numpy as np


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def require_array(
    array: np.ndarray, name: str, dtype: str, shape: tuple[int, ...], below: float = math.inf
) -> None:
    require(array.dtype == dtype and array.shape == shape, f"`{name}` has a wrong type or size")
    if array.dtype.kind == "f":
        require(bool(np.isfinite(array).all()), f"`{name}` holds a value that is not a number")
    elif array.size:
        require(array.min() >= 0 and array.max() < below, f"`{name}` is out of range")
