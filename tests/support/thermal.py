"""Infrared pictures for tests: a rendered switch whose contacts warm, and the files that cameras write."""

import struct
from functools import cache
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from detectors.synthetic.camera import Camera
from detectors.synthetic.solids import ROLE, Role, join
from detectors.synthetic.switch import Switch
from detectors.synthetic.thermal.drawing import draw
from detectors.synthetic.thermal.equipment import Piece
from detectors.synthetic.thermal.scenes import Scene, any_scene
from detectors.thermal.palettes import painted

SIZE = (320, 240)
SKY_C, AIR_C, IDLE_RISE_K = -15, 20, 3
KELVIN_PER_COUNT = 0.01
PLANCK = {"r1": 14000, "b": 1390, "f": 1, "o": -5000, "r2": 0.02}


@cache
def _switch():
    rng = np.random.default_rng(3)
    switch = Switch.random(rng, "centre-break")
    poles = [switch.pole_at(index, 0) for index in range(3)]
    contacts = [Piece(name, pole[pole[:, ROLE] == Role.TIP]) for name, pole in zip("ABC", poles, strict=True)]
    rest = join(*(pole[pole[:, ROLE] != Role.TIP] for pole in poles))
    return draw(rng, Scene(contacts, rest, Camera.aimed((0, 0, -0.3), 40, 20, 9), 0.17), SIZE)


def contact_regions():
    return {one.label: np.divide(one.box, SIZE * 2).tolist() for one in _switch().boxes}


def switch_celsius(rng, **rises_k):
    """Each named pole's contact is that much warmer than the idle ones."""
    drawing = _switch()
    rise = np.zeros(SIZE[::-1])
    for pole, box, _ in drawing.boxes:
        x0, y0, x1, y1 = map(round, box)
        rise[y0:y1, x0:x1] = IDLE_RISE_K + rises_k.get(pole, 0)
    return _captured(rng, drawing, rise)


def equipment_celsius(rng, label):
    """The first rendered scene that shows three of these clearly and nothing else, and their boxes."""
    drawing = _three_of(label)
    return _captured(rng, drawing, drawing.shade / 255 * 4), [one.box for one in drawing.boxes]


@cache
def _three_of(label):
    rng = np.random.default_rng(0)
    while True:
        scene = any_scene(rng)
        if [piece.label for piece in scene.pieces] == [label] * 3:
            drawing = draw(rng, scene, SIZE)
            boxes = sorted(one.box for one in drawing.boxes if not one.ignored)
            if len(boxes) == 3 and boxes[0][2] < boxes[1][0] < boxes[1][2] < boxes[2][0]:
                return drawing


def _captured(rng, drawing, rise):
    scene = SKY_C + drawing.cover / 255 * (AIR_C - SKY_C + rise)
    return cv2.GaussianBlur(scene, (0, 0), 0.6) + rng.normal(0, 0.08, scene.shape)


def spotted(*spots, size=(160, 120)):
    """An even 20 °C, with a warm spot at each x, y and rise."""
    y, x = np.indices(size[::-1])
    return AIR_C + sum(rise * np.exp(-((x - cx) ** 2 + (y - cy) ** 2) / 18) for cx, cy, rise in spots) + 0 * x


def counts(celsius):
    return np.rint((celsius + 273.15) / KELVIN_PER_COUNT).astype(np.uint16)


def encoded(pixels, form, **options):
    file = BytesIO()
    Image.fromarray(pixels).save(file, form, **options)
    return file.getvalue()


def false_colour(celsius, palette="iron"):
    return painted(cv2.normalize(celsius, None, 0, 255, cv2.NORM_MINMAX).astype(np.uint8), palette)


def with_segments(jpeg, marker, payloads):
    segments = (bytes((0xFF, marker)) + struct.pack(">H", len(one) + 2) + one for one in payloads)
    return jpeg[:2] + b"".join(segments) + jpeg[2:]


def flir_jpeg(celsius, air_c=12, orientation=1, byte_order="<"):
    """Of a black body, at no distance. Its visible picture is twice the sensor's size, as is usual."""
    height, width = celsius.shape
    r1, b, f, o, r2 = PLANCK.values()
    raw = np.rint(r1 / (r2 * (np.exp(b / (celsius + 273.15)) - f)) - o).astype(f"{byte_order}u2")
    frame = struct.pack("<3H26x", 2, width, height) + raw.tobytes()
    info = bytearray(1000)
    struct.pack_into("<6f4xf", info, 32, 1, 0, 293.15, air_c + 273.15, 293.15, 1, 0.5)
    struct.pack_into("<3f", info, 88, r1, b, f)
    struct.pack_into("<5f", info, 112, 0.006569, 0.01262, -0.002276, -0.00667, 1.9)
    struct.pack_into("<if", info, 776, o, r2)
    entry = struct.Struct(">H10x2I12x")
    records = struct.pack(">4s16x3I32x", b"FFF\0", 100, 64, 4)
    records += entry.pack(32, 192, len(info)) + entry.pack(1, 192 + len(info), len(frame)) + bytes(64)
    records += info + frame
    chunks = [records[start : start + 60000] for start in range(0, len(records), 60000)]
    exif = Image.Exif()
    exif[0x112] = orientation
    visible = encoded(cv2.resize(false_colour(celsius), None, fx=2, fy=2), "JPEG", exif=exif)
    heads = (b"FLIR\0\1" + bytes((number, len(chunks) - 1)) for number in range(len(chunks)))
    return with_segments(visible, 0xE1, map(bytes.__add__, heads, chunks))


def dji_jpeg(celsius):
    exif = Image.Exif()
    exif[0x10F] = "DJI"
    return with_segments(encoded(false_colour(celsius), "JPEG", exif=exif), 0xE3, [counts(celsius).tobytes()])
