"""Find near-duplicates among many photos, and group photos that must stay in one fold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from leafcam.base.arrays import Floats, Integers
from leafcam.inference.copies import are_copies
from leafcam.model.gallery import Gallery
from leafcam_train.data.dataset import LabelledPhoto

CHUNK = 512


def copies_in(gallery: Gallery, points: Floats, fingerprints: Floats) -> Iterator[tuple[int, int]]:
    """Pairs of a row of `points` and a gallery photo that it is a near-duplicate of."""
    for start in range(0, len(points), CHUNK):
        rows = slice(start, start + CHUNK)
        copies = are_copies(points[rows], fingerprints[rows], gallery.points, gallery.fingerprints)
        for row, other in np.argwhere(copies).tolist():
            yield start + row, other


def group_photos(photos: Sequence[LabelledPhoto], copies: Iterable[tuple[int, int]]) -> Integers:
    """A number for each photo, shared with its near-duplicates and the other photos of its specimen."""
    links = list(copies)
    by_specimen = defaultdict(list)
    for index, photo in enumerate(photos):
        for specimen in photo.specimens:
            # People number each plant's specimens from 1.
            by_specimen[photo.label[0], specimen].append(index)
    links += [(members[0], member) for members in by_specimen.values() for member in members]
    first, second = np.array(links, int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), (first, second)), shape=(len(photos),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])
