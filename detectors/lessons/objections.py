"""What speaks against a taught picture by itself."""

import cv2
import numpy as np

from detectors.lessons.example import OPPOSITE, Example, is_risky
from detectors.runtime.crops import Grey

MIN_DETAIL = 1.5  # grey levels
MAX_NO_SWITCH = 0.6
# A slip and a misreading look alike, so the cost decides. A risky position is refused as soon as the
# reader leans the other way. The other is refused when the reader is fairly sure, unless the engineer
# insists: that is how a false "open" is mended.
MAX_OPPOSITE = 0.7


def implausible(example: Example, earthing: bool, insist: bool) -> str | None:
    scores, opposite = example.reading.scores, OPPOSITE[example.position]
    if _detail(example.crop) < MIN_DETAIL:
        return "the region is covered, dark or blank; teach it when the switch can be seen"
    if scores["no_switch"] > MAX_NO_SWITCH:
        return "no switch shows in the region; clear the view, or draw the region around both contact heads"
    if is_risky(example.position, earthing):
        contradicted = scores[opposite] > scores[example.position]
    else:
        contradicted = scores[opposite] > MAX_OPPOSITE and not insist
    if contradicted:
        return f"the switch looks {opposite}; check its name and position, then the region and the camera"
    return None


def _detail(crop: Grey) -> float:
    """Contrast at the scale of a contact head: coarser than noise, and finer than uneven light."""
    shades = cv2.pyrDown(cv2.pyrDown(crop.astype(np.float32)))
    return float((shades - cv2.blur(shades, (5, 5))).std())
