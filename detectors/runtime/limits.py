"""How small a pole may be. A crop is stretched to one size, so the network cannot be left to judge that."""

from dataclasses import replace

from detectors.runtime.reading import Reading

MIN_PX = 48  # along the region, for any answer
MIN_PX_FOR_DANGER = 96  # below this a thin blade can blur away, and a closed pole pass for open


def within_limits(reading: Reading, length_px: int, earthing: bool = False) -> Reading:
    """The reading, made "unknown" if its region has too few of the camera's pixels to bear it out."""
    dangerous = reading.position == "open" or (earthing and reading.position == "closed")
    if length_px < (MIN_PX_FOR_DANGER if dangerous else MIN_PX):
        return replace(reading, position="unknown")
    return reading
