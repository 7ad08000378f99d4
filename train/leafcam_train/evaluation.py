"""Run a model over labelled photos, setting aside those that cannot test it fairly."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from leafcam.classifier import Classifier
from leafcam.decision import Answer
from leafcam.identifier import Identifier
from leafcam.model import Label, Model
from leafcam.spelling import respelt, spellings_of
from leafcam_train.dataset import LabelledPhoto
from leafcam_train.duplicates import copies_in
from leafcam_train.model_folder import Sample, load_model
from leafcam_train.progress import progress


@dataclass(frozen=True)
class Outcome:
    photo: LabelledPhoto
    truth: Label  # spelt as the model spells it
    answer: Answer
    kind: str | None  # what the true plant's second stage says, whatever stage 1 said


@dataclass
class Evaluation:
    model: Model
    scored: list[Outcome] = field(default_factory=list)
    seen: list[Outcome] = field(default_factory=list)  # training photos and their near-duplicates
    strangers: list[Outcome] = field(default_factory=list)  # of labels that the model does not know


def open_classifier(path: Path, weights_folder: Path | None) -> tuple[Classifier, Sequence[Sample]]:
    """A model folder or a bundle, and whatever copies it holds of photos that may be mislabelled."""
    if not path.is_dir():
        return Identifier(path), ()
    trained = load_model(path)
    return Classifier(trained.model, trained.load_networks(weights_folder)), trained.suspect_photos


def evaluate(classifier: Classifier, photos: Sequence[LabelledPhoto]) -> Evaluation:
    model = classifier.model
    spellings = spellings_of(model.labels)
    known = set(spellings.values())
    outcomes, points = [], []
    for photo in progress(photos, "Identifying"):
        truth = respelt(photo.label, spellings)
        sighting = classifier.look(photo.path)
        kind = None
        if stage := model.kind_stages.get(truth[0]):
            kind = stage.classes[int(sighting.votes(stage).argmax())]
        outcomes.append(Outcome(photo, truth, classifier.answer([sighting]), kind))
        points.append(sighting.point)

    fingerprints = np.array([photo.survey.fingerprint for photo in photos])
    seen = {index for index, _ in copies_in(model.gallery, np.array(points), fingerprints)}
    evaluation = Evaluation(model)
    for index, outcome in enumerate(outcomes):
        pile = (
            evaluation.seen if index in seen else evaluation.scored if outcome.truth in known else evaluation.strangers
        )
        pile.append(outcome)
    return evaluation
