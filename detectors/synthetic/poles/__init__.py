"""The switch types. Each builder draws one make of its type, with the type's true motion."""

from collections.abc import Callable

from detectors.synthetic.chance import Rng
from detectors.synthetic.poles import hinged, rotary, telescopic
from detectors.synthetic.poles.pole import Pole

TYPES: dict[str, Callable[[Rng], Pole]] = {
    "centre-break": rotary.centre_break,
    "double-break": rotary.double_break,
    "vertical-break": hinged.vertical_break,
    "knife": hinged.knife,
    "earthing": hinged.earthing,
    "single-arm-horizontal": telescopic.single_arm_horizontal,
    "single-arm-vertical": telescopic.single_arm_vertical,
    "double-arm-vertical": telescopic.double_arm_vertical,
}
INDOOR = "knife"
