"""Check text that a person typed."""

import re
import unicodedata

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label

MAX_NAME = 80


def plain_text(value: object, what: str, limit: int = MAX_NAME) -> str:
    if (
        not isinstance(value, str)
        or any(unicodedata.category(c) in ("Cc", "Cs") and c not in "\n\r\t" for c in value)
        or re.search("[\ufffe\uffff]", value)
    ):
        raise LeafcamError(f"The {what} is not plain text", "Type it again")
    if len(value) > limit:
        raise LeafcamError(f"The {what} has over {limit} characters", "Shorten it")
    return value.strip()


def checked_label(value: object) -> Label:
    if not isinstance(value, list) or len(value) not in (1, 2):
        raise LeafcamError(
            "The name must be a plant, or a plant and its kind", "Give it as a list, such as ['Tomato', 'early blight']"
        )
    plant, *kinds = (" ".join(plain_text(name, "name").split()) for name in value)
    if not plant:
        raise LeafcamError("The plant has no name", "Type one")
    return (plant, *filter(None, kinds))


def one_line(value: object, what: str) -> str:
    return unicodedata.normalize("NFC", " ".join(plain_text(value, what).split()))
