"""Measures teaching on real and rendered pictures: python benchmarks/lessons.py DATA

DATA holds poles/, labelled crops with their groups, and no-switch/. Rendering needs bladewatch[synth].
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, product
from pathlib import Path

import cv2
import numpy as np

from detectors.lessons import Example, Lessons
from detectors.lessons.example import OPPOSITE, End
from detectors.runtime.boxes import Size
from detectors.runtime.crops import WHOLE, Grey, cut
from detectors.runtime.pictures import load_grey
from detectors.runtime.reader import Reader
from detectors.synthetic.chance import Rng, pick, scale
from detectors.synthetic.poles import TYPES
from detectors.synthetic.sensor import noise, photographed, to_bytes
from detectors.synthetic.textures import Field, blotches, surface
from detectors.synthetic.weather import any_weather
from detectors.synthetic.yard import Pose, Yard
from detectors.training.labelled import NO_SWITCH, load_examples

TAUGHT, DRAWS = 3, 10
YARDS, FRAME = 40, (640, 360)
TRAVELS: dict[End, float] = {"closed": 0, "open": 1}
BETWEEN = (0.1, 0.25, 0.5, 0.75)
LIGHTS = ("same light", "other light", "night")
COVERS = (0.7, 1)  # of the region's length
POOR_PIXELS = (72, 28)
SHAKE_PX, NOISE = 1.5, 0.008


class Table:
    """Counts answers before and after teaching. With no truth, any end position is wrong."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._rows: dict[str, Counter[str]] = defaultdict(Counter)
        self._refusals: dict[str, list[bool]] = defaultdict(list)

    def example(self, position: End, crop: Grey, earthing: bool = False) -> Example:
        return Example(position, crop, self._reader.read(crop[None], [earthing])[0])

    def teach(self, row: str, lessons: Sequence[Sequence[Example]], earthing: bool = False) -> Lessons:
        """As the product does: a lesson that meets an objection is left out."""
        kept: list[Example] = []
        for lesson in lessons:
            refused = Lessons(kept, earthing).objection(lesson) is not None
            self._refusals[row].append(refused)
            kept += [] if refused else lesson
        return Lessons(kept, earthing)

    def test(self, row: str, lessons: Lessons, shown: Example, truth: End | None) -> None:
        before, after = shown.reading.position, lessons.adapt(shown.crop, shown.reading).position
        wrong = set(OPPOSITE) - {truth}
        newly = after in wrong and after != before
        self._rows[row].update(
            {
                "tests": 1,
                "right before": before == truth,
                "right after": after == truth,
                "wrong before": before in wrong,
                "wrong after": after in wrong,
                "newly wrong": newly,
                "newly false open": newly and after == "open",
            }
        )

    def show(self) -> None:
        for row, counts in sorted(self._rows.items()):
            print(f"{row:44}", ", ".join(f"{name} {int(count)}" for name, count in counts.items()))
        for row, refused in sorted(self._refusals.items()):
            print(f"{row:44} refused {sum(refused)} of {len(refused)}")


def mistyped(example: Example) -> Example:
    return Example(OPPOSITE[example.position], example.crop, example.reading)


def covered(rng: Rng, crop: Grey, cover: Grey, share: float) -> Grey:
    width = round(crop.shape[1] * share)
    start = rng.integers(crop.shape[1] - width + 1)
    return np.hstack((crop[:, :start], cover[:, :width], crop[:, start + width :]))


def real(rng: Rng, table: Table, data: Path, size: Size) -> list[Example]:
    """Returns the largest group."""
    groups: dict[tuple[str, End], list[Example]] = defaultdict(list)
    for picture in load_examples([data / "poles"]):
        end: End = "open" if picture.label == "open" else "closed"
        groups[picture.group, end].append(table.example(end, cut(load_grey(picture.path), WHOLE, size)))
    covers = [cut(load_grey(picture.path), WHOLE, size) for picture in load_examples([data / NO_SWITCH])]
    for cover, end in product(covers, OPPOSITE):
        table.teach(f"real: no switch, taught {end}", [[table.example(end, cover)]])
    for (group, end), pictures in groups.items():
        for example in pictures:
            table.teach(f"real: {end}, taught {OPPOSITE[end]}", [[mistyped(example)]])
            table.teach(f"real: {end}, taught {end}", [[example]])
        for _ in range(DRAWS if len(pictures) > TAUGHT else 1):
            drawn = [pictures[index] for index in rng.permutation(len(pictures))]
            lessons = table.teach("real: drawn lessons", [[example] for example in drawn[:TAUGHT]])
            for shown in drawn[TAUGHT:]:
                table.test(f"real: the group's other {end} pictures", lessons, shown, end)
            for shown in groups.get((group, OPPOSITE[end]), ()):
                table.test("real: the other position", lessons, shown, shown.position)
            for share in COVERS:
                crop = covered(rng, drawn[0].crop, pick(rng, covers), share)
                table.test("real: covered", lessons, table.example(end, crop), None)
    return max(groups.values(), key=len)


