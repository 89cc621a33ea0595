"""Grow trees by the rules of R's randomForest, for regression and classification alike.

A node holds its rows once for each covariate, in that covariate's order. Growing repeats three
steps: draw covariates, search their lists for the best cut (``search``), and share the lists
between the children (``partition``).
"""

import numpy as np
from numpy import uint64

from rfbook.trees.data import NODE, Batch, Rules
from rfbook.trees.finish import average_leaves, write_nodes
from rfbook.trees.grid import FINE, put_on_grid
from rfbook.trees.jit import Array, kernel, step
from rfbook.trees.memory import skip
from rfbook.trees.partition import mark, no_marks, partition
from rfbook.trees.random import below, draw_sample, random_bits
from rfbook.trees.search import NO_CUT, best_split
from rfbook.trees.threads import borrow
from rfbook.trees.training import SLACK, Training, outputs, row_of
from rfbook.trees.workspace import Workspace, workspace

_ONE = uint64(1)  # numba would make a float of an unsigned number plus a plain 1
_NOWHERE = -1


def grow(data: Training, rules: Rules, seeds: Array) -> Batch:
    """Grow one tree for each seed, into arrays that this thread's next call will overwrite.

    Only the leaves get values: see ``average_inner_nodes``.
    """
    room, columns = len(seeds) * 2 * rules.sample_size, len(data.targets)
    roots, nodes = np.zeros(len(seeds) + 1, np.int64), borrow("nodes", room, NODE)
    weight = borrow("weight", room, np.uint32)
    value = borrow("value", room * columns, float).reshape(room, columns)
    _grow(data, rules, seeds, workspace(data), Batch(roots, nodes, weight, value))
    return Batch(roots, nodes[: roots[-1]], weight[: roots[-1]], value[: roots[-1]])


@kernel
def _grow(data: Training, rules: Rules, seeds: Array, work: Workspace, batch: Batch) -> None:
    for tree in range(len(seeds)):
        root = batch.roots[tree]
        state = draw_sample(seeds[tree], rules.sample_size, rules.replace, work.counts)
        sample = work.sample[: _plant(data, rules, work)]
        splits = _split_nodes(data, rules, state, work, batch.weight[root:])
        batch.roots[tree + 1] = end = root + 2 * splits + 1
        write_nodes(data.X, work.splits[:splits], work.member, batch.nodes[root:])
        for k in range(outputs(data)):
            average_leaves(data, k, sample, work, batch.weight[root:end], batch.value[root:])


@step
def _plant(data: Training, rules: Rules, work: Workspace) -> np.int64:
    """Put the drawn rows in the root and in ``work.sample``. Returns their number."""
    (n, p), size, marks = data.X.shape, uint64(0), no_marks(work.colours, _ONE)
    work.colours[:], work.owner[:] = 0, 0
    for row in range(n):
        work.sample[size] = row
        size += uint64(work.counts[row] > 0)
    for k in range(outputs(data)):
        total, pairs, levels = 0.0, work.pairs[k], data.levels[k]
        for i in range(size):
            row = work.sample[i]
            count = float(work.counts[row])
            share = levels[row].total * count
            pairs[row].total, pairs[row].weight, total = share, count, total + share
            marks = mark(data, marks, uint64(row))
        work.totals[0, k] = total
    partition(data, data.order, uint64(n * p), marks, work.to_front, work.lists, 0, _NOWHERE)
    for j in range(p):
        work.drawn[j] = j
    root = work.pending[0]
    root.node = root.owner = root.depth = root.start = work.heir[0] = 0
    root.weight, root.size, root.colour, work.member[0] = rules.sample_size, size, 1, work.sample[0]
    return np.int64(size)


