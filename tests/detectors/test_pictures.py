import struct
import zlib

import cv2
import numpy as np
import pytest

from detectors.errors import DetectorError
from detectors.runtime.pictures import decode_grey, load_grey

RAMP = np.tile(np.arange(0, 240, 2, dtype=np.uint8), (40, 1))


def encoded(suffix, picture=RAMP):
    return cv2.imencode(suffix, picture)[1].tobytes()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif", ".webp"])
def test_a_colour_picture_comes_back_grey(suffix):
    grey = decode_grey(encoded(suffix, np.dstack([RAMP] * 3)))
    assert grey.dtype == np.uint8
    np.testing.assert_allclose(grey, RAMP, atol=3)


def test_sixteen_bits_are_scaled_and_not_clipped():
    np.testing.assert_array_equal(decode_grey(encoded(".png", RAMP.astype(np.uint16) * 256)), RAMP)


@pytest.mark.parametrize("data", [b"", b"<html>login</html>", encoded(".jpg")[:-150], encoded(".png")[:60]])
def test_anything_but_a_whole_picture_is_refused(data):
    with pytest.raises(DetectorError, match="not a whole picture"):
        decode_grey(data)


@pytest.mark.parametrize("side", [9000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    png = encoded(".png")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(DetectorError, match="megapixels"):
        decode_grey(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_errors_name_the_file(tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    for name in ("notes.jpg", "missing.jpg"):
        with pytest.raises(DetectorError, match=name):
            load_grey(tmp_path / name)
