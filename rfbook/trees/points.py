"""A test set that many forests are scored on."""

from typing import Any

import numpy as np

from rfbook.trees import bitsets
from rfbook.trees.checks import as_matrix, unmasked
from rfbook.trees.data import Batch
from rfbook.trees.jit import Array
from rfbook.trees.ranking import BLOCK, rank_points
from rfbook.trees.walk import leaf_values

CHUNK = 2**14 - BLOCK  # points ranked together
# Past these limits the points walk down the trees instead.
MAX_LEAVES = 4096  # bitsets take time in proportion to the leaves, walking to the depth
MAX_COVARIATES = 500  # ranking takes a third of a megabyte for each, in each chunk


class RankedPoints:
    """Test points, ranked once so that small trees score them many times faster.

    Parameters
    ----------
    X : array of shape (points, covariates)
        It is copied. The object does not change afterwards, so threads can share it.
    """

    def __init__(self, X: Any) -> None:
        self.X = as_matrix(np.array(unmasked(X), np.float64))
        self._parts = [slice(first, first + CHUNK) for first in range(0, len(self.X), CHUNK)]
        narrow = self.X.shape[1] <= MAX_COVARIATES
        self._rankings = [rank_points(self.X[part]) for part in self._parts if narrow]

    def zeros(self) -> Array:
        """Totals for ``add``: a row for each point, and spare ones to make a multiple of four."""
        return np.zeros((-(-len(self.X) // 4) * 4, 2))

    def add(self, batch: Batch, totals: Array) -> None:
        """Add each tree's prediction at each point, and its square, to the totals."""
        most = int((batch.roots[1:] - batch.roots[:-1]).max()) // 2 + 1
        if self._rankings and most <= MAX_LEAVES:
            for part, ranking in zip(self._parts, self._rankings, strict=True):
                bitsets.add_moments(batch, most, ranking, totals[part])
        else:
            X = as_matrix(self.X)  # unpickling may have made it writeable, a new type for numba
            add_by_walking(batch, X, totals[: len(X)], np.zeros(len(X)))


def add_by_walking(batch: Batch, X: Array, totals: Array, origins: Array) -> None:
    """Add each prediction's distance from its row's origin, and the square, to the totals."""
    for first in range(0, len(X), 2048):
        rows = slice(first, first + 2048)
        (sums, squares), distances = totals[rows].T, leaf_values(batch, X[rows])[:, :, 0]
        distances -= origins[rows]
        for distance in distances:
            sums += distance
            squares += distance**2
