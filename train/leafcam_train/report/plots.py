"""The page's plots, as PNG. None holds a user's names: the plotting fonts lack most scripts."""

import io
from collections.abc import Mapping, Sequence
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

Points = Sequence[Mapping[str, float]]

GREEN, ORANGE, GREY = "#1f6b45", "#b85c00", "#8a8f8b"


def reliability(bins: Points) -> bytes:
    figure, axes = _frame("Stated confidence", "Best guess is right")
    axes.plot((0, 1), (0, 1), "--", color=GREY, label="Perfect calibration")
    axes.plot(
        [each["confidence"] for each in bins],
        [each["accuracy"] for each in bins],
        "o-",
        color=GREEN,
        label="This model (photos)",
    )
    for each in bins:
        where = (each["confidence"], each["accuracy"])
        axes.annotate(f"{each['photos']:.0f}", where, (-4, 8), textcoords="offset points", ha="right", color=GREEN)
    return _png(figure, axes, "lower right")


def coverage(plant: Points, full_label: Points) -> bytes:
    figure, axes = _frame("Photos answered, most confident first", "Answers that are right")
    for curve, colour, style, name in ((plant, GREEN, "-", "Plant"), (full_label, ORANGE, "--", "Full label")):
        axes.plot(
            [each["coverage"] for each in curve], [each["accuracy"] for each in curve], style, color=colour, label=name
        )
    return _png(figure, axes, "lower left")


def _frame(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((4.6, 3.7), dpi=160, layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=across, ylabel=up, xlim=(0, 1.03), ylim=(-0.02, 1.09))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return figure, axes


def _png(figure: Figure, axes: Axes, corner: Literal["lower left", "lower right"]) -> bytes:
    axes.legend(loc=corner, frameon=False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": None})
    return buffer.getvalue()
