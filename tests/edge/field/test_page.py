"""Identifying, correcting, teaching and publishing on the page."""

import zipfile
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image
from playwright.sync_api import expect

from browser import MARKUP, look, tap
from helpers import field_app, wait_for
from journals import add, opened
from leafcam.base.moment import Moment
from leafcam.inference.answer import Answer, Guess
from leafcam.inference.decision import REASONS
from leafcam.journal.merging import merge
from projects import MAPLE, drawn


def test_a_day_in_the_field(page, lite, frames, tmp_path):
    with field_app(lite.bundle, tmp_path / "data", f"files:{frames}") as (_, url):
        page.goto(url)
        expect(page.locator("#box")).to_be_visible()
        look(page, "camera")
        tap(page, "Identify")
        expect(page.locator("#plant")).to_have_text("Tomato")
        expect(page.locator("#kind")).to_have_text("leaf spot")
        expect(page.locator("#guesses li")).to_have_count(3)
        expect(page.locator("#facts")).to_contain_text("9.50000, 76.25000 ±6 m (phone)")
        look(page, "answer")
        tap(page, "Heat map")
        expect(page.get_by_alt_text("Heat map")).to_have_js_property("naturalWidth", 256)
        look(page, "heat")
        tap(page, "Add another leaf")
        expect(page.locator("#adding")).to_be_visible()
        tap(page, "Identify")
        expect(page.locator("#photos img")).to_have_count(2)
        tap(page, "Confirm leaf spot")
        expect(page.locator("#standing")).to_have_text("Confirmed by you")

        tap(page, "Camera")
        page.select_option("#given-plant", "Piper")
        expect(page.locator("#given-plant")).to_have_class("named")
        look(page, "given-plant")
        Image.new("RGB", (400, 300)).save(tmp_path / "night.png")
        page.locator("#upload").set_input_files(tmp_path / "night.png")
        expect(page.locator("#plant")).to_have_text("Not sure")
        expect(page.locator("#reason")).to_contain_text("Too dark")
        expect(page.locator("#standing")).to_contain_text("you said Piper")
        look(page, "unsure")
        tap(page, "Correct it")
        tap(page, "It is another plant")
        expect(page.locator("#plant")).to_have_text("Another plant")
        tap(page, "Correct it")
        expect(page.locator("#correction")).to_be_visible()
        page.fill("#new-plant", MARKUP)
        look(page, "correct")
        tap(page, "Save name")
        expect(page.locator("#plant")).to_have_text(MARKUP)
        page.fill("#note", f"By the well {MARKUP}")
        tap(page, "Save note")
        expect(page.locator("#toast")).to_contain_text("Note saved")

        tap(page, "Delete")
        expect(page.locator("#records li")).to_have_count(1)
        tap(page, "Undo")
        expect(page.locator("#record")).to_be_visible()
        tap(page, "History")
        expect(page.locator("#records li")).to_have_count(2)
        expect(page.locator("#records li").first).to_contain_text(f"By the well {MARKUP}")
        assert page.locator("img[src=x]").count() == 0
        page.locator("summary:visible", has_text="Download").tap()
        look(page, "history")
        page.fill("#search", "tomato")
        expect(page.locator("#records li")).to_have_count(1)
        with page.expect_download() as download:
            tap(page, "Spreadsheet")
        assert "By the well" in Path(download.value.path()).read_text(encoding="utf-8")


def test_status_a_lost_camera_a_new_model_and_shutting_down(page, lite, second_bundle, identifier, frames, tmp_path):
    with field_app(lite.bundle, tmp_path / "data", f"files:{frames}") as (process, url):
        page.goto(url)
        expect(page.locator("#box")).to_be_visible()
        frames.rename(tmp_path / "away")
        expect(page.locator("#camera-problem")).to_contain_text("Trying again")
        expect(page.locator("#preview")).to_be_hidden()
        look(page, "no-camera")
        (tmp_path / "away").rename(frames)
        expect(page.locator("#preview")).to_be_visible()

        tap(page, "Status")
        expect(page.locator("#readings")).to_contain_text(identifier.model.id)
        page.locator("#bundle").set_input_files(frames / "0.jpg")
        expect(page.locator("#alert")).to_contain_text("not a leafcam bundle")
        page.locator("#bundle").set_input_files(second_bundle)
        expect(page.locator("#readings")).to_contain_text("00000002")
        look(page, "status")
        tap(page, "Roll back")
        expect(page.locator("#readings")).to_contain_text(identifier.model.id)
        if not Path("/proc/device-tree/model").exists():  # A Pi would really switch off.
            page.once("dialog", lambda dialog: dialog.accept())
            tap(page, "Shut down")
            expect(page.locator("#farewell")).to_have_text("The app has stopped.")
            assert wait_for(lambda: process.poll() is not None) and process.returncode == 0


def test_the_key_is_asked_for_or_taken_from_the_link(page, lite, frames, tmp_path):
    with field_app(lite.bundle, tmp_path / "data", f"files:{frames}", "--host", "0.0.0.0") as (_, printed):
        url = f"https://127.0.0.1:{urlsplit(printed).port}/"
        page.goto(url)
        page.fill("#key", "wrong")
        tap(page, "Unlock")
        expect(page.locator("#alert")).to_contain_text("missing or wrong")
        look(page, "unlock")
        page.goto(f"{url}#{urlsplit(printed).fragment}")
        expect(page.locator("#box")).to_be_visible()
        assert "key" not in page.url
        page.reload()
        expect(page.locator("#box")).to_be_visible()


