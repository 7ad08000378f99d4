"""Folders that say how photos were filed, and nothing of what they show."""

import re

SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLITS |= dict.fromkeys(("val", "valid", "validation"), "valid")
YEAR = r"(19|20)\d\d"
MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    "|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
)
DAY = r"\d\d?(st|nd|rd|th)?"
GAP = "[-_., ]+"
DATE = re.compile(
    "|".join(
        (
            rf"{YEAR}{GAP}\d\d?({GAP}\d\d?)?",
            rf"\d\d?{GAP}\d\d?{GAP}({YEAR}|\d\d)",
            rf"{YEAR}[01]\d[0-3]\d|[0-3]\d[0-3]\d{YEAR}",
            rf"({DAY}{GAP})?{MONTH}{GAP}({DAY}{GAP})?{YEAR}",
        )
    ),
    re.IGNORECASE,
)
# The second is the standard name on a camera's card, such as 100CANON.
CAMERA = re.compile(r"(?i:dcim|camera( roll)?|images|photos|pictures)|[1-9]\d\d[A-Z0-9_]{5}")


def split_of(folder: str) -> str | None:
    return SPLITS.get(folder.strip().lower())


def is_date(folder: str) -> bool:
    return bool(DATE.fullmatch(folder.strip()))


def is_filing(folder: str) -> bool:
    return bool(split_of(folder) or is_date(folder) or CAMERA.fullmatch(folder.strip()))
