import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from helpers import NOISE, leaf
from leafcam.imaging.framing import choose_box, network_input
from leafcam_train.features.augment import views_of


@given(st.integers(0, 4), st.integers(0, 2**64 - 1))
def test_the_first_view_is_the_devices_and_the_others_are_seeded_and_all_differ(style, seed):
    image = leaf(style)
    views = views_of(image, 64, 4, seed)
    assert (views.shape, views.dtype) == ((4, 64, 64, 3), np.uint8)
    np.testing.assert_array_equal(views[0], network_input(image, choose_box(image), 64))
    np.testing.assert_array_equal(views[:3], views_of(image, 64, 3, seed))
    every = np.concatenate([views, views_of(image, 64, 4, seed ^ 1)[1:]]).astype(float)
    assert min(np.abs(first - second).mean() for first, second in itertools.combinations(every, 2)) > 1


def shares(view):
    """Of the pixels that are a teal leaf's, and of those that are a red sheet's."""
    red, green, blue = view.astype(int).transpose(2, 0, 1)
    return (np.minimum(green, blue) > 2 * red + 20).mean(), (red > 2 * np.maximum(green, blue) + 20).mean()


@pytest.mark.parametrize("seed", range(8))
def test_every_view_keeps_the_leaf_and_one_takes_it_off_its_sheet(seed):
    image = Image.new("RGB", (256, 256), (220, 20, 20))
    image.paste((20, 190, 190), (70, 90, 190, 170))
    plain, turned, lifted, close = map(shares, views_of(image, 96, 4, seed))
    assert min(turned[0], lifted[0]) > plain[0] / 3 and close[0] > plain[0]
    assert lifted[1] < plain[1] / 4 < turned[1]


@pytest.mark.parametrize("size", [(1, 1), (900, 3), (256, 256)])
def test_a_photo_of_any_size_with_no_lone_leaf_has_its_views(size):
    assert views_of(NOISE.resize(size), 32, 7, 0).shape == (7, 32, 32, 3)
