"""Compare names as people type them."""

import unicodedata


def plain_spelling(name: str) -> str:
    """The name without its capitals, stray spaces or one system's way of encoding accents."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
