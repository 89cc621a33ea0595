"""What a fitted forest tells about itself."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from rfbook import ForestClassifier, ForestRegressor

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 4)).astype(np.float32).astype(float)  # scikit-learn's precision
y = X[:, 0] + np.sin(3 * X[:, 1]) + rng.normal(size=200)
labels = np.array(["low", "middle", "high"])[np.digitize(y, [-1, 1])]


@pytest.mark.parametrize("limit", [{"max_depth": 3}, {"max_leaf_nodes": 2}, {"max_leaf_nodes": 11}])
def test_limits_and_importances_match_scikit_learn(limit):
    ours = ForestRegressor(1, max_features=1.0, nodesize=20, bootstrap=False, **limit).fit(X, y)
    theirs = DecisionTreeRegressor(min_samples_split=21, **limit).fit(X, y)
    assert ours.trees_[0].n_leaves == theirs.get_n_leaves()
    assert ours.predict(X) == pytest.approx(theirs.predict(X))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


def test_a_prediction_is_the_mean_of_the_drawn_targets_in_its_leaf():
    model = ForestRegressor(10, random_state=0).fit(X, y)
    leaves, counts = model.apply(X), model.inbag_counts()
    weights = (leaves[:, None] == leaves[None]) * counts
    each = np.einsum("ijb,j->ib", weights / weights.sum(axis=1, keepdims=True), y)
    assert model.predict_trees(X) == pytest.approx(each)
    assert model.predict(X) == pytest.approx(each.mean(axis=1))


@pytest.mark.parametrize("sampling", [{}, {"bootstrap": False, "max_samples": 0.5}])
def test_out_of_bag_predictions_use_the_trees_that_did_not_draw_the_row(sampling):
    model = ForestRegressor(70, oob_score=True, random_state=0, **sampling).fit(X, y)
    expected = np.average(model.predict_trees(X), axis=1, weights=model.inbag_counts() == 0)
    assert model.oob_prediction_ == pytest.approx(expected)


def test_out_of_bag_accuracy():
    model = ForestClassifier(70, oob_score=True, random_state=0).fit(X, labels)
    votes = (model.predict_trees(X) * (model.inbag_counts() == 0)[:, :, None]).sum(axis=1)
    assert model.oob_score_ == np.mean(model.classes_[votes.argmax(axis=1)] == labels)


def test_out_of_bag_needs_rows_left_out():
    with pytest.raises(ValueError, match="oob_score needs"):
        ForestRegressor(bootstrap=False, oob_score=True).fit(X, y)


@pytest.mark.parametrize(("bootstrap", "chance"), [(True, 1 - 0.9**4), (False, 0.4)])
def test_every_row_is_equally_likely_to_be_drawn(bootstrap, chance):
    model = ForestRegressor(10_000, bootstrap=bootstrap, max_samples=4, random_state=0)
    counts = model.fit(X[:10], y[:10]).inbag_counts()
    assert set(counts.sum(axis=0)) == {4}
    assert (counts > 0).mean(axis=1) == pytest.approx(chance, abs=0.02)


@pytest.mark.parametrize(
    ("given", "p", "mtry"),
    [
        (1 / 3, 2, 1),
        (1 / 3, 60, 20),
        (0.29, 100, 29),
        ("sqrt", 63, 7),
        ("log2", 64, 6),
        (1, 5, 1),
        (None, 5, 5),
    ],
)
def test_max_features(given, p, mtry):
    assert ForestRegressor(1, max_features=given).fit(np.eye(2, p), [0, 1]).max_features_ == mtry


def test_a_longer_forest_begins_with_a_shorter_one():
    short, long = (ForestRegressor(B, random_state=3).fit(X, y).predict_trees(X) for B in (5, 99))
    assert np.array_equal(short, long[:, :5])


def test_the_two_kinds_of_voting():
    model = ForestClassifier(1, bootstrap=False).fit(np.c_[[0, 0, 0, 1, 1]], list("aabab"))
    assert model.predict_proba([[0], [1]]) == pytest.approx(np.array([[2 / 3, 1 / 3], [0.5, 0.5]]))
    model.set_params(voting="consensus")
    assert model.predict_proba([[0], [1]]).tolist() == [[1, 0], [0.5, 0.5]]


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@pytest.mark.parametrize("order", ["abc", "bca", "cab", "gfedcba"])
@pytest.mark.parametrize("trees", [1, 50])
def test_of_classes_that_tie_the_first_wins(order, trees):
    model = ForestClassifier(trees, bootstrap=False).fit(np.zeros((len(order), 1)), list(order))
    assert model.predict([[0]]) == ["a"]
    assert len(set(model.predict_proba([[0]])[0])) == 1


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@pytest.mark.parametrize("given", [labels, y > 0, np.arange(200) * -7, np.full(200, "only")])
def test_any_labels_come_back(given):
    assert np.array_equal(ForestClassifier(2, bootstrap=False).fit(X, given).predict(X), given)
