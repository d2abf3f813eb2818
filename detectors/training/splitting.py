"""Holds out whole cameras. One camera's pictures are so alike that parting them would flatter a model."""

import re
from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from detectors.errors import DetectorError
from detectors.runtime.pictures import load_grey
from detectors.training.samples import Sample

HELD_OUT_SHARE = 0.15
# The count or time that ends a file's name.
STAMP = re.compile(r"(?:(?:^|[-_ .:T]++)\d++Z?|\d{3,}+| ?\(\d+\))++$")
THUMBNAIL = (32, 24)
SAME_VIEW = 0.6  # the correlation of two thumbnails' edges
MAX_COMPARED = 10_000  # views; each further picture is compared with these only


def split(samples: Sequence[Sample], seed: int) -> tuple[list[Sample], list[Sample]]:
    """Those to train on, and those to validate on. Folders named train, val and test decide."""
    training = [sample for sample in samples if sample.split not in ("val", "test")]
    if stated := [sample for sample in samples if sample.split == "val"]:
        return training, stated
    groups = cameras(training)
    sizes, held, count = Counter(groups), set(), 0
    for group in np.random.default_rng(seed).permutation(list(sizes)).tolist():
        if count < HELD_OUT_SHARE * len(training) and count + sizes[group] <= len(training) / 2:
            held.add(group)
            count += sizes[group]
    pairs = list(zip(training, groups, strict=True))
    return [one for one, group in pairs if group not in held], [one for one, group in pairs if group in held]


def part_to_score(samples: Sequence[Sample], asked: str | None) -> tuple[str, list[Sample]]:
    """Unless asked otherwise, the part that training has had least to do with."""
    for name in (asked,) if asked else ("test", "val", "all"):
        if part := [sample for sample in samples if name in (sample.split, "all")]:
            return name, part
    raise DetectorError(f"--split {asked}: no folder or COCO file has that name; choose another")


def cameras(samples: Sequence[Sample]) -> list[int]:
    """A number for each picture, shared by those that look alike or are named alike."""
    names = [(sample.path.parent, STAMP.sub("", sample.path.stem)) for sample in samples]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    groups = np.array([numbers[name] for name in names]) if len(numbers) > 1 else np.arange(len(samples))
    views = np.zeros((min(len(samples), MAX_COMPARED), THUMBNAIL[0] * THUMBNAIL[1]), np.float32)
    firsts: list[int] = []
    for index, sample in enumerate(samples):
        edges = _edges(sample)
        alike = [firsts[view] for view in np.flatnonzero(views[: len(firsts)] @ edges > SAME_VIEW)]
        if alike:
            groups[np.isin(groups, groups[alike])] = groups[index]
        elif len(firsts) < len(views):
            views[len(firsts)] = edges
            firsts.append(index)
    return [int(group) for group in groups]


def _edges(sample: Sample) -> np.ndarray:
    small = cv2.resize(load_grey(sample.path), THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
    edges = (small - cv2.blur(small, (3, 3))).ravel()
    return np.asarray(edges / (np.linalg.norm(edges) + 1e-6))
