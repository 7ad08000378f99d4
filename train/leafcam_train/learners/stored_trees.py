"""scikit-learn's trees as plain arrays and back, with no pickle."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF, Tree

from leafcam.base.arrays import Floats
from leafcam.model.voter import Parts

MAX_DEPTH = 40  # Python refuses to compile branches nested 100 deep.
NODE_FIELDS = ("left_child", "right_child", "feature", "threshold")


def tree_arrays(trees: Sequence[DecisionTreeClassifier]) -> dict[str, NDArray[Any]]:
    states = [tree.tree_.__getstate__() for tree in trees]
    return {
        **{name: np.concatenate([state["nodes"][name] for state in states]) for name in NODE_FIELDS},
        "shares": np.concatenate([state["values"][:, 0] for state in states]),
        "node_counts": np.array([state["node_count"] for state in states]),
    }


def restore_trees(arrays: Parts, inputs: int) -> Iterator[DecisionTreeClassifier]:
    nodes = np.zeros(len(arrays["shares"]), NODE_DTYPE)
    for name in NODE_FIELDS:
        nodes[name] = arrays[name]
    cuts = np.cumsum(arrays["node_counts"])[:-1]
    for tree_nodes, shares in zip(np.split(nodes, cuts), np.split(arrays["shares"], cuts), strict=True):
        tree = DecisionTreeClassifier()
        tree.tree_ = build_tree(tree_nodes, shares, inputs)
        tree.classes_, tree.n_classes_ = np.arange(shares.shape[1]), shares.shape[1]
        tree.n_outputs_, tree.n_features_in_ = 1, inputs
        yield tree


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
