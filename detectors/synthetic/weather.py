"""What the air, the lens and the camera's captions add to a picture's brightness."""

import cv2
import numpy as np

from detectors.runtime.fitting import size_of
from detectors.synthetic.chance import Rng, maybe, pick, scale
from detectors.synthetic.textures import Field, blotches, blurred


def fog(rng: Rng, picture: Field) -> Field:
    veil = (rng.uniform(0.25, 0.65) + 0.05 * blotches(rng, size_of(picture), (3, 2))).clip(0, 1)
    return np.asarray(picture * (1 - veil) + veil * rng.uniform(0.5, 0.85))


def rain(rng: Rng, picture: Field) -> Field:
    return _falling(rng, picture, np.array([rng.normal(0, 3), rng.uniform(6, 18)]), 1, rng.uniform(0.1, 0.3))


def snow(rng: Rng, picture: Field) -> Field:
    return _falling(rng, picture, rng.normal(0, 1, 2), 2, rng.uniform(0.3, 0.8))


def _falling(rng: Rng, picture: Field, streak: Field, thickness: int, brightness: float) -> Field:
    starts = rng.uniform(0, size_of(picture), (int(picture.size / scale(rng, 150, 900)), 1, 2))
    drops = np.zeros_like(picture)
    paths = np.concatenate((starts, starts + streak), axis=1).astype(np.int32)
    cv2.polylines(drops, list(paths), False, brightness, thickness)
    return picture + blurred(drops, 0.7) * (1 - picture)


def glare(rng: Rng, picture: Field) -> Field:
    """A lamp or the sun in view."""
    width, height = size_of(picture)
    reach = width * scale(rng, 0.015, 0.2)
    x, y = (np.arange(n, dtype=np.float32) - rng.uniform(0, n) for n in (width, height))
    return np.asarray(picture + rng.uniform(0.4, 1.6) / (1 + (x**2 + y[:, None] ** 2) / reach**2))


def caption(rng: Rng, picture: Field) -> Field:
    """A line of burnt-in text."""
    width, height = size_of(picture)
    text = "".join(pick(rng, "0123456789#-: BAYHEM") for _ in range(rng.integers(2, 12)))
    ink = np.zeros(picture.shape, np.uint8)
    at = int(rng.uniform(-0.1, 0.9) * width), int(rng.uniform(0, 1.15) * height)
    cv2.putText(ink, text, at, cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.35, 0.8), 255, int(rng.integers(1, 3)))
    return np.asarray(picture + ink.astype(np.float32) / 255 * (maybe(rng, 0.8) - picture))


def fence(rng: Rng, picture: Field) -> Field:
    """The wire guard of an indoor cell."""
    width, height = size_of(picture)
    pitch, slant = scale(rng, 7, 30), rng.normal(0, 0.4)
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    wire = ((x + slant * y) % pitch < 1) | ((y - slant * x) % pitch < 1)
    return picture + blurred(wire.astype(np.float32), 0.6) * (rng.random() - picture)


CHANCES = {fog: 0.07, rain: 0.04, snow: 0.03, glare: 0.07, caption: 0.07, fence: 0.025}


def any_weather(rng: Rng, picture: Field) -> Field:
    for effect, chance in CHANCES.items():
        if maybe(rng, chance):
            picture = effect(rng, picture)
    return picture
