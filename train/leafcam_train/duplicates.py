"""Find photos that are copies of one another: resized, saved again, relit, turned, mirrored or trimmed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from leafcam.arrays import Floats, Integers
from leafcam.gallery import Gallery, same_picture
from leafcam_train.dataset import LabelledPhoto
from leafcam_train.survey import orientations

SAME_FINGERPRINT = 0.98
# Two leaves of one outline on a plain sheet can come this close, so the features must agree as well.
LIKE_FINGERPRINT = 0.9
LIKE_FEATURES = 0.75
CHUNK = 512


def copies_in(gallery: Gallery, points: Floats, fingerprints: Floats) -> Iterator[tuple[int, int]]:
    """Pairs of a row of `points` and a gallery photo that it is a near-duplicate of."""
    known = gallery.fingerprints.reshape(len(gallery.points), -1).astype(np.float32)
    for start in range(0, len(points), CHUNK):
        rows = slice(start, start + CHUNK)
        likeness = np.max([each @ known.T for each in orientations(fingerprints[rows])], axis=0)
        similar = _unit(points[rows]) @ _unit(gallery.points).T > LIKE_FEATURES
        copies = (likeness > SAME_FINGERPRINT) | ((likeness > LIKE_FINGERPRINT) & similar)
        for row, other in np.argwhere(copies | same_picture(points[rows], gallery.points)).tolist():
            yield start + row, other


def group_photos(photos: Sequence[LabelledPhoto], gallery: Gallery) -> Integers:
    """A number for each photo, shared with its near-duplicates and the other photos of its specimen."""
    links = list(copies_in(gallery, gallery.points, gallery.fingerprints.astype(np.float32)))
    by_specimen = defaultdict(list)
    for index, photo in enumerate(photos):
        for specimen in photo.specimens:
            # People number each plant's specimens from 1.
            by_specimen[photo.label[0], specimen].append(index)
    links += [(members[0], member) for members in by_specimen.values() for member in members]
    first, second = np.array(links, int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), (first, second)), shape=(len(photos),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])


def _unit(points: Floats) -> Floats:
    return np.asarray(points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-12))
