"""Every node of every tree, checked against a brute-force search in exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rfbook import ForestClassifier, ForestRegressor

QUICK = settings(max_examples=60, deadline=None, derandomize=True, database=None)
ANY_DOUBLE = st.floats(allow_nan=False, allow_infinity=False)
CLOSE_TO_A_BILLION = st.integers(0, 40).map(lambda k: 1e9 + k * 2.0**-23)
NUMBERS = st.sampled_from(
    [st.integers(0, 3).map(float), st.floats(-1, 1), CLOSE_TO_A_BILLION, ANY_DOUBLE]
)


@st.composite
def covariates(draw):
    shape = draw(st.integers(2, 20)), draw(st.integers(1, 7))
    if draw(st.booleans()):  # no ties: the engine has separate loops for that
        return np.random.default_rng(draw(st.integers(0, 999))).normal(size=shape)
    return draw(arrays(float, shape, elements=draw(NUMBERS), fill=st.nothing()))


def gain(targets, goes_left):
    left, right = targets[goes_left], targets[~goes_left]
    gaps = left.sum(axis=0) / len(left) - right.sum(axis=0) / len(right)
    return (gaps**2).sum() * Fraction(len(left) * len(right), len(targets))


def check_node(tree, node, X, targets, nodesize):
    """`X` and `targets` hold the node's rows, repeats written out."""
    assert tree.weight[node] == len(X)
    cuts = [gain(targets, x <= value) for x in X.T for value in np.unique(x)[:-1]]
    should_split = len(X) > nodesize and len(cuts) > 0 and (targets != targets[0]).any()
    assert (tree.left[node] > 0) == should_split
    if not should_split:
        for value, column in zip(tree.value[node], targets.T, strict=True):
            slack = max(abs(column)) * Fraction(1, 10**14) + Fraction(1e-300)
            assert abs(Fraction(value) - column.sum() / len(X)) <= slack
        return
    x, threshold = X[:, tree.feature[node]], tree.threshold[node]
    goes_left = x <= threshold
    low, high = x[goes_left].max(), x[~goes_left].min()
    assert threshold in (low / 2 + high / 2, low)
    spread = (targets.max() - targets.min()) ** 2
    assert gain(targets, goes_left) >= max(cuts) * (1 - Fraction(1, 10**8)) - spread / 10**22
    for child, rows in ((tree.left[node], goes_left), (tree.left[node] + 1, ~goes_left)):
        check_node(tree, child, X[rows], targets[rows], nodesize)


def check_forest(model, X, targets):
    exact = np.vectorize(Fraction, otypes=[object])(targets)
    for tree, counts in zip(model.trees_, model.inbag_counts().T, strict=True):
        rows = np.repeat(np.arange(len(X)), counts)
        check_node(tree, 0, X[rows], exact[rows], model.nodesize)


@QUICK
@given(covariates(), st.data(), st.integers(1, 5), st.booleans())
def test_regression_splits_are_the_best(X, data, nodesize, bootstrap):
    y = data.draw(arrays(float, len(X), elements=data.draw(NUMBERS), fill=st.nothing()))
    model = ForestRegressor(
        2, max_features=1.0, nodesize=nodesize, bootstrap=bootstrap, random_state=0
    )
    check_forest(model.fit(X, y), X, y[:, None])


@QUICK
@given(covariates(), st.data(), st.integers(1, 3))
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_classification_splits_minimise_gini(X, data, nodesize):
    y = data.draw(arrays(int, len(X), elements=st.integers(0, 3), fill=st.nothing()))
    model = ForestClassifier(2, max_features=1.0, nodesize=nodesize, random_state=0).fit(X, y)
    check_forest(model, X, (y[:, None] == model.classes_).astype(float))


def test_targets_of_very_different_sizes_are_all_resolved():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 2))
    y = rng.normal(size=40) * 10.0 ** rng.choice([-200, -12, 0, 12, 200], 40)
    model = ForestRegressor(3, max_features=1.0, nodesize=1, random_state=0).fit(X, y)
    check_forest(model, X, y[:, None])


@pytest.mark.parametrize("n", [2**18 - 1, 2**18, 2**19 + 9])
def test_the_cut_is_right_on_both_sides_of_the_weight_that_a_tag_holds(n):
    x = np.arange(n, dtype=float)
    for left in (2, n // 2, n - 2):
        model = ForestRegressor(1, max_depth=1, bootstrap=False).fit(x[:, None], x >= left)
        assert model.trees_[0].threshold[0] == left - 0.5
        assert model.trees_[0].weight.tolist() == [n, left, n - left]
