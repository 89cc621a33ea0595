"""Small inputs that break forests, each with the right result."""

import multiprocessing
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from rfbook import ForestClassifier, ForestRegressor
from rfbook.trees import RankedPoints

BOTH = pytest.mark.parametrize("Forest", [ForestRegressor, ForestClassifier])
LARGEST, SMALLEST = np.finfo(float).max, 5e-324


def one_tree(x, y, **settings):
    settings = {
        "n_estimators": 1,
        "bootstrap": False,
        "nodesize": 1,
        "max_features": 1.0,
        **settings,
    }
    return ForestRegressor(**settings, random_state=0).fit(np.c_[x], y)


def noisy(n=80, p=3):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    return X, np.round(X[:, 0] + rng.normal(size=n))


def test_nodesize_is_no_minimum_leaf_size():
    tree = one_tree(np.arange(1, 7), [0, 0, 0, 0, 0, 9], nodesize=5).trees_[0]
    assert tree.weight.tolist() == [6, 5, 1]


def test_repeats_count_towards_nodesize():
    model = ForestRegressor(2000, random_state=0).fit(np.c_[0:6], np.arange(6))
    twice = np.flatnonzero((model.inbag_counts() == 2).sum(axis=0) == 3)
    assert len(twice) > 0
    trees = model.trees_
    assert all(trees[b].n_leaves == 2 for b in twice)


@pytest.mark.parametrize(
    "x",
    [(0, 1e-9), (1.7e9, 1.7e9 + 1), (1 + 2**-52, 1 + 2**-51), (0, SMALLEST), (-SMALLEST, 0)]
    + [(SMALLEST, 2 * SMALLEST), (-LARGEST, LARGEST), (np.nextafter(LARGEST, 0), LARGEST)],
)
@pytest.mark.parametrize("flip", [False, True])
def test_any_two_doubles_are_told_apart(x, flip):
    pair = x[::-1] if flip else x
    for data, target in ((pair, (0, 1)), ((0, 1), pair)):
        model = one_tree(np.array(data, float), np.array(target, float))
        assert model.predict(np.c_[np.array(data, float)]).tolist() == list(target)
        assert model.trees_[0].weight.tolist() == [2, 1, 1]


def test_zero_and_minus_zero_are_equal():
    assert one_tree([0.0, -0.0], [0, 1]).trees_[0].n_leaves == 1


def test_the_midpoint_goes_left():
    assert one_tree([0, 1], [0, 1]).predict(np.c_[[0.4, 0.5, 0.6]]).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("scale", "offset"), [(2.0**-40, 0), (2.0**-1060, 0), (2.0**1020, 0), (1, 2.0**52)]
)
def test_the_scale_and_offset_of_y_change_no_tree(scale, offset):
    X, y = noisy()
    plain, moved = (
        ForestRegressor(300, oob_score=True, random_state=0).fit(X, target)
        for target in (y, y * scale + offset)
    )
    assert np.array_equal(moved.apply(X), plain.apply(X))
    resolution = max(np.spacing(offset) / scale, 1e-12)
    assert (moved.predict(X) - offset) / scale == pytest.approx(plain.predict(X), abs=resolution)
    assert moved.oob_score_ == pytest.approx(plain.oob_score_, abs=1e-4)
    assert moved.feature_importances_ == pytest.approx(plain.feature_importances_, abs=1e-4)


def test_constant_y_gives_one_leaf():
    X, _ = noisy()
    model = ForestRegressor(7).fit(X, np.full(len(X), 0.1))
    assert {tree.n_leaves for tree in model.trees_} == {1}
    assert set(model.predict(X)) == {0.1}


@pytest.mark.parametrize("copies", [2, 5, 7])
@pytest.mark.parametrize("signs", [1, -1])
def test_identical_columns_are_chosen_equally_often(copies, signs):
    x, y = np.random.default_rng(0).normal(size=(2, 100))
    X = x[:, None] * signs ** np.arange(copies)
    trees = ForestRegressor(300, max_features=1.0, random_state=0).fit(X, y).trees_
    counts = np.bincount(np.concatenate([tree.feature[tree.left > 0] for tree in trees]))
    assert np.abs(counts - counts.mean()).max() < 4 * np.sqrt(counts.mean())


@BOTH
def test_tied_thresholds_are_chosen_equally_often(Forest):
    model = Forest(2000, bootstrap=False, nodesize=1, random_state=0).fit(np.c_[0:4], [0, 1, 1, 0])
    roots = np.array([tree.threshold[0] for tree in model.trees_])
    assert set(roots) == {0.5, 2.5}
    assert np.mean(roots == 0.5) == pytest.approx(0.5, abs=0.045)


def test_a_constant_column_uses_up_its_draw():
    x, y = noisy(p=1)
    model = ForestRegressor(2000, max_features=1, random_state=0).fit(np.c_[np.ones((80, 9)), x], y)
    assert np.mean([tree.n_leaves == 1 for tree in model.trees_]) == pytest.approx(0.9, abs=0.027)


def test_a_split_that_gains_nothing_is_still_made():
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [0, 1, 1, 0]
    assert one_tree(X, y).predict(X).tolist() == y


def test_a_tree_may_be_as_deep_as_it_has_rows():
    x = np.arange(5000.0)
    model = one_tree(x, x % 2)
    assert np.array_equal(model.predict(np.c_[x]), x % 2)
    assert (model.trees_[0].weight > 2500).sum() == 2500  # one row is peeled off at a time


