"""Every text that the page can show in the user's language."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import leafcam.field.web
from leafcam.inference.decision import REASONS

STATIC = Path(leafcam.field.web.__file__).with_name("static")


def catalogue(language):
    return json.loads((STATIC / "text" / f"{language}.json").read_bytes())


def texts_in_use():
    found = set(REASONS.values())

    class Page(HTMLParser):
        def handle_data(self, data):
            found.add(data.strip())

        def handle_starttag(self, tag, attrs):
            found.update(value for name, value in attrs if name in ("aria-label", "alt", "placeholder"))

    Page().feed((STATIC / "index.html").read_text())
    for script in STATIC.glob("*.js"):
        found.update(re.findall(r'\bt\("([^"]+)"', script.read_text()))
    return found - {"", "leafcam"}
