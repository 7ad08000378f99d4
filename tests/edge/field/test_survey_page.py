"""The page as a survey tool, on a poor link and in another language."""

import io
import re
import sqlite3
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser import MARKUP, assert_accessible, look, phone, tap
from catalogue import STATIC, catalogue, texts_in_use
from helpers import field_app, leaf
from journals import opened, surveyed
from leafcam.inference.decision import REASONS
from leafcam.journal.local_names import learn_local_names


def test_a_wrong_leaf_is_removed_or_split_off_and_put_back(page, lite, frames, tmp_path):
    Image.new("RGB", (400, 300)).save(tmp_path / "night.png")
    with field_app(lite.bundle, tmp_path / "data", f"files:{frames}", "--observer", "Team 1") as (_, url):
        page.goto(url)
        page.locator("#where-who", has_text="Team 1").tap()
        expect(page.locator("#survey-observer")).to_have_value("Team 1")
        page.fill("#survey-plot", MARKUP)
        look(page, "survey")
        tap(page, "Save")
        expect(page.locator("#where-who")).to_have_text(f"{MARKUP} · Team 1")
        assert page.locator("#upload").get_attribute("accept") is None
        page.locator("#upload").set_input_files(tmp_path / "night.png")
        expect(page.locator("#facts")).to_contain_text(f"{MARKUP} · Team 1")
        expect(page.locator("#facts")).to_contain_text("the photo has no GPS tags")
        tap(page, "Add another leaf")
        tap(page, "Identify")
        expect(page.locator("#photos img")).to_have_count(2)
        look(page, "two-leaves")
        page.get_by_role("button", name="Remove").last.tap()
        expect(page.locator("#reason")).to_contain_text("Too dark")
        tap(page, "Undo")
        expect(page.locator("#photos img")).to_have_count(2)
        page.get_by_role("button", name="Split off").first.tap()
        expect(page.locator("#photos img")).to_have_count(1)
        tap(page, "History")
        expect(page.locator("#records b")).to_have_text(["Not sure", "Tomato / leaf spot"])


def test_a_lost_link_loses_nothing_and_doubles_nothing(page, lite, frames, tmp_path):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    leaf().save(tmp_path / "leaf.jpg")
    with field_app(lite.bundle, tmp_path / "data", f"files:{frames}") as (process, url):
        page.goto(url)
        page.route("**/api/capture", lose_the_reply, times=2)
        tap(page, "Identify")
        expect(page.locator("#cut-off")).to_be_visible()
        expect(page.locator("#plant")).to_have_text("Tomato")

        page.context.set_offline(True)
        page.fill("#note", "By the well")
        tap(page, "Confirm leaf spot")
        expect(page.locator("#cut-off")).to_be_visible()
        look(page, "cut-off")
        page.context.set_offline(False)
        expect(page.locator("#standing")).to_have_text("Confirmed by you")
        expect(page.locator("#cut-off")).to_be_hidden()

        tap(page, "Camera")
        page.route("**/api/capture", lambda route: route.abort(), times=1)
        tap(page, "Identify")
        expect(page.locator("#alert")).to_contain_text("Aim again")
        page.context.set_offline(True)
        page.locator("#upload").set_input_files(tmp_path / "leaf.jpg")
        expect(page.locator("#cut-off")).to_be_visible()
        page.context.set_offline(False)
        expect(page.locator("#record")).to_be_visible()

        tap(page, "Status")
        expect(page.locator("#readings")).to_be_visible()
        process.kill()
        expect(page.locator("#gone")).to_contain_text(re.compile(r"device is gone.* \d+ seconds? ago"))
        look(page, "gone")
    records = [(record.note, record.review) for record in opened(tmp_path / "data")]
    assert records == [("By the well", "confirmed"), ("", "unreviewed")]


def test_history_keeps_its_place_finds_dates_and_reviews_many(page, lite, frames, tmp_path):
    journal = surveyed(tmp_path / "data", 140)
    rows = page.locator("#records li")
    with field_app(lite.bundle, journal.folder, f"files:{frames}") as (_, url):
        page.goto(f"{url}#history")
        page.select_option("#view", "unreviewed")
        for count in (60, 90, 120):
            tap(page, "Older records")
            expect(rows).to_have_count(count)
        rows.nth(81).scroll_into_view_if_needed()
        row, top = rows.nth(81).get_attribute("id"), rows.nth(81).bounding_box()["y"]
        rows.nth(81).locator("a").tap()
        look(page, "stepping")
        for button in ("Next", "Next", "Previous"):
            with page.expect_response(re.compile("/screen")):
                tap(page, button)
        tap(page, "Confirm healthy")
        expect(page.locator("#standing")).to_have_text("Confirmed by you")
        assert [each.number for each in journal.history("reviewed")] == [140 - 82]
        page.go_back()
        expect(page.locator(f"#row-{journal.history('reviewed')[0].id}")).to_have_count(0)
        expect(page.locator("#view")).to_have_value("unreviewed")
        assert page.locator(f"#{row}").bounding_box()["y"] == pytest.approx(top, abs=2)

        page.fill("#search", rows.last.locator("small").inner_text().split(" · ")[0])
        expect(rows.first).to_contain_text("2026-08-01 09:00")
        page.fill("#search", "")
        page.locator("#dates").tap()
        page.fill("#from", "2026-08-02")
        expect(rows.first).to_contain_text("2026-08-02")
        for count in (60, 70):
            tap(page, "Older records")
            expect(rows).to_have_count(count)
        rows.first.get_by_role("checkbox").check()
        tap(page, "Select all")
        look(page, "selection")
        tap(page, "Confirm 70")
        expect(page.locator("#toast")).to_contain_text("Records reviewed: 63.")
        expect(rows).to_have_count(7)
        rows.first.get_by_role("checkbox").check()
        page.once("dialog", lambda dialog: dialog.accept("East"))
        tap(page, "Set plot")
        expect(rows.first).to_contain_text("East")