def test_rows_that_are_never_out_of_bag_are_nan_and_not_scored():
    X, y = noisy()
    model = ForestRegressor(1, oob_score=True, random_state=0).fit(X, y + 100)
    out = model.inbag_counts()[:, 0] == 0
    assert np.array_equal(np.isnan(model.oob_prediction_), ~out)
    assert model.oob_score_ == pytest.approx(model.score(X[out], y[out] + 100))


@BOTH
def test_the_number_of_workers_changes_no_bit(Forest):
    X, y = noisy(700)
    one, *more = (Forest(37, oob_score=True, random_state=1, n_jobs=k).fit(X, y) for k in (1, 2, 5))
    for other in more:
        assert np.array_equal(one.predict_trees(X), other.predict_trees(X))
        assert np.array_equal(one.predict(X), other.predict(X))
        assert one.oob_score_ == other.oob_score_


@BOTH
@pytest.mark.parametrize(("bad", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_nan_and_infinity_are_named(Forest, bad, word):
    X, y = noisy()
    model = Forest(2).fit(X, y)
    with pytest.raises(ValueError, match=f"y contains {word}"):
        Forest(2).fit(X, np.r_[bad, y[1:]])
    X[7, 1] = bad
    with pytest.raises(ValueError, match=f"{word} in column 1, row 7"):
        model.predict(X)
    with pytest.raises(ValueError, match=f"{word} in column 'age', row 7"):
        Forest(2).fit(pd.DataFrame(X, columns=["a", "age", "c"]), y)


def test_masked_cells_are_refused():
    X, y = noisy()
    with pytest.raises(ValueError, match="masked"):
        ForestRegressor(2).fit(np.ma.masked_greater(X, 1), y)
    with pytest.raises(ValueError, match="masked"):
        RankedPoints(np.ma.masked_greater(X, 1))
    for data in [(np.ma.masked_greater(X, 1), y), (X, np.ma.masked_greater(y, 1))]:
        with pytest.raises(ValueError, match="masked"):
            ForestRegressor(2).tree_moments(*data, RankedPoints(X), 0)


@BOTH
def test_data_frames(Forest):
    X, y = noisy()
    index = np.random.default_rng(0).permutation(len(y))
    frame = pd.DataFrame(X, index=index, columns=["a", "b", "c"])
    model = Forest(5, random_state=0).fit(frame, pd.Series(y, index))
    assert np.array_equal(model.predict(frame), Forest(5, random_state=0).fit(X, y).predict(X))
    with pytest.raises(ValueError, match=r"X has \['b', 'a', 'c'\]"):
        model.predict(frame[["b", "a", "c"]])


def unaligned(X):
    return np.frombuffer(b"_" + X.tobytes(), float, offset=1).reshape(X.shape)


@pytest.mark.parametrize(
    "layout",
    [np.asfortranarray, unaligned, np.ndarray.tolist, np.float32, np.int16]
    + [lambda X: X.astype(">f8"), lambda X: X[::-1].copy()[::-1], lambda X: X.astype(object)],
)
def test_any_array_layout(layout):
    X, y = noisy()
    X = np.round(10 * X)
    expected = ForestRegressor(5, random_state=0).fit(X, y).predict(X)
    model = ForestRegressor(5, random_state=0).fit(layout(X), layout(y))
    assert np.array_equal(model.predict(layout(X)), expected)


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_estimators", 0), ("n_estimators", 2.5), ("max_features", 4), ("max_features", 0.0)]
    + [("max_features", "auto"), ("max_features", np.nan), ("nodesize", 0), ("max_depth", 0)]
    + [("max_leaf_nodes", 1), ("max_samples", 81), ("bootstrap", "no"), ("random_state", -1)]
    + [("n_jobs", 0), ("n_jobs", "all"), ("voting", "hard"), ("oob_score", 1)],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        ForestClassifier(**{name: value}).fit(*noisy())


def test_a_failed_fit_leaves_no_old_forest_to_read_new_columns():
    model = ForestRegressor(2, max_features=3).fit(*noisy())
    with pytest.raises(ValueError, match="max_features"):
        model.fit(*noisy(p=1))
    with pytest.raises(ValueError, match="not fitted"):
        model.predict(noisy(p=1)[0])


@pytest.mark.parametrize(("trees", "rows"), [(10**13, 80), (10**7, 50_000)])
def test_a_forest_too_large_for_memory_is_refused_with_its_size(trees, rows):
    with pytest.raises(MemoryError, match=r"would take about [\d,.]+ GB"):
        ForestRegressor(trees, n_jobs=2).fit(*noisy(rows))


def predictions(_=None):
    X, y = noisy(300)
    return ForestRegressor(20, random_state=0, n_jobs=2).fit(X, y).predict(X)


def test_fitting_from_two_threads():
    with ThreadPoolExecutor(2) as pool:
        assert all(np.array_equal(each, predictions()) for each in pool.map(predictions, range(4)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_fit_fork_fit():
    before = predictions()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(not np.array_equal(predictions(), before))
    )
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_long_fit():
    script = """
import signal, numpy as np, rfbook
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(5000, 200))
rfbook.ForestRegressor(1).fit(X, X[:, 0])
print(flush=True)
rfbook.ForestRegressor(10_000, max_depth=6, n_jobs=2).fit(X, X[:, 0])
print("finished")
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        try:
            out, err = process.communicate(timeout=20)
        finally:
            process.kill()
    assert "finished" not in out and "KeyboardInterrupt" in err
