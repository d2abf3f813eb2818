"""False colour: paints heat in a palette, and gets it back. Heat is a grey picture, white for hot."""

from functools import cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.fitting import Pixels

# Evenly spaced stops, from cold to hot.
BRIGHTENING = {
    "iron": "000000 20008c 91009d cc2181 e8500a f88c00 fec800 fff060 ffffff",
    "white-hot": "000000 ffffff",
    "glow": "000000 a00000 ff6400 ffdc28 ffffff",
}
RAINBOWS = {
    "lava": "000000 1c3c96 00828c 9a3c78 e62828 ff9600 ffe650 ffffff",
    "arctic": "0a0a50 0000e6 2896ff 787878 dc7800 ffc800 ffffc8",
    "jet": "000080 0000ff 0080ff 00ffff 80ff80 ffff00 ff8000 ff0000 800000",
    "turbo": "30123b 434eba 4685fa 2ab9ee 1ae4b6 55fa76 a1fd3d d7e535 faba39 fb8122 e5470b bc2002 7a0403",
    "spectrum": "0000ff 00ffff 00ff00 ffff00 ff0000",
    "violet-spectrum": "aa00ff 0000ff 00ff00 ffff00 ff8000 ff0000",
    "rain": "010349 00297b 004ab3 0171df 0a919e 71bc16 d4d702 f3ca09 ff9b19 fc2d38 f62d5a fe9087 ffe7cd",
    "contrast": "000000 a300a2 9100ca 00119f 00aad2 00a280 206500 adc200 b78700 7d0202 bd2222 e47574 fcf8f7",
    "full-spectrum": "000000 0000ff 00ffff 00ff00 ffff00 ff0000 ff00ff ffffff",
}
PALETTES = {**BRIGHTENING, **RAINBOWS, "black-hot": "ffffff 000000"}

SAMPLE = (96, 72)
COLOUR_STEP = 8  # of the table from colour to heat
RAINBOW_HANDICAP = 1.25  # a part of a rainbow may look like another palette
GREY_WITHIN = 6
BLACK_HOT_DOUBT = 0.25  # white-hot is far commoner


@cache
def _colours(palette: str) -> Pixels:
    """256 rows of red, green, blue."""
    stops = np.array([list(bytes.fromhex(stop)) for stop in PALETTES[palette].split()])
    places = np.linspace(0, 255, len(stops))
    return np.column_stack([np.interp(range(256), places, channel) for channel in stops.T]).astype(np.uint8)


def painted(heat: Pixels, palette: str = "iron") -> Pixels:
    return cast(Pixels, cv2.applyColorMap(heat, _colours(palette)[:, None]))


def unpainted(picture: Pixels) -> Pixels:
    """The heat of an RGB picture, on no scale. Grey is taken as white-hot.

    Most palettes brighten with heat, and JPEG keeps brightness sharper than colour, so brightness is the
    answer whenever it alone predicts the colour. If not, the rainbow that fits best is undone.
    """
    grey = cast(Pixels, cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
    if _is_grey(picture):
        return grey
    sample = _sample(picture)
    cells = tuple((sample // COLOUR_STEP).T)
    levels = _sample(grey)[:, 0] // COLOUR_STEP
    weights = np.bincount(levels)[levels] ** -0.75  # so that a wide, even sky does not decide alone
    misfits = {name: weights @ _inverse(name)[1][cells] for name in RAINBOWS}
    best = min(misfits, key=lambda name: misfits[name])
    if weights @ _misfits_of_brightness(sample, levels) <= RAINBOW_HANDICAP * misfits[best]:
        return grey
    red, green, blue = np.moveaxis(picture // COLOUR_STEP, 2, 0)
    # At a sharp edge JPEG mixes two colours into a third, which stands for quite another heat.
    return cast(Pixels, cv2.medianBlur(_inverse(best)[0][red, green, blue], 3))


def heat_of(picture: Pixels) -> Pixels:
    """What a model is shown. A grey picture that seems to be black-hot is inverted."""
    if picture.ndim == 2:
        return picture
    heat = unpainted(picture)
    return ~heat if _is_grey(picture) and _seems_black_hot(heat) else heat


def _seems_black_hot(grey: Pixels) -> bool:
    """Wires and steelwork are warmer than what lies behind them, and the sky is coldest overhead."""
    small = cv2.resize(grey, (128, 96), interpolation=cv2.INTER_AREA)
    detail = small.astype(np.float32) - cv2.medianBlur(small, 15)
    thin_and_bright = (detail**3).sum() / (np.abs(detail**3).sum() + 1)
    brighter_below = (small[48:].mean() - small[:48].mean()) / (2 * small.std() + 1)
    return bool(thin_and_bright + brighter_below < -BLACK_HOT_DOUBT)


def _sample(picture: Pixels) -> Pixels:
    spread = cv2.resize(picture, SAMPLE, interpolation=cv2.INTER_NEAREST)
    return cast(Pixels, spread.reshape(SAMPLE[0] * SAMPLE[1], -1))


def _is_grey(picture: Pixels) -> bool:
    return bool(np.ptp(_sample(picture), axis=1).mean() < GREY_WITHIN)


def _misfits_of_brightness(colours: Pixels, levels: Pixels) -> NDArray[np.floating]:
    """How far each colour lies from the mean of those that are as bright."""
    counts = np.bincount(levels).clip(1)
    means = np.column_stack([np.bincount(levels, channel) / counts for channel in colours.T])
    return np.asarray(np.linalg.norm(colours - means[levels], axis=1))


@cache
def _inverse(palette: str) -> tuple[Pixels, NDArray[np.float32]]:
    """For each cell of the colour cube, the nearest heat in the palette, and how far off its colour is."""
    side = 256 // COLOUR_STEP
    cells = (np.indices((side,) * 3, np.float32).reshape(3, -1).T + 0.5) * COLOUR_STEP
    colours = _colours(palette)[1::2].astype(np.float32)
    nearest = ((colours**2).sum(axis=1) - cells @ (2 * colours.T)).argmin(axis=1)
    distance = np.linalg.norm(cells - colours[nearest], axis=1)
    return (2 * nearest + 1).astype(np.uint8).reshape((side,) * 3), distance.reshape((side,) * 3)
