"""What a CCTV camera does to a picture: exposure, focus, noise, sharpening and compression."""

from functools import cache

import cv2
import numpy as np

from detectors.runtime.boxes import Size
from detectors.runtime.crops import Grey
from detectors.runtime.fitting import size_of
from detectors.synthetic.chance import Rng, maybe, scale
from detectors.synthetic.textures import Field, blurred, resized

NOISE_SLACK = 256


@cache
def _noise_sheet(size: Size) -> Field:
    return np.random.default_rng(0).standard_normal(
        (size[1] + NOISE_SLACK, size[0] + NOISE_SLACK), np.float32
    )


def noise(rng: Rng, size: Size) -> Field:
    """Unit noise, cut from one larger sheet because drawing it afresh costs more than all else here."""
    x, y = rng.integers(NOISE_SLACK, size=2)
    return _noise_sheet(size)[y : y + size[1], x : x + size[0]]


def to_bytes(picture: Field) -> Grey:
    return (picture * 255 + 0.5).clip(0, 255).astype(np.uint8)


def photographed(rng: Rng, scene: Field, pixels: Size) -> Grey:
    """The scene as a camera that spends `pixels` on it would give it, stretched back to the scene's size."""
    picture = (scene * scale(rng, 0.7, 1.35)).clip(1e-4, 1) ** scale(rng, 0.65, 1.6)
    if maybe(rng, 0.2):
        picture = blurred(picture, scale(rng, 0.4, 1.4))
    picture = resized(picture, pixels, cv2.INTER_AREA)
    if maybe(rng, 0.3):  # dusk, or a flat night picture
        picture = picture * scale(rng, 0.18, 0.8) + rng.uniform(0, 0.2)
    picture = picture + noise(rng, size_of(scene))[: pixels[1], : pixels[0]] * scale(rng, 0.001, 0.014)
    if maybe(rng, 0.55):
        picture = picture + (picture - blurred(picture, rng.uniform(0.6, 1.8))) * scale(rng, 0.4, 2.2)
    grey = to_bytes(picture)
    if maybe(rng, 0.5):
        _, jpeg = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 96))))
        grey = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return np.asarray(cv2.resize(grey, size_of(scene)))
