"""A site's file for a rendered video, from the JSON that `bladewatch synth` writes beside it."""

import json
from pathlib import Path
from typing import Any

CLIP = Path(__file__).with_name("yard.mp4")


def truth(video: Path) -> dict[str, Any]:
    """By switch: its kind, its regions, its first position and its true events."""
    switches: dict[str, Any] = json.loads(video.with_suffix(".json").read_text())["switches"]
    return switches


def describe(video: Path, camera: str = "bay1") -> dict[str, Any]:
    """The `cameras` and `switches` tables."""
    switches = {
        name: {"camera": camera, "kind": one["kind"], "poles": one["poles"], "sweep": one["sweep"]}
        for name, one in truth(video).items()
    }
    return {"cameras": {camera: {"url": str(video.absolute())}}, "switches": switches}
