"""A record as flat facts, which every format draws on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from leafcam.base.labels import Label, label_text
from leafcam.base.moment import UNTRUSTED
from leafcam.journal.database import Journal
from leafcam.journal.record import Record


@dataclass(frozen=True)
class Row:
    id: str
    time: str
    time_source: str
    plant: str
    kind: str
    scientific_name: str
    review: str
    status: str
    best_guess: str
    confidence: float
    latitude: float | None
    longitude: float | None
    accuracy_m: float | None
    place_source: str
    note: str
    model: str
    photos: str

    @property
    def trusted_time(self) -> str:
        """Formats with no column for the time's source get no time rather than a wrong one."""
        return "" if self.time_source == UNTRUSTED else self.time

    @property
    def provenance(self) -> str:
        if self.review == "unreviewed":
            return f"Answer of leafcam model {self.model}, not checked by a person."
        return f"Answer of leafcam model {self.model}, {self.review} by the observer."

    @property
    def remarks(self) -> str:
        kind = f"Recorded as: {self.kind}." if self.kind and self.kind != self.scientific_name else ""
        return " ".join(f"{kind} {self.note}".split())


def rows_of(journal: Journal) -> Iterator[Row]:
    taxa = journal.taxa()
    return (_row(record, taxa) for record in journal)


def _row(record: Record, taxa: Mapping[Label, str]) -> Row:
    plant, kind = (*record.label, "", "")[:2]
    place = record.place
    return Row(
        id=record.id,
        time=record.moment.time,
        time_source=record.moment.source,
        plant=plant,
        kind=kind,
        # Only the names file makes a taxon. A kind without an entry may be a disease, so its plant stands in.
        scientific_name=taxa.get(record.label) or taxa.get(record.label[:1], ""),
        review=record.review,
        status=record.answer.status,
        best_guess=label_text(record.answer.best),
        confidence=round(record.answer.confidence, 4),
        latitude=place.latitude if place else None,
        longitude=place.longitude if place else None,
        accuracy_m=place.accuracy if place else None,
        place_source=place.source if place else "",
        note=record.note,
        model=record.answer.model,
        photos=" ".join(record.photos),
    )
