"""Requests that teach a name, and that list, rename and forget what was taught."""

from flask import Blueprint, Response, jsonify, request

from leafcam.base.labels import Label
from leafcam.base.plain_text import checked_label
from leafcam.field.station import Intent, Station
from leafcam.field.web.inputs import flag_from, json_body
from leafcam.field.web.records_api import capture_once
from leafcam.field.web.retries import request_key
from leafcam.field.web.uploads import record_upload
from leafcam.inference.shots import ENOUGH_SHOTS
from leafcam.journal.taught import gives_way, teaching_records


def taught_api(station: Station) -> Blueprint:
    api = Blueprint("taught", __name__)
    teacher = station.teacher

    def name(value: object) -> Label:
        return station.spelt(checked_label(value)) or ()

    def name_in_query() -> Label:
        return name([request.args.get("plant", ""), request.args.get("kind", "")])

    @api.get("/taught")
    def taught() -> Response:
        model = station.shelf.identifier.model
        here = [
            {
                "label": label,
                "photos": sum(len(each.photos) for each in records),
                "records": [each.id for each in records],
                "gives_way": gives_way(records, model),
            }
            for label, records in sorted(teaching_records(station.journal).items())
        ]
        return jsonify(taught=here, in_bundle=[{"label": each.label, "photos": each.photos} for each in model.taught])

    @api.get("/taught/trial")
    def trial() -> Response:
        label = name_in_query()
        with station.busy:
            tried, records = teacher.trial(label)
        shots = [
            {
                "record": record.id,
                "turned_down": tried.turned_down.get(index) if tried else "It cannot be used.",
                "odd": bool(tried and index in tried.odd),
            }
            for index, record in enumerate(records)
        ]
        usable = tried.taught.photos if tried else 0
        checked = {"distinct": tried.distinct, "finding": tried.finding} if tried and usable >= ENOUGH_SHOTS else {}
        return jsonify(label=label, shots=shots, usable=usable, needed=ENOUGH_SHOTS, **checked)

    @api.post("/taught/capture")
    def capture() -> Response:
        capture_once(station, Intent(shot_of=name_in_query(), key=request_key()))
        return trial()

    @api.post("/taught/upload")
    def upload() -> Response:
        record_upload(station, Intent(shot_of=name_in_query(), key=request_key()))
        return trial()

    @api.put("/taught")
    def keep() -> Response:
        body = json_body()
        with station.busy:
            teacher.keep(name(body.get("label")), flag_from(body.get("anyway", False)))
        return taught()

    @api.patch("/taught")
    def rename() -> Response:
        body = json_body()
        old, typed = name(body.get("label")), checked_label(body.get("new_label"))
        # A name that is only spelt anew must not be spelt back.
        teacher.rename(old, typed if name(list(typed)) == old else name(list(typed)))
        return taught()

    @api.delete("/taught")
    def forget() -> Response:
        teacher.forget(name(json_body().get("label")))
        return taught()

    return api
