import contextlib
import json
import os
import random
import sqlite3
import subprocess
import time
from dataclasses import replace

import pytest
from PIL import Image

from helpers import field_app, leafcam
from leafcam import LeafcamError
from leafcam.cameras.supervised import SupervisedCamera
from leafcam.field import storage
from leafcam.field.journal import Journal, StorageError
from leafcam.field.station import Station


def test_a_hundred_kills_lose_no_record_that_was_printed(lite, frames, tmp_path):
    rng, printed = random.Random(0), []
    for kill in range(100):
        with field_app(lite.bundle, tmp_path / "data", f"files:{frames}", "--every", 0) as (process, _):
            first = process.stdout.readline() if kill % 5 else ""  # Every fifth kill comes during start-up.
            time.sleep(rng.uniform(0, 0.06))
            process.kill()
            printed += [json.loads(line) for line in [first, *process.stdout] if line.endswith("\n")]
    journal = Journal(tmp_path / "data")
    journal.verify()
    records = {record.id: record for record in journal}
    assert len(printed) >= 80
    assert all(json.loads(json.dumps(records[line["id"]].as_dict())) == line for line in printed)
    originals = {path.read_bytes() for path in frames.iterdir()}
    assert all((journal.folder / record.photos[0]).read_bytes() in originals for record in records.values())


def test_the_photo_and_its_folders_reach_the_disk_before_the_record(station, monkeypatch):
    synced, real = {}, os.fsync

    def fsync(descriptor):
        synced[os.fstat(descriptor).st_ino] = len(station.journal.history())
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    photo = station.folder / station.capture().photos[0]
    assert synced == {path.stat().st_ino: 0 for path in (photo, *photo.parents[:3])}
    assert station.journal._all("PRAGMA synchronous")[0][0] == 3


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100500000", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill_up(station):
    kept = []
    with pytest.raises(StorageError) as error:
        for _ in range(200):
            kept.append(station.capture())
    return kept, str(error.value)


def test_a_full_disk_stops_captures_and_loses_nothing(lite, frames, small_disk, monkeypatch):
    with contextlib.closing(Station(lite.bundle, small_disk / "data", SupervisedCamera(f"files:{frames}"))) as station:
        kept, message = fill_up(station)
        assert kept and "nearly full" in message
        kept[0] = station.journal.change(kept[0].id, note="Notes still fit.")

        # Another program takes the last of the space, between our look at it and our write.
        monkeypatch.setattr(storage, "RESERVE_MB", -1)
        (small_disk / "ballast").write_bytes(bytes(int(1e6 * storage.free_megabytes(small_disk)) - 150_000))
        kept += fill_up(station)[0]
        assert [record.id for record in station.journal] == [record.id for record in kept]
        assert all(Image.open(station.folder / record.photos[0]).load() for record in kept)
        (small_disk / "ballast").unlink()
        assert station.capture().number == len(kept) + 1
        station.journal.verify()


def test_uploads_stop_too_when_the_disk_is_nearly_full(client, frames, monkeypatch):
    monkeypatch.setattr(storage, "RESERVE_MB", 10**12)
    for path, body in (("capture", None), ("upload", (frames / "0.jpg").read_bytes()), ("model", b"bundle")):
        response = client.post(f"/api/{path}", data=body)
        assert response.status_code == 507 and "nearly full" in response.json["error"]


def test_a_page_of_history_does_not_read_the_whole_journal(station):
    record, database = station.capture(), station.journal._database
    database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
    for index in range(3000):
        station.journal.add(replace(record, id=str(index)), b"")
    steps = []
    database.set_progress_handler(lambda: steps.append(1), 100)
    first = station.journal.history()
    second = station.journal.history(before=first[-1].number)
    assert [each.id for each in first + second] == [str(index) for index in range(2999, 2939, -1)]
    assert len(steps) < 30
    assert len(list(station.journal)) == 3001


def test_a_newer_missing_or_damaged_journal(station, tmp_path):
    with pytest.raises(LeafcamError, match="holds no journal"):
        Journal(tmp_path)
    with contextlib.closing(sqlite3.connect(station.folder / "journal.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(LeafcamError, match="newer leafcam"):
        Journal(station.folder)
    (tmp_path / "journal.sqlite").write_text("not a database, but somebody's season")
    assert "cannot be used" in leafcam("export", tmp_path, "--format", "csv", "-o", tmp_path / "a", status=1).err
    assert (tmp_path / "journal.sqlite").read_text().endswith("season")
