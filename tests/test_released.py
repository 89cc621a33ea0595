"""What release 0.1.0 stored still opens. The files in `released` were written by that release."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rfbook import Scenario, simulate
from rfbook.simulation import Experiment, fingerprint, reopen

RELEASED = Path(__file__).with_name("released")
MARS, BUDGET = Scenario("mars", n=40), {"replications": 4, "trees": 5, "test_size": 50}


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(RELEASED / "store", tmp_path / "store", copy_function=shutil.copy2)


def test_a_stored_result_opens_whole(store):
    result = reopen(Experiment(MARS, **BUDGET), store)
    then = pd.read_csv(RELEASED / "summary.csv").fillna({"method": ""})
    pd.testing.assert_frame_equal(result.summary(), then, rtol=1e-12)


def test_simulate_neither_uses_nor_harms_it(store):
    (old,) = store.iterdir()
    before, new = old.read_bytes(), simulate(MARS, **BUDGET, store=store)
    assert new.summary().equals(simulate(MARS, **BUDGET).summary())
    assert old.read_bytes() == before
    assert reopen(Experiment(MARS, **BUDGET), store).summary().equals(new.summary())


def test_todays_results_will_open_under_a_later_engine(tmp_path, monkeypatch):
    stored = simulate(MARS, **BUDGET, store=tmp_path)
    monkeypatch.setattr(fingerprint, "CODE_DIGEST", "a later one")
    monkeypatch.setattr(np, "__version__", "99.0")
    again = reopen(Experiment(MARS, **BUDGET), tmp_path)
    assert again.summary().equals(stored.summary())
    assert again.arrays.keys() == stored.arrays.keys()


def test_another_experiment_is_not_mistaken_for_it(store):
    with pytest.raises(LookupError, match="no finished result"):
        reopen(Experiment(MARS, **BUDGET, seed=1), store)
    with pytest.raises(FileNotFoundError, match="folder that exists"):
        reopen(Experiment(MARS, **BUDGET), store / "misspelt")


def test_a_pickled_forest_predicts_and_knows_its_samples():
    forest, X, predictions, counts = pickle.loads((RELEASED / "forest.pickle").read_bytes())
    assert np.array_equal(forest.predict(X), predictions)
    assert np.array_equal(forest.inbag_counts(), counts)
