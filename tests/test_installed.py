"""The product as users install it, away from this checkout."""

import platform
import shutil
import sys
import sysconfig

import pytest

from helpers import REPOSITORY, leafcam, run
from leafcam_train.drawn import DEMO_PLANTS, draw_photos

CONSTRAINTS = ("--constraint", REPOSITORY / "constraints.txt")


def environment(folder, *install):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet", *install)
    return folder / "bin"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, REPOSITORY)
    return next(folder.glob("*.whl"))


def best_guesses(result):
    return [line["best"] for line in result.lines]


def test_a_device_install_identifies_without_workstation_libraries(wheel, lite, tmp_path):
    programs = environment(tmp_path / "device", wheel, *CONSTRAINTS)
    for library in ("tensorflow", "sklearn", "m2cgen"):
        run(programs / "python", "-c", f"import {library}", status=1)
    arguments = ("identify", lite.test, "--model", lite.bundle, "--json")
    result = run(programs / "leafcam", *arguments, cwd=tmp_path)
    assert result.lines == leafcam(*arguments).lines
    assert result.err == ""
    refusal = run(programs / "leafcam", "train", lite.photos, "-o", "model", cwd=tmp_path, status=1)
    assert 'pip install ".[workstation]"' in refusal.err
    assert "Traceback" not in refusal.err


def test_an_install_from_git_trains_converts_identifies_and_reports(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(REPOSITORY, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "model*.leafcam"))
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    for command in (("init",), ("add", "."), (*identity, "commit", "-m", "Copy")):
        run("git", *command, cwd=source)
    programs = environment(tmp_path / "workstation", "--no-deps", f"git+{source.as_uri()}")
    shutil.rmtree(source)
    # Borrow the large libraries. The editable leafcam is not borrowed: its .pth file is not read from there.
    packages = next((programs.parent / "lib").glob("*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    origin = run(programs / "python", "-c", "import leafcam_convert as c; print(c.__file__)", cwd=tmp_path)
    assert origin.out.startswith(str(packages))

    draw_photos(tmp_path / "photos", DEMO_PLANTS[3:], count=5, seed=0)
    draw_photos(tmp_path / "new", DEMO_PLANTS[3:], count=1, seed=1)
    for arguments in (
        ("train", "photos", "-o", "model", "--recipe", "lite"),
        ("convert", "model", "-o", "a.leafcam"),
        ("evaluate", "new", "--model", "a.leafcam", "--report", "report"),
        ("identify", "new", "--model", "a.leafcam", "--json"),
    ):
        result = run(programs / "leafcam", *arguments, cwd=tmp_path)
    assert best_guesses(result) == [["Bamboo"], ["Tomato", "leaf spot"]]
    assert (tmp_path / "report/report.html").is_file()


@pytest.mark.skipif(
    sys.version_info[:2] != (3, 11) or platform.system() != "Linux",
    reason="tflite-runtime 2.14 is built for Python 3.11 on Linux only",
)
def test_int8_bundles_run_on_bookworms_versions(wheel, lite, paper, tmp_path):
    versions = ("tflite-runtime==2.14.0", "numpy==1.24.2", "pillow==9.4.0")
    programs = environment(tmp_path / "bookworm", "--no-deps", wheel, *versions)
    for project in (lite, paper):
        arguments = ("identify", project.test, "--model", project.bundle, "--json")
        old = best_guesses(run(programs / "leafcam", *arguments, "--why", tmp_path / "why"))
        new = best_guesses(leafcam(*arguments))
        assert sum(a == b for a, b in zip(old, new, strict=True)) >= 0.9 * len(new)
        run(
            programs / "python",
            "-c",
            "import leafcam, sys; leafcam.Identifier(sys.argv[1]).self_test()",
            project.bundle,
        )
