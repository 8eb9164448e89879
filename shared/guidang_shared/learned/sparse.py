"""Sparse rows in a form that can be packed, checked and sliced cheaply."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# `largest` compares values to three significant digits, and serves 4 million rows of 4 million.
_VALUE_BITS = 19
_ROW_BITS = 22


class Rows(Struct, frozen=True, eq=False):
    """Compressed rows: row i holds `columns[starts[i]:starts[i + 1]]` and as many `values`."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    width: int

    @classmethod
    def of(cls, matrix: "csr_array") -> "Rows":
        return cls(
            matrix.indptr.astype(np.int32, copy=False),
            matrix.indices.astype(np.int32, copy=False),
            matrix.data.astype(np.float32, copy=False),
            matrix.shape[1],
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def matrix(self) -> "csr_array":
        # The gateway checks snapshots and never computes with them, so it does without SciPy.
        from scipy.sparse import csr_array

        return csr_array((self.values, self.columns, self.starts), shape=(len(self), self.width))

    def lengths(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    def owners(self) -> np.ndarray:
        """The row of each stored value."""
        return np.repeat(np.arange(len(self)), self.lengths())

    def with_values(self, values: np.ndarray) -> "Rows":
        return Rows(self.starts, self.columns, values, self.width)

    def sums(self) -> np.ndarray:
        return self._reduce(np.add)

    def maxima(self) -> np.ndarray:
        return self._reduce(np.maximum)

    def _reduce(self, operation: np.ufunc) -> np.ndarray:
        filled = np.flatnonzero(self.lengths())
        results = np.zeros(len(self), np.float32)
        results[filled] = operation.reduceat(self.values, self.starts[filled])
        return results

    def squares(self) -> np.ndarray:
        """Each row's squared length."""
        return self.with_values(self.values * self.values).sums()

    def unit(self, beyond: np.ndarray | float = 0.0) -> "Rows":
        """Rows of length one, counting the squared length that each has `beyond` its columns."""
        lengths = np.sqrt(self.squares() + beyond + 1e-30, dtype=np.float32)
        return self.with_values(self.values / np.repeat(lengths, self.lengths()))

    def present(self) -> "Rows":
        """A one in place of each stored value."""
        return self.with_values(np.ones_like(self.values))

    def dots(self, other: "Rows") -> np.ndarray:
        """Each row's product with the other's row of the same number."""
        return Rows.of(self.matrix() * other.matrix()).sums()

    def blocks(self, size: int) -> list[np.ndarray]:
        """The row numbers, in runs that hold about `size` values."""
        cuts = np.flatnonzero(np.diff(self.starts[:-1] // size)) + 1
        return np.split(np.arange(len(self)), cuts)

    def take(self, rows: Sequence[int] | np.ndarray) -> "Rows":
        chosen = np.asarray(rows, np.intp)
        lengths = self.starts[chosen + 1] - self.starts[chosen]
        starts = np.zeros(len(chosen) + 1, np.int32)
        np.cumsum(lengths, out=starts[1:])
        places = np.repeat(self.starts[chosen] - starts[:-1], lengths) + np.arange(starts[-1])
        return Rows(starts, self.columns[places], self.values[places], self.width)

    def keep(self, mask: np.ndarray) -> "Rows":
        """The same rows with only the stored values that `mask` marks."""
        places = np.flatnonzero(mask)
        starts = np.searchsorted(places, self.starts).astype(np.int32)
        return Rows(starts, self.columns[places], self.values[places], self.width)

    def largest(self, count: int | np.ndarray) -> "Rows":
        """Each row's `count` largest values, from the largest down. All must be positive."""
        lengths = self.lengths()
        # Positive floats sort as their bit patterns do. Row, value and place in the row fit in
        # one integer, and sorting integers is several times faster than any argsort.
        place_bits = 63 - _VALUE_BITS - _ROW_BITS
        firsts = np.repeat(self.starts[:-1], lengths)
        ranks = np.arange(len(firsts)) - firsts
        keys = (self.owners() << _VALUE_BITS) - (self.values.view(np.int32) >> (31 - _VALUE_BITS))
        keys = (keys << place_bits) | ranks
        keys.sort()
        kept = np.minimum(lengths, count)
        chosen = np.flatnonzero(ranks < np.repeat(kept, lengths))
        places = firsts[chosen] + (keys[chosen] & ((1 << place_bits) - 1))
        starts = np.zeros(len(self) + 1, np.int32)
        np.cumsum(kept, out=starts[1:])
        return Rows(starts, self.columns[places], self.values[places], self.width)
