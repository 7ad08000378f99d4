"""Train the starter model again: python -m leafcam_convert.rebuilding.starter DATA"""

import argparse
from dataclasses import replace
from pathlib import Path

from leafcam.base.terminal import table
from leafcam_convert.rebuilding.sources import licensed_photos, taxa_of
from leafcam_convert.starter import LEARNED
from leafcam_convert.starter.learned import save_learned
from leafcam_convert.starter.remembered import RECIPE, save_remembered
from leafcam_train.base.metrics import headline_rows
from leafcam_train.pipeline.training import train

# Leaves on sheets are many and easy. At full weight they would set the thresholds, and fill the trees.
WEIGHTS = {"field": 1.0, "lab": 0.5, "piper": 0.5, "crops": 0.5}


LICENCE = "Its plants were learned from PlantVillage (CC BY-SA 3.0) and other sets that docs/starter.md credits."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the train folders of field, lab, piper and crops")
    roots = {parser.parse_args().data / name / "train": weight for name, weight in WEIGHTS.items()}
    photos = [
        replace(photo, weight=next(weight for root, weight in roots.items() if photo.path.is_relative_to(root)))
        for photo in licensed_photos(list(roots))
    ]
    trained = train(photos, RECIPE, taxa=taxa_of(photos))
    assert trained.memory
    licences = [*trained.model.training.licences, LICENCE]
    model = replace(trained.model, training=replace(trained.model.training, licences=licences))
    save_remembered(replace(trained.memory, licences=licences))
    save_learned(model, LEARNED)
    print(table(headline_rows(model.training.held_out or {})))
    print(f"Wrote {LEARNED}: model {model.id}, from {len(photos)} photos, {LEARNED.stat().st_size / 1e6:.2f} MB.")


if __name__ == "__main__":
    main()
