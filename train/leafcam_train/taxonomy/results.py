"""The files that `leafcam taxonomy` writes."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from leafcam.base.labels import plain_spelling
from leafcam.base.terminal import warn
from leafcam_train.report import plots
from leafcam_train.report.files import write_files
from leafcam_train.taxonomy.dendrogram import dendrogram
from leafcam_train.taxonomy.trees import Tree, agreement

MIN_SHARED = 3


def write_results(trees: Mapping[str, Tree], clusters: int | None, folder: Path) -> dict[str, Any]:
    """`trees` are named for their source: photos or characters."""
    results: dict[str, Any] = {}
    files: dict[str, str | bytes] = {}
    for source, tree in trees.items():
        cut, elbow = tree.cut(clusters or tree.best_cut), tree.elbow()
        results[source] = {
            "clusters": [
                [tree.species.names[at] for at in np.flatnonzero(cut == each).tolist()] for each in np.unique(cut)
            ],
            "k_means": [{key: None if math.isnan(value) else value for key, value in row.items()} for row in elbow],
        }
        files[f"{source}-dendrogram.svg"] = dendrogram(tree, f"Likeness by {source}")
        files[f"{source}.nwk"] = tree.newick()
        files[f"{source}-elbow.png"] = plots.elbow(elbow)
    if len(trees) == 2:
        results["agreement"] = _agreement(trees["photos"], trees["characters"], clusters)
    write_files(folder, files | {"taxonomy.json": json.dumps(results, indent=1)})
    return results


def _agreement(photos: Tree, characters: Tree, clusters: int | None) -> dict[str, Any] | None:
    rows = {_key(name): at for at, name in enumerate(characters.species.names)}
    pairs: dict[int, int] = {}
    for at, name in enumerate(photos.species.names):
        # A table may know Piper/Piper betle by its kind alone, and Piper/betle as Piper betle.
        row = next((rows[key] for key in (_key(name), _key(name.rpartition(" / ")[2])) if key in rows), None)
        if row is not None and row not in pairs.values():
            pairs[at] = row
    for tree, matched, lack in ((photos, pairs, "not in the table"), (characters, pairs.values(), "without photos")):
        if alone := [name for at, name in enumerate(tree.species.names) if at not in matched]:
            warn(f"Left out of the agreement, as they are {lack}: {', '.join(alone)}")
    if len(pairs) < MIN_SHARED:
        warn(f"Agreement needs {MIN_SHARED} species in both. Spell the table's names as the photos' are.")
        return None
    return agreement(
        Tree(photos.species.only(list(pairs))), Tree(characters.species.only(list(pairs.values()))), clusters
    )


def _key(name: str) -> str:
    return plain_spelling(name.replace("_", " ").replace(" / ", " "))
