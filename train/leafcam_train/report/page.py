"""Fill the page's template and write it, with the same figures as JSON."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from leafcam.atomic import replacing
from leafcam.photos import Photo, load_photo, to_jpeg
from leafcam.terminal import label_text, percent
from leafcam_train.metrics import headline_rows, score_text, share_text
from leafcam_train.model_folder import Sample
from leafcam_train.report import plots

PAGE, DATA = "report.html", "report.json"
THUMBNAIL_SIDE = 280


def write_report(figures: dict[str, Any], suspects: Sequence[Sample], folder: Path) -> Path:
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"label": label_text, "share": share_text, "score": score_text, "percent": percent}
    page = environment.get_template("page.html").render(
        figures=figures,
        headline=headline_rows(figures),
        reliability_plot=_data_url("png", plots.reliability(figures["reliability"])),
        coverage_plot=_data_url("png", plots.coverage(figures["plant_coverage"], figures["coverage"])),
        mistake_photos=[_thumbnail(each["photo"]) for each in figures["mistakes"]],
        suspect_photos=[_thumbnail(each.image) for each in suspects],
    )
    for name, text in ((DATA, json.dumps(figures, indent=1)), (PAGE, page)):
        with replacing(folder / name) as scratch:
            scratch.write_text(text, encoding="utf-8", errors="replace")
    return folder / PAGE


def _thumbnail(photo: Photo) -> str:
    return _data_url("jpeg", to_jpeg(load_photo(photo), THUMBNAIL_SIDE))


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
