"""Temperatures and hot spots on real pictures: python -m benchmarks.thermal.real THERMAL_FOLDER"""

import sys
from pathlib import Path

import numpy as np

from daemon.config.thermal import Thermal
from daemon.thermal.inspection import Inspection
from detectors.thermal.thermograms import load

FIRST = 3


def hits(path):
    """For each labelled box, whether it holds the centre of one of the first hot spots."""
    picture = load(path)
    boxes = [spot.box for spot in Inspection(picture, [], Thermal(), None).hot_spots[:FIRST]]
    centres = np.reshape(boxes, (-1, 2, 2)).mean(axis=1) / picture.size
    labels = np.loadtxt(path.with_suffix(".txt"), ndmin=2)
    return [bool((np.abs(centres - row[1:3]) <= row[3:] / 2).all(axis=1).any()) for row in labels]


def main(folder):
    reference = np.loadtxt(folder / "radiometric/reference-celsius.csv", delimiter=",", encoding="utf-8-sig")
    error = np.abs(load(folder / "radiometric/reference.jpg").levels - reference)
    print(f"temperatures: {error.mean():.3f} K off on average, {error.max():.3f} K at most")
    pictures = sorted((folder / "hot-spots").glob("*.jpg"))
    half = len(pictures) // 2
    for name, paths in (("first half", pictures[:half]), ("second half", pictures[half:]), ("all", pictures)):
        found = [hit for path in paths for hit in hits(path)]
        print(f"hot spots, {name}: {sum(found)} of {len(found)} ({np.mean(found):.1%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
