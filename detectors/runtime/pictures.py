"""Reads picture files as arrays, the right way up."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image, ImageOps

from detectors.errors import DetectorError
from detectors.runtime.crops import Grey
from detectors.runtime.fitting import Pixels, with_channels

T = TypeVar("T")

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
MAX_BYTES = 64_000_000
MAX_PIXELS = 64_000_000  # checked in the header, before anything is decoded
TOO_LARGE = f"over {MAX_BYTES // 10**6} MB or {MAX_PIXELS // 10**6} megapixels; use a smaller picture"


def load_grey(path: Path) -> Grey:
    return load_picture(path, 1)


def decode_grey(data: bytes) -> Grey:
    return _decode(data, 1)


def load_picture(path: Path, channels: int) -> Pixels:
    """Grey, or RGB."""
    return load_file(path, lambda data: _decode(data, channels))


def load_file(path: Path, decode: Callable[[bytes], T]) -> T:
    try:
        with path.open("rb") as file:
            return decode(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise DetectorError(f"{path}: {error.strerror}") from error
    except DetectorError as error:
        raise DetectorError(f"{path}: {error}") from error


def _decode(data: bytes, channels: int) -> Pixels:
    picture = decode_upright(data)
    if picture.mode.startswith("I;16"):  # Pillow's own conversion clips these to white
        return with_channels(np.asarray(np.asarray(picture) >> 8, np.uint8), channels)
    return np.array(picture.convert("L" if channels == 1 else "RGB"))


def decode_upright(data: bytes) -> Image.Image:
    """Refuses a file that is cut short, since its missing part would pass for a clear gap."""
    try:
        stored = Image.open(BytesIO(data), formats=FORMATS)
        if len(data) > MAX_BYTES or stored.width * stored.height > MAX_PIXELS:
            raise DetectorError(TOO_LARGE)
        return ImageOps.exif_transpose(stored)
    except Image.DecompressionBombError as error:
        raise DetectorError(TOO_LARGE) from error
    except (OSError, SyntaxError, ValueError) as error:
        raise DetectorError(f"not a whole picture; give one of {', '.join(FORMATS)}") from error
