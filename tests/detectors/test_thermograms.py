from pathlib import Path

import cv2
import numpy as np
import pytest

from detectors.errors import DetectorError
from detectors.thermal.hot_spots import hot_spots
from detectors.thermal.palettes import PALETTES, heat_of, painted
from detectors.thermal.thermograms import Scale, decode, load, without_stuck_pixels
from tests.support import thermal
from tests.support.thermal import counts, encoded, false_colour, flir_jpeg, spotted

CELSIUS = spotted((40, 30, 50), (120, 80, 20))
SCALE = Scale(thermal.KELVIN_PER_COUNT)


def centres(picture, least_rise=4):
    boxes = [spot.box for spot in hot_spots(picture.levels, picture.size, least_rise)]
    return np.array([((x0 + x1) / 2, (y0 + y1) / 2) for x0, y0, x1, y1 in boxes])


def test_a_flir_jpeg_gives_its_temperatures_and_boxes_in_the_visible_pictures_pixels():
    picture = decode(flir_jpeg(CELSIUS))
    assert (picture.lack, picture.size, picture.air_c) == (None, (320, 240), 12)
    assert picture.levels == pytest.approx(CELSIUS, abs=0.05)
    assert centres(picture) == pytest.approx(np.array([(81, 61), (241, 161)]), abs=2)
    assert picture.within((230, 150, 250, 170)).max() == pytest.approx(40, abs=0.05)


def test_the_temperatures_turn_with_a_picture_that_was_taken_on_its_side():
    picture = decode(flir_jpeg(CELSIUS, orientation=6))
    assert picture.size == (240, 320)
    assert picture.levels == pytest.approx(np.rot90(CELSIUS, -1), abs=0.05)


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
def test_counts_are_degrees_only_with_a_scale_that_makes_sense(form):
    data = encoded(counts(CELSIUS), form)
    assert decode(data, SCALE).levels == pytest.approx(CELSIUS, abs=0.01)
    assert "no stated scale" in decode(data).lack
    assert "check the kelvin per count" in decode(data, Scale(0.001)).lack
    assert centres(decode(data))[0] == pytest.approx((40.5, 30.5), abs=1)


def test_a_tiff_of_degrees_may_have_holes():
    holed = CELSIUS.astype(np.float32)
    holed[0, 0] = np.nan
    assert decode(encoded(holed, "TIFF"), Scale(1, 0)).levels == pytest.approx(CELSIUS, abs=0.01)


NOISY = CELSIUS + np.random.default_rng(0).normal(0, 0.3, CELSIUS.shape)
PLAIN = encoded(false_colour(CELSIUS), "JPEG")


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (PLAIN, "false-colour"),
        (thermal.dji_jpeg(CELSIUS), "radiometric JPEG by DJI"),
        (thermal.dji_jpeg(CELSIUS)[:-20], "radiometric JPEG by DJI"),
        (PLAIN + counts(CELSIUS).tobytes(), "radiometric JPEG by an unknown maker"),
        (
            thermal.with_segments(PLAIN, 0xE1, [b"FLIR\0\1\0\0" + bytes(99)]),
            "FLIR radiometric JPEG is damaged",
        ),
        (flir_jpeg(NOISY, byte_order=">"), "FLIR radiometric JPEG is damaged"),
    ],
    ids=["plain", "DJI", "DJI cut short", "counts after the end", "empty FLIR", "swapped FLIR"],
)
def test_what_gives_no_degrees_says_why_and_still_shows_its_hot_spots(data, named):
    picture = decode(data, SCALE)
    assert named in picture.lack
    assert centres(picture)[0] / picture.size == pytest.approx((0.25, 0.25), abs=0.02)


def test_another_makers_format_is_named_and_a_broken_file_is_refused():
    with pytest.raises(DetectorError, match="Fluke IS2 is a radiometric format"):
        load(Path("IR_0001.IS2"))
    for data in (b"", PLAIN[:-300], flir_jpeg(CELSIUS)[:5000]):
        with pytest.raises(DetectorError, match="not a whole picture"):
            decode(data)


@pytest.mark.parametrize("palette", PALETTES)
def test_every_palette_is_undone_after_jpeg(palette):
    celsius = thermal.switch_celsius(np.random.default_rng(0), B=20) + np.linspace(0, 15, 240)[:, None]
    heat = heat_of(decode(encoded(false_colour(celsius, palette), "JPEG", quality=90)).colours)
    assert np.corrcoef(heat.ravel(), celsius.ravel())[0, 1] > 0.8


def test_a_warm_contact_comes_before_all_that_merely_stands_out_against_the_sky():
    celsius = thermal.switch_celsius(np.random.default_rng(0), B=8)
    x0, y0, x1, y1 = thermal.contact_regions()["B"]
    x, y = centres(decode(encoded(false_colour(celsius), "JPEG")))[0] / thermal.SIZE
    assert x0 < x < x1 and y0 < y < y1


def test_noise_on_an_even_wall_is_no_hot_spot():
    wall = np.random.default_rng(0).normal(20, 0.1, (120, 160)).astype(np.float32)
    assert hot_spots(wall, (160, 120), 1) == hot_spots(np.zeros((1, 1), np.float32), (1, 1), 1) == []


def test_the_cameras_lettering_and_colour_bar_are_no_hot_spots():
    picture = painted((spotted((150, 120, 150), size=(320, 240)) + 40).astype(np.uint8))
    cv2.putText(picture, "Max 87.5", (6, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 2)
    picture[30:210, 300:312] = painted(np.linspace(255, 0, 180).astype(np.uint8)[:, None])
    assert centres(decode(encoded(picture, "JPEG", quality=90))) == pytest.approx(
        np.array([(150, 120)]), abs=2
    )


def test_a_stuck_pixel_goes_and_a_sharp_hot_spot_stays():
    point = np.zeros((40, 40), np.float32)
    point[10, 10] = 100
    celsius = 20 + cv2.GaussianBlur(point, (0, 0), 0.5)
    peak, celsius[30, 30] = celsius.max(), 300
    mended = without_stuck_pixels(celsius)
    assert (mended[10, 10], mended[30, 30]) == (peak, 20)
