"""What a camera's settings make of one thermogram."""

import numpy as np

from daemon.config.thermal import Thermal
from daemon.found_regions import Found
from detectors.thermal.thermograms import Scale, Thermogram


def scale_of(thermal: Thermal) -> Scale | None:
    return Scale(thermal.kelvin_per_count, thermal.offset_c) if thermal.kelvin_per_count else None


def ambient_of(picture: Thermogram, thermal: Thermal) -> float | None:
    if thermal.ambient_region:
        return float(np.median(picture.within(picture.box_of(thermal.ambient_region))))
    return picture.air_c if thermal.ambient_from_file else None


def maxima_of(picture: Thermogram, parts: Found) -> dict[str, dict[str, float]]:
    return {
        part: {phase: float(picture.within(picture.box_of(region)).max()) for phase, region in phases.items()}
        for part, phases in parts.items()
    }
