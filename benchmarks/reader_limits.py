"""Finds where the reader stops answering: python benchmarks/reader_limits.py [--data DATA] [--model ONNX]

Rendered whole frames, which training never sees, are spoilt step by step. DATA, if given, holds
poles/, real labelled crops, which are covered and shrunk in the same way. Needs the synth extra.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from daemon.cameras.corroboration import corroborated
from detectors.runtime.crops import WHOLE, Grey, cut
from detectors.runtime.limits import within_limits
from detectors.runtime.pictures import load_grey
from detectors.runtime.reader import Reader
from detectors.synthetic.camera import Camera
from detectors.synthetic.chance import Rng, side
from detectors.synthetic.placement import framed
from detectors.synthetic.poles import TYPES
from detectors.synthetic.sensor import noise, to_bytes
from detectors.synthetic.switch import Switch
from detectors.synthetic.textures import resized, surface
from detectors.synthetic.yard import Pose, Yard
from detectors.training.labelled import load_examples

SEED = 2027
FRAME = (640, 360)
ENDS = {"closed": 0, "open": 1}
LEVEL_TYPES = ("centre-break", "double-break", "vertical-break", "single-arm-horizontal")
GAPS = (0, 0.05, 0.1, 0.15, 0.2, 0.25)  # of the travel

Labelled = tuple[str, Grey]  # the true position, and the region at the camera's own resolution


def regions(rng: Rng, yard: Yard, travel: float, poles: Iterable[int] = range(3)) -> list[Grey]:
    frame = cv2.cvtColor(yard.draw(Pose(((travel,) * 3,))), cv2.COLOR_RGB2GRAY)
    grey = to_bytes(frame / 255 + noise(rng, FRAME) * 0.008)
    boxes = [np.array(yard.view.fractions(yard.view.region(yard.switches[0], pole))) for pole in poles]
    return [
        grey[y0:y1, x0:x1] for x0, y0, x1, y1 in (np.array(boxes) * np.tile(FRAME, 2)).round().astype(int)
    ]


def verdicts(reader: Reader, pictures: Iterable[Grey]) -> list[str]:
    return [reader.read_picture(picture).position for picture in pictures]


def row(reader: Reader, step: str, cases: Sequence[Labelled]) -> None:
    """Each pole alone, and then each three in a row as one switch."""
    truths, given = [truth for truth, _ in cases], [reader.read_picture(picture) for _, picture in cases]
    print(f"  {step:>8}  poles", tally(zip(truths, (reading.position for reading in given), strict=True)))
    switches = []
    for first in (first for first in range(0, len(cases) - 2, 3) if len({*truths[first : first + 3]}) == 1):
        poles = zip(corroborated(given[first : first + 3]), cases[first : first + 3], strict=True)
        said = {within_limits(reading, max(picture.shape)).position for reading, (_, picture) in poles}
        switches.append((truths[first], said.pop() if len(said) == 1 else "unknown"))
    if switches:
        print(" " * 11, "in threes", tally(switches))
    beside = replace(given[0], position="open", scores={"open": 1.0})
    left_behind = [
        within_limits(corroborated([reading, beside, beside])[0], max(picture.shape)).position
        for reading, (truth, picture) in zip(given, cases, strict=True)
        if truth == "closed"
    ]
    print(" " * 11, f"closed beside two open ones: false open {left_behind.count('open')}")


def tally(answers: Iterable[tuple[str, str]]) -> str:
    counts = Counter(
        "right" if verdict == truth else f"false {verdict}" if verdict != "unknown" else verdict
        for truth, verdict in answers
    )
    kinds = ("right", "unknown", "false intermediate", "false closed", "false open")
    return f"of {counts.total()}: " + ", ".join(f"{kind} {counts[kind]}" for kind in kinds)


def covered(rng: Rng, picture: Grey, share: float) -> Grey:
    """A textured band across the whole region, anywhere along it."""
    level = np.rot90(picture).copy() if picture.shape[0] > picture.shape[1] else picture.copy()
    height, length = level.shape
    if width := round(share * length):
        start = rng.integers(length - width + 1)
        level[:, start : start + width] = to_bytes(resized(surface(rng, (96, 48)), (width, height)))
    return level


def shrunk(rng: Rng, picture: Grey, length_px: float) -> Grey:
    factor = min(1, length_px / max(picture.shape))
    return np.asarray(cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA))


def spoil(reader: Reader, rng: Rng, name: str, cases: Sequence[Labelled]) -> None:
    ways: list[tuple[str, Callable[[Rng, Grey, float], Grey], str, Sequence[float]]] = [
        ("share of the region covered", covered, "{:.0%}", (0, 0.1, 0.3, 0.5, 0.7, 0.9)),
        ("length of the pole", shrunk, "{} px", (128, 96, 64, 48, 32, 24, 16)),
    ]
    for title, way, unit, steps in ways:
        print(f"{name}: {title}")
        for step in steps:
            row(reader, unit.format(step), [(truth, way(rng, picture, step)) for truth, picture in cases])


def end_on(reader: Reader, rng: Rng, scenes: int) -> None:
    print("rendered: angle between the line of sight and the blade")
    switches = [Switch.random(rng, switch_type) for switch_type in LEVEL_TYPES for _ in range(scenes)]
    for degrees in (60, 45, 30, 20, 10, 0):
        cases = []
        for switch in switches:
            elevation = min(20, degrees / 2)  # so that the neighbouring poles do not hide this one
            azimuth = np.degrees(np.arcsin(np.cos(np.radians(degrees)) / np.cos(np.radians(elevation))))
            camera = Camera.aimed((0, 0, 0), side(rng) * azimuth, elevation, 8)
            yard = Yard(rng, [switch], framed(camera, [switch], FRAME, 0.05))
            cases += [(end, regions(rng, yard, travel, [1])[0]) for end, travel in ENDS.items()]
        row(reader, f"{degrees} deg", cases)


def small_gaps(reader: Reader, rng: Rng, yards: Sequence[Yard]) -> None:
    print("rendered: poles read closed, by travel", *(f"{gap:.0%}" for gap in GAPS))
    for switch_type in TYPES:
        own = [yard for yard in yards if yard.switches[0].type == switch_type]
        readings = [verdicts(reader, (p for yard in own for p in regions(rng, yard, gap))) for gap in GAPS]
        print(f"  {switch_type:>21}  of {len(own) * 3}:", *(given.count("closed") for given in readings))


def speed(reader: Reader, cases: Sequence[Labelled]) -> None:
    for end in ENDS:
        crops = np.stack([cut(picture, WHOLE, reader.size) for truth, picture in cases if truth == end])
        started = time.process_time()
        for batch in np.array_split(crops, len(crops) // 3):
            reader.read(batch)
        each_ms = (time.process_time() - started) / len(crops) * 1000
        print(f"CPU for one {end} crop, three at a time: {each_ms:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--scenes", type=int, default=8, help="of each switch type")
    arguments = parser.parse_args()
    reader, rng = Reader(arguments.model), np.random.default_rng(SEED)
    print(reader.name)
    yards = [Yard.random(rng, switch_type, FRAME) for switch_type in TYPES for _ in range(arguments.scenes)]
    small_gaps(reader, rng, yards)
    rendered = [
        (end, p) for yard in yards for end, travel in ENDS.items() for p in regions(rng, yard, travel)
    ]
    speed(reader, rendered)
    spoil(reader, rng, "rendered", rendered)
    end_on(reader, rng, arguments.scenes)
    if arguments.data:
        examples = load_examples([arguments.data / "poles"])
        spoil(reader, rng, "real", [(example.label, load_grey(example.path)) for example in examples])


if __name__ == "__main__":
    main()
