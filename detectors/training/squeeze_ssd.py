"""The recipes for Sq1_0_c."""

from dataclasses import replace
from functools import partial

from detectors.networks.squeeze_ssd import SIDE
from detectors.training.augmentation import Augmentation
from detectors.training.presets import Preset
from detectors.training.ssd_loss import ssd_loss

PAPER = Preset(
    network="squeeze-ssd",
    settings={"backbone": "1_0", "bypass": "complex"},
    loss=ssd_loss,
    size=(SIDE, SIDE),
    batch=16,
    epochs=70,  # its 20,000 steps, over 80% of 5,744 pictures
    optimiser="sgd",
    rate=1e-3,
    weight_decay=5e-4,
    warm_up_epochs=5,
    augmentation=Augmentation(mosaic=0, scale=(0.6, 1.6), colour=0),
    heat=True,
    min_score=0.5,
    overlap=0.45,
)
# Rendered pictures differ enough as they are, and are 4:3, so that padding them would waste a quarter.
SLIM = replace(
    PAPER,
    settings=PAPER.settings | {"slim": True},
    loss=partial(ssd_loss, least_matches=6, smooth_below=0.3),
    tiles=((SIDE, SIDE * 3 // 4),),
    batch=12,
    epochs=3,
    optimiser="muon",
    rate=4e-3,
    weight_decay=0.05,
    warm_up_epochs=0.05,
    augmentation=Augmentation(mosaic=0, scale=(1, 1.25), colour=0, light=0, blur=0),
    min_score=0.4,
    overlap=0.38,
)
SITE = replace(
    SLIM,
    settings=PAPER.settings,
    tiles=(),
    batch=8,
    epochs=20,
    rate=3e-4,
    warm_up_epochs=1,
    augmentation=PAPER.augmentation,
)
PRESETS = {"paper": PAPER, "slim": SLIM, "site": SITE}
