"""What a model says of itself: its id, what it learned from, and which of those photos it doubts."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from leafcam.base.labels import labels_agree
from leafcam.bundle.model_format import parts_of
from leafcam.inference.answer import Answer
from leafcam.model import Model
from leafcam.model.training import Training
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.features.pretrained import BackboneFeatures
from leafcam_train.learners import Learner
from leafcam_train.pipeline.corpus import Corpus

SUSPECTS = 24
BACKGROUND_LICENCE = (
    "It learned from public photos under CC BY, CC BY-SA and freer licences; see leafcam's credits.csv."
)


def disputed(photos: Sequence[LabelledPhoto], answers: Sequence[Answer]) -> list[tuple[LabelledPhoto, Answer]]:
    """Photos that stages fitted without them confidently took for something else."""
    pairs = [
        (photo, answer)
        for photo, answer in zip(photos, answers, strict=True)
        if photo.has_file and answer.confidence > 0.5 and not labels_agree(photo.label, answer.best)
    ]
    return sorted(pairs, key=lambda pair: -pair[1].confidence)[:SUSPECTS]


def describe_training(corpus: Corpus, learners: Sequence[Learner]) -> Training:
    return Training(
        recipe=corpus.recipe.name,
        seed=corpus.seed,
        settings=tuple(asdict(learner.settings_) for learner in learners),
    )


def recipe_licences(corpus: Corpus, shipped_background: bool) -> Iterator[str]:
    for source in (*corpus.plant_sources, *corpus.kind_sources):
        if isinstance(source, BackboneFeatures):
            yield f"The network holds {source.backbone.weights.name}, under its publisher's licence."
    if shipped_background:
        yield BACKGROUND_LICENCE


def model_id(model: Model) -> str:
    digest = hashlib.sha256(repr((model.labels, model.thresholds, model.training.seed)).encode())
    for array in parts_of(model).values():
        digest.update(array.tobytes())
    return digest.hexdigest()[:8]
