import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from scipy import ndimage

from helpers import NOISE, field_app, leaf, leafcam
from leafcam import Identifier, ModelError
from leafcam.bundle.archive import read_bundle, write_bundle
from leafcam.shape.contour import largest_region
from leafcam.shape.cutout import cut_out
from leafcam.shape.descriptors import DESCRIPTORS, SIZE
from leafcam.shape.prototypes import Prototypes, Referee


def test_it_trains_converts_and_identifies_with_no_network(shape):
    assert "thicket.png: There is no single leaf" in shape.train_output
    assert not read_bundle(shape.bundle).networks and shape.bundle.stat().st_size < 1e6
    (figures,) = leafcam("evaluate", shape.test, "--model", shape.bundle, "--json").lines
    assert figures["photos"]["scored"] > 25
    assert figures["plant"]["value"] == 1 and figures["full_label"]["value"] > 0.9


def test_texture_is_computed_only_where_outlines_confuse(shape):
    identifier = Identifier(shape.bundle)
    bamboo, spotted = identifier.look(leaf(4)), identifier.look(leaf(3))
    assert (identifier.answer([bamboo]).best, list(bamboo.features)) == (("Bamboo",), ["outline"])
    assert identifier.answer([spotted]).best == ("Tomato", "leaf spot") and "texture" in spotted.features


def two_leaves():
    both = Image.new("RGB", (512, 256), "white")
    for left in (0, 256):
        cut = Image.fromarray(cut_out(leaf(0), None, 110))
        both.paste(cut, (left + 30, 30), cut)
    return both


@pytest.mark.parametrize(
    "photo", [NOISE, two_leaves(), Image.new("RGB", (300, 200), "white"), NOISE.resize((1, 1)), NOISE.resize((900, 2))]
)
def test_without_a_single_leaf_on_a_plain_ground_it_does_not_know(shape, photo):
    identifier = Identifier(shape.bundle)
    answer = identifier.identify(photo)
    assert (answer.status, answer.rule) == ("unknown", "no-leaf") and "plain ground" in answer.reason
    assert identifier.heat_map(photo).size == photo.size
    assert identifier.identify_together([photo, leaf(4)]) == identifier.identify(leaf(4))


def test_it_runs_in_the_field_app_and_under_bench(shape, tmp_path):
    with field_app(shape.bundle, tmp_path, f"files:{shape.test / 'Bamboo'}", "--every", 0) as (process, _):
        assert json.loads(process.stdout.readline())["best"] == ["Bamboo"]
    (figures,) = leafcam("bench", "--model", shape.bundle, "--runs", 1, "--json").lines
    assert all(each["median_ms"] > 0 for each in figures["times"])


@pytest.mark.slow
def test_compare_reports_shape_texture_fused_and_two_stage(shape, tmp_path):
    shutil.copytree(shape.photos / "Tomato", tmp_path / "Tomato")
    rows = leafcam("compare", tmp_path, "--test", shape.test, "--recipe", "shape", "--json").lines
    clean = {row["classifier"]: row["accuracy"]["value"] for row in rows if row["labels"] == "clean"}
    assert list(clean) == ["Shape", "Texture", "Fused", "Two-stage"]
    assert clean["Texture"] == 1 and clean["Two-stage"] > 0.9


def test_prototypes_that_do_not_fit_are_refused(shape, tmp_path):
    bundle = read_bundle(shape.bundle)
    stage = bundle.model.plant_stage
    cut_short = replace(
        stage, voter=replace(stage.voter, outlines=replace(stage.voter.outlines, lows=stage.voter.outlines.lows[1:]))
    )
    write_bundle(replace(bundle, model=replace(bundle.model, plant_stage=cut_short)), tmp_path / "a.leafcam")
    with pytest.raises(ModelError, match="prototypes do not fit"):
        Identifier(tmp_path / "a.leafcam")


@given(st.integers(0, 359), st.floats(0.8, 2), st.booleans())
def test_an_outline_hardly_changes_with_turn_size_or_side(angle, zoom, mirrored):
    def described(image):
        return DESCRIPTORS["outline"].features(cut_out(image, None, SIZE))

    cut, scan = Image.fromarray(cut_out(leaf(1), None, 150)), Image.new("RGB", (400, 400), "white")
    scan.paste(cut, (40, 40), cut)
    moved = scan.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    moved = moved.resize((round(moved.width * zoom), round(moved.height * zoom)))
    moved = moved.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else moved
    change, another = (np.linalg.norm(described(each) - described(scan)) for each in (moved, leaf(0)))
    assert change < another / 3


@given(arrays(bool, (9, 11)).filter(np.any))
def test_a_traced_region_is_a_connected_part_with_its_holes_filled(mask):
    parts, count = ndimage.label(mask, np.ones((3, 3)))
    _, region = largest_region(mask)
    assert any(np.array_equal(region, ndimage.binary_fill_holes(parts == n + 1)) for n in range(count))


def test_the_majority_of_six_neighbours_wins():
    def boxes(*owners):
        lows = np.arange(len(owners), dtype=float)[:, None]
        return Prototypes(lows, lows + 0.5, np.eye(3, dtype=bool)[list(owners)])

    point = np.zeros(1)
    outline = boxes(0, 0, 1, 2).votes(point)
    referee = Referee(point, np.eye(1), boxes(2, 1, 1, 1, 0), np.eye(3, dtype=bool))
    assert outline.argmax() == 0
    assert referee.settle(outline, lambda: point).argmax() == 1  # Class 2 is no rival, however near its texture.
