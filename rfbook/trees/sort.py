"""Sort a node's rows by the drawn covariates, for a table that is not presorted.

Keeping every covariate's list in order costs little for each. But if very few of them are drawn,
it is cheaper for a node to hold its rows once and to sort them when it needs to.
"""

from numpy import uint64

from rfbook.trees.jit import Array, step
from rfbook.trees.memory import skip
from rfbook.trees.simd import count_ones
from rfbook.trees.training import Training, row_of

DIGIT = 8  # the most bits that one pass sorts by
SHORT = 32  # the longest list that is sorted by comparing all pairs


@step
def _by_comparing(source: Array, size: uint64, target: Array) -> None:
    """An entry's place is the number of smaller ones. Counting them needs no branch."""
    for i in range(size):
        place = uint64(0)
        for other in range(size):
            place += uint64(source[other] < source[i])
        target[place] = source[i]


@step
def _by_digit(
    source: Array, size: uint64, target: Array, shift: uint64, bits: uint64, places: Array
) -> None:
    """One pass of a radix sort. Entries with the same digit keep their order."""
    one, taken = uint64(1), uint64(0)
    digits, mask = one << bits, (one << bits) - one
    for digit in range(digits):
        places[digit] = 0
    for i in range(size):
        places[(source[i] >> shift) & mask] += one
    for digit in range(digits):
        places[digit], taken = taken, taken + places[digit]
    for i in range(size):
        digit = (source[i] >> shift) & mask
        target[places[digit]] = source[i]
        places[digit] += one


@step
def sort_rows(
    data: Training, rows: Array, size: uint64, covariate: uint64, target: Array, spare: Array,
    places: Array,
) -> None:  # fmt: skip
    """Write to ``target`` the list that presorting would give, from rows in rising order."""
    column, short = skip(data.order, covariate * uint64(len(data.X))), size <= SHORT
    passes = uint64(1) if short else (data.rank_bits + uint64(DIGIT - 1)) // uint64(DIGIT)
    # The passes go to and fro between the two arrays, and the last must end in the target.
    source, target = (spare, target) if passes & uint64(1) else (target, spare)
    for i in range(size):
        source[i] = column[row_of(data, rows[i])]
    if short:
        _by_comparing(source, size, target)
        return
    for k in range(passes):
        bits = (data.rank_bits + passes - uint64(1)) // passes
        _by_digit(source, size, target, count_ones(data.row_mask) + k * bits, bits, places)
        source, target = target, source
