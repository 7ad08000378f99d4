"""Capture, identify and record in the field, with a phone as the screen."""

import argparse
import contextlib
import json
import sys
import threading
from functools import partial
from pathlib import Path

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import label_text
from leafcam.base.plain_text import one_line
from leafcam.base.terminal import percent, printable, warn
from leafcam.bundle.starter import starter_bundle
from leafcam.commands import add_bundle_options, add_hardware_options, add_plant_option
from leafcam.journal.record import Record

CAMERA_RETRY_SECONDS = 5


def configure(parser: argparse.ArgumentParser) -> None:
    add_bundle_options(parser)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER", help="where the journal is kept")
    parser.add_argument("--unit", metavar="NAME", help="what a team calls this device; the journal keeps it")
    parser.add_argument("--observer", metavar="NAME", help="who makes the records; it stays until it is changed")
    parser.add_argument("--plot", metavar="NAME", help="where they are made; it stays until it is changed")
    parser.add_argument("--map", type=Path, metavar="FILE.mbtiles", help="a base map of raster tiles")
    add_plant_option(parser)
    add_hardware_options(parser)
    parser.add_argument("--every", type=seconds, metavar="SECONDS", help="also capture on a timer")
    parser.add_argument("--button", type=int, metavar="PIN", help="the GPIO (BCM) number of a shutter button")
    parser.add_argument("--led", type=int, metavar="PIN", help="the GPIO (BCM) number of the button's LED")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 lets phones connect, by HTTPS and with the access key",
    )
    parser.add_argument(
        "--port", type=int, default=8080, metavar="N", help="the port to listen on; 0 picks a free one; default: 8080"
    )
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each record")


def seconds(text: str) -> float:
    if not 0 <= float(text) < 10**7:
        raise ValueError(text)
    return float(text)


def run(options: argparse.Namespace) -> int:
    from leafcam.base.memory import return_freed_memory
    from leafcam.field.base_map import BaseMap
    from leafcam.field.station import SURVEY_FACTS, Station
    from leafcam.field.triggers import capture_every, try_capture
    from leafcam.field.web.app import create_app
    from leafcam.field.web.credentials import credentials_in, renew
    from leafcam.field.web.guard import is_loopback
    from leafcam.field.web.server import keep_certificate_fresh, listen
    from leafcam.hardware import board
    from leafcam.hardware.button import ShutterButton
    from leafcam.hardware.cameras.supervised import SupervisedCamera
    from leafcam.hardware.watchdog import answers, report_to_systemd

    if options.led is not None and options.button is None:
        raise LeafcamError("--led needs a button, since the LED shows what the button did", "Give --button too")
    return_freed_memory()
    base_map = options.map and BaseMap(options.map)
    bundle = options.model or starter_bundle()
    stop = threading.Event()

    def announce(record: Record) -> None:
        # The record is saved; a reader that has gone must not make it look lost.
        with contextlib.suppress(OSError):
            sys.stdout.write((json.dumps(record.as_dict()) if options.json else _summary(record)) + "\n")

    def shut_down() -> str:
        on_pi = board.is_raspberry_pi()
        if on_pi:
            board.power_off()
        stop.set()
        return "Shutting down. Unplug it when the green light stays off." if on_pi else "The app has stopped."

    camera = SupervisedCamera(options.camera)
    with contextlib.ExitStack() as cleanup, contextlib.suppress(KeyboardInterrupt):
        station = Station(bundle, options.data, camera, options.gps, options.threads, announce)
        cleanup.callback(station.close)
        station.name_plant(options.plant)
        station.journal.note_facts(
            {name: one_line(given, name) for name in SURVEY_FACTS if (given := getattr(options, name)) is not None}
        )
        if options.unit is not None:
            station.rename_unit(options.unit)
        credentials = None if is_loopback(options.host) else credentials_in(options.data / "credentials")
        key = credentials.access_key if credentials else None
        if credentials:
            renew(credentials, station.clock.now())
        button = (
            None
            if options.button is None
            else ShutterButton(partial(try_capture, station), options.button, options.led)
        )
        station.pin_problems = button.problems if button else ()
        server, url = listen(
            create_app(station, options.host, key, shut_down, base_map), options.host, options.port, credentials
        )
        cleanup.callback(server.stop)
        cleanup.callback(stop.set)
        print(f"Open {url}{f'#key={key}' if key else ''}", file=sys.stderr if options.json else sys.stdout)

        def watch_camera() -> None:
            for problem in station.pin_problems:
                warn(problem)
            camera.check()
            if camera.problem:
                warn(f"{camera.problem} It will be tried again; uploads work meanwhile.")
            while not stop.wait(CAMERA_RETRY_SECONDS):
                if camera.problem:
                    camera.check()

        def healthy() -> bool:
            return answers(options.host, server.bind_addr[1], bool(credentials), station.busy)

        jobs = [server.serve, watch_camera, lambda: station.gps.follow(stop), lambda: report_to_systemd(healthy, stop)]
        jobs += [lambda: button.serve(stop)] if button else []
        jobs += [partial(keep_certificate_fresh, server, credentials, station.clock, stop)] if credentials else []
        jobs += [] if options.every is None else [lambda: capture_every(options.every, station, stop)]
        for job in jobs:
            threading.Thread(target=job, daemon=True).start()
        while not stop.wait(1):  # Windows delivers Ctrl-C only between waits.
            pass
    return 0


def _summary(record: Record) -> str:
    answer = record.answer
    said = ", ".join(filter(None, (label_text(answer.label), answer.health if answer.status == "partial" else None)))
    guess = f"best guess {label_text(answer.best)}, {percent(answer.confidence)}"
    return printable(f"{record.moment.time}  {record.id}  {said or 'not sure'} ({guess})")
