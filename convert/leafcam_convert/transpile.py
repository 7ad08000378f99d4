"""Transpile a forest with m2cgen, tree by tree, and prove that the result is the same forest."""

from collections.abc import Iterator

import m2cgen
import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.tree._tree import TREE_LEAF

from leafcam.base.arrays import Floats
from leafcam.base.errors import LeafcamError
from leafcam.model.forest import TranspiledForest
from leafcam_train.learners.stored_trees import build_tree
from leafcam_train.learners.weighted_forest import WeightedForest

TOLERANCE = 1e-6


def transpile(forest: WeightedForest) -> TranspiledForest:
    sources, shares = [], []
    first_row = 0
    for tree, weight in zip(forest.estimators_, forest.tree_weights_, strict=True):
        leaves = tree.tree_.children_left == TREE_LEAF
        sources.append(_source(tree, first_row + np.cumsum(leaves) - 1))
        shares.append(weight * tree.tree_.value[leaves, 0])
        first_row += leaves.sum()
    return TranspiledForest("\n".join(sources), np.concatenate(shares).astype(np.float32))


def largest_difference(forest: WeightedForest, transpiled: TranspiledForest) -> float:
    """Compare the two at every split, on its threshold and just either side. Raise if they differ."""
    gaps = []
    for tree, weight, source in zip(forest.estimators_, forest.tree_weights_, transpiled.tree_sources, strict=True):
        probes = np.array(list(_probes(tree)))
        alone = TranspiledForest(source, transpiled.shares)
        gaps.append(np.abs([alone.votes(probe) for probe in probes] - weight * tree.predict_proba(probes)).max())
    probes = np.array([probe for tree in forest.estimators_[:2] for probe in _probes(tree)])
    gaps.append(np.abs([transpiled.votes(probe) for probe in probes] - forest.predict_proba(probes)).max())
    largest = float(np.max(gaps))
    if not largest <= TOLERANCE:
        raise LeafcamError(
            f"A transpiled forest differs from scikit-learn's by {largest:.2g}",
            "Install the versions of m2cgen and scikit-learn in constraints.txt",
        )
    return largest


def _source(tree: DecisionTreeClassifier, rows: Floats) -> str:
    # m2cgen writes out a list of shares at each leaf of a classifier. A regressor of row numbers is far smaller.
    numbered = DecisionTreeRegressor()
    numbered.tree_ = build_tree(tree.tree_.__getstate__()["nodes"], rows[:, None], tree.n_features_in_)
    return str(m2cgen.export_to_python(numbered, indent=1, function_name="tree"))


def _probes(tree: DecisionTreeClassifier) -> Iterator[Floats]:
    left, right, features, thresholds = (
        getattr(tree.tree_, name) for name in ("children_left", "children_right", "feature", "threshold")
    )
    pending = [(0, np.zeros(tree.n_features_in_))]
    while pending:
        node, point = pending.pop()
        yield point
        if left[node] == TREE_LEAF:
            continue
        threshold = thresholds[node]
        below = np.float32(threshold)
        if float(below) > threshold:
            below = np.nextafter(below, np.float32(-np.inf))
        on, under, over = (point.copy() for _ in range(3))
        on[features[node]] = threshold
        under[features[node]] = below
        over[features[node]] = np.nextafter(below, np.float32(np.inf))
        yield on
        pending += [(left[node], under), (right[node], over)]
