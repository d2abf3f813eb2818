"""`bladewatch survey`."""

import json
import sys
from enum import StrEnum
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption

PICTURES = 5


class Form(StrEnum):
    TOML = "toml"
    JSON = "json"


def command(
    camera: str,
    config: ConfigOption,
    form: Annotated[Form, typer.Option("--format", help="json prints one object a switch.")] = Form.TOML,
) -> None:
    """Propose regions for the switches that a camera shows, ready to put into the config."""
    import tomlkit

    from daemon.cameras.grabbing import grab
    from daemon.config.loading import load, suggest
    from daemon.config.plan import plan_cameras
    from daemon.errors import InputError
    from daemon.inference.models import Models
    from daemon.provisional import Provisional
    from daemon.survey import propose
    from detectors.runtime.fitting import size_of

    provisional = Provisional(load(config).settings, read_only=True)
    plans, detector = plan_cameras(provisional.settings), provisional.settings.detector
    if camera not in plans:
        raise InputError(f'no camera "{camera}" for switches; {suggest(camera, plans)}')
    pictures = grab(plans[camera], PICTURES)
    pictures = [picture for picture in pictures if picture.shape == pictures[0].shape]
    found = Models(detector).finder(detector.finder).find(pictures)
    proposals = propose(found, size_of(pictures[0]), [pole.region for pole in plans[camera].poles])
    switches = provisional.switches.get(camera, {}) | {
        name: proposal.poles for name, proposal in provisional.named(camera, proposals)
    }
    for name, poles in switches.items():
        if form == Form.JSON:
            print(json.dumps({"switch": name, "camera": camera, "poles": poles}, ensure_ascii=False))
        else:
            regions = tomlkit.inline_table()
            regions.update(poles)
            print(tomlkit.dumps({"switches": {name: {"camera": camera, "poles": regions}}}))
    advice = "check their regions and which poles belong together" if switches else "draw any others yourself"
    print(f"switches found that the config lacks: {len(switches)}; {advice}", file=sys.stderr)
