"""A recipe for training a network that finds boxes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields, replace
from pkgutil import resolve_name
from typing import Annotated, Any, Literal

import tomlkit
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError
from pydantic.dataclasses import dataclass
from tomlkit.exceptions import ParseError
from torch import Tensor

from detectors.errors import DetectorError
from detectors.runtime.card import Share
from detectors.training.augmentation import Augmentation
from detectors.training.batch import Batch

MODELS = {
    "emb-yolo": "detectors.training.emb_yolo:PRESETS",
    "infrared": "detectors.training.squeeze_ssd:PRESETS",
}
FINE_TUNING = "site"  # the default with --from; otherwise it is the first

Side = Annotated[int, Field(ge=32, le=4096)]


@dataclass(frozen=True, kw_only=True)
class Preset:
    network: str
    settings: dict[str, object]
    loss: Callable[[Any, Batch], Tensor]
    prepare: Callable[[Any], None] | None = None  # loads pretrained weights
    size: tuple[Side, Side]
    tiles: tuple[tuple[Side, Side], ...] = ()  # the sizes of training pictures, in turn; by default, `size`
    batch: PositiveInt  # pictures of the first tile's size in a step, over all processes
    epochs: PositiveFloat
    optimiser: Literal["sgd", "adamw", "muon"]
    rate: PositiveFloat
    weight_decay: NonNegativeFloat
    warm_up_epochs: PositiveFloat = 3
    max_gradient: PositiveFloat = 10
    augmentation: Augmentation
    collages: Share = 0.68  # of each batch, where there are both rendered scenes and pictures
    scales: tuple[Share, ...] = (1,)
    heat: bool = False
    min_score: Share
    min_open: NonNegativeFloat = 0
    overlap: Share


def preset_named(model: str, name: str | None, fine_tuning: bool = False) -> Preset:
    presets: Mapping[str, Preset] = resolve_name(MODELS[model])
    if name is not None and name not in presets:
        raise DetectorError(f"--preset {name}: choose from {', '.join(presets)}")
    return presets[name or (FINE_TUNING if fine_tuning and FINE_TUNING in presets else next(iter(presets)))]


def changed(preset: Preset, changes: Sequence[str]) -> Preset:
    """Each change is KEY=VALUE. A key that is not the recipe's or the augmentation's is the network's."""
    for change in changes:
        key, _, text = (part.strip() for part in change.partition("="))
        try:
            value = tomlkit.value(text).unwrap()
        except ParseError:
            value = text
        try:
            if key in {field.name for field in fields(Preset)}:
                preset = replace(preset, **{key: value})
            elif key in asdict(preset.augmentation):
                preset = replace(preset, augmentation=replace(preset.augmentation, **{key: value}))
            else:
                preset = replace(preset, settings=preset.settings | {key: value})
        except ValidationError as error:
            raise DetectorError(f"--set {change}: {error.errors()[0]['msg']}") from error
    return preset
