"""Draws detections on their picture."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from detectors.runtime.detection import Detection
from detectors.runtime.fitting import Pixels

# Told apart by the colour-blind too. Red and green are left out: yards disagree on which of them means open.
COLOURS = {"open": "#56b4e9", "closed": "#e69f00", "intermediate": "#cc79a7", None: "#f0e442"}


def annotated(picture: Pixels, detections: Sequence[Detection]) -> Image.Image:
    image = Image.fromarray(picture).convert("RGB")
    pen, thickness = ImageDraw.Draw(image), max(max(image.size) // 500, 1)
    font = ImageFont.load_default(8 + 4 * thickness)
    for detection in reversed(detections):
        colour, text = COLOURS[detection.position], f"{detection.label} {detection.score:.2f}"
        pen.rectangle(detection.box, outline=colour, width=thickness)
        _, _, width, height = pen.textbbox((0, 0), text, font)
        x, y = max(min(detection.box[0], image.width - width), 0), max(detection.box[1] - height - 1, 0)
        pen.rectangle((x, y, x + width, y + height), colour)
        pen.text((x, y), text, "black", font)
    return image
