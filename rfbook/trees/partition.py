"""Share a node's rows between its children, keeping every covariate's list sorted.

First the lighter child's rows are *marked*. Then one pass over the node's lists, end to end, sends
marked entries one way and the rest another. Every list loses the same number, so each child gets
its lists end to end as well.

A mark is a byte for each row, its colour: a node's rows share one, and marking flips it. In a
simple training set it is one bit of 512 instead. Those fit in two vectors, and 32 are looked up at
once.
"""

from typing import Any

import numpy as np
from numpy import uint8, uint64

from rfbook.trees.jit import Array, step
from rfbook.trees.memory import load, load_32, load_few, store_at, width_of
from rfbook.trees.simd import byte_at, count_ones, if_greater, nonzero, rearrange, splat, with_lane
from rfbook.trees.training import FEW_ROWS, Training, is_simple, row_of

_MARKED, _UNMARKED = uint64(0), uint64(8)  # where their shuffles begin in a row of `to_front`

# Row r is bit r // 64 of byte r % 64.
_ROWS = np.arange(FEW_ROWS)
_SINGLE = np.zeros((FEW_ROWS, 64), uint8)
_SINGLE[_ROWS, _ROWS % 64] = 1 << _ROWS // 64
_BIT = np.tile(1 << np.arange(8), 4).astype(uint8)


@step
def no_marks(colours: Array, colour: uint64) -> Any:
    """Begin to mark rows, with this colour."""
    return splat(uint8(0)), splat(uint8(0)), colours, colour


@step
def mark(data: Training, marks: Any, row: uint64) -> Any:
    """The marks, with one more row among them."""
    front, back, colours, colour = marks
    if is_simple(data):
        return front | load(_SINGLE[row], 0), back | load(_SINGLE[row], 1), colours, colour
    colours[row] = colour
    return marks


@step
def _look_up(data: Training, marks: Any, entries: Array, i: uint64) -> uint64:
    """Which of the four vectors of entries from ``i`` on are marked, as bits of an integer."""
    front, back, colours, colour = marks
    if is_simple(data):
        # Bits 0 to 4 of a row's number pick a byte, bit 5 the vector, and bits 6 to 8 the bit.
        rows = load_32(entries, i)  # `rearrange(a, b)` below is NumPy's a[b]
        byte, bit = byte_at(rows, 0), byte_at(rows, 6) & splat(uint8(7))
        front, back = (
            rearrange(front, byte & splat(uint8(31))),
            rearrange(back, byte & splat(uint8(31))),
        )
        found = if_greater(byte & splat(uint8(32)), splat(uint8(0)), back, front)
        return nonzero(found & rearrange(load(_BIT, 0), bit))
    seen = splat(uint8(0))
    for k in range(uint64(4) * width_of(entries)):
        seen = with_lane(seen, k, colours[row_of(data, entries[i + k])])
    return nonzero(seen) if colour else ~nonzero(seen)


@step
def _append(
    four: Any, bits: uint64, side: uint64, to_front: Array, lists: Array, to: uint64
) -> uint64:
    """Write the entries of one side, from four vectors, to ``lists[to:]``. Returns their end.

    A table gives the shuffle that brings them to the front of a vector. The whole vector is
    written, and the next overwrites what was not wanted. So there is no branch to mispredict.
    """
    width = width_of(lists)
    for k in range(4):
        subset = (bits >> (uint64(k) * width)) & ((uint64(1) << width) - uint64(1))
        store_at(lists, to, rearrange(four[k], load_few(to_front, uint64(16) * subset + side)))
        to += count_ones(subset) if side == _MARKED else width - count_ones(subset)
    return to


@step
def partition(
    data: Training, source: Array, count: uint64, marks: Any, to_front: Array, lists: Array,
    marked_to: int, others_to: int,
) -> None:  # fmt: skip
    """Copy ``count`` entries to two places in ``lists``. A negative place drops that side."""
    width, i, light, heavy = width_of(source), uint64(0), uint64(marked_to), uint64(others_to)
    ahead = _look_up(data, marks, source, i)
    while i < count:
        four = (
            load_few(source, i), load_few(source, i + width),
            load_few(source, i + uint64(2) * width), load_few(source, i + uint64(3) * width),
        )  # fmt: skip
        bits, i = ahead, i + uint64(4) * width
        if i < count:  # the next look-up runs while these entries are written
            ahead = _look_up(data, marks, source, i)
        if others_to >= 0:
            heavy = _append(four, bits, _UNMARKED, to_front, lists, heavy)
        if marked_to >= 0:
            light = _append(four, bits, _MARKED, to_front, lists, light)
