"""The journal in other people's formats. Each writer yields its file piece by piece, so memory stays flat."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Tally:
    """What a writer did with the records, for the person who asked."""

    written: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    remarks: list[str] = field(default_factory=list)
