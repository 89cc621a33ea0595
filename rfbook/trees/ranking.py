"""Rank test points once, so that "which points lie above this threshold?" becomes a look-up."""

from typing import NamedTuple

import numpy as np
from numpy import uint16, uint64

from rfbook.trees.jit import Array, step
from rfbook.trees.memory import load, prefetch, store
from rfbook.trees.simd import WORDS, count_ones, splat

BITS = 16  # in a word of a bitset
BLOCK = BITS * WORDS  # points in a bitset

# The set of each single point, in the layout that `bitsets` turns into one word a point.
_SINGLE = np.zeros((BLOCK, WORDS), uint16)
_SINGLE[np.arange(BLOCK), np.arange(BLOCK) % WORDS] = 1 << np.arange(BLOCK) // WORDS


class Ranking(NamedTuple):
    """Test points, ranked along each covariate and cut into blocks.

    Ranks run on from one covariate to the next: those of covariate j begin at j * width.
    """

    values: Array  # (covariates, width): in rising order, then infinities
    grid: Array  # (covariates, 2): the origin and scale that cut the range into `width` buckets
    buckets: Array  # (covariates, width): the rank at which a search in each bucket begins
    reach: int  # a power of two above the size of every bucket
    order: Array  # (blocks, covariates, BLOCK): each block's points in rising order
    # (blocks, ranks / 32). The low half of an entry marks which of 32 ranks belong to the block;
    # the high half is the row of the block's table (see `tabulate`) for the first of them.
    directory: Array


def rank_points(X: Array) -> Ranking:
    """Rank fewer than 2**16 points. The directory grows with the square of their number."""
    n, p = X.shape
    blocks, width = -(-n // BLOCK), max(BLOCK, 1 << n.bit_length())
    values, grid = np.full((p, width), np.inf), np.empty((p, 2))
    buckets, order = np.empty((p, width), uint16), np.empty((blocks, p, BLOCK), uint16)
    directory, fullest = np.empty((blocks, p, width // 32), uint64), 0
    for j in range(p):
        by_rank = np.concatenate([np.argsort(X[:, j]), np.arange(n, width)])
        values[j, :n] = X[by_rank[:n], j]

        # `rank_thresholds` must find a value's bucket by the same steps, so as to round alike.
        halves = values[j, :n] / 2  # their range cannot overflow
        grid[j] = halves[0], (width - 1) / max(halves[-1] - halves[0], 1e-300)
        sizes = np.bincount(((halves - grid[j, 0]) * grid[j, 1]).astype(int), minlength=width)
        buckets[j], fullest = np.cumsum(sizes) - sizes, max(fullest, int(sizes.max()))

        block_of = (by_rank // BLOCK).astype(np.uint8)
        grouped = by_rank[np.argsort(block_of, kind="stable")]
        order[:, j] = grouped[: blocks * BLOCK].reshape(blocks, BLOCK) % BLOCK
        own = block_of == np.arange(blocks, dtype=np.uint8)[:, None]
        marks = np.packbits(own, axis=1, bitorder="little").view("<u4")
        counts = np.bitwise_count(marks).astype(uint64)
        rows = uint64(j * (BLOCK + 1)) + np.cumsum(counts, axis=1) - counts
        directory[:, j] = rows << uint64(32) | marks
    reach = 1 << fullest.bit_length()
    np.minimum(buckets, width - reach, out=buckets)  # no search may run off the end
    return Ranking(values, grid, buckets, reach, order, directory.reshape(blocks, -1))


@step
def rank_thresholds(ranking: Ranking, features: Array, thresholds: Array, ranks: Array) -> None:
    """Count the points at or below each threshold: find its bucket, then bisect, all in step."""
    width, values = ranking.values.shape[1], ranking.values.flat
    for s in range(len(ranks)):  # each loop asks for the memory that the next will read
        j = features[s]
        bucket = (thresholds[s] / 2 - ranking.grid[j, 0]) * ranking.grid[j, 1]
        ranks[s] = j * width + np.uint32(min(max(bucket, 0.0), width - 1.0))
        prefetch(ranking.buckets, ranks[s])
    for s in range(len(ranks)):
        ranks[s] = features[s] * width + ranking.buckets.flat[ranks[s]]
        prefetch(ranking.values, ranks[s])
        prefetch(ranking.values, ranks[s] + 8)
    jump = uint64(ranking.reach // 2)
    while jump:
        for s in range(len(ranks)):
            ranks[s] += jump * uint64(values[ranks[s] + jump - uint64(1)] <= thresholds[s])
        jump >>= uint64(1)


@step
def tabulate(order: Array, table: Array) -> None:
    """Make ``table[j, r]`` the set of a block's points but for the r lowest in covariate j."""
    for j in range(len(order)):
        points = splat(uint16(0xFFFF))
        store(table[j], 0, points)
        for r in range(BLOCK):
            points = points ^ load(_SINGLE, order[j, r])
            store(table[j], r + 1, points)


@step
def points_above(rank: int, directory: Array, table: Array) -> Array:
    """The set of a block's points that lie above the threshold of this rank."""
    entry = directory[rank >> uint64(5)]
    earlier = entry & ((uint64(1) << (rank & uint64(31))) - uint64(1))
    return load(table, (entry >> uint64(32)) + count_ones(earlier))
