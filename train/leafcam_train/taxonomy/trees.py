"""Complete linkage on Euclidean distance, and how far two such trees agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import cophenet, cut_tree, leaves_list, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, confusion_matrix, f1_score, silhouette_score
from sklearn.metrics.pairwise import nan_euclidean_distances

from leafcam.base.arrays import Floats, Integers
from leafcam.base.errors import LeafcamError

MIN_SPECIES, MAX_SPECIES = 2, 2000
MAX_CLUSTERS = 12


@dataclass(frozen=True)
class Species:
    names: Sequence[str]
    points: Floats  # a row for each; NaN where a character is not known
    thumbnails: Sequence[bytes] | None = None

    def only(self, rows: Sequence[int]) -> "Species":
        return Species([self.names[row] for row in rows], self.points[list(rows)])


class Tree:
    def __init__(self, species: Species) -> None:
        self.species = species
        if not MIN_SPECIES <= len(species.names) <= MAX_SPECIES:
            raise LeafcamError(
                f"A tree takes {MIN_SPECIES} to {MAX_SPECIES} species, and there are {len(species.names)}",
                "Give a folder, a photo or a table's entry for each species",
            )
        points = species.points
        self.distances = nan_euclidean_distances(points) if np.isnan(points).any() else squareform(pdist(points))
        for first, second in np.argwhere(np.isnan(np.triu(self.distances, 1))):
            raise LeafcamError(
                f"No character is known for both {species.names[first]} and {species.names[second]}",
                "Fill in more of the table, or leave one of them out",
            )
        self.merges = linkage(squareform(self.distances, checks=False), "complete")

    @property
    def order(self) -> list[int]:
        return list(map(int, leaves_list(self.merges)))

    def cut(self, clusters: int) -> Integers:
        # cut_tree numbers its clusters wrongly when asked for as many as there are leaves.
        count = len(self.species.names)
        return np.arange(count) if clusters >= count else np.asarray(cut_tree(self.merges, clusters).ravel())

    @cached_property
    def best_cut(self) -> int:
        """The number of clusters with the highest silhouette."""
        counts = range(2, min(len(self.species.names) - 1, MAX_CLUSTERS) + 1)
        return max(counts, key=lambda n: silhouette_score(self.distances, self.cut(n), metric="precomputed"), default=2)

    def newick(self) -> str:
        """Each merge lies at half of its distance, so that the path between two species is as long as that."""
        nodes = [("'" + name.replace("'", "''") + "'", 0.0) for name in self.species.names]
        for first, second, distance, _ in self.merges.tolist():
            children = (nodes[int(first)], nodes[int(second)])
            nodes.append((f"({','.join(f'{text}:{distance / 2 - at:.6g}' for text, at in children)})", distance / 2))
        return f"{nodes[-1][0]};\n"

    def elbow(self) -> list[dict[str, float]]:
        known = self.species.points
        points = np.where(np.isnan(known), np.nanmean(known, axis=0), known)
        total, distinct = ((points - points.mean(axis=0)) ** 2).sum(), len(np.unique(points, axis=0))
        rows = []
        for count in range(1, min(distinct, MAX_CLUSTERS) + 1):
            means = KMeans(count, n_init=10, random_state=0).fit(points)
            silhouette = float(silhouette_score(points, means.labels_)) if 1 < count < len(points) else np.nan
            rows.append(
                {"clusters": count, "unexplained": float(means.inertia_ / (total or 1)), "silhouette": silhouette}
            )
        return rows


def agreement(photos: Tree, characters: Tree, clusters: int | None) -> dict[str, Any]:
    """Both trees hold the same species in the same order. The characters' clusters count as the truth."""
    clusters = min(clusters or characters.best_cut, len(photos.species.names))
    found, truth = photos.cut(clusters), characters.cut(clusters)
    matched = linear_sum_assignment(confusion_matrix(found, truth), maximize=True)[1][found]
    heights = [cophenet(tree.merges) for tree in (photos, characters)]
    return {
        "species": len(found),
        "clusters": clusters,
        "adjusted_rand": float(adjusted_rand_score(truth, found)),
        "matched_accuracy": float((matched == truth).mean()),
        "matched_f1": float(f1_score(truth, matched, average="macro")),
        "cophenetic_correlation": float(np.corrcoef(heights)[0, 1]) if all(map(np.ptp, heights)) else None,
    }
