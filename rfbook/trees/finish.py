"""Turn a tree's splits into nodes with thresholds, and leaves with values."""

import numpy as np
from numpy import uint64

from rfbook.trees.data import Batch
from rfbook.trees.jit import Array, kernel, step
from rfbook.trees.training import Training, outputs
from rfbook.trees.workspace import Workspace


@step
def write_nodes(X: Array, splits: Array, member: Array, nodes: Array) -> None:
    """Make each split, with its threshold midway between the two rows that it separates."""
    nodes[0].threshold, nodes[0].feature, nodes[0].left = np.inf, 0, 0
    for s in range(len(splits)):
        left, node, feature = uint64(2 * s + 1), nodes[splits[s].node], splits[s].feature
        low, high = X[member[left], feature], X[member[left + uint64(1)], feature]
        middle = low / 2 + high / 2
        # Neighbouring doubles have nothing between them.
        node.threshold = middle if (low <= middle) & (middle < high) else low
        node.feature, node.left = feature, left
        for side in range(2):
            leaf = nodes[left + uint64(side)]
            leaf.threshold, leaf.feature, leaf.left = np.inf, 0, 0


@step
def average_leaves(
    data: Training, k: int, sample: Array, work: Workspace, weights: Array, values: Array
) -> None:
    """Set each leaf's value to its mean of target k: exactly so, where those are all equal."""
    y, origin, shift = data.targets[k], work.origin, work.shift
    for node in range(len(weights)):
        origin[node], shift[node] = y[work.member[node]], 0.0
    for i in range(len(sample)):
        row = sample[i]
        leaf = work.heir[work.owner[row]]
        shift[leaf] += (y[row] - origin[leaf]) * work.counts[row]
    for node in range(len(weights)):
        values.flat[node * outputs(data) + k] = origin[node] + shift[node] / np.int32(weights[node])


@kernel
def average_inner_nodes(batch: Batch) -> None:
    """Give each split node the weighted mean of its children's values."""
    for tree in range(len(batch.roots) - 1):
        root, value = batch.roots[tree], batch.value
        for node in range(batch.roots[tree + 1] - 1, root - 1, -1):
            left = root + batch.nodes[node].left
            if left > root:
                share = batch.weight[left + 1] / batch.weight[node]
                for k in range(value.shape[1]):
                    value[node, k] = value[left, k] + (value[left + 1, k] - value[left, k]) * share
