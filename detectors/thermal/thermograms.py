"""Reads an infrared picture, with its temperatures if it has any."""

from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, cast

import cv2
import flyr
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile

from detectors.errors import DetectorError
from detectors.runtime.boxes import Box, Region, Size, in_pixels
from detectors.runtime.fitting import Pixels, resized
from detectors.runtime.pictures import SUFFIXES as PLAIN_SUFFIXES
from detectors.runtime.pictures import decode_upright, load_file
from detectors.thermal.overlays import without_overlays
from detectors.thermal.palettes import heat_of, unpainted

Levels = NDArray[np.float32]

ZERO_C = 273.15
COLDEST_C, HOTTEST_C = -100, 3000  # a picture whose median lies outside was read with the wrong scale
MAX_GRAIN_K = 5  # between neighbouring pixels, as a median; more means that the bytes were misread
MIN_RAW_BYTES = 9600  # 80x60 counts
JPEG_END = b"\xff\xd9"
PRIVATE_SEGMENTS = {f"APP{number}" for number in range(3, 11)}
OTHER_FORMATS = {
    ".bmt": "Testo BMT",
    ".csq": "FLIR CSQ",
    ".fff": "FLIR FFF",
    ".irb": "InfraTec IRB",
    ".irg": "InfiRay IRG",
    ".is2": "Fluke IS2",
    ".seq": "FLIR SEQ",
}
SUFFIXES = {*PLAIN_SUFFIXES, *OTHER_FORMATS}
EXPORT = "export it as a 16-bit TIFF with the maker's tool"


class Scale(NamedTuple):
    kelvin_per_count: float
    offset_c: float = -ZERO_C


@dataclass(frozen=True, slots=True)
class Thermogram:
    kind: str  # flir, counts or false-colour
    levels: Levels  # at the sensor's resolution: in °C, unless `lack` is set
    size: Size  # of the picture as a viewer shows it. Boxes are in these pixels
    lack: str | None = None  # why it has no temperatures
    air_c: float | None = None  # as the camera was set
    colours: Pixels | None = None  # of a false-colour picture

    @property
    def heat(self) -> Pixels:
        """What a model is shown. A hot spot burns out, so that it does not darken all else."""
        if self.colours is not None:
            return heat_of(self.colours)
        cold, warm = np.percentile(self.levels[::2, ::2], (1, 99))
        shares = (self.levels - cold) / max(warm - cold, 1e-3) * 0.85
        return resized((shares.clip(0, 1) * 255).astype(np.uint8), self.size)

    def inverted(self) -> "Thermogram":
        """For a black-hot palette. Counts and temperatures have none."""
        return self if self.colours is None else replace(self, levels=255 - self.levels)

    def within(self, box: Box) -> Levels:
        """Every pixel of the sensor that the box touches."""
        x0, y0, x1, y1 = np.array(box) * np.tile(np.divide(self.levels.shape[::-1], self.size), 2)
        x, y = min(int(x0), self.levels.shape[1] - 1), min(int(y0), self.levels.shape[0] - 1)
        return self.levels[y : max(int(np.ceil(y1)), y + 1), x : max(int(np.ceil(x1)), x + 1)]

    def box_of(self, region: Region) -> Box:
        return in_pixels(region, self.size)


def load(path: Path, scale: Scale | None = None) -> Thermogram:
    if name := OTHER_FORMATS.get(path.suffix.lower()):
        raise DetectorError(f"{path}: {name} is a radiometric format that cannot be read; {EXPORT}")
    return load_file(path, lambda data: decode(data, scale))


