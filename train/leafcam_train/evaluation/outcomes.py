"""Run a model over labelled photos, setting aside those that cannot test it fairly."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from leafcam.base.labels import Label, respelt, spellings_of
from leafcam.inference.answer import Answer
from leafcam.inference.classifier import Classifier
from leafcam.inference.decision import decide
from leafcam.inference.evidence import gather
from leafcam.inference.identifier import Identifier
from leafcam.model import Model
from leafcam_train.base.progress import progress
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.data.duplicates import copies_in
from leafcam_train.pipeline.model_folder import load_model
from leafcam_train.pipeline.samples import Sample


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
    return Classifier(trained.model, trained.load_extractors(weights_folder)), trained.suspect_photos


def evaluate(classifier: Classifier, photos: Sequence[LabelledPhoto]) -> Evaluation:
    model = classifier.model
    spellings = spellings_of(model.labels)
    known = set(spellings.values())
    outcomes, points = [], []
    for photo in progress(photos, "Identifying"):
        truth = respelt(photo.label, spellings)
        reading = classifier.look(photo.path).read()
        kind = None
        if stage := model.kind_stages.get(truth[0]):
            kind = stage.classes[int(reading.votes_of(truth[0]).argmax())]
        outcomes.append(Outcome(photo, truth, decide(model, gather(model, [reading])), kind))
        points.append(reading.point)

    fingerprints = np.array([photo.inspection.fingerprint for photo in photos])
    seen = {index for index, _ in copies_in(model.gallery, np.array(points), fingerprints)}
    evaluation = Evaluation(model)
    for index, outcome in enumerate(outcomes):
        pile = (
            evaluation.seen if index in seen else evaluation.scored if outcome.truth in known else evaluation.strangers
        )
        pile.append(outcome)
    return evaluation
