"""Check what a request brings."""

import unicodedata
from typing import Any

from flask import request

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label

MAX_NAME = 80
MAX_NOTE = 2000


def json_body() -> dict[str, Any]:
    try:
        body = request.get_json() if request.content_length else {}
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise LeafcamError("The request is not a JSON object", "See the API in docs/field.md")
    return body


def note_from(value: object) -> str:
    return _text(value, "note", MAX_NOTE)


def label_from(value: object) -> Label | None:
    if value is None:
        return None
    if not isinstance(value, list) or len(value) not in (1, 2):
        raise LeafcamError("A name is a plant and perhaps a kind", "Send a list of one or two texts")
    plant, *kinds = (" ".join(_text(name, "name", MAX_NAME).split()) for name in value)
    if not plant:
        raise LeafcamError("The plant has no name", "Type one")
    return (plant, *filter(None, kinds))


def number_from(value: object, least: float, most: float) -> float:
    if not isinstance(value, int | float) or not least <= value <= most:
        raise LeafcamError(f"{value!r} is not a number from {least} to {most}", "See the API in docs/field.md")
    return value


def _text(value: object, what: str, limit: int) -> str:
    if not isinstance(value, str) or any(unicodedata.category(c) in ("Cc", "Cs") and c not in "\n\r\t" for c in value):
        raise LeafcamError(f"The {what} is not plain text", "Type it again")
    if len(value) > limit:
        raise LeafcamError(f"The {what} has over {limit} characters", "Shorten it")
    return value.strip()
