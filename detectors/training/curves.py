"""A training's loss and figures, step by step, as a table and a chart."""

import csv
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

Point = dict[str, float]  # step, seconds, and any figures


def write_curves(curve: Sequence[Point], model: Path) -> None:
    columns = list(dict.fromkeys(name for point in curve for name in point))
    with model.with_suffix(".curves.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        table.writerows(curve)
    names = columns[2:]
    figure = Figure((3.5 * len(names), 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        axes.plot(
            *zip(*((point["step"], point[name]) for point in curve if name in point), strict=True), ".-"
        )
        axes.set(xlabel="step", title=name)
    figure.savefig(model.with_suffix(".curves.png"))