@step
def _split_nodes(
    data: Training, rules: Rules, state: uint64, work: Workspace, weights: Array
) -> np.int64:
    """Split nodes, depth first, until all are leaves. Returns the number of splits."""
    p, nodesize, made = uint64(data.X.shape[1]), uint64(rules.nodesize), uint64(0)
    weights[0], level = rules.sample_size, 0 if rules.sample_size > rules.nodesize else -1

    while level >= 0:
        this, totals = work.pending[uint64(level)], work.totals[uint64(level)]
        weight, size, start = this.weight, this.size, this.start
        lists = skip(work.lists, start)

        # 1. Draw covariates, by the first steps of a Fisher-Yates shuffle. Bagging takes them all.
        state, coin = random_bits(state)
        for j in range(uint64(rules.mtry) if uint64(rules.mtry) < p else uint64(0)):
            other = j + below(coin * work.salts[0, j], p - j)
            work.drawn[j], work.drawn[other] = work.drawn[other], work.drawn[j]

        # 2. Search them. The best cut has weight w on its left.
        gain, feature, w = _choose(data, work, lists, size, rules.mtry, totals, weight, coin)
        if gain < 0:
            level -= 1
            continue
        right_is_light, left = uint64(w + w > weight), made + made + _ONE
        light, heavy = left + right_is_light, left + _ONE - right_is_light
        light_weight, heavy_weight = min(w, weight - w), max(w, weight - w)
        weights[light], weights[heavy] = light_weight, heavy_weight
        work.splits[made].node, work.splits[made].feature = this.node, feature
        work.heir[light], work.heir[this.owner] = light, heavy
        made += _ONE

        # 3. Mark the lighter child's rows, walking in from its end of the winning list.
        entries, colour = skip(lists, feature * size), this.colour ^ _ONE
        end, inward = (size - _ONE) * right_is_light, _ONE - right_is_light - right_is_light
        for k in range(outputs(data)):
            marks, pairs = no_marks(work.colours, colour), work.pairs[k]
            total, missing, place, moved = 0.0, float(np.int64(light_weight)), end, uint64(0)
            while True:
                row = row_of(data, entries[place])
                total, missing = total + pairs[row].total, missing - pairs[row].weight
                work.owner[row], marks = light, mark(data, marks, row)
                place, moved = place + inward, moved + _ONE
                if missing <= 0:
                    break
            work.totals[uint64(level + 1), k], totals[k] = total, totals[k] - total
        work.member[light], work.member[heavy] = row, row_of(data, entries[place])

        # 4. The heavier child takes this node's place. The lighter, unless a leaf, goes on top.
        depth, free = this.depth + _ONE, start + size * p + uint64(SLACK)
        if (np.int64(depth) >= rules.max_depth) | (heavy_weight <= nodesize):
            level -= 1
            continue
        this.node, this.depth, this.weight, this.size = heavy, depth, heavy_weight, size - moved
        heavy_to = np.int64(start)
        light_to = np.int64(free) if light_weight > nodesize else _NOWHERE
        partition(data, lists, size * p, marks, work.to_front, work.lists, light_to, heavy_to)
        if light_weight > nodesize:
            level += 1
            child = work.pending[uint64(level)]
            child.node, child.depth, child.weight, child.size = light, depth, light_weight, moved
            child.owner, child.start, child.colour = light, free, colour
    return np.int64(made)


@step
def _choose(
    data: Training, work: Workspace, lists: Array, size: uint64, mtry: int, totals: Array,
    weight: uint64, coin: uint64,
) -> tuple[float, uint64, uint64]:  # fmt: skip
    """A node's best split, as ``best_split`` gives it. The gain is negative if there is none.

    If the gain is tiny, the node gets a finer grid of its own and is searched again.
    """
    classes, regridded, W = 0, False, float(np.int64(weight))
    for k in range(outputs(data)):
        classes += totals[k] > 0
    while outputs(data) == 1 or classes > 1:
        gain, feature, left_weight = best_split(data, work, lists, size, mtry, totals, weight, coin)
        if gain > FINE / W or gain < 0 or regridded:
            return gain, feature, left_weight
        regridded = put_on_grid(data.targets, lists[:size], data.row_mask, W, work.pairs, totals)
        if not regridded:
            break
    return NO_CUT, uint64(0), uint64(0)
