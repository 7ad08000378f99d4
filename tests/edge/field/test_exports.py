import csv
import io
import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from dwca.read import DwCAReader
from hypothesis import given
from hypothesis import strategies as st

from helpers import jpeg, leaf, leafcam
from leafcam import LeafcamError
from leafcam.base.moment import Moment
from leafcam.base.place import Place
from leafcam.journal.exports.training_photos import folder_name
from leafcam_train.data.dataset import read_dataset
from leafcam_train.data.drawn import LeafStyle, draw_leaf
from leafcam_train.data.taxa import read_taxa

TERMS = "http://rs.tdwg.org/dwc/terms/"
NOTE = '=1+1, "वेल"\n@next;=2'


@pytest.fixture
def export(station, tmp_path):
    """A journal of a disease, a species, a new name, an unnamed photo and a deleted record."""
    journal = station.journal
    journal.learn_taxa(
        {("Tomato",): "Solanum lycopersicum", ("Piper",): "Piper", ("Piper", "Piper betle"): "Piper betle"}
    )
    trusted = {"moment": Moment("2027-03-04T17:30:00+05:30", "gps"), "place": Place(-9.5, 76.25, 4, "gps")}
    untrusted = {"moment": Moment("1970-01-01T00:00:09+00:00", "untrusted")}
    records = [station.upload(jpeg(image)) for image in (leaf(3), leaf(0), leaf(1), leaf().point(lambda _: 0), leaf(4))]
    for record, changes in zip(
        records,
        [
            {"verdict": ("Tomato", "leaf spot"), "note": NOTE, **trusted},
            {"answer": replace(records[1].answer, label=("Piper", "Piper betle")), **untrusted},
            {"verdict": ("-vine", "../up")},
            {},
            {"verdict": ("Bamboo",), "deleted": True},
        ],
        strict=True,
    ):
        journal.change(record.id, **changes)

    def export(name):
        export.result = leafcam("export", station.folder, "--format", name, "-o", tmp_path / name)
        return tmp_path / name

    export.ids = [record.id for record in records]
    return export


def test_csv_opens_right_and_holds_no_formula(export):
    content = export("csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbfid,")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert [row["id"] for row in rows] == export.ids[:4]
    assert rows[0]["note"] == "'=1+1, \"वेल\"\n'@next;'=2"
    assert (rows[0]["latitude"], rows[1]["latitude"], rows[2]["plant"]) == ("-9.5", "", "'-vine")
    assert [row["scientific_name"] for row in rows] == ["Solanum lycopersicum", "Piper betle", "", ""]


def test_geojson_has_longitude_first_and_no_point_without_a_place(export):
    features = json.loads(export("geojson").read_text())["features"]
    assert [each["geometry"] for each in features] == [
        {"type": "Point", "coordinates": [76.25, -9.5]},
        None,
        None,
        None,
    ]
    assert features[0]["properties"]["note"] == NOTE


def test_darwin_core_reads_back(export):
    with DwCAReader(str(export("dwca"))) as archive:
        assert [row.id for row in archive] == export.ids[:3]
        rows = [{term.removeprefix(TERMS): value for term, value in row.data.items()} for row in archive]
    assert [row["scientificName"] for row in rows] == ["Solanum lycopersicum", "Piper betle", "Plantae"]
    assert [row["eventDate"] for row in rows[:2]] == ["2027-03-04T17:30:00+05:30", ""]
    assert [row["basisOfRecord"] for row in rows[:2]] == ["HumanObservation", "MachineObservation"]
    assert rows[0]["occurrenceRemarks"] == 'Recorded as: leaf spot. =1+1, "वेल" @next;=2'
    assert "Left out 1" in export.result.out


def test_inaturalist_gets_only_real_taxa_in_eight_columns(export):
    header, *rows = csv.reader(export("inaturalist").read_text().splitlines())
    assert len(header) == 8
    assert [row[:2] + row[4:] for row in rows] == [
        ["Solanum lycopersicum", "2027-03-04T17:30:00+05:30", "-9.5", "76.25", "leafcam", "obscured"],
        ["Piper betle", "", "", "", "leafcam", "obscured"],
    ]
    assert "Left out 2" in export.result.out


