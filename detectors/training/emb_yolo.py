"""The recipes for EMB-YOLO."""

from dataclasses import replace
from functools import partial

from detectors.training.augmentation import Augmentation
from detectors.training.guidance import guided_loss
from detectors.training.presets import Preset
from detectors.training.yolo_loss import CRISP, yolo_loss

PAPER = Preset(
    network="emb-yolo",
    settings={},
    loss=yolo_loss,
    size=(640, 640),
    batch=64,
    epochs=300,
    optimiser="sgd",
    rate=0.01,
    weight_decay=5e-4,
    augmentation=Augmentation(),
    min_score=0.5,
    overlap=0.5,
)
# Small pictures, dense with small poles, teach most for their cost. The further scales find large poles.
RENDERED = replace(
    PAPER,
    settings={"fine_only": True, "grey": True, "even_light": True, "parts": True},
    loss=guided_loss,
    tiles=((256, 192), (320, 192), (256, 256), (384, 192), (256, 192), (448, 256)),
    batch=8,
    epochs=2,
    optimiser="muon",
    rate=3e-3,
    weight_decay=0.05,
    warm_up_epochs=0.04,
    augmentation=Augmentation(mosaic=0.6, scale=(0.33, 0.7), blur=0.15),
    collages=0.6,
    scales=(1, 0.6, 0.35, 0.25),
    min_score=0.45,
    min_open=0.85,
)
SITE = replace(
    RENDERED,
    loss=partial(yolo_loss, gains=CRISP),
    tiles=((448, 320),),
    min_score=0.5,
    min_open=0.7,
    batch=4,
    epochs=40,
    rate=5e-4,
    warm_up_epochs=2,
    augmentation=Augmentation(mosaic=0.3, scale=(0.25, 1.2)),
)
PRESETS = {"paper": PAPER, "rendered": RENDERED, "site": SITE}
