"""Requests that make, show, change and export records."""

import tempfile

from flask import Blueprint, Response, abort, jsonify, request, send_file

from leafcam.base.errors import LeafcamError
from leafcam.field.station import Station
from leafcam.field.web.inputs import json_body, label_from, note_from
from leafcam.imaging.photos import load_photo, to_jpeg
from leafcam.journal.database import PAGE
from leafcam.journal.exports.formats import FORMATS
from leafcam.journal.storage import SCRATCH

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
        records = journal.history(query.get("view", "all"), query.get("text", ""), query.get("before", type=int))
        return jsonify(records=[record.as_dict() for record in records], more=len(records) == PAGE)

    @api.get("/records/<record_id>")
    def record(record_id: str) -> Response:
        return jsonify(journal.get(record_id).as_dict())

    @api.patch("/records/<record_id>")
    def change(record_id: str) -> Response:
        readers = {"verdict": lambda value: station.spelt(label_from(value)), "note": note_from, "deleted": bool}
        changes = {key: readers[key](value) for key, value in json_body().items() if key in readers}
        return jsonify(journal.change(record_id, **changes).as_dict())

    @api.delete("/bin")
    def empty_bin() -> Response:
        station.empty_bin()
        return Response(status=204)

    @api.get("/labels")
    def labels() -> Response:
        return jsonify(station.labels())

    @api.get("/records/<record_id>/thumbnail")
    def thumbnail(record_id: str) -> Response:
        return Response(journal.thumbnail(record_id), 200, {"Cache-Control": "private, max-age=86400"}, "image/jpeg")

    @api.get("/records/<record_id>/photos/<int:index>/<any(original, screen, heat):form>")
    def photo(record_id: str, index: int, form: str) -> Response:
        found = journal.get(record_id)
        if index >= len(found.photos):
            abort(404, "The record has no such photo.")
        path = (station.folder / found.photos[index]).resolve()
        if form == "original":
            return send_file(path, as_attachment=True)
        identifier = station.shelf.identifier
        if form == "heat" and found.answer.model != identifier.model.id:
            raise LeafcamError("Another model gave this answer", "Roll back to it to see its heat map")
        with station.busy:  # One large photo in memory at a time.
            image = identifier.heat_map(path, found.answer.best) if form == "heat" else load_photo(path)
        return Response(to_jpeg(image, SCREEN_SIDE), mimetype="image/jpeg")

    @api.get(f"/export/<any({', '.join(FORMATS)}):name>")
    def export(name: str) -> Response:
        (station.folder / SCRATCH).mkdir(exist_ok=True)
        # A file with no name is gone once it has been sent, or the power is cut.
        file = tempfile.TemporaryFile(dir=station.folder / SCRATCH)  # noqa: SIM115
        FORMATS[name].write(journal, file)
        file.seek(0)
        return send_file(file, as_attachment=True, download_name=FORMATS[name].file_name)

    return api
