"""Readings of the training photos, each by parts of the model that were fitted without it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from leafcam.base.arrays import Floats, Integers
from leafcam.base.errors import LeafcamError
from leafcam.base.progress import progress
from leafcam.inference.answer import Answer
from leafcam.inference.decision import decide
from leafcam.inference.evidence import gather
from leafcam.inference.reading import Reading
from leafcam.model import Model
from leafcam.model.stage import Calibration
from leafcam_train.data.folds import held_out_masks
from leafcam_train.features import VIEWS
from leafcam_train.learners import Learner
from leafcam_train.learners.calibration import fit_calibration
from leafcam_train.pipeline.backgrounds import Backgrounds
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.lessons import Lesson
from leafcam_train.pipeline.tasks import Task


class HeldOut:
    def __init__(
        self, corpus: Corpus, lessons: Sequence[Lesson], learners: Sequence[Learner], backgrounds: Backgrounds
    ) -> None:
        self._plants = lessons[0].task.classes
        votes: dict[str | None, Floats] = {None: learners[0].held_out_votes_[::VIEWS]}
        self.indices = np.flatnonzero(~np.isnan(votes[None][:, 0]))
        if not len(self.indices):
            raise LeafcamError(
                "There are too few specimens to keep any aside for testing", "Add photos of other specimens"
            )
        guesses = np.array(self._plants)[votes[None][self.indices].argmax(axis=1)]
        for lesson, learner in zip(lessons[1:], learners[1:], strict=True):
            votes[lesson.task.plant] = _kind_votes(corpus, lesson, learner, self.indices[guesses == lesson.task.plant])
        self._votes = votes
        self._readings: dict[int, Reading] = {}
        self.others: list[Reading] = []  # of other plants, by a background that never saw their species
        folds, other_votes = held_out_masks(learners[0].folds_[::VIEWS]), backgrounds.votes(lessons[0], learners[0])
        for fold, others in progress(
            list(zip(folds, backgrounds.folds(len(folds)), strict=True)), "Holding out", "fold"
        ):
            gallery, background = corpus.gallery_source.fit(~fold), backgrounds.fit(~fold, ~others)
            for index in np.flatnonzero(fold).tolist():
                self._readings[index] = corpus.read(index, gallery, background, partial(self._votes_of, index))
            self.others += backgrounds.read(others, gallery, background, other_votes)
        self.readings = [self._readings[index] for index in self.indices.tolist()]
        self.truths = [photo.label for photo in corpus.select(self.indices)]

    def calibration(self, task: Task) -> Calibration:
        votes = self._votes[task.plant][task.members]
        scored = ~np.isnan(votes[:, 0]) & np.isin(task.members, list(self._readings))
        readings = [self._readings[index] for index in task.members[scored].tolist()]
        familiarity = [
            each.familiarity_to(self._plants.index(task.plant) if task.plant else each.plant) for each in readings
        ]
        return fit_calibration(votes[scored], np.array(familiarity), task.targets[scored])

    def answers(self, model: Model) -> list[Answer]:
        return [decide(model, gather(model, [reading])) for reading in self.readings]

    def _votes_of(self, index: int, plant: str | None) -> Floats:
        # A photo that its second stage could not hold out gets even odds.
        return np.asarray(np.nan_to_num(self._votes[plant][index]))


def _kind_votes(corpus: Corpus, lesson: Lesson, learner: Learner, sent: Integers) -> Floats:
    """A row for each photo of the corpus. Stage 1 has `sent` some here that this stage never learned from."""
    votes = np.full((len(corpus.photos), len(lesson.task.classes)), np.nan)
    votes[lesson.task.members] = learner.held_out_votes_[::VIEWS]
    if len(outsiders := np.setdiff1d(sent, lesson.task.members)):
        votes[outsiders] = learner.predict_proba(lesson.features_of(corpus.select(outsiders)))
    return votes
