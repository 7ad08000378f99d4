"""The plots, as PNG. None holds a user's names: the plotting fonts lack most scripts."""

import io
from collections.abc import Mapping, Sequence
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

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


def refusals(measured: Points, held_out: Points, reached: tuple[float, float] | None) -> bytes:
    figure, axes = _frame("Known plants named", "Strangers refused")
    for curve, colour, style, name in (
        (measured, GREEN, "-", "These photos"),
        (held_out, GREY, "--", "Held out in training"),
    ):
        if curve:
            axes.plot(
                [each["named"] for each in curve], [each["refused"] for each in curve], style, color=colour, label=name
            )
    if reached:
        axes.plot(*reached, "o", color=ORANGE, label="At the model's threshold")
    axes.set_xlim(left=min(0.5, reached[0] - 0.05 if reached else 1))
    return _png(figure, axes, "lower left")


def learning_curves(title: str, curves: Mapping[str, Sequence[tuple[int, float]]]) -> bytes:
    figure, axes = _frame("Training photos", "Accuracy", shares=False)
    axes.set(title=title, ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    for (name, points), marker in zip(curves.items(), "osD^vP", strict=False):
        axes.plot(*zip(*points, strict=True), marker=marker, markersize=4, label=name)
    return _png(figure, axes, "lower right")


def elbow(points: Points) -> bytes:
    figure, axes = _frame("Clusters, by k-means", "", shares=False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    for key, colour, style, name in (
        ("unexplained", GREEN, "o-", "Share of variance left within clusters"),
        ("silhouette", ORANGE, "s--", "Silhouette"),
    ):
        axes.plot(
            [each["clusters"] for each in points], [each[key] for each in points], style, color=colour, label=name
        )
    axes.set_ylim(top=1.05)
    return _png(figure, axes, "upper right")


def _frame(across: str, up: str, shares: bool = True) -> tuple[Figure, Axes]:
    figure = Figure((4.6, 3.7), dpi=160, layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if shares:
        axes.set(xlim=(0, 1.03), ylim=(-0.02, 1.09))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
    return figure, axes


def _png(figure: Figure, axes: Axes, corner: Literal["lower left", "lower right", "upper right"]) -> bytes:
    axes.legend(loc=corner, frameon=False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": None})
    return buffer.getvalue()
