"""From labelled photos to everything that a model folder holds."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from leafcam.arrays import Mask
from leafcam.decision import Answer
from leafcam.errors import LeafcamError
from leafcam.gallery import Gallery
from leafcam.model import Model
from leafcam.model_format import arrays_of
from leafcam_train.backbones import BACKBONES
from leafcam_train.corpus import Corpus
from leafcam_train.dataset import LabelledPhoto, labels_agree
from leafcam_train.held_out import HeldOut
from leafcam_train.learned_features import DeepCnnFeatures
from leafcam_train.metrics import headline
from leafcam_train.model_folder import Sample, Trained
from leafcam_train.recipes import Recipe
from leafcam_train.stages import Learner, as_stage, new_forest, prepare_lesson, refit_without, tune
from leafcam_train.strangers import stranger_scores
from leafcam_train.thresholds import (
    frame_thresholds,
    kind_threshold,
    plant_threshold,
    refused_share,
    stranger_threshold,
)

CHECK_SHARE = 0.2
MAX_CHECK_PHOTOS = 400
RANGE_PHOTOS = 64  # from which int8 quantization learns the range of each activation
SUSPECTS = 24


def train(
    photos: Sequence[LabelledPhoto], recipe: Recipe, seed: int = 0, weights_folder: Path | None = None
) -> Trained:
    corpus = Corpus(photos, recipe, seed, weights_folder)
    lessons = [prepare_lesson(corpus, task) for task in corpus.tasks]
    forests = [tune(new_forest(corpus, lesson), lesson) for lesson in lessons]
    held_out = HeldOut(corpus, lessons, forests)
    if not len(held_out.indices):
        raise LeafcamError("Too few specimens to hold any out", "Add photos of other specimens")
    calibrations = [held_out.calibration(lesson) for lesson in lessons]
    strangers = stranger_scores(corpus, lessons[0], forests[0], calibrations[0])
    limits = frame_thresholds([photo.survey.quality for photo in photos], held_out.familiarity, strangers.familiarity)

    def assemble(fitted: Sequence[Learner], gallery: Gallery) -> Model:
        first, *others = map(as_stage, fitted, lessons, calibrations)
        kind_stages = {task.title: stage for task, stage in zip(corpus.tasks[1:], others, strict=True)}
        sole_kinds = {plant: kinds[0] for plant, kinds in corpus.kinds.items() if len(kinds) == 1}
        return Model("", first, kind_stages, sole_kinds, gallery, limits, {})

    model = assemble(forests, corpus.gallery)
    answers = held_out.answers(model)
    plant_confidence = max(plant_threshold(answers, held_out.truths), stranger_threshold(answers, strangers, limits))
    limits = replace(limits, plant_confidence=plant_confidence)
    model = replace(model, thresholds=limits)
    limits = replace(limits, kind_confidence=kind_threshold(held_out.answers(model), held_out.truths))
    model = replace(model, thresholds=limits)

    answers = held_out.answers(model)
    suspects = _suspects(corpus.select(held_out.indices), answers)
    record = _record(corpus, forests) | {
        "held_out": headline(answers, held_out.truths),
        "strangers_refused": refused_share(strangers, limits),
        "suspects": [
            {"photo": photo.name, "label": photo.label, "best": answer.best, "confidence": answer.confidence}
            for photo, answer in suspects
        ],
    }
    model = replace(model, id=_model_id(model, corpus), training=record)

    # The model learns from every photo, so `convert` checks a twin that was fitted without some.
    rng = np.random.default_rng(seed)
    checked = _check_photos(corpus, rng)
    twins = [refit_without(forest, lesson, checked) for forest, lesson in zip(forests, lessons, strict=True)]
    sources = [source for lesson in lessons for source in lesson.sources]
    return Trained(
        model=model,
        twin=replace(assemble(twins, corpus.gallery_source.fit(~checked)), id=model.id),
        learned_weights={each.name: each.weights for each in sources if isinstance(each, DeepCnnFeatures)},
        revisions={
            name: BACKBONES[name].weights.revision(weights_folder) for name in model.network_names if name in BACKBONES
        },
        weights_folder=weights_folder.resolve() if weights_folder else None,
        check_photos=[Sample.of(photo) for photo in corpus.select(np.flatnonzero(checked))],
        range_photos=[
            Sample.of(photo) for photo in corpus.select(rng.permutation(np.flatnonzero(~checked))[:RANGE_PHOTOS])
        ],
        suspect_photos=[Sample.of(photo) for photo, _ in suspects],
    )


def _check_photos(corpus: Corpus, rng: np.random.Generator) -> Mask:
    """Whole groups that no network has learned from, leaving every label some photos to fit on."""
    wanted = min(CHECK_SHARE * len(corpus.photos), MAX_CHECK_PHOTOS)
    remaining = Counter(photo.label for photo in corpus.photos)
    checked = np.zeros(len(corpus.photos), bool)
    for group in rng.permutation(np.unique(corpus.groups[corpus.scorable])):
        members = np.flatnonzero(corpus.groups == group)
        taken = Counter(photo.label for photo in corpus.select(members))
        if all(remaining[label] > count for label, count in taken.items()):
            remaining -= taken
            checked[members] = True
        if checked.sum() >= wanted:
            break
    if not checked.any():
        raise LeafcamError("Too few specimens to hold any out", "Add photos of other specimens")
    return checked


def _suspects(photos: Sequence[LabelledPhoto], answers: Sequence[Answer]) -> list[tuple[LabelledPhoto, Answer]]:
    """Photos that stages fitted without them confidently took for something else."""
    disputed = [pair for pair in zip(photos, answers, strict=True) if not labels_agree(pair[0].label, pair[1].best)]
    return sorted((pair for pair in disputed if pair[1].confidence > 0.5), key=lambda pair: -pair[1].confidence)[
        :SUSPECTS
    ]


def _record(corpus: Corpus, forests: Sequence[Learner]) -> dict[str, Any]:
    counts = Counter(photo.label for photo in corpus.photos)
    return {
        "recipe": corpus.recipe.name,
        "seed": corpus.seed,
        "photos": len(corpus.photos),
        "groups": len(set(corpus.groups)),
        "counts": [{"label": label, "photos": count} for label, count in counts.items()],
        "settings": [asdict(forest.settings_) for forest in forests],
    }


def _model_id(model: Model, corpus: Corpus) -> str:
    digest = hashlib.sha256(repr((model.labels, model.thresholds, corpus.seed)).encode())
    for array in arrays_of(model).values():
        digest.update(array.tobytes())
    return digest.hexdigest()[:8]
