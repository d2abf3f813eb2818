"""Runs any box-finding model on whole pictures."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import ValidationError

from detectors.errors import DetectorError
from detectors.runtime.backends import Model
from detectors.runtime.card import Card
from detectors.runtime.detection import Detection
from detectors.runtime.devices import Device
from detectors.runtime.fitting import Pixels, size_of
from detectors.runtime.merging import Floats, Merger
from detectors.thermal.palettes import heat_of

WEIGHTS = Path(__file__).parents[1] / "weights"
SHIPPED = ("emb-yolo", "infrared")
WRONG = f"not a model that finds boxes; give {', '.join(SHIPPED)} or a file from `bladewatch train`"
MAX_BATCH = 32
TILE_OVERLAP = 1 / 3  # anything longer than this share of a tile is left to the look at the whole picture
CUT_PX = 4  # a box this near to a tile's inner edge may show only a part


class Piece(NamedTuple):
    """A whole picture, or a tile of it."""

    picture: int
    pixels: Pixels
    corner: tuple[int, int]
    scales: tuple[float, ...]


def model_path(model: str | Path) -> Path:
    return WEIGHTS / f"{model}.onnx" if model in SHIPPED else Path(model)


class Finder:
    def __init__(
        self, model: str | Path = "emb-yolo", threads: int = 1, device: Device | str = "cpu"
    ) -> None:
        path = model_path(model)
        opened = Model(path, threads, device, WRONG)
        try:
            self.card = Card(**opened.facts)
        except ValidationError as error:
            raise DetectorError(f"{path}: {WRONG}") from error
        self.backend, self.sha256 = opened.backend, opened.sha256
        self.name = f"{self.card.network}-{self.sha256[:6]}"
        self.size, self.classes = self.card.size, self.card.classes
        self._merger = Merger(self.classes, self.card.thresholds.overlap)

    def find(
        self, pictures: Sequence[Pixels], min_score: float | None = None, tile: bool = False
    ) -> list[list[Detection]]:
        """The best first. With `tile`, a large picture is also searched piece by piece at its own size."""
        if self.card.heat:
            pictures = [heat_of(picture) for picture in pictures]
        alike: dict[object, list[Piece]] = defaultdict(list)
        for piece in self._pieces(pictures, tile):
            alike[piece.pixels.shape, piece.scales].append(piece)
        candidates: list[list[tuple[Floats, Floats]]] = [[] for _ in pictures]
        for pieces in alike.values():
            for start in range(0, len(pieces), MAX_BATCH):
                for piece, boxes, scores in self._search(pieces[start : start + MAX_BATCH]):
                    candidates[piece.picture].append(_placed(piece, pictures[piece.picture], boxes, scores))
        least = self.card.min_score if min_score is None else min_score
        joined = (map(np.concatenate, zip(*found, strict=True)) for found in candidates)
        merged = (self._merger.merge(boxes, scores, least) for boxes, scores in joined)
        return [[one for one in found if self.card.reports(one, min_score)] for found in merged]

    def _pieces(self, pictures: Sequence[Pixels], tile: bool) -> Iterator[Piece]:
        width, height = self.size
        for index, picture in enumerate(pictures):
            yield Piece(index, picture, (0, 0), self.card.scales)
            corners = list(product(*map(_starts, size_of(picture), self.size))) if tile else []
            if len(corners) > 1:
                yield from (
                    Piece(index, picture[y : y + height, x : x + width], (x, y), (1,)) for x, y in corners
                )

    def _search(self, pieces: Sequence[Piece]) -> Iterator[tuple[Piece, Floats, Floats]]:
        size = size_of(pieces[0].pixels)
        layouts = self.card.layouts(size, pieces[0].scales)
        looks = self.backend.look([piece.pixels for piece in pieces], self.card.channels, layouts)
        for layout, (boxes, scores) in zip(layouts, looks, strict=True):
            yield from zip(pieces, boxes * np.tile(np.divide(size, layout.size), 2), scores, strict=True)


def _starts(length: int, tile: int) -> list[int]:
    spare = max(length - tile, 0)
    return [round(at) for at in np.linspace(0, spare, math.ceil(spare / (tile * (1 - TILE_OVERLAP))) + 1)]


def _placed(piece: Piece, whole: Pixels, boxes: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """In the whole picture's pixels, less the boxes that a tile's edge cuts: half a pole can look open."""
    if piece.pixels is whole:
        return boxes.clip(0, size_of(whole) * 2), scores
    low, high = np.array(piece.corner), np.add(piece.corner, size_of(piece.pixels))
    boxes = (boxes + np.tile(low, 2)).clip(0, size_of(whole) * 2)
    cut = (boxes[:, :2] < low + CUT_PX) & (low > 0) | (boxes[:, 2:] > high - CUT_PX) & (high < size_of(whole))
    return boxes[~cut.any(axis=1)], scores[~cut.any(axis=1)]
