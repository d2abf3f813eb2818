"""Films a scenario in a yard as H.264, with its true events beside it."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np

from detectors.synthetic.chance import Rng
from detectors.synthetic.scenarios import ENDS, Scenario, Script, Spell
from detectors.synthetic.sensor import noise
from detectors.synthetic.stage import Picture
from detectors.synthetic.switch import POLE_NAMES, Switch
from detectors.synthetic.textures import blotches
from detectors.synthetic.yard import Pose, Yard

KEYFRAME_EVERY_S = 2
NOISE_LEVELS = 2.0
QUICK = {"preset": "ultrafast", "crf": "24"}
FIRST_NAME = 21  # switches are numbered 021, 022 and so on
BLACK, WHITE, NO_COLOUR = 16, 235, 128  # video's limited range


def write_video(
    rng: Rng, path: Path, yard: Yard, scenario: Scenario, fps: int, encoding: Mapping[str, str] = QUICK
) -> None:
    """Writes `path`, and the truth under the same name with .json."""
    gop = KEYFRAME_EVERY_S * fps
    with av.open(path, "w") as file:
        options = {**encoding, "x264-params": f"keyint={gop}:min-keyint={gop}:scenecut=0:bframes=0:threads=1"}
        stream = file.add_stream("libx264", fps, options)
        stream.width, stream.height = yard.view.size
        for planes in _frames(rng, yard, scenario, fps):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        file.mux(stream.encode())
    switches = {
        f"{number:03}": _truth(yard, switch, script)
        for number, (switch, script) in enumerate(
            zip(yard.switches, scenario.scripts, strict=True), FIRST_NAME
        )
    }
    path.with_suffix(".json").write_text(json.dumps({"switches": switches, "scenario": scenario.name}) + "\n")


def _frames(rng: Rng, yard: Yard, scenario: Scenario, fps: int) -> Iterator[Picture]:
    @cache
    def drawn(pose: Pose) -> Picture:
        return np.asarray(cv2.cvtColor(yard.draw(pose), cv2.COLOR_RGB2YUV_I420))

    size = yard.view.size
    cloth = rng.uniform(25, 90) + 6 * blotches(rng, size, (5, 3))
    for index in range(round(scenario.length_s * fps)):
        at_s = index / fps
        night = scenario.glare is not None and at_s >= scenario.glare[0]
        travels = tuple(script.travels(at_s) for script in scenario.scripts)
        planes = drawn(Pose(travels, night, _progress(scenario.person, at_s))).copy()
        luma = planes[: size[1]].astype(np.float32)
        if _progress(scenario.cover, at_s) is not None:
            luma, planes[size[1] :] = cloth, NO_COLOUR
        if (settled := _progress(scenario.glare, at_s)) is not None:  # the lamp is on before exposure follows
            luma = BLACK + (luma - BLACK + 60 * (1 - settled)) * (1 + 5 * (1 - settled))
        planes[: size[1]] = (luma + noise(rng, size) * NOISE_LEVELS).clip(BLACK, WHITE)
        yield planes


def _progress(spell: Spell | None, at_s: float) -> float | None:
    if spell is None or not spell[0] <= at_s < spell[1]:
        return None
    return (at_s - spell[0]) / (spell[1] - spell[0])


def _truth(yard: Yard, switch: Switch, script: Script) -> dict[str, object]:
    view = yard.view
    sweeps = {name: view.sweep(switch, index) for index, name in enumerate(POLE_NAMES)}
    return {
        "kind": "earthing" if switch.type == "earthing" else "disconnector",
        "type": switch.type,
        "poles": {name: view.fractions(view.region(switch, index)) for index, name in enumerate(POLE_NAMES)},
        "sweep": {name: view.fractions(sweep) for name, sweep in sweeps.items() if sweep is not None},
        "initial": ENDS[script.initial],
        "events": [
            {"position": move.position, "started_s": move.started_s, "at_rest_s": move.at_rest_s}
            for move in script.moves
        ],
    }
