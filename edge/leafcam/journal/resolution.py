"""What a record's changes come to. The same changes give the same record, whatever order they came in."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from graphlib import TopologicalSorter
from typing import Any

from leafcam.base.moment import Moment
from leafcam.base.place import Place
from leafcam.inference.answer import Answer
from leafcam.journal.changes import Change
from leafcam.journal.record import Conflict, Record, Version

PHOTO_PATH = re.compile(r"photos/[0-9a-f]{2}/[0-9a-f]{32}\.[a-z0-9]{1,5}")


class History:
    def __init__(self, changes: Sequence[Change]) -> None:
        self.changes = sorted(changes, key=lambda change: (change.stamp.unit, change.id))
        parents = {change.id: change.parents for change in changes}
        self._past: dict[str, set[str]] = {}
        for each in TopologicalSorter(parents).static_order() if len(changes) > 1 else parents:
            self._past[each] = {
                earlier for parent in parents.get(each, ()) for earlier in (parent, *self._past.get(parent, ()))
            }

    def latest(self, field: str) -> list[Change]:
        """The changes to a field that no other change to it follows."""
        setters = [change for change in self.changes if field in change.edits]
        followed = {earlier for change in setters for earlier in self._past[change.id]}
        latest = [change for change in setters if change.id not in followed]
        return [change for change in latest if "recovered" not in change.edits] or latest

    def unaware(self, first: Change, second: Change) -> bool:
        return first is not second and first.id not in self._past[second.id] and second.id not in self._past[first.id]


def resolve(changes: Sequence[Change]) -> Record | None:
    """None where only the mark of an erased record is left."""
    history = History(changes)
    if not history.latest("serial"):
        return None
    first = history.latest("serial")[0]
    conflicts: list[Conflict] = []

    def settled(field: str, offers: Iterable[tuple[Any, Change]] | None = None) -> list[Any]:
        """The distinct values of a field. More than one is a conflict."""
        versions: list[Version] = []
        for value, change in (
            ((each.edits[field], each) for each in history.latest(field)) if offers is None else offers
        ):
            if value not in [version.value for version in versions]:
                versions.append(Version(value, change.stamp.unit, change.stamp.time))
        if len(versions) > 1:
            conflicts.append(Conflict(field, tuple(versions)))
        return [version.value for version in versions]

    fullest = _fullest(history.latest("photos"))
    photos = tuple(
        dict.fromkeys(itertools.chain(*settled("photos", ((each.edits["photos"]["photos"], each) for each in fullest))))
    )
    if not photos or not all(map(PHOTO_PATH.fullmatch, photos)):
        raise ValueError(f"record {first.record} names a file that is none of a journal's photos")
    verdict, *rivals = settled("verdict", _verdicts(history.latest("verdict"), photos, fullest[0])) or [None]
    place = settled("place")[0]
    return Record(
        id=first.record,
        moment=Moment(**settled("time")[0]),
        place=place and Place(**place),
        answer=Answer.from_dict(fullest[0].edits["photos"]["answer"]),
        photos=photos,
        verdict=None if rivals or verdict is None else tuple(verdict["label"]),
        taxon=None if rivals or verdict is None else verdict["taxon"],
        teaches=None
        if rivals or verdict is None
        else max(filter(None, (each.edits["verdict"]["teaches"] for each in history.latest("verdict"))), default=None),
        note="\n".join(filter(None, settled("note"))),
        deleted=any(settled("deleted", _deletions(history))),
        origin=first.stamp.journal,
        serial=first.edits["serial"],
        unit=first.stamp.unit,
        observer=max(settled("observer"), default=""),
        plot=max(settled("plot"), default=""),
        uploaded=first.edits["uploaded"],
        conflicts=tuple(conflicts),
    )


def _fullest(changes: list[Change]) -> list[Change]:
    """Those whose photos no other has all of, and more; the one with most comes first."""
    sets = {change: set(change.edits["photos"]["photos"]) for change in changes}
    return sorted(
        (each for each in changes if not any(sets[each] < other for other in sets.values())),
        key=lambda each: -len(sets[each]),
    )


def _verdicts(changes: list[Change], photos: tuple[str, ...], photographer: Change) -> Iterator[tuple[Any, Change]]:
    """A name that nobody gave with all the photos in view is in conflict with the photo that was added."""
    said = [(change.edits["verdict"], change) for change in changes]
    for verdict, change in said:
        yield verdict and {"label": verdict["label"], "taxon": verdict["taxon"]}, change
    if not any(verdict is None or set(verdict["photos"]) >= set(photos) for verdict, _ in said):
        yield None, photographer


def _deletions(history: History) -> Iterator[tuple[bool, Change]]:
    """An edit that the deleter never saw is a vote to keep the record."""
    latest = history.latest("deleted")
    yield from ((change.edits["deleted"], change) for change in latest)
    if latest and all(change.edits["deleted"] for change in latest):
        for change in history.changes:
            if not {"deleted", "serial"} & change.edits.keys() and all(
                history.unaware(change, each) for each in latest
            ):
                yield False, change
