"""Draw a tree as SVG, so that the viewer sets names in any script."""

from matplotlib.ticker import MaxNLocator

from leafcam.base.terminal import printable, width_of
from leafcam_train.report.rendering import data_url, render
from leafcam_train.taxonomy.trees import Tree

LEFT, TOP, SPAN = 20, 70, 480


def dendrogram(tree: Tree, title: str) -> str:
    names, thumbnails = tree.species.names, tree.species.thumbnails
    pitch, reach = 60 if thumbnails else 22, float(tree.merges[-1, 2]) or 1.0

    def across(distance: float) -> float:
        return round(LEFT + SPAN * (1 - distance / reach), 1)

    places = {leaf: (across(0), TOP + pitch * (row + 0.5)) for row, leaf in enumerate(tree.order)}
    forks = []
    for node, (first, second, distance, _) in enumerate(tree.merges.tolist(), len(names)):
        (x1, y1), (x2, y2) = places[int(first)], places[int(second)]
        places[node] = across(distance), (y1 + y2) / 2
        forks.append(f"M{x1} {y1}H{across(distance)}V{y2}H{x2}")
    leaves = [
        {"name": printable(name), "y": places[at][1], "picture": thumbnails and data_url("jpeg", thumbnails[at])}
        for at, name in enumerate(names)
    ]
    ticks = [(across(each), f"{each:g}") for each in MaxNLocator(6).tick_values(0, reach) if 0 <= each <= reach]
    left_of_names = across(0) + (70 if thumbnails else 8)
    return render(
        "dendrogram.svg",
        title=title,
        forks=forks,
        leaves=leaves,
        ticks=ticks,
        tips=across(0),
        left_of_names=left_of_names,
        top=TOP,
        width=left_of_names + 9 * max(map(width_of, names)) + 20,
        height=TOP + pitch * len(names) + 10,
    )
