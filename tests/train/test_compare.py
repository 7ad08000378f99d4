import shutil

import numpy as np

from helpers import leafcam
from leafcam_train.comparison import flip_labels
from leafcam_train.corpus import Task

CLASSIFIERS = ["XGBoost", "SVM", "Random forest", "WUT-RF"]
ABLATIONS = [f"WUT-RF without {step}" for step in ("tuning", "the LDA step", "photo weights", "tree weights")]


def test_every_classifier_is_scored_on_the_same_unseen_photos(lite, tmp_path):
    others = shutil.ignore_patterns("Tomato", "healthy")
    photos, test = (shutil.copytree(each, tmp_path / each.name, ignore=others) for each in (lite.photos, lite.test))
    shutil.copy(photos / "Bamboo/drawn-0-0.jpg", test / "Bamboo")
    rows = leafcam("compare", photos, "--test", test, "--recipe", "lite", "--json").lines
    assert [(row["plant"], row["labels"], row["classifier"], row["accuracy"]["of"]) for row in rows] == [
        (plant, labels, name, count)
        for plant, count in ((None, 18), ("Piper", 12))
        for labels in ("clean", "flipped")
        for name in CLASSIFIERS + ABLATIONS
    ]
    assert all(
        row["accuracy"]["value"] > 0.9 for row in rows if row["classifier"] == "WUT-RF" and row["labels"] == "clean"
    )


def test_without_a_test_folder_a_fifth_is_set_aside(lite, tmp_path):
    shutil.copytree(lite.photos / "Tomato", tmp_path / "Tomato")
    result = leafcam("compare", tmp_path, "--recipe", "lite")
    assert "32 training and 8 test photos" in result.err
    assert "Stage 2, Tomato, 10% of the training labels flipped" in result.out


def test_a_tenth_of_the_labels_move_to_another_class():
    task = Task(None, np.arange(100), [("a", "x")] * 30 + [("a", "y")] * 30 + [("b",)] * 40)
    assert (flip_labels(task, 0).targets != task.targets).sum() == 10
