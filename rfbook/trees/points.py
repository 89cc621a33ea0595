"""A test set that many forests are scored on."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rfbook.trees import bitsets
from rfbook.trees.checks import as_matrix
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
        self.X = as_matrix(np.array(X, np.float64))
        self._parts = [slice(first, first + CHUNK) for first in range(0, len(self.X), CHUNK)]
        narrow = self.X.shape[1] <= MAX_COVARIATES
        self._rankings = [rank_points(self.X[part]) for part in self._parts if narrow]

    def moments(self, batches: Iterable[Batch]) -> Array:
        """At each point, the sum of the trees' predictions and of their squares: (points, 2)."""
        totals = np.zeros((-(-len(self.X) // 4) * 4, 2))  # bitsets add to four points at a time
        for batch in batches:
            most = int((batch.roots[1:] - batch.roots[:-1]).max()) // 2 + 1
            if self._rankings and most <= MAX_LEAVES:
                for part, ranking in zip(self._parts, self._rankings, strict=True):
                    bitsets.add_moments(batch, most, ranking, totals[part])
            else:
                self._walk(batch, totals[: len(self.X)])
        return totals[: len(self.X)]

    def _walk(self, batch: Batch, totals: Array) -> None:
        X = as_matrix(self.X)  # unpickling may have made it writeable, a new type for numba
        for first in range(0, len(X), 2048):
            sums, squares = totals[first : first + 2048].T
            for prediction in leaf_values(batch, X[first : first + 2048])[:, :, 0]:
                sums += prediction
                squares += prediction**2
