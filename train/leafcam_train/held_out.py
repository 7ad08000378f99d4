"""Answers for training photos, each from stages that were fitted without it."""

from collections.abc import Sequence

import numpy as np

from leafcam.arrays import Floats
from leafcam.decision import Answer, Evidence, decide
from leafcam.model import Calibration, Model
from leafcam_train.calibration import fit_calibration
from leafcam_train.corpus import Corpus
from leafcam_train.features import VIEWS
from leafcam_train.folds import held_out_masks
from leafcam_train.stages import Learner, Lesson


class HeldOut:
    def __init__(self, corpus: Corpus, lessons: Sequence[Lesson], forests: Sequence[Learner]) -> None:
        self._corpus = corpus
        self._plants = lessons[0].task.classes
        self.folds = held_out_masks(forests[0].folds_[::VIEWS])
        self._familiarity = corpus.gallery_source.held_out_familiarity(self.folds)
        plant_votes = forests[0].held_out_votes_[::VIEWS]
        self.indices = np.flatnonzero(~np.isnan(plant_votes[:, 0]))
        self.truths = [photo.label for photo in corpus.select(self.indices)]
        self._guesses = np.nan_to_num(plant_votes).argmax(axis=1)
        self._votes = {None: plant_votes} | {
            lesson.task.plant: self._kind_votes(lesson, forest)
            for lesson, forest in zip(lessons[1:], forests[1:], strict=True)
        }

    @property
    def familiarity(self) -> Floats:
        """Of each held-out photo, to the plant that it was taken for."""
        return np.asarray(self._familiarity[self.indices, self._guesses[self.indices]])

    def calibration(self, lesson: Lesson) -> Calibration:
        task = lesson.task
        votes = self._votes[task.plant][task.members]
        plants = self._plants.index(task.plant) if task.plant else self._guesses[task.members]
        familiarity = self._familiarity[task.members, plants]
        scored = ~np.isnan(votes[:, 0] + familiarity)
        return fit_calibration(votes[scored], familiarity[scored], task.targets[scored])

    def answers(self, model: Model) -> list[Answer]:
        answers = []
        for index, familiarity in zip(self.indices.tolist(), self.familiarity.tolist(), strict=True):
            plants = model.plant_stage.calibration.probabilities(self._votes[None][index], familiarity)
            plant = self._plants[self._guesses[index]]
            kinds = None
            if stage := model.kind_stages.get(plant):
                # A photo that its second stage could not hold out gets even odds.
                kinds = stage.calibration.probabilities(np.nan_to_num(self._votes[plant][index]), familiarity)
            answers.append(
                decide(model, Evidence(self._corpus.photos[index].survey.quality, familiarity, plants, kinds))
            )
        return answers

    def _kind_votes(self, lesson: Lesson, forest: Learner) -> Floats:
        votes = np.full((len(self._corpus.photos), len(lesson.task.classes)), np.nan)
        votes[lesson.task.members] = forest.held_out_votes_[::VIEWS]
        # Photos that stage 1 sends here though this stage never learned from them.
        sent = self.indices[self._guesses[self.indices] == self._plants.index(lesson.task.title)]
        if len(outsiders := np.setdiff1d(sent, lesson.task.members)):
            votes[outsiders] = forest.predict_proba(lesson.features_of(self._corpus.select(outsiders)))
        return votes
