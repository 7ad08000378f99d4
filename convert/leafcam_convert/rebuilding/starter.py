"""Train the starter model again: python -m leafcam_convert.rebuilding.starter DATA"""

import argparse
from dataclasses import replace
from pathlib import Path

from leafcam.base.terminal import table
from leafcam_convert.rebuilding.sources import licensed_photos, taxa_of
from leafcam_convert.starter import LEARNED
from leafcam_convert.starter.learned import save_learned
from leafcam_train.base.metrics import headline_rows
from leafcam_train.learners.wutrf import Search
from leafcam_train.pipeline.recipes import DISCRIMINANT_SEARCH, FIELD
from leafcam_train.pipeline.training import train

# Leaves on sheets are many and easy. At full weight they would set the thresholds, and fill the trees.
WEIGHTS = {"field": 1.0, "lab": 0.5, "piper": 0.5}
# Three sources need more axes and leaves than one, and photo weights would take hard field photos for mislabelled ones.
SEARCH = Search(replace(DISCRIMINANT_SEARCH.first, components=768, max_leaves=300), {"shrinkage": (0.1, 0.2, 0.5)}, 3)
RECIPE = replace(FIELD, search=SEARCH, weigh_photos=False, plant_tree_size=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds field/train, lab/train and piper/train")
    roots = {parser.parse_args().data / name / "train": weight for name, weight in WEIGHTS.items()}
    photos = [
        replace(photo, weight=next(weight for root, weight in roots.items() if photo.path.is_relative_to(root)))
        for photo in licensed_photos(list(roots))
    ]
    model = train(photos, RECIPE, taxa=taxa_of(photos)).model
    save_learned(model, LEARNED)
    print(table(headline_rows(model.training.held_out or {})))
    print(f"Wrote {LEARNED}: model {model.id}, from {len(photos)} photos, {LEARNED.stat().st_size / 1e6:.2f} MB.")


if __name__ == "__main__":
    main()
