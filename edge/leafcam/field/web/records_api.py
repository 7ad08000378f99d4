"""Requests that make, show and change records."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request, send_file

from leafcam.base.errors import LeafcamError
from leafcam.base.plain_text import one_line, plain_text
from leafcam.field.station import MAX_PHOTOS, SURVEY_FACTS, Intent, Station
from leafcam.field.web.inputs import (
    day_from,
    flag_from,
    json_body,
    label_from,
    moment_from,
    note_from,
    number_from,
    place_from,
    taxon_from,
    whole_number_from,
)
from leafcam.field.web.retries import request_key
from leafcam.field.web.uploads import record_upload
from leafcam.imaging.photos import load_photo, to_jpeg
from leafcam.journal.record import Record
from leafcam.journal.storage import THUMBNAIL_SIDE
from leafcam.journal.store import PAGE

SCREEN_SIDE = 900
MAX_AT_ONCE = 1000
LATE_HEADER = "X-Leafcam-Retry"


def records_api(station: Station) -> Blueprint:
    api = Blueprint("records", __name__)
    journal = station.journal

    @api.post("/capture")
    def capture() -> Response:
        return jsonify(capture_once(station, Intent(request.args.get("add_to"), key=request_key())).as_dict())

    @api.post("/upload")
    def upload() -> Response:
        return jsonify(record_upload(station, Intent(request.args.get("add_to"), key=request_key())).as_dict())

    @api.get("/records")
    def history() -> Response:
        query = request.args
        records = journal.history(
            query.get("view", "all"),
            query.get("text", ""),
            whole_number_from(query.get("before")),
            (day_from(query.get("from")), day_from(query.get("to"))),
        )
        return jsonify(records=[record.as_dict() for record in records], more=len(records) == PAGE)

    @api.get("/records/<record_id>")
    def record(record_id: str) -> Response:
        return jsonify(journal.get(record_id).as_dict())

    @api.patch("/records/<record_id>")
    def change(record_id: str) -> Response:
        return jsonify(journal.change(record_id, **_changes(station, journal.get(record_id), json_body())).as_dict())

    @api.patch("/records")
    def change_many() -> Response:
        body = json_body()
        ids = body.get("ids")
        if not isinstance(ids, list) or len(ids) > MAX_AT_ONCE or not all(isinstance(each, str) for each in ids):
            raise LeafcamError("The records are not a list of ids", f"Send {MAX_AT_ONCE} at most")
        changes: dict[str, Any] = {name: one_line(body[name], name) for name in SURVEY_FACTS if name in body}
        confirm, changed = flag_from(body.get("confirm", False)), []
        with journal.database.transaction():
            for each in map(journal.get, ids):
                # Only what the list showed is confirmed, and no person's verdict or conflict is passed over.
                open_to_it = confirm and each.verdict is None and each.answer.label and not each.conflicts
                changed.append(
                    journal.change(each.id, **changes, **({"verdict": each.answer.label} if open_to_it else {}))
                )
        return jsonify(records=[each.as_dict() for each in changed])

    @api.delete("/records/<record_id>/photos/<int:index>")
    @api.post("/records/<record_id>/photos/<int:index>/split")
    def split(record_id: str, index: int) -> Response:
        kept, apart = station.split(record_id, index, to_the_bin=request.method == "DELETE", key=request_key())
        return jsonify(record=kept.as_dict(), apart=apart.as_dict())

    @api.post("/records/<record_id>/join")
    def join(record_id: str) -> Response:
        body = json_body()
        index = int(number_from(body.get("index", MAX_PHOTOS), 0, MAX_PHOTOS))
        return jsonify(station.join(record_id, plain_text(body.get("record"), "record's id"), index).as_dict())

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
        if jpeg is None:  # Its first photo has changed, or a repair could not save it.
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


def capture_once(station: Station, intent: Intent) -> Record:
    """By the time of a later try the camera points elsewhere, so that only fetches what the first try made."""
    if LATE_HEADER not in request.headers:
        return station.capture(intent)
    if done := station.already_done(intent):
        return done
    raise LeafcamError("The connection was lost before the photo was taken", "Aim again, and tap the button")


def _changes(station: Station, record: Record, body: Mapping[str, Any]) -> dict[str, Any]:
    readers: dict[str, tuple[str, Callable[[Any], object]]] = {
        "verdict": ("verdict", lambda value: station.spelt(label_from(value))),
        "scientific_name": ("taxon", taxon_from),
        "note": ("note", note_from),
        **{name: (name, partial(one_line, what=name)) for name in SURVEY_FACTS},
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
                raise LeafcamError(
                    "A record cannot both have a name and be marked as another plant", "Send one or the other"
                )
            changes["verdict"] = ()
        elif record.verdict == ():
            changes.setdefault("verdict", None)
    verdict = changes.get("verdict", record.verdict)
    if changes.get("taxon") and not verdict:
        raise LeafcamError(
            "Only a confirmed or corrected record can have a scientific name", "Confirm or correct the record too"
        )
    if verdict and verdict != record.verdict:
        changes.setdefault("taxon", station.journal.last_taxon(verdict))
    return changes
