"""One plant, seen once."""

from dataclasses import asdict, dataclass
from typing import Any

from leafcam.base.labels import Label
from leafcam.base.moment import Moment
from leafcam.base.place import Place
from leafcam.inference.answer import Answer


@dataclass(frozen=True)
class Version:
    value: Any  # as JSON
    unit: str
    time: str


@dataclass(frozen=True)
class Conflict:
    """Journals disagree, and neither knew of the other's edit. All versions stay until a person settles it."""

    field: str  # verdict, note, time, place, observer, plot, photos or deleted
    versions: tuple[Version, ...]


@dataclass(frozen=True)
class Record:
    id: str  # a random UUID
    moment: Moment
    place: Place | None
    answer: Answer
    photos: tuple[str, ...]  # paths below the journal's folder
    verdict: Label | None = None  # the name that a person gave it; empty for "another plant"
    note: str = ""
    deleted: bool = False
    number: int = 0  # its position in this journal
    taxon: str | None = None  # the verdict's scientific name, where that person gave one
    teaches: str | None = None  # its verdict, which was "new" or "known" to the model when it was taught
    origin: str = ""  # the id of the journal that made it
    serial: int = 0  # its number there
    unit: str = ""
    observer: str = ""
    plot: str = ""
    uploaded: bool | None = None  # Format 1 does not say.
    conflicts: tuple[Conflict, ...] = ()

    @property
    def label(self) -> Label:
        return self.answer.label if self.verdict is None else self.verdict

    @property
    def review(self) -> str:
        if self.verdict is None:
            return "unreviewed"
        return "confirmed" if self.verdict and self.verdict in (self.answer.best, self.answer.label) else "corrected"

    @property
    def disputed(self) -> set[str]:
        return {conflict.field for conflict in self.conflicts}

    def as_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            **self.answer.as_dict(),
            "time": self.moment.time,
            "time_source": self.moment.source,
            "place": self.place and asdict(self.place),
            "photos": self.photos,
            "review": self.review,
            "verdict": self.verdict or None,
            "another_plant": self.verdict == (),
            "scientific_name": self.taxon,
            "teaches": bool(self.teaches),
            "note": self.note,
            "deleted": self.deleted,
            "number": self.number,
            "unit": self.unit,
            "observer": self.observer,
            "plot": self.plot,
            "uploaded": self.uploaded,
            "conflicts": [asdict(conflict) for conflict in self.conflicts],
        }
