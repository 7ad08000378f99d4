from types import SimpleNamespace

from helpers import leaf, leafcam
from leafcam.diagnostics import timing
from leafcam.imaging import framing, photos
from leafcam.inference.identifier import Identifier
from leafcam.inference.runtime import LiteNetwork
from leafcam.model.forest import TranspiledForest
from leafcam.model.gallery import Gallery
from leafcam.model.stage import Stage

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


def test_each_step_is_charged_with_its_own_work_and_no_other(lite, tmp_path, monkeypatch):
    """The clock moves only when one of these runs, each by its own power of ten."""
    now = [0.0]
    costs = {
        (photos, "decode"): 1,
        (framing, "find_leaf"): 10,
        (LiteNetwork, "features"): 100,
        (Stage, "project"): 1000,
        (TranspiledForest, "votes"): 10_000,
        (Gallery, "locate"): 100_000,
    }

    def charging(real, milliseconds):
        def charged(*arguments):
            now[0] += milliseconds / 1000
            return real(*arguments)

        return charged

    for (owner, name), milliseconds in costs.items():
        monkeypatch.setattr(owner, name, charging(getattr(owner, name), milliseconds))
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    leaf(3).save(tmp_path / "tomato.png")
    times = timing.time_steps(Identifier(lite.bundle), tmp_path / "tomato.png", runs=3)
    assert [round(times[step].median_ms) for step in STEPS] == [1, 10, 100, 2000, 20_000, 100_000, 122_111]
