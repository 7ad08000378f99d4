"""Compare XGBoost, SVM, a plain forest and WUT-RF, and measure what each step of WUT-RF adds."""

import argparse
import itertools
import json
from pathlib import Path
from typing import Any

from leafcam.errors import LeafcamError
from leafcam.terminal import printable, table, warn
from leafcam_train.commands import add_training_options

HEADINGS = ("Classifier", "Accuracy (95% interval)", "Precision", "Recall", "F1", "Photos won/lost against WUT-RF")


def configure(parser: argparse.ArgumentParser) -> None:
    add_training_options(parser, default_recipe="paper")
    parser.add_argument("--test", type=Path, metavar="FOLDER", help="photos to score on; default: a fifth of PHOTOS")
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each row")


def run(options: argparse.Namespace) -> int:
    from leafcam_train.comparison import compare, split_off_test, unseen_by
    from leafcam_train.corpus import Corpus
    from leafcam_train.dataset import read_dataset, usable_photos
    from leafcam_train.recipes import RECIPES

    photos = usable_photos(read_dataset(options.photos))
    test = usable_photos(read_dataset([options.test])) if options.test else None
    corpus = Corpus(photos, RECIPES[options.recipe], options.seed, options.weights)
    if test is None:
        try:
            photos, test = split_off_test(corpus)
            corpus = Corpus(photos, corpus.recipe, options.seed, options.weights)
        except LeafcamError as error:
            raise LeafcamError(
                f"With a fifth set aside for testing: {error.cause}", "Add photos, or give --test FOLDER"
            ) from None
    unseen = unseen_by(corpus, test)
    warn(f"{len(photos)} training and {len(unseen)} test photos; {len(test) - len(unseen)} near-duplicates left out.")

    rows = list(compare(corpus, unseen))
    if not rows:
        raise LeafcamError("No test photo is both new and under a trained label", "Give other photos to --test")
    if options.json:
        print("\n".join(map(json.dumps, rows)))
    else:
        _print(rows)
    return 0


def _print(rows: list[dict[str, Any]]) -> None:
    from leafcam_train.metrics import score_text, share_text

    for (stage, plant, labels), group in itertools.groupby(
        rows, lambda row: (row["stage"], row["plant"], row["labels"])
    ):
        state = "clean labels" if labels == "clean" else "10% of the training labels flipped"
        cells = [
            (
                row["classifier"],
                share_text(row["accuracy"]),
                *(score_text(row[key]) for key in ("precision", "recall", "f1")),
                f"+{row['only_this_right']} -{row['only_wutrf_right']}",
            )
            for row in group
        ]
        print(
            f"\n{printable(', '.join(filter(None, (stage.capitalize(), plant, state))))}\n{table([HEADINGS, *cells])}"
        )
