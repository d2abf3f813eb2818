"""Measures the view check on real pictures: python benchmarks/views.py DATA

DATA holds views/VIEW/TIME.jpg, a folder for each fixed view, and video/, clips from fixed cameras.
"""

import argparse
import time
import tracemalloc
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path
from statistics import mean

import av
import cv2
import numpy as np

from detectors.runtime.boxes import Region
from detectors.runtime.crops import Grey
from detectors.view import View
from detectors.view.outline import shrink, trace
from detectors.view.pose import Pose
from detectors.view.search import Search

# Model-labelled as too dark to make out. They still count when they match a wrong view.
TOO_DARK = {"20220801235828", "20220724035843", "20220802001514", "20220715222320"}
POLES: list[Region] = [(0.10, 0.20, 0.35, 0.34), (0.38, 0.20, 0.63, 0.34), (0.66, 0.20, 0.91, 0.34)]
CLIP_STRIDE = 5  # frames: about five a second, as when the camera is awake

Pictures = dict[Path, Grey]


def share(verdicts: Counter[str]) -> str:
    return f"{verdicts['same']} of {verdicts.total()} ({verdicts['same'] / verdicts.total():.1%})"


def all_pairs(pictures: Pictures, regions: Sequence[Region]) -> None:
    """Each picture as the sole reference, against each other picture."""
    saved = {path: view.to_bytes() for path in pictures if (view := View.take(pictures[path], regions))}
    own: Counter[str] = Counter()
    other: Counter[str] = Counter()
    for first, second in permutations(pictures, 2):
        verdict = "unreadable"
        if first in saved:
            verdict = View.from_bytes(saved[first]).check(pictures[second], regions).verdict
        if first.parent != second.parent:
            other[verdict] += 1
        elif not {first.stem, second.stem} & TOO_DARK:
            own[verdict] += 1
    print(f"all pairs, {len(regions)} regions: own view {share(own)}, another view {share(other)}")


def in_time_order(pictures: Pictures) -> None:
    """Each view's first picture as the reference, then its own with learning, then all the others."""
    own: Counter[str] = Counter()
    other: Counter[str] = Counter()
    for folder in sorted({path.parent for path in pictures}):
        first, *later = (path for path in pictures if path.parent == folder and path.stem not in TOO_DARK)
        view = View.take(pictures[first], [])
        if view is None:
            own["unreadable"] += len(later)
            continue
        own.update(view.check(pictures[path], []).verdict for path in later)
        other.update(view.check(pictures[path], []).verdict for path in pictures if path.parent != folder)
    print(f"in time order: own view {share(own)}, another view {share(other)}")


def margin(pictures: Pictures) -> None:
    """The strongest evidence that two different views give by chance."""
    searches = {path: Search(trace(shrink(picture))) for path, picture in pictures.items()}
    highest = max(
        searches[second].fit(searches[first].at(Pose()), Pose()).evidence
        for first, second in permutations(pictures, 2)
        if first.parent < second.parent
    )
    print(f"highest evidence between different views: {highest:.1f}")


def frames(clip: Path) -> Iterator[Grey]:
    with av.open(str(clip)) as container:
        for number, frame in enumerate(container.decode(video=0)):
            if number % CLIP_STRIDE == 0:
                yield np.asarray(frame.to_ndarray(format="gray"), np.uint8)


def run(name: str, reference: Grey, pictures: Iterator[Grey]) -> None:
    view = View.take(reference, POLES)
    if view is None:
        print(f"{name}: no reference")
        return
    verdicts: Counter[str] = Counter()
    costs_ms = []
    places = set()
    for picture in pictures:
        start = time.thread_time()
        match = view.check(picture, POLES)
        costs_ms.append(1000 * (time.thread_time() - start))
        verdicts[match.verdict] += 1
        places.add(match.place(POLES[0]))
    print(f"{name}: same {share(verdicts)}, {len(places)} placings, {mean(costs_ms):.1f} ms a frame")


def live(picture: Grey, count: int, *, shake_px: int = 0) -> Iterator[Grey]:
    rng = np.random.default_rng(0)
    for _ in range(count):
        shaken = np.roll(picture, rng.integers(-shake_px, shake_px + 1, 2), (0, 1))
        yield np.asarray(cv2.add(shaken, rng.integers(0, 8, picture.shape, np.uint8)), np.uint8)


def memory(pictures: list[Grey]) -> None:
    tracemalloc.start()
    view = View.take(pictures[0], POLES)
    if view is not None:
        learned = sum(view.check(picture, POLES).learned for picture in pictures)
        held_mb = tracemalloc.get_traced_memory()[0] / 1e6
        print(f"{learned} looks learned: {held_mb:.1f} MB held, {len(view.to_bytes()) / 1e6:.1f} MB saved")
    tracemalloc.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    cv2.setNumThreads(1)
    pictures = {
        path: np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), np.uint8)
        for path in sorted(data.glob("views/*/*.jpg"))
    }
    all_pairs(pictures, [])
    all_pairs(pictures, POLES)
    in_time_order(pictures)
    margin(pictures)
    for clip in sorted((data / "video").iterdir()):
        pictures_of_clip = frames(clip)
        run(clip.name, next(pictures_of_clip), pictures_of_clip)
    first, *_, last = pictures.values()
    run("1080p, still", first, live(first, 300))
    run("1080p, shaking", first, live(first, 300, shake_px=12))
    run("1080p, turned away", first, live(last, 300))
    strangers = [picture for path, picture in pictures.items() if path.parent != next(iter(pictures)).parent]
    run("1080p, another scene on every frame", first, iter(strangers))
    largest = Counter(path.parent for path in pictures).most_common(1)[0][0]
    memory([picture for path, picture in pictures.items() if path.parent == largest])


if __name__ == "__main__":
    main()
