"""The shipped Sq1_0_c against SSD300 on VGG16: python -m benchmarks.thermal.vgg

Both go through the same export, and run in turn on one thread of ONNX Runtime. The peer is torchvision's,
with random weights, which change neither its size nor its time. It needs `pip install torchvision`.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import torch
from torchvision.models.detection import ssd300_vgg16

from detectors.networks.boxes import BoxNetwork
from detectors.runtime.finder import Finder, model_path
from detectors.training.export import export_finder

ROUNDS = 15


class Vgg(BoxNetwork):
    channels, stride = 3, 0

    def __init__(self, classes):
        super().__init__()
        self.ssd = ssd300_vgg16(weights=None, weights_backbone=None, num_classes=classes + 1)

    def forward(self, pictures):
        return self.ssd.head(list(self.ssd.backbone(pictures).values()))

    def decode(self, raw):
        """Its offsets stand in for boxes, and nothing scores, so it is spared decoding and merging."""
        return raw["bbox_regression"], raw["cls_logits"].softmax(-1)[..., 1:] * 1e-3


def main():
    torch.set_num_threads(1)
    own = Finder("infrared")
    picture = np.random.default_rng(0).integers(256, size=(300, 300, 3), dtype=np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "vgg.onnx")
        card = own.card.model_copy(update={"network": "vgg16-ssd", "channels": 3, "heat": False})
        export_finder(Vgg(len(own.classes)), card, path)
        sizes = [one.stat().st_size / 1e6 for one in (model_path("infrared"), path)]
        finders = own, Finder(path)
    rounds = [[cpu_ms(finder, picture) for finder in finders] for _ in range(ROUNDS)]
    times = [median(column) for column in zip(*rounds, strict=True)]
    for finder, size, ms in zip(finders, sizes, times, strict=True):
        print(f"{finder.card.network}: {size:.1f} MB, {ms:.0f} ms of CPU a picture")
    print(f"{sizes[1] / sizes[0]:.1f} times smaller, {times[1] / times[0]:.1f} times faster")


def cpu_ms(finder, picture):
    began = time.process_time()
    finder.find([picture])
    return (time.process_time() - began) * 1000


if __name__ == "__main__":
    main()
