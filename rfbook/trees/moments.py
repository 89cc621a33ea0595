"""The mean and the variance of many trees' predictions, from sums: the trees are not kept."""

from collections.abc import Iterable

import numpy as np

from rfbook.trees.checks import as_matrix
from rfbook.trees.data import Batch
from rfbook.trees.jit import Array, kernel, step
from rfbook.trees.points import RankedPoints, add_by_walking
from rfbook.trees.units import Units
from rfbook.trees.walk import leaf_values

_TINY = 2.0**-30  # a variance below this share of the squared mean has lost half its digits
_restore = step(Units.restore)  # kernels cannot call methods


def mean_and_variance(
    points: RankedPoints, batches: Iterable[Batch], units: Units
) -> tuple[Array, Array]:
    """The moments at each point, in the caller's units.

    The mean square less the squared mean is mostly rounding error where the trees nearly agree on
    a large value. The first batch shows at which points. Those also get sums of their own, of each
    tree's distance from the first tree.
    """
    totals, trees, doubtful = points.zeros(), 0, None
    (mean, variance), tiny = np.empty((2, len(points.X))), np.empty(len(points.X), bool)
    for batch in batches:
        points.add(batch, totals)
        first, trees = trees == 0, trees + len(batch.roots) - 1
        _from_sums(totals, trees, units, mean, variance, tiny)
        if first and tiny.any():
            doubtful = np.flatnonzero(tiny)
            X, distances = as_matrix(points.X[doubtful]), np.zeros((len(doubtful), 2))
            origins = leaf_values(batch._replace(roots=batch.roots[:2]), X)[0, :, 0]
        if doubtful is not None:
            add_by_walking(batch, X, distances, origins)
    if doubtful is not None:
        unused, better = np.empty((2, len(doubtful)))
        _from_sums(distances, trees, units, unused, better, tiny)
        variance[doubtful] = better
    return mean, variance


@kernel
def _from_sums(
    totals: Array, trees: int, units: Units, mean: Array, variance: Array, tiny: Array
) -> None:
    for i in range(len(mean)):
        average = totals[i, 0] / trees
        spread = totals[i, 1] / trees - average * average
        tiny[i] = spread < _TINY * average * average
        mean[i] = _restore(units, average)
        variance[i] = 0.0 if spread < 0 else spread * (units.size * units.size)
