r"""Find a node's best split.

A node of weight :math:`W` (its rows, repeats counted) has targets with mean :math:`m`. A cut that
takes weight :math:`w` and sum :math:`s` off either end lowers the squared error by :math:`W` times

.. math:: \text{gain} = (s - w m)^2 / (w (W - w)).

With an indicator target for each class, the gains add up to the fall in Gini impurity. The sums are
exact (see ``grid``), so two covariates that make the same partition tie.

To spare a second pass, each gain is *tagged*: its lowest 20 bits (more in a huge node) are replaced
by the cut's end and weight, scrambled by the node's random bits. The largest tagged gain then names
its own cut, and ties within a covariate fall at random.
"""

from typing import Any

import numpy as np
from numpy import float64, uint64

from rfbook.trees.jit import Array, step
from rfbook.trees.memory import load, load_2, skip, store, store_at
from rfbook.trees.simd import fold, if_greater, join, splat, unzip, vector
from rfbook.trees.training import Training, is_simple, outputs, row_of
from rfbook.trees.workspace import Workspace

NO_CUT = -1.0
_WHOLE = 2.0**52  # adding this to a whole number puts it in the low bits of a double


@step
def _scan(
    data: Training, a: Array, b: Array, size: uint64, pairs: Array, mean: float, weight: float,
    tag: Any, alone: bool, has_ties: bool, squares: Array, carry: bool, last: bool,
) -> Any:  # fmt: skip
    """Slide cuts in from both ends of two lists at once. Returns the best tagged gain of each.

    A list that is ``alone`` fills the four lanes too: ``b`` is then ``a``, one row further in.
    With several targets, ``squares`` carries the numerators from one call to the next.
    """
    M, W, best, (low_bits, scramble) = splat(mean), splat(weight), splat(NO_CUT), tag
    first = second = splat(0.0)
    up, down, one, lead = uint64(0), size - uint64(1), uint64(1), uint64(alone)
    here, row_bits = vector((a[up], b[up], a[down], b[down])), a.dtype.type(data.row_mask)
    for _ in range((size + uint64(2)) >> uint64(2) if alone else size >> one):
        i, j = row_of(data, a[up]), row_of(data, a[down])
        first = (second if alone else first) + join(load_2(pairs, i), load_2(pairs, j))
        i, j = row_of(data, b[up + lead]), row_of(data, b[down - lead])
        second = (first if alone else second) + join(load_2(pairs, i), load_2(pairs, j))
        s, w = unzip(first, second)
        gap = s - w * M
        square = gap * gap + load(squares, up) if carry else gap * gap
        if not last:
            store(squares, up, square)
        up, down = up + one + lead, down - one - lead
        if last:
            tagged = (square / (w * (W - w)) | low_bits) ^ ((w + splat(_WHOLE)) ^ scramble)
            if has_ties:  # a cut needs entries that differ in more than their rows
                there = vector((a[up], b[up], a[down], b[down]))
                rows = vector((row_bits, row_bits, row_bits, row_bits))
                tagged, here = if_greater(here ^ there, rows, tagged, splat(NO_CUT)), there
            best = if_greater(tagged, best, tagged, best)
    return fold(best)


@step
def _scan_all(
    data: Training, work: Workspace, lists: Array, size: uint64, mtry: int, totals: Array,
    W: float, tag: Any,
) -> None:  # fmt: skip
    """Leave in ``work.found`` the best tagged gain of each drawn covariate."""
    drawn, found, squares, final = work.drawn, work.found, work.squares, outputs(data) - 1
    one, end = uint64(1), uint64(mtry - 1)
    if is_simple(data) or (final == 0 and not data.has_ties):  # loops without the tests
        pairs, mean = work.pairs[0], totals[0] / W
        for two in range(uint64(mtry >> 1)):
            a, b = skip(lists, drawn[two + two] * size), skip(lists, drawn[two + two + one] * size)
            best = _scan(data, a, b, size, pairs, mean, W, tag, False, False, squares, False, True)
            store_at(found, two + two, best)
        if mtry & 1:
            a = skip(lists, drawn[end] * size)
            best = _scan(data, a, a, size, pairs, mean, W, tag, True, False, squares, False, True)
            store_at(found, end, fold(best))
        return
    while final > 0 and totals[final] == 0:
        final -= 1
    for two in range(uint64((mtry + 1) >> 1)):
        a = skip(lists, drawn[two + two] * size)
        b, carry = skip(lists, drawn[min(two + two + one, end)] * size), False
        for k in range(final + 1):
            if totals[k] > 0 or k == final:  # an absent class adds nothing
                best = _scan(
                    data, a, b, size, work.pairs[k], totals[k] / W, W, tag, False, data.has_ties,
                    squares, carry, k == final,
                )  # fmt: skip
                carry = True
        store_at(found, two + two, best)


@step
def best_split(
    data: Training, work: Workspace, lists: Array, size: uint64, mtry: int, totals: Array,
    weight: uint64, coin: uint64,
) -> tuple[float, uint64, uint64]:  # fmt: skip
    """The best gain among the drawn covariates, that covariate, and the weight left of its cut.

    The gain is negative if they are all constant.
    """
    top_end = uint64(2**18)  # the bit of a tag that tells the ends apart; the weight is below it
    while top_end <= weight:
        top_end += top_end
    mask = top_end + top_end - uint64(1)
    # One more bit is always set. It makes NaN, which never wins, of a cut with an empty side.
    low_bits = splat(uint64(mask + mask + uint64(1)).view(float64))
    key = float64(_WHOLE).view(uint64) ^ (coin & mask)
    rising, falling = uint64(key).view(float64), uint64(key ^ top_end).view(float64)
    tag = low_bits, vector((rising, rising, falling, falling))
    _scan_all(data, work, lists, size, mtry, totals, float(np.int64(weight)), tag)

    winner, top = uint64(0), np.int64(-1)
    for j in range(uint64(mtry)):
        lot = (coin * work.salts[1, j]) >> uint64(45)  # tied covariates draw lots
        bits = np.int64((float64(work.found[j]).view(uint64) | mask) ^ lot)  # ordered as gains are
        winner, top = (uint64(j), bits) if bits > top else (winner, top)
    tagged = work.found[winner]
    cut = ~(float64(tagged).view(uint64) ^ coin) & mask
    return tagged, uint64(work.drawn[winner]), weight - (cut - top_end) if cut & top_end else cut
