"""Writes thermograms with a box around each piece of equipment."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2

from detectors.errors import DetectorError
from detectors.runtime.boxes import Size
from detectors.synthetic.chance import Rng, pick
from detectors.synthetic.stills import write_coco
from detectors.synthetic.thermal.drawing import Boxed, draw
from detectors.synthetic.thermal.equipment import LABELS
from detectors.synthetic.thermal.heat import Surroundings
from detectors.synthetic.thermal.scenes import any_scene, backdrop
from detectors.thermal.palettes import PALETTES, painted

SCENES_TO_A_BACKDROP = 8


def write_thermograms(
    rng: Rng, folder: Path, numbers: Iterable[int], size: Size, *, uses: int = 1, palette: str | None = None
) -> None:
    """JPEGs, and annotations.json in COCO's form. Each scene is used with new heat and a new background."""
    if palette is not None and palette not in PALETTES:
        raise DetectorError(f'--palette: no palette "{palette}"; use one of: {", ".join(PALETTES)}')

    def frames() -> Iterator[tuple[str, Size, list[Boxed]]]:
        surroundings = Surroundings(size)
        for done, number in enumerate(numbers):
            if done % (SCENES_TO_A_BACKDROP * uses) == 0:
                surroundings.restock(rng, draw(rng, backdrop(rng), size))
            if done % uses == 0:
                drawing = draw(rng, any_scene(rng), size)
            picture = painted(surroundings.thermogram(rng, drawing), palette or pick(rng, list(PALETTES)))
            name = f"{number:06}.jpg"
            quality = (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(75, 96)))
            cv2.imwrite(str(folder / name), cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), quality)
            yield name, size, drawing.boxes

    write_coco(folder, LABELS, frames())
