"""Writes finished pictures: labelled crops, and whole frames with a box around each pole."""

import csv
import json
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from detectors.runtime.boxes import Size
from detectors.runtime.detection import POSITIONS
from detectors.synthetic.chance import Rng, maybe, pick
from detectors.synthetic.compose import CROP_SIZE, Composer
from detectors.synthetic.layers import clutter_layers, random_layers
from detectors.synthetic.poles import TYPES
from detectors.synthetic.scenarios import STUCK_TRAVEL
from detectors.synthetic.sensor import noise, to_bytes
from detectors.synthetic.stage import Picture
from detectors.synthetic.weather import any_weather
from detectors.synthetic.yard import Pose, Yard

BACKDROPS = 200  # at most, of surfaces and of clutter each

Marked = tuple[str, Sequence[float]] | tuple[str, Sequence[float], bool]  # label, box, and if it is ignored
Boxed = tuple[str, Size, Sequence[Marked]]  # a file, its size and its boxes


def fresh_composer(rng: Rng, size: Size, backdrops: int = BACKDROPS) -> Composer:
    clutter = [layer for _ in range((backdrops + 1) // 2) for layer in clutter_layers(rng)]
    return Composer(rng, size, clutter, backdrops)


def write_crops(rng: Rng, folder: Path, numbers: Iterable[int], count: int) -> None:
    """In the form that `bladewatch evaluate` reads. A crop's group is its switch type."""
    composer = fresh_composer(rng, CROP_SIZE, min(BACKDROPS, count))
    with (folder / "index.csv").open("w", newline="") as file:
        index = csv.writer(file)
        index.writerow(("file", "position", "group", "light", "travel"))
        for number, layer in zip(numbers, islice(random_layers(rng), count), strict=True):
            crop = composer.any_crop(layer)
            position = crop.label.likeliest.replace("_", "-")
            name = f"{position}/{number:06}.png"
            (folder / position).mkdir(exist_ok=True)
            cv2.imwrite(str(folder / name), crop.pixels)
            light = "night" if crop.night else "day"
            index.writerow((name, position, layer.type or "clutter", light, f"{crop.label.travel:.2f}"))


def write_frames(
    rng: Rng, folder: Path, numbers: Iterable[int], size: Size, types: Sequence[str] = tuple(TYPES)
) -> None:
    """JPEG frames, and annotations.json. A pole's box is its region, whatever its position."""

    def frame(number: int) -> Boxed:
        yard = Yard.random(rng, pick(rng, types), size)
        [switch] = yard.switches
        together = pick(rng, POSITIONS)
        positions = [together if maybe(rng, 0.85) else pick(rng, POSITIONS) for _ in switch.origins]
        travel = {"open": 1, "closed": 0, "intermediate": rng.uniform(*STUCK_TRAVEL)}
        picture = yard.draw(
            Pose((tuple(travel[position] for position in positions),), night=maybe(rng, 0.25))
        )
        name = f"{number:06}.jpg"
        cv2.imwrite(str(folder / name), _weathered(rng, picture))
        regions = [yard.view.fractions(yard.view.region(switch, index)) for index in range(len(positions))]
        boxes = (np.array(regions) * np.tile(size, 2)).round().tolist()
        return name, size, [(f"{switch.type}-{at}", box) for at, box in zip(positions, boxes, strict=True)]

    write_coco(folder, [f"{name}-{at}" for name in types for at in POSITIONS], map(frame, numbers))


def write_coco(folder: Path, labels: Sequence[str], frames: Iterable[Boxed]) -> None:
    images: list[dict[str, object]] = []
    boxes: list[dict[str, object]] = []
    for number, (name, (width, height), boxed) in enumerate(frames, 1):
        images.append({"id": number, "file_name": name, "width": width, "height": height})
        for label, (x0, y0, x1, y1), *ignored in boxed:
            boxes.append(
                {
                    "id": len(boxes) + 1,
                    "image_id": number,
                    "category_id": labels.index(label) + 1,
                    "bbox": [x0, y0, x1 - x0, y1 - y0],
                    "area": (x1 - x0) * (y1 - y0),
                    "iscrowd": int(any(ignored)),
                }
            )
    categories = [{"id": number, "name": label} for number, label in enumerate(labels, 1)]
    (folder / "annotations.json").write_text(
        json.dumps({"images": images, "annotations": boxes, "categories": categories})
    )


def _weathered(rng: Rng, rgb: Picture) -> Picture:
    """With weather and noise in its brightness, as BGR."""
    planes = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV)
    luma = any_weather(rng, planes[..., 0].astype(np.float32) / 255)
    planes[..., 0] = to_bytes(luma + noise(rng, (rgb.shape[1], rgb.shape[0])) * rng.uniform(0.003, 0.015))
    return np.asarray(cv2.cvtColor(planes, cv2.COLOR_YUV2BGR))
