"""The page in real Chromium, at a phone's size. Set SCREENSHOTS to a folder to keep pictures of it."""

import contextlib
import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=20_000)


@contextlib.contextmanager
def phone(locale="en-GB"):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 360, "height": 700},
            device_scale_factor=2,
            is_mobile=True,
            has_touch=True,
            locale=locale,
            ignore_https_errors=True,
            geolocation={"latitude": 9.5, "longitude": 76.25, "accuracy": 6},
            permissions=["geolocation"],
        )
        errors, hosts = [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: hosts.add(urlsplit(request.url.removeprefix("blob:")).hostname))
        yield page
        assert (errors, hosts) == ([], {"127.0.0.1"})


def look(page, name):
    assert page.evaluate("[document.documentElement, document.querySelector('main')].every(e => e.scrollWidth <= 360)")
    heights = page.locator("button:visible, .button:visible, nav a").evaluate_all("all => all.map(e => e.offsetHeight)")
    assert min(heights) >= 48
    assert page.locator("img[src=x]").count() == 0
    assert_accessible(page)
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(400)
        page.screenshot(path=Path(folder) / f"{name}.png")


def tap(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name, exact=True)).tap()


def assert_accessible(page):
    """WCAG 2.2 AA, with the stricter contrast of AAA for the sun."""
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "wcag2aaa"]
    found = Axe().run(page, options={"runOnly": tags, "resultTypes": ["violations"]}).response["violations"]
    assert [(rule["id"], node["target"]) for rule in found for node in rule["nodes"]] == []
