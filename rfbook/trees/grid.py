"""Turn targets into whole numbers, so that their sums are exact in any order."""

import math

import numpy as np
from numpy import uint64

from rfbook.trees.jit import Array, kernel

# What a row adds to a sum: its target times the number of times it was drawn, and that number.
PAIR = np.dtype([("total", np.float64), ("weight", np.float64)])

# A fall in squared error below this is too near the spacing of the grid to trust.
FINE = 2.0**56


@kernel
def put_on_grid(
    targets: Array, entries: Array, row_mask: uint64, weight: float, pairs: Array, totals: Array
) -> bool:
    """Spread some rows' targets over the widest grid on which a sum of this weight is exact.

    Returns False, and changes nothing, if the targets are all equal.
    """
    low, high = np.inf, -np.inf
    for k in range(len(targets)):
        for i in range(len(entries)):
            y = targets[k, entries[i] & row_mask]
            low, high = min(low, y), max(high, y)
    if low == high:
        return False
    # A power of two loses no digits. It comes in two factors, as one could overflow.
    power = 52 - math.frexp(weight)[1] - math.frexp(high - low)[1]
    first, second = math.ldexp(1.0, power >> 1), math.ldexp(1.0, power - (power >> 1))
    for k in range(len(targets)):
        total = 0.0
        for i in range(len(entries)):
            row = entries[i] & row_mask
            pair = pairs[k, row]
            pair.total = np.rint((targets[k, row] - low) * first * second) * pair.weight
            total += pair.total
        totals[k] = total
    return True
