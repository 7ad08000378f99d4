"""A recipe's classifier beside its rivals, and without each of its steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier

from leafcam.base.arrays import Floats, Integers
from leafcam_train.base.cores import one_thread_each
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.evaluation.agreement import classification
from leafcam_train.learners.fusion import PcaFusion
from leafcam_train.learners.prototypes import PrototypeClassifier
from leafcam_train.learners.wutrf import WutRandomForest
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.lessons import Lesson, prepare_lesson
from leafcam_train.pipeline.stages import tune
from leafcam_train.pipeline.tasks import Task

FLIPPED_SHARE = 0.1
FULL, TWO_STAGE = "WUT-RF", "Two-stage"


def compare(corpus: Corpus, test: Sequence[LabelledPhoto]) -> Iterator[dict[str, Any]]:
    """A row of scores for each stage, state of the labels and classifier."""
    for task in corpus.tasks:
        known = {label[: task.depth + 1] for label in task.labels}
        photos = [photo for photo in test if photo.label[: task.depth + 1] in known]
        if not photos or len(known) < 2:
            continue
        truths = np.array([task.classes.index(photo.label[task.depth]) for photo in photos])
        for state, taught in (("clean", task), ("flipped", flip_labels(task, corpus.seed))):
            # A Deep CNN that had learned the clean labels would pass them on, so it is trained again.
            lesson = prepare_lesson(corpus, taught)
            with one_thread_each():
                guesses = dict(_guesses(corpus, lesson, lesson.features_of(photos)))
            for name, guessed in guesses.items():
                scores = classification([(task.classes[at],) for at in truths], [(task.classes[at],) for at in guessed])
                right, full_right = guessed == truths, guesses[FULL if FULL in guesses else TWO_STAGE] == truths
                yield {
                    "stage": "stage 2" if task.plant else "stage 1",
                    "plant": task.plant,
                    "labels": state,
                    "classifier": name,
                    "accuracy": scores["accuracy"],
                    **scores["macro"],
                    "only_this_right": int((right & ~full_right).sum()),
                    "only_recipe_right": int((full_right & ~right).sum()),
                }


def flip_labels(task: Task, seed: int) -> Task:
    """Give a tenth of the photos the label of a photo from another class. Every class keeps some."""
    rng = np.random.default_rng(seed)
    labels, targets = list(task.labels), task.targets
    spared = np.unique(targets, return_index=True)[1]
    for index in rng.permutation(np.setdiff1d(np.arange(len(labels)), spared))[: round(FLIPPED_SHARE * len(labels))]:
        labels[index] = task.labels[rng.choice(np.flatnonzero(targets != targets[index]))]
    return replace(task, labels=labels)


def _guesses(corpus: Corpus, lesson: Lesson, test: Floats) -> Iterator[tuple[str, Integers]]:
    full = tune(corpus, lesson)
    if isinstance(full, PrototypeClassifier):
        outline, texture = full.outline_votes(test), full.texture_votes(test)
        votes = {"Shape": outline, "Texture": texture, "Fused": outline + texture, TWO_STAGE: full.predict_proba(test)}
        yield from ((name, each.argmax(axis=1)) for name, each in votes.items())
        return
    assert isinstance(full, WutRandomForest)
    search, seed = full.search, corpus.seed
    assert search
    fusion = PcaFusion(search.first.components, lesson.widths).fit(lesson.X)
    points, test_points = fusion.transform(lesson.X), fusion.transform(test)
    rivals = {
        "XGBoost": XGBClassifier(random_state=seed),
        "SVM": SVC(random_state=seed),
        "Random forest": RandomForestClassifier(random_state=seed, n_jobs=-1),
    }
    for name, rival in rivals.items():
        yield name, rival.fit(points, lesson.y).predict(test_points)

    yield FULL, full.predict(test)
    # Each ablation keeps the tuned settings, so that it differs from the whole in one step alone.
    for name, settings, changes in (
        ("WUT-RF without tuning", search.first, {}),
        ("WUT-RF without the LDA step", replace(full.settings_, shrinkage=None), {}),
        ("WUT-RF without photo weights", full.settings_, {"weigh_photos": False}),
        ("WUT-RF without tree weights", full.settings_, {"weigh_trees": False}),
    ):
        ablated: WutRandomForest = clone(full).set_params(**changes)
        yield (name, ablated.fit_with(settings, lesson.X, lesson.y, lesson.groups, lesson.subclasses).predict(test))
