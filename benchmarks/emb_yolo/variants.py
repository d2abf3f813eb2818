"""What the paper's variants cost, with six classes at 640 px: python -m benchmarks.emb_yolo.variants"""

from detectors.networks.attention import ATTENTIONS
from detectors.networks.emb_yolo import EmbYolo
from detectors.training.costs import costs

NECK_PARTS = ("gsconv", "weighted", "dysample")
TABLE_5 = ((), ("weighted",), ("gsconv",), ("dysample",), ("gsconv", "dysample"))
VARIANTS = [
    {"backbone": "c2f", "neck": "pan"},
    {"neck": "pan"},
    {"backbone": "c2f"},
    *({"attention": name} for name in ATTENTIONS),
    *({part: False for part in NECK_PARTS if part not in kept} for kept in TABLE_5),
]

if __name__ == "__main__":
    for settings in VARIANTS:
        parameters, gflops = costs(EmbYolo(6, **settings), (640, 640))
        print(f"{parameters / 1e6:.3f} M  {gflops:.2f} GFLOPs  {settings}")
