"""Limit the number of leaves.

A node's split depends on its rows and its random draws, not on when it is made. So keeping the best
splits of a full tree, parents first, gives the tree that best-first growth would from those draws.
"""

from heapq import heappop, heappush

import numpy as np

from rfbook.trees.data import Batch, Tree


def _prune_tree(tree: Tree, leaves: int, unit: float) -> Tree:
    gains, left = tree.gains(unit), tree.left
    kept, new_left = [0], [0]
    frontier = [(-gains[0], 0)] if left[0] else []
    while frontier and len(kept) < 2 * leaves - 1:
        place = heappop(frontier)[1]
        new_left[place] = len(kept)
        for child in (left[kept[place]], left[kept[place]] + 1):
            if left[child]:
                heappush(frontier, (-gains[child], len(kept)))
            kept.append(child)
            new_left.append(0)
    nodes = tree.nodes[kept]
    nodes["left"] = new_left
    nodes["threshold"][nodes["left"] == 0] = np.inf
    return Tree(nodes, tree.weight[kept], tree.value[kept])


def prune(batch: Batch, leaves: int, unit: float) -> Batch:
    """Cut each tree back to at most ``leaves`` leaves. ``unit`` is the size of the targets."""
    trees = [_prune_tree(tree, leaves, unit) for tree in batch.trees()]
    roots = np.cumsum([0] + [len(tree.nodes) for tree in trees])
    return Batch(roots, *(np.concatenate(arrays) for arrays in zip(*trees, strict=True)))
