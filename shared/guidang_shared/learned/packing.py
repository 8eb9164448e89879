"""Structs with NumPy arrays as bytes: a length, JSON, then the arrays' raw memory.

Nothing is executed or inflated on reading, so the result is never larger than its input warrants.
Each struct checks its own arrays with `require` as it is read.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
import numpy as np

from guidang_shared.errors import BadInput

T = TypeVar("T")
# Gives the array that is to be used in place of a view.
Keep = Callable[[np.ndarray], np.ndarray]

_DTYPES = frozenset({"|b1", "|i1", "|u1", "<i4", "<i8", "<u4", "<u8", "<f2", "<f4", "<f8"})
_ALIGNMENT = 8


class _Place(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    """What stands for an array in the JSON."""

    dtype: str
    shape: tuple[int, ...]
    offset: int


def pack(value: object) -> bytes:
    chunks: list[bytes] = []
    size = 0

    def place(array: Any) -> _Place:
        nonlocal size
        if not isinstance(array, np.ndarray) or array.dtype.str not in _DTYPES:
            raise TypeError(f"Cannot pack {type(array).__name__} {getattr(array, 'dtype', '')}")
        offset = size
        chunks.extend((array.tobytes(), bytes(-array.nbytes % _ALIGNMENT)))
        size += array.nbytes + len(chunks[-1])
        return _Place(array.dtype.str, array.shape, offset)

    header = msgspec.json.encode(value, enc_hook=place)
    padding = b" " * (-len(header) % _ALIGNMENT)
    return b"".join([(len(header) + len(padding)).to_bytes(8, "little"), header, padding, *chunks])


def unpack(data: bytes | memoryview, kind: type[T], keep: Keep | None = None) -> T:
    """Without `keep`, the arrays are read-only views of `data`."""
    view = memoryview(data)
    end = 8 + int.from_bytes(view[:8], "little")
    try:
        hook = functools.partial(_array_at, view[end:], keep)
        return msgspec.json.decode(view[8:end], type=kind, dec_hook=hook)
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        raise BadInput("bad_packing", "{cause}", cause=error) from None


def _array_at(memory: memoryview, keep: Keep | None, _: type, place: Any) -> np.ndarray:
    dtype, shape, offset = msgspec.structs.astuple(msgspec.convert(place, _Place))
    if dtype not in _DTYPES:
        raise ValueError(f"Arrays of type {dtype!r} are not allowed")
    if min([offset, *shape]) < 0 or max([offset, math.prod(shape)]) > len(memory):
        raise ValueError("An array lies outside the file")
    array = np.frombuffer(memory, dtype, math.prod(shape), offset).reshape(shape)
    return keep(array) if keep else array


def require(condition: bool, fault: str) -> None:
    """For `__post_init__`: msgspec adds the place in the file to the message."""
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