def test_photos_are_training_folders_of_reviewed_records(export, client, station):
    folder = export("photos")
    assert [(photo.label, photo.specimens) for photo in read_dataset([folder]).photos] == [
        (("-vine", "%2E.%2Fup"), {export.ids[2]}),
        (("Tomato", "leaf spot"), {export.ids[0]}),
    ]
    names = zipfile.ZipFile(io.BytesIO(client.get("/api/export/photos").data)).namelist()
    assert sorted(names) == sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
    assert "not empty" in leafcam("export", station.folder, "--format", "photos", "-o", folder, status=1).err
    onto_itself = ("--format", "csv", "-o", station.folder / "journal.sqlite")
    assert "journal itself" in leafcam("export", station.folder, *onto_itself, status=1).err


@given(
    st.text(min_size=1, max_size=80)
    | st.sampled_from(["..", "CON", "test", "a___b", "Thumbs.db", "a.", "ക" * 80, "🌿" * 80])
)
def test_any_name_makes_one_plain_folder(name):
    safe = folder_name(name)
    assert not set(safe) & set('/\\:*?"<>|\0') and "___" not in safe
    assert safe == safe.strip(". ") and 0 < len(safe.encode()) < 256
    assert safe.lower() not in ("con", "test", "thumbs.db")


LABELS = [("Tomato", "late blight"), ("Piper", "betel"), ("Piper", "mottle"), ("Mint",)]


def test_a_disease_never_becomes_a_taxon(tmp_path):
    rows = [
        "Plant;Kind;Scientific name",
        "tomato;;Solanum  lycopersicum",
        "Tomato;late blight;Phytophthora infestans",
        "Piper;betel;Piper betle",
        "Piper;mottle;Piper yellow mottle virus",
        "Mint;;",
        "Rose;;Rosa",
    ]
    (tmp_path / "names.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    assert read_taxa(tmp_path / "names.csv", LABELS) == {
        ("Tomato",): "Solanum lycopersicum",
        ("Piper", "betel"): "Piper betle",
    }
    (tmp_path / "names.csv").write_text("plant,kind,scientific_name\nMint,,Mentha\nmint,,Ocimum\n")
    with pytest.raises(LeafcamError, match=r"line 3.*two names"):
        read_taxa(tmp_path / "names.csv", LABELS)


@pytest.mark.slow
def test_the_loop_capture_correct_export_retrain_upload(client, station, lite, frames, tmp_path):
    maple = replace(LeafStyle(("Maple",)), width=1.3, teeth=3, tooth_depth=0.7, colour=(110, 150, 40))
    shutil.rmtree(frames)
    frames.mkdir()
    for index in range(15):
        draw_leaf(maple, np.random.default_rng(index)).save(frames / f"{index:02}.jpg", quality=92)
    for _ in range(12):
        record = client.post("/api/capture").json
        assert client.patch(f"/api/records/{record['id']}", json={"verdict": ["Maple"]}).json["review"] == "corrected"
    leafcam("export", station.folder, "--format", "photos", "-o", tmp_path / "new")
    (tmp_path / "names.csv").write_text("plant,kind,scientific_name\nMaple,,Acer\n")
    leafcam(
        "train",
        lite.photos,
        tmp_path / "new",
        "-o",
        tmp_path / "model",
        "--recipe",
        "lite",
        "--names",
        tmp_path / "names.csv",
    )
    leafcam("convert", tmp_path / "model", "-o", tmp_path / "new.leafcam")
    assert client.post("/api/model", data=(tmp_path / "new.leafcam").read_bytes()).status_code == 200
    answers = [client.post("/api/capture").json for _ in range(3)]
    assert [answer["best"] for answer in answers] == [["Maple"]] * 3
    assert ["Maple"] in [answer["label"] for answer in answers]
    assert client.get("/api/export/inaturalist").text.count("Acer,") >= 13
