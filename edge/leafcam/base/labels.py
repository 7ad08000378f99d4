"""Labels, and how to compare them as people type them."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence

Label = tuple[str, ...]  # the plant, then perhaps its kind
LocalNames = Mapping[Label, Mapping[str, str]]  # by the language's code


def label_text(label: Sequence[str]) -> str:
    return " / ".join(label)


def labels_agree(first: Label, second: Label) -> bool:
    """Whether they are equal as far as the shorter one goes."""
    return all(a == b for a, b in zip(first, second, strict=False))


def plain_spelling(name: str) -> str:
    """The name without its capitals, stray spaces or one system's way of encoding accents."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def spellings_of(labels: Iterable[Label]) -> dict[Label, Label]:
    """Each label, and each plant alone, under its plain spelling."""
    return {tuple(map(plain_spelling, label[:depth])): label[:depth] for label in labels for depth in (1, 2)}


def respelt(label: Label, spellings: Mapping[Label, Label]) -> Label:
    """The label as it is already spelt, as far as it is known."""
    plain = tuple(map(plain_spelling, label))
    return spellings.get(plain) or spellings.get(plain[:1], label[:1]) + label[1:]
