import pytest

from helpers import leaf, leafcam
from leafcam import LeafcamError
from leafcam.imaging.filing import is_filing
from leafcam.imaging.layout import list_photos


def touched(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return [root]


def labels(listing):
    return {each.name: each.label for each in listing.files}


def test_splits_are_no_plants_and_test_is_never_learned(tmp_path):
    roots = touched(tmp_path, "Train/Mint/1.jpg", "valid/Mint/2.jpg", "TEST/Mint/3.jpg", "Guava/test/4.jpg")
    learned = list_photos(roots)
    assert labels(learned) == {"Train/Mint/1.jpg": ("Mint",), "valid/Mint/2.jpg": ("Mint",)}
    assert "The 2 photos of the split 'test' are left out." in learned.notes
    assert labels(list_photos(roots, "test")) == {"Guava/test/4.jpg": ("Guava",), "TEST/Mint/3.jpg": ("Mint",)}


@pytest.mark.parametrize(
    "name", ["12.03.2026", "2026-03-12", "20260312", "3 March 2026", "Mar 2026", "DCIM", "100CANON"]
)
def test_dates_and_camera_folders_are_no_kinds(name, tmp_path):
    listing = list_photos(touched(tmp_path, f"Guava/{name}/1.jpg", f"Piper/betle/{name}/1.jpg"))
    assert list(labels(listing).values()) == [("Guava",), ("Piper", "betle")] and name in listing.notes[0]


@pytest.mark.parametrize("name", ["May", "Mayweed", "Marigold 2026", "stage 2", "IR 64", "100 days", "2"])
def test_names_that_only_look_like_filing(name):
    assert not is_filing(name)


def test_a_day_is_a_group_where_there_are_several(tmp_path):
    roots = touched(tmp_path, "Guava/12.03.2026/1.jpg", "Guava/13.03.2026/DCIM/1.jpg", "Mint/12.03.2026/1.jpg")
    assert [each.day for each in list_photos(roots).files] == ["12.03.2026", "13.03.2026", None]


@pytest.mark.parametrize(
    "text",
    [
        "file,plant,kind,specimen\na.jpg,Piper,betle,v1\nb.JPG,Piper,,\n",
        "\ufeffSurvey\r\nSpecimen;Kind;Plant;Filename\r\n"
        "V1;betle;Piper;C:\\leaves\\a.jpg\r\n;;piper ;b\r\n;;Mint;gone.jpg",
        "image,plant,kind,specimen,split\na,Piper,betle,v1,Train\nb,Piper,,,\nc.jpg,Mint,,,test\n",
    ],
)
def test_a_flat_folder_with_a_table(text, tmp_path):
    (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
    listing = list_photos(touched(tmp_path, "a.jpg", "b.jpg", "c.jpg"), table=tmp_path / "labels.csv")
    assert [each[1:4] for each in listing.files] == [("a.jpg", ("Piper", "betle"), "v1"), ("b.jpg", ("Piper",), None)]
    assert {path.name for path, _ in listing.skipped} <= {"c.jpg"}


def test_a_file_under_two_labels_is_refused(tmp_path):
    (tmp_path / "labels.csv").write_text("file,plant\na.jpg,Piper\na.jpg,Mint\n")
    with pytest.raises(LeafcamError, match=r"line 3.*other values"):
        list_photos(touched(tmp_path, "a.jpg"), table=tmp_path / "labels.csv")


def test_a_dry_run_tells_the_plan_and_writes_nothing(tmp_path):
    names = [
        f"train/{plant}/{index}.jpg" for plant, count in (("Guava", 30), ("Mint/rust", 5)) for index in range(count)
    ]
    touched(tmp_path, *names, "train/Guava/notes.txt", "test/Guava/1.jpg")
    for name in names:
        leaf().resize((32, 32)).save(tmp_path / name)
    before, out = set(tmp_path.rglob("*")), leafcam("train", tmp_path, "--dry-run").out
    assert [line.split() for line in out.splitlines()[1:3]] == [["Guava", "30"], ["Mint", "rust", "5", "thin"]]
    assert (
        "notes.txt: The file is empty" in out and "'test' are left out" in out and "35 photos take about 1 min" in out
    )
    assert set(tmp_path.rglob("*")) == before
    (tmp_path / names[-1]).unlink()
    assert "Mint / rust has 4" in leafcam("train", tmp_path, "--dry-run", status=1).err
