"""Draws a model's precision-recall curves and its confusion matrix."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

from detectors.training.box_metrics import Measures


def write_charts(measures: Measures, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with rc_context({"text.parse_math": False}):  # a class's name stays text
        _curves(measures).savefig(folder / "precision-recall.png")
        _confusion(measures).savefig(folder / "confusion.png")


def _curves(measures: Measures) -> Figure:
    figure = Figure((9, 5), layout="constrained")
    axes = figure.subplots()
    curves = {
        name: curve
        for name, curve in zip(measures.classes, measures.precisions[0].T, strict=True)
        if curve[0] >= 0
    }
    recalls, mean = np.linspace(0, 1, measures.precisions.shape[1]), np.mean(list(curves.values()), axis=0)
    for index, (name, curve) in enumerate(curves.items()):
        axes.plot(
            recalls, curve, color=colormaps["tab20"](index % 20), lw=1, label=f"{curve.mean():.3f} {name}"
        )
    axes.plot(recalls, mean, color="black", lw=2.5, label=f"{mean.mean():.3f} all")
    axes.set(xlabel="recall", ylabel="precision at IoU 0.5", xlim=(0, 1), ylim=(0, 1.02))
    figure.legend(loc="outside right upper", fontsize="small")
    return figure


def _confusion(measures: Measures) -> Figure:
    names, counts = (*measures.classes, "nothing"), measures.confusion
    figure = Figure((4 + len(names) * 0.4,) * 2, layout="constrained")
    axes = figure.subplots()
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for true, found in np.argwhere(counts).tolist():
        colour = "white" if shares[true, found] > 0.5 else "black"
        axes.text(found, true, str(counts[true, found]), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(names)), names, rotation=90)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="found", ylabel="true")
    return figure
