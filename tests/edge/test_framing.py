import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from leafcam.imaging.framing import choose_box, network_input
from leafcam.imaging.quality import QUALITY_SIDE, measure_quality


def scene(ground, patch, box, size=(400, 300)):
    image = Image.new("RGB", size, ground)
    ImageDraw.Draw(image).ellipse(box, patch)
    return image


def test_a_small_leaf_is_framed_in_a_square():
    left, top, right, bottom = choose_box(scene("rosybrown", "green", (250, 60, 350, 110)))
    assert left < 250 and top < 60 and right > 350 and bottom > 110
    assert right - left < 150
    assert abs((right - left) - (bottom - top)) < 1


def test_a_lesion_on_a_leaf_that_fills_the_frame_is_not_taken_for_the_leaf():
    assert choose_box(scene("green", "saddlebrown", (250, 60, 350, 110))) == (0, 0, 400, 300)


def test_two_leaves_keep_the_whole_frame():
    image = scene("white", "green", (40, 60, 120, 110))
    ImageDraw.Draw(image).ellipse((250, 160, 330, 210), "green")
    assert choose_box(image) == (0, 0, 400, 300)


@given(st.integers(1, 700), st.integers(1, 700), st.floats(0, 1), st.floats(0, 1), st.floats(0, 0.6))
def test_any_photo_gives_a_box_inside_it_and_a_finite_quality(width, height, x, y, reach):
    patch = (x * width, y * height, (x + reach) * width, (y + reach) * height)
    image = scene("grey", "green", patch, (width, height))
    left, top, right, bottom = box = choose_box(image)
    assert 0 <= left < right <= width and 0 <= top < bottom <= height
    assert np.isfinite(measure_quality(network_input(image, box, QUALITY_SIDE))).all()