def test_a_teams_conflicts_dates_names_and_publishing(page, lite, frames, tmp_path):
    north, south = opened(tmp_path / "north"), opened(tmp_path / "south")
    record = add(north, moment=Moment("1970-01-01T00:00:09+00:00", "untrusted"))
    merge(north, south)
    north.change(record, verdict=("Piper", "Piper betle"), note="In the sun")
    south.change(record, verdict=("Tinospora",), note=MARKUP)
    merge(south, north)
    with field_app(lite.bundle, north.folder, f"files:{frames}", "--unit", "Base camp") as (_, url):
        page.goto(f"{url}#history")
        page.select_option("#view", "conflicts")
        page.locator("#records a").tap()
        expect(page.locator("#conflicts button")).to_have_count(4)
        look(page, "conflict")
        tap(page, "Tinospora south")
        expect(page.locator("#plant")).to_have_text("Tinospora")
        tap(page, f"{MARKUP} south")
        expect(page.locator("#conflicts")).to_be_hidden()
        expect(page.locator("#note")).to_have_value(MARKUP)

        tap(page, "Correct it")
        page.fill("#new-taxon", "Tinospora cordifolia")
        tap(page, "Save name")
        expect(page.locator("#kind")).to_have_text("Tinospora cordifolia")
        page.get_by_text("Set time, place and plot").tap()
        expect(page.locator("#new-date")).to_have_value("")
        for name, text in {"date": "2026-08-01", "time": "09:30", "latitude": "-9.5", "longitude": "76"}.items():
            page.fill(f"#new-{name}", text)
        look(page, "time-and-place")
        tap(page, "Save details")
        expect(page.locator("#facts")).to_contain_text("2026-08-01 09:30 · north · model 00000001 · -9.50000, 76")

        page.goto(f"{url}#publish/dwca")
        expect(page.locator("#tally")).to_have_text("Records in it: 1.")
        for name, text in {
            "title": MARKUP,
            "abstract": "A walk.",
            "creator": "A team",
            "contact": "a@example.org",
        }.items():
            page.fill(f"[name={name}]", text)
        expect(page.locator("[name=licence]")).to_have_value("")
        page.select_option("[name=licence]", "CC0")
        look(page, "publish")
        with page.expect_download() as download:
            tap(page, "Download")
        archive = zipfile.ZipFile(download.value.path())
        assert b"2026-08-01T09:30:00\tTinospora cordifolia" in archive.read("occurrence.txt")
        assert b"publicdomain/zero" in archive.read("eml.xml")
        tap(page, "Status")
        expect(page.locator("#readings")).to_contain_text("Base camp")


def test_an_unsure_kind_shows_its_health_and_its_shortlist(page, lite, frames, tmp_path):
    kinds = (Guess(("Tomato", "early blight"), 0.5), Guess(("Tomato", "leaf spot"), 0.4))
    answer = Answer(
        "partial",
        ("Tomato",),
        kinds[0].label,
        0.5,
        0.97,
        "kind-unsure",
        REASONS["kind-unsure"],
        kinds[1:],
        "1",
        "not healthy",
        0.94,
        kinds,
    )
    record = add(opened(tmp_path / "data"), answer=answer)
    with field_app(lite.bundle, tmp_path / "data", f"files:{frames}") as (_, url):
        page.goto(f"{url}#record/{record}")
        expect(page.locator("#kind")).to_have_text("not healthy, 94% sure")
        expect(page.locator("#shortlist")).to_have_text("Probably early blight or leaf spot.")
        look(page, "health")


def test_teaching_a_plant(page, lite, tmp_path):
    (tmp_path / "frames").mkdir()
    for index, seed in enumerate((0, 1, 1, 2, 3, 4, 100)):
        drawn(MAPLE, seed).save(tmp_path / f"frames/{index}.jpg", quality=92)
    with field_app(lite.bundle, tmp_path / "data", f"files:{tmp_path / 'frames'}") as (_, url):
        page.goto(url)
        tap(page, "Identify")
        tap(page, "Teach this plant")
        page.fill("#teach-plant", f"Maple/{MARKUP}")
        look(page, "teach")
        tap(page, "Next")
        expect(page.locator("#progress")).to_contain_text("1 of 5 shots")
        for expected in ("2 of 5", "repeats another photo", "3 of 5", "4 of 5", "can be told apart"):
            tap(page, "Take a shot")
            expect(page.locator("body")).to_contain_text(expected)
            look(page, expected.replace(" ", "-"))
        tap(page, "Keep it")
        tap(page, "Identify")
        expect(page.locator("#plant")).to_have_text(f"Maple/{MARKUP}")
        expect(page.locator("#standing")).to_contain_text("Taught from 5 photos")

        tap(page, "Taught")
        expect(page.locator("#taught-names img")).to_have_count(5)
        page.once("dialog", lambda dialog: dialog.accept("Acer"))
        tap(page, "Rename")
        expect(page.locator("#taught-names b")).to_have_text("Acer")
        look(page, "taught")
        tap(page, "Forget")
        expect(page.locator("#none-taught")).to_be_visible()
        tap(page, "Undo")
        tap(page, "Add")
        expect(page.locator("#shots img")).to_have_count(5)
