"""Sets a reader's thresholds on one half of the groups, which leaves the other half as a test."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import onnx

from detectors.errors import DetectorError
from detectors.runtime.reader import Reader
from detectors.runtime.thresholds import Thresholds, support
from detectors.training.evaluation import ENDS, Result, read_examples
from detectors.training.labelled import CALIBRATION, load_examples
from detectors.training.metadata import save_with

# Lower than this, covered poles begin to read open, and blades stuck part of the way closed.
FLOOR = Thresholds(open=0.74, closed=0.6, intermediate=0.6)
# The share of the way from the worst wrong score up to 1 that is kept as a margin for unseen views.
MARGINS = {"open": 0.25, "closed": 0.1}


def calibrated(results: Sequence[Result]) -> Thresholds:
    """Each end's threshold clears its highest score on anything else. None is ever below FLOOR."""
    least = asdict(FLOOR)
    for end in ENDS:
        others = (result for result in results if result.example.label != end)
        worst = max((support(result.scores, result.clarity)[end] for result in others), default=None)
        if worst is None:
            raise DetectorError(f'every calibration picture is "{end}"; add pictures of something else')
        least[end] = max(least[end], round(worst + (1 - worst) * MARGINS[end], 3))
    least["open"] = max(least["open"], least["closed"])
    return Thresholds(**least)


def calibrate(model: Path, folders: Sequence[Path]) -> Thresholds:
    """Rewrites the model file."""
    reader = Reader(model)
    examples = [example for example in load_examples(folders) if example.half == CALIBRATION]
    thresholds = calibrated(read_examples(reader, examples))
    provenance = reader.provenance | {"calibration_pictures": len(examples)}
    save_with(onnx.load(model), model, thresholds=asdict(thresholds), provenance=provenance)
    return thresholds
