"""The grid of backbones and classifiers as a page, with the same figures as JSON."""

import json
from collections.abc import Sequence
from pathlib import Path

from leafcam_train.report import plots
from leafcam_train.report.files import write_files
from leafcam_train.report.rendering import data_url, render
from leafcam_train.studies.grid import Row, grid_table


def write_grid_report(rows: Sequence[Row], folder: Path) -> Path:
    curves: dict[str, dict[str, list[tuple[int, float]]]] = {}
    for row in rows:
        if row["measured"]:
            point = row["training_photos"], row["accuracy"]["value"]
            curves.setdefault(row["backbone"], {}).setdefault(row["classifier"], []).append(point)
    pictures = {backbone: data_url("png", plots.learning_curves(backbone, each)) for backbone, each in curves.items()}
    page = render("grid.html", rows=rows, table=grid_table(rows), curves=pictures)
    write_files(folder, {"compare.json": json.dumps(rows), "compare.html": page})
    return folder / "compare.html"
