"""Requests that make, show and change records."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request, send_file

from leafcam.base.errors import LeafcamError
from leafcam.field.station import Station
from leafcam.field.web.inputs import (
    flag_from,
    json_body,
    label_from,
    moment_from,
    note_from,
    place_from,
    taxon_from,
    whole_number_from,
)
from leafcam.imaging.photos import load_photo, to_jpeg
from leafcam.journal.record import Record
from leafcam.journal.storage import THUMBNAIL_SIDE
from leafcam.journal.store import PAGE

MAX_PHOTO_MB = 40
SCREEN_SIDE = 900


def records_api(station: Station) -> Blueprint:
    api = Blueprint("records", __name__)
    journal = station.journal

    @api.post("/capture")
    def capture() -> Response:
        return jsonify(station.capture(request.args.get("add_to")).as_dict())

    @api.post("/upload")
    def upload() -> Response:
        request.max_content_length = MAX_PHOTO_MB * 10**6
        return jsonify(station.upload(request.get_data(cache=False), request.args.get("add_to")).as_dict())

    @api.get("/records")
    def history() -> Response:
        query = request.args
        records = journal.history(
            query.get("view", "all"), query.get("text", ""), whole_number_from(query.get("before"))
        )
        return jsonify(records=[record.as_dict() for record in records], more=len(records) == PAGE)

    @api.get("/records/<record_id>")
    def record(record_id: str) -> Response:
        return jsonify(journal.get(record_id).as_dict())

    @api.patch("/records/<record_id>")
    def change(record_id: str) -> Response:
        return jsonify(journal.change(record_id, **_changes(station, journal.get(record_id), json_body())).as_dict())

    @api.delete("/bin")
    def empty_bin() -> Response:
        station.empty_bin()
        return Response(status=204)

    @api.get("/labels")
    def labels() -> Response:
        return jsonify(station.labels())

    @api.get("/records/<record_id>/thumbnail")
    def thumbnail(record_id: str) -> Response:
        jpeg = journal.thumbnail(record_id)
        if jpeg is None:  # A repair could not save it.
            with station.busy:
                jpeg = to_jpeg(load_photo(station.folder / journal.get(record_id).photos[0]), THUMBNAIL_SIDE)
            journal.keep_thumbnail(record_id, jpeg)
        return Response(jpeg, 200, {"Cache-Control": "private, max-age=86400"}, "image/jpeg")

    @api.get("/records/<record_id>/photos/<int:index>/<any(original, screen, heat):form>")
    def photo(record_id: str, index: int, form: str) -> Response:
        found = journal.get(record_id)
        if index >= len(found.photos):
            abort(404, "The record has no such photo.")
        path = (station.folder / found.photos[index]).resolve()
        if not path.is_file():
            abort(404, "The photo's file is gone. Merge a backup into the journal to bring it back.")
        if form == "original":
            return send_file(path, as_attachment=True)
        identifier = station.teacher.classifier()
        if form == "heat" and found.answer.model != identifier.model.id:
            raise LeafcamError("Another model gave this answer", "Roll back to it to see its heat map")
        with station.busy:  # One large photo in memory at a time.
            image = identifier.heat_map(path, found.answer.best) if form == "heat" else load_photo(path)
        return Response(to_jpeg(image, SCREEN_SIDE), mimetype="image/jpeg")

    return api


def _changes(station: Station, record: Record, body: Mapping[str, Any]) -> dict[str, Any]:
    readers: dict[str, tuple[str, Callable[[Any], object]]] = {
        "verdict": ("verdict", lambda value: station.spelt(label_from(value))),
        "scientific_name": ("taxon", taxon_from),
        "note": ("note", note_from),
        "deleted": ("deleted", flag_from),
        "time": ("moment", lambda value: moment_from(value, station.clock.now())),
        "place": ("place", place_from),
    }
    # A program may send a whole record back. What it has not touched must not become its own word.
    shown = json.loads(json.dumps(record.as_dict()))
    echoed = {key for key in ("time", "place") if "time_source" in body and body.get(key) == shown[key]}
    changes: dict[str, Any] = {
        name: read(body[key]) for key, (name, read) in readers.items() if key in body.keys() - echoed
    }
    if "another_plant" in body:
        if flag_from(body["another_plant"]):
            if changes.get("verdict"):
                raise LeafcamError("A record cannot have a name and be another plant", "Send one or the other")
            changes["verdict"] = ()
        elif record.verdict == ():
            changes.setdefault("verdict", None)
    verdict = changes.get("verdict", record.verdict)
    if changes.get("taxon") and not verdict:
        raise LeafcamError("A scientific name goes with a verdict", "Confirm or correct the record too")
    if verdict and verdict != record.verdict:
        changes.setdefault("taxon", station.journal.last_taxon(verdict))
    return changes