def test_the_summary_the_map_and_the_report(page, lite, frames, tmp_path):
    journal = surveyed(tmp_path / "data", 120, plots=(MARKUP, "South"))
    corner = next(iter(journal))
    journal.change(corner.id, verdict=("Tomato", MARKUP))
    tile = io.BytesIO()
    Image.new("RGB", (256, 256), "wheat").save(tile, "PNG")
    with sqlite3.connect(tmp_path / "farm.mbtiles") as tiles:
        tiles.executescript(
            "CREATE TABLE metadata (name, value); CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)"
        )
        tiles.execute("INSERT INTO metadata VALUES ('attribution', ?)", [f"{MARKUP}The farm"])
        tiles.execute("INSERT INTO tiles VALUES (14, 11662, 8626, ?)", [tile.getvalue()])  # counted from the south
    with field_app(lite.bundle, journal.folder, f"files:{frames}", "--map", tmp_path / "farm.mbtiles") as (_, url):
        page.goto(f"{url}#summary")
        expect(page.locator("#groups li")).to_have_count(8)
        page.select_option("#which-plot", MARKUP)
        expect(page.locator(".incidence")).to_have_text(["33% not healthy (likely 19 to 52%)"] * 2)
        page.locator("summary:visible", has_text="Download").tap()
        look(page, "summary")
        with page.expect_download() as with_places:
            tap(page, "Report")
        page.get_by_label("Leave exact places out").check()
        with page.expect_download() as without:
            tap(page, "Report")

        tap(page, "Map")
        expect(page.locator("img.leaflet-tile-loaded").first).to_have_js_property("naturalWidth", 256)
        expect(page.locator("#map-key li")).to_have_text(
            ["healthy: 78", "Tomato / leaf spot: 29", "Not sure: 12", f"Tomato / {MARKUP}: 1"]
        )
        expect(page.locator("#map-credit")).to_have_text("The farm")
        look(page, "map")
        me = page.locator(".me").bounding_box()  # The phone stands at the first record.
        page.touchscreen.tap(me["x"] + me["width"] / 2, me["y"] + me["height"] / 2)
        expect(page).to_have_url(f"{url}#record/{corner.id}")

    report, vague = (Path(download.value.path()).read_text() for download in (with_places, without))
    assert "76.25" in report and "76.25" not in vague and "<svg" not in vague
    page.goto("about:blank")
    page.set_content(report)
    expect(page.locator("td").first).to_have_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0
    assert_accessible(page)


def test_the_page_follows_the_browsers_language_and_then_the_control(lite, frames, tmp_path):
    learn_local_names(opened(tmp_path / "data"), {("Tomato",): {"hi": "टमाटर", "ta": "தக்காளி"}})
    Image.new("RGB", (400, 300)).save(tmp_path / "night.png")
    with phone("hi-IN") as page, field_app(lite.bundle, tmp_path / "data", f"files:{frames}") as (_, url):
        page.goto(url)
        expect(page.locator("#box")).to_be_visible()
        look(page, "hi-camera")
        page.locator("#upload").set_input_files(tmp_path / "night.png")
        expect(page.locator("#reason")).to_have_text(catalogue("hi")[REASONS["dark"]])
        page.goto(f"{url}#camera/teach?plant=Maple")
        expect(page.locator("#progress")).to_be_visible()
        page.locator("#upload").set_input_files(tmp_path / "night.png")
        expect(page.locator("#alert")).to_contain_text(catalogue("hi")[REASONS["dark"]])
        tap(page, "कैमरा")
        tap(page, "पहचानें")
        expect(page.locator("#local-name")).to_have_text("टमाटर")
        look(page, "hi-answer")
        tap(page, "इतिहास")
        page.fill("#search", "टमा")
        expect(page.locator("#records b")).to_have_text(["Tomato / leaf spot (टमाटर)"])
        tap(page, "स्थिति")
        expect(page.locator("#translation")).to_contain_text("मॉडल")
        look(page, "hi-status")
        page.select_option("#language", "en")
        expect(page.locator("#readings")).to_contain_text("Free space")


@pytest.mark.parametrize("language", [path.stem for path in sorted(STATIC.glob("text/*.json"))])
def test_a_catalogue_has_every_text_with_its_values(language):
    texts = catalogue(language)
    assert texts.keys() == catalogue("en").keys() >= texts_in_use()
    for english, translated in texts.items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", translated)), english
