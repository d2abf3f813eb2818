"""The commands that take pictures. The usual size is ten of them, a minute of video, or three steps."""

from benchmarks.interfaces.timing import command, timed
from tests.support import scenes
from tests.support.site import Site


def measure(folder, scale):
    count, steps = 10 * scale, 3 * scale
    for kind in ("crops", "frames", "thermograms", "layers", "scenes"):
        yield command(folder, f"synth {kind} {kind}", "--count", count, "--seed", 77)
    yield command(folder, "synth videos videos", "--count", scale, "--seed", 77)
    yield command(folder, "read", *folder.glob("crops/*/*.png"))
    yield command(folder, "detect", *folder.glob("frames/*.jpg"))
    yield command(folder, "detect --tile --draw drawn", *folder.glob("frames/*.jpg"))
    yield command(folder, "thermal thermograms")
    yield command(folder, "evaluate crops --errors errors.png")
    yield command(folder, "evaluate frames --charts charts")
    yield command(folder, "export emb-yolo --out small.onnx --int8 frames")
    yield command(folder, "train reader layers --from reader", "--steps", steps)
    yield command(folder, "train thresholds reader.onnx crops")
    yield command(folder, "train emb-yolo frames --from emb-yolo", "--steps", steps)
    yield command(folder, "train infrared thermograms --from infrared", "--steps", steps)
    minute = [(25, "closed"), (3, (0, 1)), (29, "open"), (3, (1, 0))]
    site = Site(folder / "site").watch(scenes.encode(folder / "yard.mp4", scenes.film(minute * scale)))
    yield "replay", timed(site.run, "replay")
