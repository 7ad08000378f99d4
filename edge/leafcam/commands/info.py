"""Say what a bundle knows, and where it came from."""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from leafcam.base.labels import label_text
from leafcam.base.scientific_names import scientific_name
from leafcam.base.terminal import table
from leafcam.bundle.archive import read_bundle
from leafcam.bundle.starter import starter_bundle
from leafcam.model.training import SCORE_TITLES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bundle", nargs="?", type=Path, metavar="NAME.leafcam", help="a bundle; default: the starter model"
    )
    parser.add_argument("--json", action="store_true", help="print it as JSON")


def run(options: argparse.Namespace) -> int:
    bundle = read_bundle(options.bundle or starter_bundle())
    model, training = bundle.model, bundle.model.training
    counts = {each.label: each.photos for each in training.counts}
    info: dict[str, Any] = {
        "model": model.id,
        "format": bundle.version,
        "recipe": training.recipe,
        "backbones": {
            name: {"size": each.size, "scheme": each.scheme, "weights": each.weights}
            for name, each in bundle.networks.items()
        },
        "labels": [
            {"label": label, "photos": counts.get(label), "scientific_name": scientific_name(label, model.taxa) or None}
            for label in model.trained_labels
        ],
        "taught": [{"label": each.label, "photos": each.photos} for each in model.taught],
        "scores": training.held_out,
        "strangers_refused": training.others_refused,
        "licences": training.licences,
    }
    print(json.dumps(info) if options.json else _text(info))
    return 0


def _text(info: Mapping[str, Any]) -> str:
    facts = [("Model", info["model"]), ("Format", str(info["format"])), ("Recipe", info["recipe"])]
    facts += [("Backbone", f"{name}, {each['size']} px, {each['scheme']}") for name, each in info["backbones"].items()]
    facts += [("Licence", each) for each in info["licences"] or ["not recorded"]]
    scores = {title: (info["scores"] or {}).get(key, {}).get("value") for key, title in SCORE_TITLES.items()}
    scores["Strangers are refused"] = info["strangers_refused"]
    labels = [
        (label_text(each["label"]), str(each["photos"] or ""), each["scientific_name"] or "") for each in info["labels"]
    ]
    tables: list[Sequence[Sequence[str]]] = [
        facts,
        [
            ("On photos held out in training", ""),
            *((title, f"{value:.1%}") for title, value in scores.items() if value is not None),
        ],
        [("Label", "Photos", "Scientific name"), *labels],
        [("Taught name", "Photos"), *((label_text(each["label"]), str(each["photos"])) for each in info["taught"])],
    ]
    return "\n\n".join(table(rows) for rows in tables if len(rows) > 1)
