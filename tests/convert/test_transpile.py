import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafcam import LeafcamError
from leafcam.model.forest import TranspiledForest
from leafcam_convert.transpile import largest_difference, transpile
from leafcam_train.learners.weighted_forest import WeightedForest


def fitted(seed=0, classes=3, scale=1.0, extra_trees=False):
    rng = np.random.default_rng(seed)
    X = (scale * rng.normal(size=(60, 4))).astype(np.float32)
    return WeightedForest(5, 30, extra_trees, random_state=seed).fit(X, rng.integers(classes, size=60)), X


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(1, 5), st.sampled_from([1e-5, 1, 1e9]), st.booleans())
def test_a_stored_and_transpiled_forest_equals_scikit_learns(seed, classes, scale, extra_trees):
    forest, X = fitted(seed, classes, scale, extra_trees)
    transpiled = transpile(WeightedForest.restored(forest.stored(), len(forest.classes_), 4))
    on_thresholds = np.repeat(forest.estimators_[0].tree_.threshold[:, None], 4, axis=1)
    points = np.concatenate([X, on_thresholds])
    assert np.abs([transpiled.votes(point) for point in points] - forest.predict_proba(points)).max() < 1e-6
    assert largest_difference(forest, transpiled) < 1e-6


def test_the_check_notices_a_threshold_that_lost_its_last_digits():
    forest, _ = fitted()
    good = transpile(forest)
    rounded = re.sub(r"(\.\d{5})\d+:", r"\1:", good.source, count=1)
    with pytest.raises(LeafcamError, match="differs from scikit-learn"):
        largest_difference(forest, TranspiledForest(rounded, good.shares))


def test_data_that_asks_for_a_very_deep_tree_still_compiles():
    X = np.arange(400, dtype=np.float32)[:, None]
    forest = WeightedForest(1, 400).fit(X, np.arange(400) % 2, 1.1 ** np.arange(400), groups=np.zeros(400, int))
    assert forest.estimators_[0].get_depth() == 40
    assert largest_difference(forest, transpile(forest)) < 1e-6


def test_a_stored_tree_that_points_outside_itself_is_refused():
    arrays = fitted()[0].stored()
    arrays["forest/left_child"][0] = 10**6
    with pytest.raises(ValueError, match="outside itself"):
        WeightedForest.restored(arrays, 3, 4)


def test_a_large_forest_votes_as_python_runs_it_however_much_of_it_has_been_read():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 6)).astype(np.float32)
    forest = WeightedForest(2, 900).fit(X, rng.integers(4, size=3000))
    lazy, whole, by_python = transpile(forest), transpile(forest), 0
    for source in lazy.tree_sources:
        exec(source, scope := {})
        by_python += lazy.shares[[int(scope["tree"](point)) for point in X.tolist()]]
    assert np.abs(by_python - forest.predict_proba(X)).max() < 1e-6
    whole.read_whole()
    for each in (lazy, whole):
        assert np.abs([each.votes(point) for point in X] - by_python).max() < 1e-6
