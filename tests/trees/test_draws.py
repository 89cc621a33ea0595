"""A node's one random number gives fair draws of covariates, and fair lots among tied ones."""

from math import comb

import numpy as np
import pytest
from scipy.stats import chisquare

from rfbook import ForestRegressor

RARE = 1e-4


@pytest.mark.parametrize(("p", "mtry"), [(2, 2), (7, 7), (5, 1), (7, 3), (30, 10)])
def test_identical_covariates_win_equally_often_and_whatever_the_parent_chose(p, mtry):
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    model = ForestRegressor(500, max_features=mtry, random_state=0).fit(np.tile(x[:, None], p), y)
    counts = np.zeros((p, p + 1))  # the last column is for leaves
    for tree in model.trees_:
        inner = tree.left > 0
        np.add.at(counts, (tree.feature[inner], tree.feature[tree.left[inner]]), 1)
    assert chisquare(counts[:, :p].ravel()).pvalue > RARE


def test_the_best_of_the_drawn_covariates_wins_as_often_as_a_fair_draw_says():
    rng, p, mtry, trees = np.random.default_rng(0), 8, 3, 20_000
    y = rng.normal(size=100)
    X = y[:, None] + rng.normal(size=(100, p)) * np.geomspace(0.2, 2, p)
    model = ForestRegressor(trees, max_features=mtry, max_depth=1, bootstrap=False, random_state=0)
    wins = np.sort(np.bincount([tree.feature[0] for tree in model.fit(X, y).trees_], minlength=p))
    expected = [trees * comb(worse, mtry - 1) / comb(p, mtry) for worse in range(mtry - 1, p)]
    assert chisquare(wins[mtry - 1 :], expected).pvalue > RARE


def test_mirror_image_cuts_win_equally_often():
    model = ForestRegressor(4000, nodesize=1, max_depth=1, bootstrap=False, random_state=0)
    trees = model.fit(np.c_[0:6], [1, 0, 0, 0, 0, 1]).trees_
    thresholds, counts = np.unique([tree.threshold[0] for tree in trees], return_counts=True)
    assert thresholds.tolist() == [0.5, 4.5]
    assert chisquare(counts).pvalue > RARE
