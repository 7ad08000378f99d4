import json
import random
import shutil
from dataclasses import replace

import pytest

from helpers import RELEASED, leaf, leafcam
from journals import add, opened, state
from leafcam.base.place import Place
from leafcam.journal.database import Database
from leafcam.journal.store import Journal

PAGE = 4096


@pytest.fixture
def season(tmp_path):
    journal = opened(tmp_path / "season")
    journal.learn_taxa({("Piper",): "Piper"})
    for number in range(120):
        record = add(journal, place=Place(9.5, 76, 4.5, "gps"))
        journal.change(
            record, note=f"{number} " + "long " * (number % 5) * 300, verdict=("Betel",), deleted=number % 50 == 7
        )
    journal.change(next(iter(journal)).id, deleted=True)
    journal.empty_bin()
    journal.change(next(iter(journal)).id, deleted=True)
    return journal


def records(folder):
    return {each.id: replace(each, number=0) for each in Journal(Database(folder / "journal.sqlite")).with_the_bin()}


def spoil(journal, pages):
    journal.database.close()
    content = bytearray(journal.database.path.read_bytes())
    for page in pages:
        content[(page - 1) * PAGE : page * PAGE] = random.Random(page).randbytes(PAGE)
    journal.database.path.write_bytes(content)
    return content


def test_a_lost_header_and_lost_roots_lose_nothing(season):
    before, facts = state(season), season.facts
    roots = [
        row[0] for row in season.database.run("SELECT rootpage FROM sqlite_master WHERE name IN ('records', 'changes')")
    ]
    damaged = spoil(season, [1, *roots])
    assert (
        "leafcam repair" in leafcam("export", season.folder, "--format", "csv", "-o", season.folder / "a", status=1).err
    )
    assert "Saved 116 records.\nTook in 0" in leafcam("repair", season.folder).out
    repaired = Journal(Database(season.database.path))
    assert state(repaired) == before and repaired.facts == facts
    assert (season.folder / "journal.sqlite.damaged-1").read_bytes() == damaged
    assert "is sound" in leafcam("repair", season.folder).out


@pytest.mark.parametrize("seed", range(4))
def test_scattered_damage_loses_little_and_a_backup_brings_back_the_rest(season, seed, tmp_path):
    before = records(season.folder)
    leafcam("export", season.folder, "--format", "backup", "-o", tmp_path / "a.zip")
    pages = season.database.path.stat().st_size // PAGE
    spoil(season, random.Random(seed).sample(range(2, pages), pages // 8))
    leafcam("repair", season.folder)
    after = records(season.folder)
    assert after.keys() == before.keys() and sum(after[key] == before[key] for key in before) > 0.85 * len(before)
    leafcam("merge", tmp_path / "a.zip", "-o", season.folder)
    assert records(season.folder) == before


@pytest.mark.parametrize("damage", [lambda data: bytes(PAGE) + data[PAGE:], lambda data: data[:-PAGE]])
def test_a_damaged_journal_of_format_1(damage, tmp_path):
    whole, hurt = (shutil.copytree(RELEASED / "journal", tmp_path / name) for name in ("whole", "hurt"))
    (hurt / "journal.sqlite").write_bytes(damage((hurt / "journal.sqlite").read_bytes()))
    assert "was damaged" in leafcam("repair", hurt).out and "is sound, with 6" in leafcam("repair", whole).out
    assert records(hurt) == records(whole) and opened(hurt).taxa() == opened(whole).taxa() != {}


def test_photos_without_a_record_are_taken_in_and_records_without_a_photo_are_listed(tmp_path):
    folder = shutil.copytree(RELEASED / "journal", tmp_path / "journal")
    first = json.loads((RELEASED / "records.json").read_text())[0]
    (folder / first["photos"][1]).unlink()
    (folder / "photos/00").mkdir()
    leaf(4).save(folder / f"photos/00/{'0' * 32}.jpg")
    leaf(4, seed=1).save(folder / "photos/00/mine.png")
    (folder / f"photos/00/{'0' * 31}1.jpg").write_bytes(b"cut")
    printed = leafcam("repair", folder, "--model", RELEASED / "shape.leafcam").out
    assert "Took in 2 photos" in printed and "01.jpg has no record and cannot be read" in printed
    assert f"Record {first['id']} has lost its photo {first['photos'][1]}" in printed
    found = list(opened(folder))[-2:]
    assert [(each.answer.best, each.moment.source, each.review) for each in found] == [
        (("Bamboo",), "untrusted", "unreviewed")
    ] * 2
    assert "Took in 0" in leafcam("repair", folder).out and (folder / "photos/00/mine.png").exists()


def test_with_no_database_at_all_every_photo_becomes_a_record(season):
    before = records(season.folder)
    season.database.path.unlink()
    assert "Took in 116" in leafcam("repair", season.folder).out
    assert {key: each.photos for key, each in records(season.folder).items()} == {
        key: each.photos for key, each in before.items()
    }
