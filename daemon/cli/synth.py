"""`bladewatch synth`: renders switchyards."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from detectors.errors import DetectorError
from detectors.training.guards import needs_extra, writing

command = typer.Typer(help="Render training data, test pictures and videos.", no_args_is_help=True)

MIN_SIDE, MAX_SIDE = 240, 3840

Folder = Annotated[Path, typer.Argument(help="Where to write. Made if it is missing.")]
Count = Annotated[int, typer.Option(min=1)]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same scenes.")]
FrameSize = Annotated[str, typer.Option(metavar="WIDTHxHEIGHT")]
Types = Annotated[list[str] | None, typer.Option("--type", help="Only these. May be repeated.")]


@command.command()
def layers(
    folder: Folder,
    count: Count = 32_000,
    seed: Seed = 0,
    deceptive: Annotated[
        bool, typer.Option("--deceptive", help="Only the scenes most often misread.")
    ] = False,
) -> None:
    """Poles and clutter without backgrounds, for `train reader`. Runs with other seeds add to the folder."""
    with _rendering(folder):
        from numpy.random import default_rng

        from detectors.synthetic.layer_files import RECORD
        from detectors.synthetic.layers import deceptive_layers, random_layers
        from detectors.synthetic.records import save_records

        made = islice((deceptive_layers if deceptive else random_layers)(default_rng(seed)), count)
        save_records(folder / f"layers-{seed}.npy", RECORD, zip(_counted(count), made, strict=True), count)


@command.command()
def crops(folder: Folder, count: Count = 1000, seed: Seed = 0) -> None:
    """Labelled crops of one pole each, for `evaluate`."""
    with _rendering(folder):
        from numpy.random import default_rng

        from detectors.synthetic.stills import write_crops

        write_crops(default_rng(seed), folder, _counted(count), count)


@command.command()
def frames(
    folder: Folder, count: Count = 100, size: FrameSize = "960x540", switch_type: Types = None, seed: Seed = 0
) -> None:
    """Whole frames with a box around each pole, as COCO."""
    pixels = _parse_size(size)
    with _rendering(folder):
        from numpy.random import default_rng

        from detectors.synthetic.poles import TYPES
        from detectors.synthetic.stills import write_frames

        types = _chosen("--type", switch_type, TYPES)
        write_frames(default_rng(seed), folder, _counted(count), pixels, types)


@command.command()
def scenes(folder: Folder, count: Count = 30_000, seed: Seed = 0) -> None:
    """Boxed poles without backgrounds, for `train emb-yolo`. Runs with other seeds add to the folder."""
    with _rendering(folder):
        from numpy.random import default_rng

        from detectors.synthetic.records import save_records
        from detectors.synthetic.scene_files import RECORD
        from detectors.synthetic.scenes import random_scenes

        made = islice(random_scenes(default_rng(seed)), count)
        save_records(folder / f"scenes-{seed}.npy", RECORD, zip(_counted(count), made, strict=True), count)


@command.command()
def thermograms(
    folder: Folder,
    count: Count = 100,
    size: FrameSize = "384x288",
    uses: Annotated[int, typer.Option(min=1, help="Pictures made from each rendered scene.")] = 1,
    palette: Annotated[str | None, typer.Option(help="By default, any.")] = None,
    seed: Seed = 0,
) -> None:
    """Infrared pictures with a box around each piece of equipment, as COCO."""
    pixels = _parse_size(size)
    with _rendering(folder):
        from numpy.random import default_rng

        from detectors.synthetic.thermal.stills import write_thermograms

        write_thermograms(default_rng(seed), folder, _counted(count), pixels, uses=uses, palette=palette)


@command.command()
def videos(
    folder: Folder,
    count: Count = 6,
    size: FrameSize = "640x360",
    fps: Annotated[int, typer.Option(min=1, max=60)] = 10,
    scenario: Annotated[list[str] | None, typer.Option(help="Only these, in turn. May be repeated.")] = None,
    switch_type: Types = None,
    seed: Seed = 0,
) -> None:
    """H.264 videos of switches operating, each with its regions and true events as JSON."""
    pixels = _parse_size(size)
    with _rendering(folder):
        from numpy.random import default_rng

        from detectors.synthetic.chance import pick
        from detectors.synthetic.poles import TYPES
        from detectors.synthetic.scenarios import SCENARIOS, random_scenario
        from detectors.synthetic.videos import write_video
        from detectors.synthetic.yard import Yard

        names, types = _chosen("--scenario", scenario, SCENARIOS), _chosen("--type", switch_type, TYPES)
        for number in _counted(count):
            rng, name = default_rng((seed, number)), names[number % len(names)]
            yard = Yard.random(rng, pick(rng, types), pixels)
            write_video(rng, folder / f"{seed}-{number:04}-{name}.mp4", yard, random_scenario(rng, name), fps)


@command.command()
def demo(folder: Folder) -> None:
    """The clip that `bladewatch demo` plays: yard.mp4 and yard.json."""
    with _rendering(folder):
        from detectors.synthetic.demo import write_demo

        write_demo(folder / "yard.mp4")


@contextmanager
def _rendering(folder: Path) -> Iterator[None]:
    with needs_extra("synth"), writing():
        folder.mkdir(parents=True, exist_ok=True)
        yield


def _counted(count: int) -> Iterable[int]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(range(count), "Rendering", console=console, disable=not console.is_terminal)


def _parse_size(text: str) -> tuple[int, int]:
    width, height = (
        map(int, found.groups()) if (found := re.fullmatch(r"(\d{1,4})x(\d{1,4})", text)) else (0, 0)
    )
    if not all(MIN_SIDE <= side <= MAX_SIDE and side % 2 == 0 for side in (width, height)):
        raise DetectorError(
            f"--size {text}: give two even numbers from {MIN_SIDE} to {MAX_SIDE}, like 640x360"
        )
    return width, height


def _chosen(option: str, given: list[str] | None, known: Collection[str]) -> list[str]:
    for name in given or ():
        if name not in known:
            raise DetectorError(f"{option} {name}: choose from {', '.join(known)}")
    return given or list(known)