def decode(data: bytes, scale: Scale | None = None) -> Thermogram:
    jpeg = _as_jpeg(data)
    lack = "a false-colour picture holds no temperatures"
    if jpeg and any(segment.startswith(b"FLIR\0") for _, segment in jpeg.applist):
        if thermogram := _of_flir(data, jpeg, decode_upright(data).size):
            return thermogram
        lack = f"this FLIR radiometric JPEG is damaged, or of a kind that cannot be read; {EXPORT}"
    elif jpeg and _hides_counts(jpeg, data):
        maker = "".join(filter(str.isprintable, str(jpeg.getexif().get(ExifTags.Base.Make, "")))).strip()
        lack = f"this radiometric JPEG by {maker[:40] or 'an unknown maker'} cannot be read; {EXPORT}"
        data += JPEG_END  # a DJI file may stop short of its last pixels
    picture = decode_upright(data)
    if picture.mode.startswith(("I", "F")):
        return of_counts(np.asarray(picture), scale)
    colours = np.array(picture.convert("RGB"))
    heat = without_overlays(unpainted(colours), colours)
    return Thermogram("false-colour", heat.astype(np.float32), picture.size, lack, None, colours)


def of_counts(counts: NDArray[np.number], scale: Scale | None) -> Thermogram:
    levels, size = _filled(counts), (counts.shape[1], counts.shape[0])
    if scale is None:
        return Thermogram(
            "counts", levels, size, "its counts have no stated scale; give the kelvin per count"
        )
    celsius = levels * scale.kelvin_per_count + scale.offset_c
    if not COLDEST_C < (typical := float(np.median(celsius[::4, ::4]))) < HOTTEST_C:
        lack = f"the stated scale makes it {typical:.0f} °C; check the kelvin per count and the offset"
        return Thermogram("counts", levels, size, lack)
    return Thermogram("counts", celsius, size)


def without_stuck_pixels(celsius: Levels) -> Levels:
    """A lens spreads real heat over the next pixels too. A faulty pixel stands alone, and for good."""
    ring = np.ones((3, 3), np.uint8)
    ring[1, 1] = 0
    beside, around = cv2.dilate(celsius, ring), cv2.medianBlur(celsius, 5)
    return cast(Levels, np.where(celsius - beside > 10 * (beside - around) + 3, beside, celsius))


def _as_jpeg(data: bytes) -> JpegImageFile | None:
    """Only its headers are read."""
    try:
        return JpegImageFile(BytesIO(data))
    except (OSError, SyntaxError, ValueError):
        return None


def _of_flir(data: bytes, stored: Image.Image, size: Size) -> Thermogram | None:
    try:
        with np.errstate(all="ignore"):  # a sky colder than the calibration gives no number
            unpacked = flyr.unpack(BytesIO(data))
            celsius = _filled(unpacked.celsius)
    except Exception:  # flyr has no errors of its own, and lets any that a damaged file causes through
        return None
    if not COLDEST_C < np.median(celsius) < HOTTEST_C or np.median(np.abs(np.diff(celsius))) > MAX_GRAIN_K:
        return None
    sensor = Image.fromarray(celsius)
    sensor.getexif()[ExifTags.Base.Orientation] = stored.getexif().get(ExifTags.Base.Orientation, 1)
    sensor = ImageOps.exif_transpose(sensor)
    if abs(sensor.width * size[1] / (sensor.height * size[0]) - 1) > 0.05:  # it shows something else
        size = sensor.size
    air_c = round(unpacked.metadata["atmospheric_temperature"] - ZERO_C, 2)
    return Thermogram("flir", np.array(sensor), size, air_c=air_c)


def _hides_counts(stored: JpegImageFile, data: bytes) -> bool:
    """Other makers put them in segments of their own, or after the picture's end."""
    private = sum(len(segment) for name, segment in stored.applist if name in PRIVATE_SEGMENTS)
    after_headers = 2 + sum(len(segment) + 4 for _, segment in stored.applist)
    trailing = data[after_headers:].partition(JPEG_END)[2]
    return private >= MIN_RAW_BYTES or (len(trailing) >= MIN_RAW_BYTES and "mp" not in stored.info)


def _filled(values: NDArray[np.number]) -> Levels:
    """What is not a number counts as the coldest."""
    levels = values.astype(np.float32)
    known = np.isfinite(levels)
    if not known.any():
        raise DetectorError("no pixel holds a number; export it again")
    return cast(Levels, np.where(known, levels, levels[known].min()))
