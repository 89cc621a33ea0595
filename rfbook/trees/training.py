"""A training set, sorted once for all trees.

A list of rows is made of *entries*. The low bits of an entry are the row's number. The high bits
are the rank of the row's value, if that is needed: to show whether neighbours tie, or to sort by.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from rfbook.trees.grid import PAIR, put_on_grid
from rfbook.trees.jit import Array, step
from rfbook.trees.memory import bits_of
from rfbook.trees.threads import in_threads

FEW_ROWS = 512  # the most in a simple training set: see `is_simple`
# With more covariates than this for each one drawn, nodes sort their own rows: see `sort`.
WIDE = 20  # and three times as many in a set that would be simple
SLACK = 32  # entries past the end of a node's lists that `partition` may read or overwrite


class Training(NamedTuple):
    """What the kernels know of a training set."""

    X: Array  # (rows, covariates)
    targets: Array  # (outputs, rows): y itself, or an indicator for each class
    levels: Array  # (outputs, rows): the targets on a grid, as pairs of weight 1
    order: Array  # the rows in rising order of the first covariate, then of the second, and so on
    row_mask: uint64  # the bits of an entry that number its row
    rank_bits: uint64  # how many bits above those hold its rank
    has_ties: bool
    presorted: bool  # if not, each covariate's entries in `order` are in the order of their rows


def presort(X: Array, targets: Array, mtry: int, threads: int = 1) -> Training:
    """Sort each covariate, for trees that draw ``mtry`` of them, and put the targets on a grid."""
    (n, p), outputs = X.shape, len(targets)
    order, width = np.zeros(p * n + SLACK, np.uint32), max(1, 2**16 // n)
    parts = [slice(first, first + width) for first in range(0, p, width)]

    def sort(part: slice) -> Array:
        """Returns a bit for each pair of neighbours: whether their values differ."""
        columns = X[:, part].T.copy()
        order[: p * n].reshape(p, n)[part] = np.argsort(columns)
        columns.sort()
        return np.packbits(columns[:, 1:] > columns[:, :-1], axis=1)

    rises = np.concatenate(in_threads(sort, parts, threads))
    top_ranks = np.bitwise_count(rises).sum(axis=1)
    has_ties, row_bits = bool(top_ranks.min() < n - 1), (n - 1).bit_length()
    small = n <= FEW_ROWS and outputs == 1 and not has_ties
    presorted = p <= (3 if small else 1) * WIDE * mtry
    simple, ranked = small and presorted, has_ties or not presorted
    rank_bits = int(top_ranks.max()).bit_length() if ranked else 0
    kind = np.uint16 if simple else np.uint32 if row_bits + rank_bits <= 32 else uint64
    order = order.astype(kind, copy=False)
    entries, row_mask = order[: p * n].reshape(p, n), uint64(2**row_bits - 1)

    def rank(part: slice) -> None:
        steps = np.unpackbits(rises[part], axis=1, count=n - 1)
        entries[part, 1:] |= np.cumsum(steps, axis=1, dtype=kind) << row_bits
        if presorted:
            entries[part].sort()  # equal values in the order of their rows: kind to the cache
        else:
            rows = entries[part] & row_mask
            np.put_along_axis(entries[part], rows, entries[part].copy(), axis=1)

    if ranked:
        in_threads(rank, parts, threads)
    levels = np.zeros((outputs, n), PAIR)
    levels["weight"] = 1
    put_on_grid(targets, entries[0], row_mask, float(n), levels, np.empty(outputs))
    return Training(X, targets, levels, order, row_mask, uint64(rank_bits), has_ties, presorted)


@step
def is_simple(data: Training) -> bool:
    """Whether there are few rows, one target, no ties and sorted lists, as in the paper.

    Only such a set has 16-bit entries. The compiler sees that, and leaves out what it cannot need.
    """
    return bits_of(data.order) == 16


@step
def outputs(data: Training) -> int:
    """The number of targets."""
    return 1 if is_simple(data) else len(data.targets)


@step
def row_of(data: Training, entry: uint64) -> uint64:
    """The row that an entry stands for."""
    return uint64(entry) if is_simple(data) else entry & data.row_mask
