"""Turns a layer into a finished crop: a fresh background, light, obstruction, weather and camera."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from detectors.runtime.boxes import Size
from detectors.runtime.crops import Grey
from detectors.synthetic import layer_files, textures
from detectors.synthetic.chance import Rng, maybe, pick, scale, side
from detectors.synthetic.labels import NO_POLE, Label
from detectors.synthetic.layer_files import Layer
from detectors.synthetic.poles import INDOOR
from detectors.synthetic.sensor import noise, photographed, to_bytes
from detectors.synthetic.textures import Field, blotches, blurred, resized
from detectors.synthetic.weather import any_weather

CROP_SIZE = (160, 64)
SURFACE_SIZE = (320, 192)
CAMOUFLAGE_FROM = 0.15  # a narrower piece missing from a blade is the picture of a small gap
MIN_PIXELS = 30  # with fewer along the pole, it is labelled unreadable


@dataclass(frozen=True, slots=True)
class Crop:
    pixels: Grey
    roles: Grey  # a Role for each pixel in which the pole shows
    label: Label
    night: bool


def _unreadable(pixels: Grey, roles: Grey, night: bool) -> Crop:
    return Crop(pixels, np.zeros_like(roles), NO_POLE, night)


class Composer:
    def __init__(self, rng: Rng, size: Size, clutter: Sequence[Layer], surfaces: int) -> None:
        self._rng, self._size, self._clutter = rng, size, clutter
        self._surfaces = [textures.surface(rng, SURFACE_SIZE) for _ in range(surfaces)]
        self._skylines = [textures.skyline(rng, SURFACE_SIZE, scale(rng, 0.01, 0.1)) for _ in range(40)]

    def any_crop(self, layer: Layer) -> Crop:
        """Mostly readable; now and then covered, tiny, dark or dazzled, and then labelled so."""
        rng = self._rng
        hidden = 0.0
        if maybe(rng, 0.16):
            hidden = rng.uniform(0.03, 0.4) if maybe(rng, 0.6) else rng.uniform(0.4, 1.05)
        elif layer.label.closed and maybe(rng, 0.14):  # one arm hidden is the likeliest false "open"
            hidden = rng.uniform(0.08, 0.45)
        length = (
            self._size[0]
            if maybe(rng, 0.8)
            else scale(rng, 65, 160)
            if maybe(rng, 0.85)
            else scale(rng, 10, 65)
        )
        crop = self.crop(layer, hidden, round(length))
        return self._blinded(crop) if maybe(rng, 0.015) else crop

    def crop(self, layer: Layer, hidden: float, length_px: int) -> Crop:
        """`hidden` is the share of the region's length behind an obstacle."""
        rng, (width, height) = self._rng, self._size
        night = maybe(rng, 0.35)
        shade, cover, roles = self._placed(layer, night)
        behind = self._background(cover, night, layer.type)
        scene = self._weathered(shade, night) + behind * (1 - cover)
        if maybe(rng, 0.4):  # uneven light
            scene *= np.exp(rng.uniform(0.1, 0.35) * blotches(rng, self._size, (4, 2)))
        label = layer.label.behind(hidden)
        if hidden:
            obstacle = self._obstacle(hidden)
            front = self._background(cover * 0, night, "") if maybe(rng, 0.3) else self._surface()
            front *= scale(rng, 0.3, 1.5)
            if layer.label.closed and hidden > CAMOUFLAGE_FROM and maybe(rng, 0.12):
                front, label = behind, NO_POLE  # a piece of blade that does not show is no open switch
            scene += obstacle * (front - scene)
            roles[obstacle > 0.5] = 0
        length_px = min(length_px, width)
        across_px = int(np.clip(length_px / rng.uniform(2, 4.5), 4, height)) if length_px < width else height
        pixels = photographed(rng, any_weather(rng, scene), (length_px, across_px))
        if length_px < MIN_PIXELS:
            return _unreadable(pixels, roles, night)
        return Crop(pixels, roles, label, night)

    def _blinded(self, crop: Crop) -> Crop:
        rng, seen = self._rng, crop.pixels / np.float32(255)
        if maybe(rng, 0.6):
            picture = rng.uniform(0, 0.1) + seen * rng.uniform(0, 0.015)
        else:
            picture = rng.uniform(0.92, 1.1) + seen * rng.uniform(0, 1)
        pixels = to_bytes(picture + noise(rng, self._size) * scale(rng, 0.001, 0.02))
        return _unreadable(pixels, crop.roles, crop.night)

    def _placed(self, layer: Layer, night: bool) -> tuple[Field, Field, Grey]:
        """The layer's brightness, cover and roles, mirrored and nudged."""
        rng = self._rng
        stored = np.array(layer_files.SIZE)
        # An upright crop is turned level, so its insulators may lie on either side.
        mirror = side(rng), side(rng) if layer.upright or maybe(rng, 0.06) else 1
        step = (
            stored
            / self._size
            / (1 + 2 * layer_files.MARGIN)
            * rng.uniform((0.96, 0.9), (1.05, 1.06))
            * mirror
        )
        linear = np.array([[step[0], rng.normal(0, 0.04)], [rng.normal(0, 0.02), step[1]]])
        warp = self._centred(linear, stored / 2 + rng.normal(0, 1.8, 2))
        warped = self._warped(layer.pixels, warp)
        roles = self._warped(layer.pixels, warp, cv2.INTER_NEAREST)[..., 3].copy()
        channel = int(night if maybe(rng, 0.8) else not night)
        return warped[..., channel] * np.float32(1 / 255), warped[..., 2] * np.float32(1 / 255), roles

    def _weathered(self, shade: Field, night: bool) -> Field:
        """Dirt, cast shadows, and metal that the infrared lamp burns out."""
        rng = self._rng
        if maybe(rng, 0.7):
            grime = self._surface()
            shade = shade * (1 + (grime - float(grime.mean())) * scale(rng, 0.2, 1.3))
        return shade * (scale(rng, 0.55, 2.1) if night else scale(rng, 0.45, 1.4))

    def _background(self, cover: Field, night: bool, switch_type: str) -> Field:
        rng, indoor = self._rng, switch_type == INDOOR
        plain = maybe(rng, 0.7 if indoor else 0.25)
        behind = self._surface()
        if plain:
            behind = rng.uniform(0.25, 0.95) + (behind - 0.5) * rng.uniform(0, 0.12)
        for _ in range(rng.integers(2 if indoor else 3)):
            behind += self._roof_line() * (self._surface() - behind) * (0.4 if indoor else 1)
        # A pole's layer brings its own surroundings. Bare clutter needs more, or busy would mean "a switch".
        depths = (0, 0, 0, 1) if switch_type else (0, 0, 1, 2, 3)
        for _ in range(pick(rng, depths) if self._clutter and not (indoor and plain) else 0):
            shade, hides, _ = self._placed(pick(rng, self._clutter), night)
            behind += (shade - behind * hides) * rng.uniform(0.6, 1)
        if maybe(rng, 0.75 if indoor else 0.15):  # the pole's own shadow on a wall
            linear = np.eye(2) + rng.normal(0, 0.12, (2, 2))
            shadow = self._warped(cover, self._centred(linear, rng.normal(np.array(self._size) / 2, 16)))
            behind *= 1 - blurred(shadow, scale(rng, 0.6, 3)) * rng.uniform(0.2, 0.75)
        if maybe(rng, 0.2):
            behind = blurred(behind, rng.uniform(0.6, 1.8))
        return behind * scale(rng, 0.15, 0.9) if night else behind

    def _roof_line(self) -> Field:
        rng = self._rng
        if maybe(rng, 0.15):
            return self._patch(pick(rng, self._skylines))
        return textures.roof_line(rng, self._size)

    def _obstacle(self, hidden: float) -> Field:
        """A post, a person or something on the lens, across the whole height of the region."""
        rng, (width, height) = self._rng, self._size
        middle = (0.5 + (1 - hidden) * rng.uniform(-0.5, 0.5)) * width
        edge = resized(rng.normal(middle, scale(rng, 0.1, 10), (4, 1)).astype(np.float32), (1, height))
        inside = hidden * width / 2 - np.abs(np.arange(width, dtype=np.float32) - edge)
        return np.asarray((inside / scale(rng, 0.4, 6) + 0.5).clip(0, 1))

    def _surface(self) -> Field:
        return self._patch(pick(self._rng, self._surfaces))

    def _patch(self, sheet: Field) -> Field:
        rng = self._rng
        step = scale(rng, 0.6, 1.6)
        linear = (
            np.array([[side(rng), rng.normal(0, 0.1)], [rng.normal(0, 0.08), rng.uniform(0.55, 1.1)]]) * step
        )
        return self._warped(sheet, self._centred(linear, rng.uniform(0.3, 0.7, 2) * SURFACE_SIZE))

    def _centred(self, linear: np.ndarray, source_centre: np.ndarray) -> np.ndarray:
        return np.column_stack((linear, source_centre - linear @ self._size / 2))

    def _warped(self, source: np.ndarray, warp: np.ndarray, how: int = cv2.INTER_LINEAR) -> np.ndarray:
        flags = how | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(source, warp, self._size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
