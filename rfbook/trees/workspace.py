"""The scratch arrays that growing a tree needs. They are reused, so no node allocates."""

from functools import cache
from typing import NamedTuple

import numpy as np

from rfbook.trees.grid import PAIR
from rfbook.trees.jit import Array
from rfbook.trees.memory import few
from rfbook.trees.random import salts
from rfbook.trees.simd import LANES
from rfbook.trees.threads import borrow
from rfbook.trees.training import SLACK, Training

_SPLIT = np.dtype([("node", np.uint32), ("feature", np.uint32)])
# A node that waits to be split. It has `size` rows, and their lists begin at `start`.
_PENDING = np.dtype(
    [(name, np.uint64) for name in ("node", "owner", "depth", "weight", "size", "start", "colour")]
)
# The lighter child is grown first, so no more nodes wait than a weight has bits.
_STACK = 32


class Workspace(NamedTuple):
    """Scratch arrays for one thread."""

    counts: Array  # how often each row was drawn
    sample: Array  # the rows that were drawn
    pending: Array  # the nodes that wait to be split
    lists: Array  # their entries, sorted by each covariate in turn
    totals: Array  # (pending nodes, outputs): the sums of their targets
    pairs: Array  # (outputs, rows): what each row adds to those sums and to the weight
    drawn: Array  # the covariates, shuffled
    slots: Array  # which of a node's lists belongs to each of those
    salts: Array  # (2, covariates): for shuffling, and for breaking ties
    found: Array  # the best gain of each drawn covariate
    squares: Array  # explained in `search`
    colours: Array  # this and the next are explained in `partition`
    to_front: Array
    splits: Array  # the s-th split made the nodes 2s + 1 and 2s + 2
    member: Array  # for each node, its row that is nearest to its parent's cut
    owner: Array  # for each row, the last lighter child that it went to, or the root
    heir: Array  # for each such owner, the heavier descendant that now holds its rows
    origin: Array  # for each leaf, one of its targets
    shift: Array  # for each leaf, the sum of its targets' distances from that one


def workspace(data: Training) -> Workspace:
    """A workspace for trees on this training set."""
    (n, p), outputs = data.X.shape, len(data.targets)
    drawn = np.arange(p, dtype=np.uint32)
    return Workspace(
        counts=np.empty(n, np.int32),
        sample=np.empty(n + 1, np.uint32),
        pending=np.empty(_STACK, _PENDING),
        # The root's rows, and at most n/2 + n/4 + ... of lighter children.
        lists=borrow("lists", 2 * n * p + _STACK * SLACK, data.order.dtype),
        totals=np.empty((_STACK, outputs)),
        pairs=np.empty((outputs, n), PAIR),
        drawn=drawn,
        slots=drawn if data.presorted else drawn.copy(),  # lists made as drawn are in that order
        salts=salts(p),
        found=np.empty(p + 1),
        squares=np.empty((n // 2 if outputs > 1 else 0, LANES)),
        colours=np.empty(data.row_mask + 1, np.uint8),  # even for the stray entries in the slack
        to_front=_to_front(data.order.itemsize),
        splits=np.empty(n, _SPLIT),
        member=np.empty(2 * n, np.uint32),
        owner=np.empty(n, np.uint32),
        heir=np.empty(2 * n, np.uint32),
        origin=np.empty(2 * n),
        shift=np.empty(2 * n),
    )


@cache
def _to_front(entry_bytes: int) -> Array:
    """For each subset of the entries in a vector: two shuffles, that put it first and last."""
    # Processors shuffle 16 single bytes, or 8 pieces of four bytes, in one instruction.
    count, pieces = few(8 * entry_bytes), entry_bytes // 4 or entry_bytes
    inside = (np.arange(2**count)[:, None] >> np.arange(count) & 1).repeat(pieces, axis=1)
    shuffles = np.argsort(np.stack([-inside, inside], axis=1), kind="stable").astype(np.uint8)
    return shuffles.view(f"u{count * pieces // 8}")  # eight elements each


def scratch_bytes(n: int, p: int, outputs: int) -> int:
    """Roughly the most memory that one thread needs for its workspace and one tree."""
    return n * (16 * p + 48 * outputs + 130)