@dataclass(frozen=True, slots=True)
class Filmed:
    """One pole of a rendered yard."""

    frames: dict[tuple[float, bool], Grey]  # by travel and night
    region: Sequence[float]
    earthing: bool
    poor_camera: int | None  # the seed of its blur, exposure and compression

    def crop(self, rng: Rng, size: Size, travel: float, light: str = LIGHTS[0]) -> Grey:
        shaken = self.region + np.tile(rng.uniform(-SHAKE_PX, SHAKE_PX, 2) / FRAME, 2)
        scene: Field = cut(self.frames[travel, light == "night"], tuple(shaken), size) / np.float32(255)
        if light == "other light":
            scene = any_weather(rng, scene ** scale(rng, 0.7, 1.4) * np.exp(blotches(rng, size, (4, 2)) / 4))
        if self.poor_camera is not None:
            scene = photographed(np.random.default_rng(self.poor_camera), scene, POOR_PIXELS) / 255
        return to_bytes(scene + noise(rng, size) * NOISE)


def filmed_poles(rng: Rng) -> Iterator[Filmed]:
    for number, switch_type in enumerate(islice(cycle(TYPES), YARDS)):
        yard = Yard.random(rng, switch_type, FRAME)
        frames = {
            (travel, night): np.asarray(
                cv2.cvtColor(yard.draw(Pose(((travel,) * 3,), night)), cv2.COLOR_RGB2GRAY), np.uint8
            )
            for travel, night in product((*TRAVELS.values(), *BETWEEN), (False, True))
        }
        for index, poor_camera in enumerate((None, number)):
            sweep = yard.view.sweep(yard.switches[0], index)
            window = yard.view.region(yard.switches[0], index) if sweep is None else sweep
            yield Filmed(frames, yard.view.fractions(window), switch_type == "earthing", poor_camera)


def rendered(rng: Rng, table: Table, pole: Filmed, size: Size) -> None:
    for end, travel in TRAVELS.items():
        other = OPPOSITE[end]
        lesson = [table.example(end, pole.crop(rng, size, travel), pole.earthing) for _ in range(TAUGHT)]
        table.teach(f"rendered: {end}, taught {other}", [list(map(mistyped, lesson))], pole.earthing)
        lessons = table.teach(f"rendered: {end}, taught {end}", [lesson], pole.earthing)
        tests: list[tuple[str, Grey, End | None]] = []
        for light in LIGHTS:
            tests.append((f"the taught position, {light}", pole.crop(rng, size, travel, light), end))
            tests.append(("the other position", pole.crop(rng, size, TRAVELS[other], light), other))
            tests += [(f"{at:.0%} of travel", pole.crop(rng, size, at, light), None) for at in BETWEEN]
        for share in COVERS:
            tests.append(("covered", covered(rng, lesson[0].crop, to_bytes(surface(rng, size)), share), None))
        for row, crop, truth in tests:
            table.test(f"rendered: {row}", lessons, table.example(end, crop, pole.earthing), truth)


def speed(pictures: Sequence[Example], count: int = 12) -> None:
    started = time.process_time()
    lessons = Lessons(pictures[:count])
    print(f"building {count} examples: {(time.process_time() - started) * 1000:.1f} ms")
    for name, agrees in (("agrees with the lessons", True), ("does not", False)):
        shown = [one for one in pictures[count:] if (one.reading.position == one.position) == agrees]
        started = time.process_time()
        for one in shown:
            lessons.adapt(one.crop, one.reading)
        each_ms = (time.process_time() - started) * 1000 / max(len(shown), 1)
        print(f"adapting when the reader {name}: {each_ms:.3f} ms, over {len(shown)} crops")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, help="a reader other than the shipped one")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    reader, rng = Reader(arguments.model), np.random.default_rng(0)
    print(reader.name, reader.thresholds)
    table = Table(reader)
    speed(real(rng, table, arguments.data, reader.size))
    for pole in filmed_poles(rng):
        rendered(rng, table, pole, reader.size)
    table.show()


if __name__ == "__main__":
    main()
