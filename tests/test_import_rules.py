import ast
import sys

import pytest

from helpers import REPOSITORY, run

DEVICE = {"leafcam", "numpy", "PIL", "pillow_heif"}
WORKSTATION = {"leafcam_train", "keras", "tensorflow", "sklearn", "scipy", "joblib", "tqdm"}
TRAINING_ONLY = {"huggingface_hub", "safetensors", "platformdirs", "jinja2", "matplotlib", "xgboost"}
ALLOWED = {
    "edge": DEVICE | {"flask", "werkzeug", "cheroot", "gpiozero", "pynmea2", "serial", "picamera2", "libcamera"},
    "train": DEVICE | WORKSTATION | TRAINING_ONLY,
    "convert": DEVICE | WORKSTATION | {"leafcam_convert", "m2cgen", "ai_edge_litert", "flatbuffers"},
    "deploy": {"leafcam", "leafcam_deploy", "FATtools", "cryptography", "platformdirs", "pycountry", "segno"},
}


@pytest.mark.parametrize("folder", ALLOWED)
def test_each_package_imports_only_what_it_may(folder):
    imported = set()
    for path in (REPOSITORY / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    packages = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names
    assert "leafcam" in packages
    assert packages <= ALLOWED[folder]


def test_help_loads_no_workstation_library():
    result = run(sys.executable, "-X", "importtime", "-m", "leafcam", "--help")
    loaded = {line.split("|")[-1].strip() for line in result.err.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"tensorflow", "keras", "sklearn", "scipy", "m2cgen", "matplotlib"}
    assert all(command in result.out for command in ("train", "convert", "identify", "evaluate", "compare", "demo"))
