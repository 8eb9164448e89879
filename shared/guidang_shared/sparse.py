"""Sparse rows in a form that can be packed, checked and sliced cheaply."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array


class Rows(Struct, frozen=True, eq=False):
    """Compressed rows: row i holds `columns[starts[i]:starts[i + 1]]` and as many `values`."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    width: int

    @classmethod
    def of(cls, matrix: csr_array) -> "Rows":
        return cls(
            matrix.indptr.astype(np.int32, copy=False),
            matrix.indices.astype(np.int32, copy=False),
            matrix.data.astype(np.float32, copy=False),
            matrix.shape[1],
        )

    @classmethod
    def empty(cls, height: int) -> "Rows":
        return cls(np.zeros(height + 1, np.int32), np.zeros(0, np.int32), np.zeros(0, "f4"), 0)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def matrix(self) -> csr_array:
        return csr_array((self.values, self.columns, self.starts), shape=(len(self), self.width))

    def owners(self) -> np.ndarray:
        """The row of each stored value."""
        return np.repeat(np.arange(len(self)), self.starts[1:] - self.starts[:-1])

    def take(self, rows: Sequence[int] | np.ndarray) -> "Rows":
        chosen = np.asarray(rows, np.intp)
        lengths = self.starts[chosen + 1] - self.starts[chosen]
        places = spans(self.starts[chosen], lengths)
        return Rows(starts_of(lengths), self.columns[places], self.values[places], self.width)

    def keep(self, mask: np.ndarray) -> "Rows":
        """The same rows with only the stored values that `mask` marks."""
        places = np.flatnonzero(mask)
        starts = np.searchsorted(places, self.starts).astype(np.int32)
        return Rows(starts, self.columns[places], self.values[places], self.width)


def starts_of(lengths: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=starts[1:])
    return starts


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges start, start + 1, ... of the given lengths, end to end."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def rank_in_rows(owners: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Order positive values by row and then from the largest; give the order and ranks from 0.

    `owners` must be ascending. Equal values keep their order.
    """
    # Positive floats sort as their bit patterns do, so one integer sort serves for both keys.
    keys = (owners.astype(np.int64) << 32) - values.astype(np.float32).view(np.int32)
    first = starts_of(np.bincount(owners))[owners]
    return np.argsort(keys, kind="stable"), np.arange(len(owners)) - first
