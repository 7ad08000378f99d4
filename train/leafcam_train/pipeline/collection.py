"""All of the training photos, however many. A sample of them is studied in memory, and the rest stay on the disk.

The sample chooses the settings and thresholds, and is the gallery. Each stage is then fitted to every photo.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.base import clone

from leafcam.base.arrays import Integers
from leafcam.base.progress import progress
from leafcam_train.base.batches import BATCH_ROWS, DiskRows
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.data.digests import Digests, picture_digests
from leafcam_train.data.duplicates import group_photos
from leafcam_train.features import VIEWS
from leafcam_train.learners import Learner
from leafcam_train.pipeline.lessons import Lesson, row_features, row_labels
from leafcam_train.pipeline.tasks import tasks_for

MAX_STUDIED = 6000
MIN_STUDIED_OF_LABEL = 20


class Collection:
    def __init__(self, photos: Sequence[LabelledPhoto]) -> None:
        self.photos = photos
        self._tasks = tasks_for(photos)
        self._sample = _sample(self._tasks[0].subclasses)
        self.studied = [photos[index] for index in self._sample]

    def groups(self, studied_groups: Integers) -> Integers:
        """Beyond the sample, photos are joined by their specimens alone, since to compare all pairs would take days."""
        _, first, group = np.unique(studied_groups, return_index=True, return_inverse=True)
        return group_photos(self.photos, zip(self._sample.tolist(), self._sample[first[group]].tolist(), strict=True))

    def unstudied_digests(self) -> Digests:
        """The gallery cannot know those photos again, so the model keeps these."""
        return np.delete(picture_digests(self.photos), self._sample, axis=0)

    def fitted_to_all(self, lessons: Sequence[Lesson], learners: Sequence[Learner], groups: Integers) -> list[Learner]:
        """With the settings that each learner chose on its lesson."""
        if len(self.studied) == len(self.photos):
            return list(learners)
        weights, fitted = np.array([photo.weight for photo in self.photos]), []
        for task, lesson, learner in zip(self._tasks, lessons, learners, strict=True):
            members = [self.photos[index] for index in task.members]
            for source in lesson.sources:
                source.prepare(members)
            batches = progress(list(in_batches(members)), f"{task.title}: all photos", "batch")
            rows = DiskRows(row_features(lesson.sources, batch) for batch in batches)
            fitted.append(clone(learner).fit_with(learner.settings_, rows, *row_labels(task, groups, weights)))
        return fitted


def in_batches(photos: Sequence[LabelledPhoto]) -> Iterator[Sequence[LabelledPhoto]]:
    count = BATCH_ROWS // VIEWS
    return (photos[start : start + count] for start in range(0, len(photos), count))


def _sample(labels: Integers) -> Integers:
    """Small labels are kept whole, and large ones are thinned evenly along the order of their photos."""
    counts = np.bincount(labels)
    most = MIN_STUDIED_OF_LABEL
    while most < counts.max() and np.minimum(counts, most + 1).sum() <= MAX_STUDIED:
        most += 1
    kept = (
        np.flatnonzero(labels == label)[np.arange(min(count, most)) * count // min(count, most)]
        for label, count in enumerate(counts)
    )
    return np.sort(np.concatenate(list(kept)))
