"""Giving memory back, in processes that run for months."""

import ctypes
import gc


def return_freed_memory() -> None:
    """glibc keeps freed blocks as large as a snapshot until it is asked for them."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
