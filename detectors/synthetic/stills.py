"""Writes finished pictures: labelled crops, and whole frames with a box around each pole."""

import csv
import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from detectors.runtime.crops import Size
from detectors.synthetic.chance import Rng, maybe, pick
from detectors.synthetic.compose import CROP_SIZE, Composer
from detectors.synthetic.layers import clutter_layers, random_layers
from detectors.synthetic.poles import TYPES
from detectors.synthetic.scenarios import STUCK_TRAVEL
from detectors.synthetic.sensor import noise, to_bytes
from detectors.synthetic.stage import Picture
from detectors.synthetic.weather import any_weather
from detectors.synthetic.yard import Pose, Yard

POSITIONS = ("open", "closed", "intermediate")
BACKDROPS = 200  # at most, of surfaces and of clutter each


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


def write_frames(rng: Rng, folder: Path, numbers: Iterable[int], size: Size) -> None:
    """JPEG frames, and annotations.json in COCO's form."""
    labels = [f"{switch_type}-{position}" for switch_type in TYPES for position in POSITIONS]
    images: list[dict[str, object]] = []
    boxes: list[dict[str, object]] = []
    for number in numbers:
        yard = Yard.random(rng, pick(rng, list(TYPES)), size)
        [switch] = yard.switches
        together = pick(rng, POSITIONS)
        positions = [together if maybe(rng, 0.85) else pick(rng, POSITIONS) for _ in switch.origins]
        travel = {"open": 1, "closed": 0, "intermediate": rng.uniform(*STUCK_TRAVEL)}
        picture = yard.draw(
            Pose((tuple(travel[position] for position in positions),), night=maybe(rng, 0.25))
        )
        name = f"{number:06}.jpg"
        cv2.imwrite(str(folder / name), _weathered(rng, picture))
        images.append({"id": number + 1, "file_name": name, "width": size[0], "height": size[1]})
        for index, position in enumerate(positions):
            outline = switch.outline(yard.view.camera, index, (travel[position],))
            x0, y0, x1, y1 = (np.array(yard.view.fractions(outline)) * np.tile(size, 2)).round().tolist()
            boxes.append(
                {
                    "id": len(boxes) + 1,
                    "image_id": number + 1,
                    "category_id": labels.index(f"{switch.type}-{position}") + 1,
                    "bbox": [x0, y0, x1 - x0, y1 - y0],
                    "area": (x1 - x0) * (y1 - y0),
                    "iscrowd": 0,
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
