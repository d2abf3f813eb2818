"""Notices something in front of a pole, by what has gone from around its blade."""

import numpy as np

from detectors.lessons.sketch import Sketch

PARTS = 10  # along the crop
SAME_PARTS, SAME = 2, 0.85  # so many parts that agree so well show that the light has not changed
GONE_SHARE, GONE = 0.5, 0.25  # likewise, of the edges
TINY = 1e-3


def is_covered(seen: Sketch, taught: Sketch) -> bool:
    """Some of the scene is just as it was, yet half of what lay off the blade is no longer there."""
    off_blade = (1 - np.maximum(seen.blade, taught.blade))[..., None]
    shared, now, then = (
        np.array([part.sum() for part in np.array_split(one * other * off_blade, PARTS, axis=1)])
        for one, other in ((seen.smooth, taught.smooth), (seen.smooth,) * 2, (taught.smooth,) * 2)
    )
    agreement = shared / (np.sqrt(now * then) + TINY)
    return bool(
        (agreement > SAME).sum() >= SAME_PARTS and then[agreement < GONE].sum() > GONE_SHARE * then.sum()
    )
