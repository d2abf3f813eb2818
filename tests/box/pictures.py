"""Writes what the emulated box's camera shows, and its regions: python -m tests.box.pictures FOLDER"""

import json
import sys
from itertools import product
from pathlib import Path

import cv2

from tests.support import scenes

folder = Path(sys.argv[1])
for look, number in product(("closed", "open"), range(4)):
    cv2.imwrite(folder / f"{look}-{number}.jpg", scenes.noisy(scenes.look(look), number))
(folder / "poles.json").write_text(json.dumps(scenes.POLES))
