"""A training set, sorted once for all trees.

A list of rows is made of *entries*. The low bits of an entry are the row's number. If some values
are equal, the high bits are the rank of the row's value, so neighbours show whether they tie.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from rfbook.trees.grid import PAIR, put_on_grid
from rfbook.trees.jit import Array, step
from rfbook.trees.memory import bits_of
from rfbook.trees.threads import in_threads

FEW_ROWS = 512  # the most in a simple training set: see `is_simple`
SLACK = 32  # entries past the end of a node's lists that `partition` may read or overwrite


class Training(NamedTuple):
    """What the kernels know of a training set."""

    X: Array  # (rows, covariates)
    targets: Array  # (outputs, rows): y itself, or an indicator for each class
    levels: Array  # (outputs, rows): the targets on a grid, as pairs of weight 1
    order: Array  # the rows in rising order of the first covariate, then of the second, and so on
    row_mask: uint64  # the bits of an entry that number its row
    has_ties: bool


def presort(X: Array, targets: Array, threads: int = 1) -> Training:
    """Sort each covariate, and put the targets on a grid."""
    (n, p), outputs = X.shape, len(targets)
    rows, width = np.empty((p, n), np.uint32), max(1, 2**16 // n)
    parts = [slice(first, first + width) for first in range(0, p, width)]

    def sort(part: slice) -> Array:
        columns = np.ascontiguousarray(X[:, part].T)
        rows[part] = np.argsort(columns)
        columns = np.sort(columns)
        return columns[:, 1:] > columns[:, :-1]

    rises = np.concatenate(in_threads(sort, parts, threads))
    has_ties, row_bits = not rises.all(), (n - 1).bit_length()
    rank_bits = int(rises.sum(axis=1).max()).bit_length() if has_ties else 0
    simple = n <= FEW_ROWS and outputs == 1 and not has_ties
    kind = np.uint16 if simple else np.uint32 if row_bits + rank_bits <= 32 else uint64
    order = np.zeros(p * n + SLACK, kind)
    entries = order[: p * n].reshape(p, n)
    entries[:] = rows

    def rank(part: slice) -> None:
        entries[part, 1:] |= np.cumsum(rises[part], axis=1, dtype=kind) << row_bits
        entries[part].sort()  # equal values in the order of their rows, which is kind to the cache

    if has_ties:
        in_threads(rank, parts, threads)
    levels, row_mask = np.zeros((outputs, n), PAIR), uint64(2**row_bits - 1)
    levels["weight"] = 1
    put_on_grid(targets, entries[0], row_mask, float(n), levels, np.empty(outputs))
    return Training(X, targets, levels, order, row_mask, has_ties)


@step
def is_simple(data: Training) -> bool:
    """Whether there are few rows, one target and no ties, as in the paper's simulations.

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
