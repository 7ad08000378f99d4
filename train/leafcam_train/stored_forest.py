"""A fitted WeightedForest as plain arrays, and back to scikit-learn trees, with no pickle."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF, Tree

from leafcam.arrays import Floats
from leafcam.model_format import Arrays
from leafcam_train.weighted_forest import MAX_DEPTH, WeightedForest

NODE_FIELDS = ("left_child", "right_child", "feature", "threshold")


def forest_arrays(forest: WeightedForest) -> dict[str, NDArray[Any]]:
    states = [tree.tree_.__getstate__() for tree in forest.estimators_]
    return {
        **{name: np.concatenate([state["nodes"][name] for state in states]) for name in NODE_FIELDS},
        "shares": np.concatenate([state["values"][:, 0] for state in states]),
        "node_counts": np.array([state["node_count"] for state in states]),
        "tree_weights": forest.tree_weights_,
    }


def restore_forest(arrays: Arrays, inputs: int) -> WeightedForest:
    nodes = np.zeros(len(arrays["shares"]), NODE_DTYPE)
    for name in NODE_FIELDS:
        nodes[name] = arrays[name]
    cuts = np.cumsum(arrays["node_counts"])[:-1]
    forest = WeightedForest(n_trees=len(arrays["tree_weights"]))
    forest.classes_ = np.arange(arrays["shares"].shape[1])
    forest.tree_weights_ = arrays["tree_weights"]
    forest.estimators_ = []
    for tree_nodes, shares in zip(np.split(nodes, cuts), np.split(arrays["shares"], cuts), strict=True):
        tree = DecisionTreeClassifier()
        tree.tree_ = build_tree(tree_nodes, shares, inputs)
        tree.classes_, tree.n_classes_ = forest.classes_, len(forest.classes_)
        tree.n_outputs_, tree.n_features_in_ = 1, inputs
        forest.estimators_.append(tree)
    return forest


def build_tree(nodes: NDArray[Any], values: Floats, inputs: int) -> Tree:
    # scikit-learn follows these indices without checking them.
    at = np.flatnonzero(nodes["left_child"] != TREE_LEAF)
    children = np.stack([nodes["left_child"][at], nodes["right_child"][at]])
    features = nodes["feature"][at]
    if not len(nodes) or ((children <= at) | (children >= len(nodes)) | (features < 0) | (features >= inputs)).any():
        raise ValueError("a tree points outside itself")
    tree = Tree(inputs, np.array([values.shape[1]], np.intp), 1)
    values = np.ascontiguousarray(values[:, None], np.float64)
    tree.__setstate__({"max_depth": MAX_DEPTH, "node_count": len(nodes), "nodes": nodes, "values": values})
    return tree
