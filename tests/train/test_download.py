import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from helpers import jpeg, leaf, leafcam
from leafcam_train.data.dataset import read_dataset, usable_photos
from leafcam_train.data.public_sets import fetching, unpacking


def photo(number):
    return jpeg(leaf(0).resize((40 + number, 40)))


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def plantvillage():
    top, members = "PlantVillage-Dataset-master", {}
    for offset, folder in enumerate(("Apple___Cedar_apple_rust", "Pepper,_bell___healthy")):
        for shot in range(6):
            name = f"{folder}/{9 - shot}f3a-77___RS_HL {shot}{' copy' * (shot == 1)}.JPG"
            members[f"{top}/raw/color/{name}"] = photo(10 * offset + shot)
            members[f"{top}/raw/grayscale/{name}"] = photo(50 + 10 * offset + shot)
    leaves = {
        f"rs_hl {shot}": [f"Apple___Cedar_apple_rust:::{shot // 2}.0", "Pepper,_bell___healthy:::7.0"]
        for shot in range(4)
    }
    return zipped(members | {f"{top}/leaf-map.json": json.dumps(leaves)})


def plantdoc():
    names = ["leaf.jpg", "Leaf.jpg", "view?id=3&w=<9>.jpg", "x" * 300 + ".jpg", "a\\..\\up.jpg", "CON.jpeg"]
    members = {f"train/Tomato Septoria leaf spot/{name}": photo(n) for n, name in enumerate(names)}
    members |= {f"train/grape leaf/{n}.jpg": photo(10 + n) for n in range(5)}
    members |= {"train/grape leaf/both.jpg": photo(20), "train/grape leaf black rot/both.jpg": photo(20)}
    members |= {"train/Tomato two spotted spider mites leaf/1.jpg": photo(21), "test/grape leaf/1.jpg": photo(22)}
    members |= {"../../train/grape leaf/escaped.jpg": photo(23), "README.md": b"text"}
    return zipped({f"PlantDoc-Dataset-master/{name}": content for name, content in members.items()})


@pytest.fixture
def origin(monkeypatch):
    """A server that gives its `replies` in turn: a status, a body, and the length that it promises."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = server.replies.pop(0)
            self.send_response(status)
            if length:
                self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    monkeypatch.setattr(fetching, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/master.zip"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_plantvillage_arrives_over_a_poor_connection_with_its_leaves_grouped(origin, tmp_path):
    whole = plantvillage()
    origin.replies = [(503, b"", None), (200, whole[:999], len(whole)), (200, whole[:999], None), (200, whole, None)]
    assert "CC BY-SA" in leafcam("download", "plantvillage", "--url", origin.url, "-o", tmp_path / "set").out
    photos = usable_photos(read_dataset([tmp_path / "set"]))
    assert [each.label for each in photos] == [("Apple", "rust")] * 6 + [("Bell pepper", "healthy")] * 6
    leaves = [each.specimens for each in photos]
    assert [leaves.index(each) if each else None for each in leaves] == [0, 0, 2, 2, None, None, 6, 6, 6, 6, None, None]
    assert [path.name for path in tmp_path.iterdir()] == ["set"]


def test_plantdoc_from_disk_gets_names_that_train_and_every_file_system_take(tmp_path):
    (tmp_path / "a.zip").write_bytes(plantdoc())
    output = tmp_path / "deep" / "set"
    printed = leafcam("download", "plantdoc", "--archive", tmp_path / "a.zip", "-o", output).out
    assert (
        "Left out 2: copies, or filed under two labels" in printed and "Left out 1: of labels with under 5" in printed
    )
    taught, tested = (
        [each.label for each in usable_photos(read_dataset([output / root]))] for root in ("train", "test")
    )
    assert taught == [("Grape", "healthy")] * 6 + [("Tomato", "septoria leaf spot")] * 6
    assert tested == [("Grape", "healthy")]
    names = [path.name for path in tmp_path.rglob("*.jp*g")]
    assert len({name.lower() for name in names}) == 13
    assert not set("".join(names)) & set('?<>\\:*"|') and max(map(len, names)) < 100


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([(404, b"", None)], "404"),
        ([(500, b"", None)] * 4, "--archive"),
        ([(200, plantdoc(), None)], "none of this set's"),
    ],
    ids=["absent", "failing", "another set"],
)
def test_a_failed_download_leaves_nothing(origin, tmp_path, replies, cause):
    origin.replies = list(replies)
    assert cause in leafcam("download", "plantvillage", "--url", origin.url, "-o", tmp_path / "set", status=1).err
    assert not origin.replies and not list(tmp_path.iterdir())


def test_a_used_folder_a_damaged_archive_and_a_huge_one_are_refused(tmp_path, monkeypatch):
    def refusal(output):
        return leafcam("download", "plantdoc", "--archive", tmp_path / "a.zip", "-o", output, status=1).err

    (tmp_path / "a.zip").write_bytes(plantdoc()[:-30])
    assert "exists" in refusal(tmp_path)
    assert "damaged" in refusal(tmp_path / "set")
    (tmp_path / "a.zip").write_bytes(plantdoc())
    monkeypatch.setattr(unpacking, "MAX_MEMBER_MB", 0.0001)
    assert "holds over" in refusal(tmp_path / "set")
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]
