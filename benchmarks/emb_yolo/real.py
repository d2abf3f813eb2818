"""EMB-YOLO on real pictures: python -m benchmarks.emb_yolo.real DATA

DATA holds poles/, crops of one pole each with an index.csv, and views/, whole frames with no switch.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from detectors.runtime.finder import Finder
from detectors.runtime.fitting import PADDING_LEVEL
from detectors.runtime.merging import ious
from detectors.runtime.pictures import load_grey
from detectors.training.labelled import HALVES, load_examples

MATCH = 0.3  # IoU with the crop, which is looser or tighter than a box as its maker pleased
# Each gives the canvas for a crop's width and height, and how the rest of it is filled.
PADDINGS = {
    "grey, 640x640": (lambda w, h: (640, 640), cv2.BORDER_CONSTANT, PADDING_LEVEL),
    "black, 1280x720": (lambda w, h: (1280, 720), cv2.BORDER_CONSTANT, 0),
    "edge pixels, twice the size": (lambda w, h: (2 * w, 2 * h), cv2.BORDER_REPLICATE, 0),
}


def padded_out(crop, padding):
    """The canvas, and the crop's box in it."""
    canvas, border, level = PADDINGS[padding]
    height, width = crop.shape
    across, down = np.subtract(canvas(width, height), (width, height)).tolist()
    x, y = across // 2, down // 2
    picture = cv2.copyMakeBorder(crop, y, down - y, x, across - x, border, value=level)
    return picture, np.array((x, y, x + width, y + height))


def outdoor_crops(folder):
    """The indoor knife switches are those whose blade stands upright."""
    with (folder / "index.csv").open(newline="") as file:
        level = {folder / row["file"] for row in csv.DictReader(file) if row["blade"] == "level"}
    return [example for example in load_examples([folder]) if example.path in level]


def answers(finder, examples, padding, min_score):
    """The position of the best detection that matches each crop, and whether any at all says open."""
    for example in examples:
        picture, box = padded_out(load_grey(example.path), padding)
        [found] = finder.find([picture], min_score)
        matching = (one.position for one in found if ious(box, np.array(one.box)) >= MATCH)
        yield next(matching, None), any(one.position == "open" for one in found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="emb-yolo")
    parser.add_argument("--min-score", type=float)
    given = parser.parse_args()
    finder = Finder(given.model)
    print(finder.name, "at", given.min_score or finder.card.thresholds)
    views = sorted((given.data / "views").rglob("*.jpg"))
    for tile in (False, True):
        found = [one for path in views for one in finder.find([load_grey(path)], given.min_score, tile)[0]]
        counts = dict(Counter(one.position for one in found))
        print(f"views{', tiled' * tile}: {len(found)} false switches in {len(views)} pictures {counts}")
    examples = outdoor_crops(given.data / "poles")
    for padding in PADDINGS:
        said = list(zip(examples, answers(finder, examples, padding, given.min_score), strict=True))
        print(f"{padding}:")
        for subset in ("all", "open", "closed", *HALVES):
            chosen = [(one.label, *answer) for one, answer in said if subset in ("all", one.label, one.half)]
            right = sum(label == position for label, position, _ in chosen)
            wrong = Counter(position for label, position, _ in chosen if position not in (label, None))
            false_open = sum(label == "closed" and any_open for label, _, any_open in chosen)
            print(
                f"  {subset}: {right} of {len(chosen)} right ({right / len(chosen):.1%}), "
                f"wrong {dict(wrong)}, an open box anywhere on {false_open} closed"
            )


if __name__ == "__main__":
    main()
