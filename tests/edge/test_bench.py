from helpers import leaf, leafcam

STEPS = ["decode", "resize", "backbone", "projection", "forest", "decision", "whole"]


def test_every_step_is_reported_for_both_photos(lite, identifier):
    figures = leafcam("bench", "--model", lite.bundle, "--runs", 2, "--threads", 1, "--json").lines[0]
    assert (figures["model"], figures["second_stage"]) == (identifier.model.id, True)
    assert [(each["photo"], each["step"]) for each in figures["times"]] == [
        (photo, step) for photo in ("256 px", "12 MP") for step in STEPS
    ]
    assert all(0 < each["median_ms"] <= each["p95_ms"] for each in figures["times"])
    assert 0 < figures["forests_mb"] < figures["peak_mb"]


def test_the_table_says_when_the_second_stage_did_not_run(lite, tmp_path):
    leaf(4).save(tmp_path / "bamboo.png")
    assert "stage 1 only" in leafcam("bench", tmp_path / "bamboo.png", "--model", lite.bundle, "--runs", 1).out
    assert "gone.jpg: There is no such file" in leafcam("bench", "gone.jpg", "--model", lite.bundle, status=1).err
