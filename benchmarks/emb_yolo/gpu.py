"""Trains, checks against the CPU and times all that needs a GPU: python -m benchmarks.emb_yolo.gpu DIR

Rendered data and models are kept in DIR. With --peer, the Python of an environment that holds
`ultralytics`, it also races that. It exits with 1 if the card and the CPU disagree.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from benchmarks.emb_yolo.speed import race
from detectors.runtime.backends import CUDA, OnnxBackend
from detectors.runtime.crops import WHOLE, cut
from detectors.runtime.finder import SHIPPED, Finder, model_path
from detectors.runtime.merging import ious
from detectors.runtime.pictures import load_grey, load_picture
from detectors.runtime.reader import SHIPPED as READER
from detectors.runtime.reader import Reader
from detectors.runtime.torch_backend import TorchBackend
from detectors.synthetic.scene_files import TYPES

MAX_SCORE_ERROR, LEAST_IOU = 0.05, 0.9  # what half precision may cost
CLEAR = 0.1  # a detection this far over the threshold must be found on both


def bladewatch(*words, processes=1):
    launcher = ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={processes}"]
    subprocess.run(
        [sys.executable, *(launcher * (processes > 1)), "-m", "daemon", *map(str, words)], check=True
    )


def render(folder, scenes):
    types = [f"--type={name}" for name in TYPES]
    for name, *words in (
        ("scenes", "scenes", "--count", scenes, "--seed", 1),
        ("frames", "frames", "--count", scenes // 16, "--size", "640x360", "--seed", 1, *types),
        ("test", "frames", "--count", max(scenes // 64, 4), "--seed", 1000, *types),
        ("layers", "layers", "--count", scenes // 8),
        ("crops", "crops", "--count", 64),
        ("thermograms", "thermograms", "--count", 16),
    ):
        if not (folder / name).exists():
            bladewatch("synth", words[0], folder / name, *words[1:])


def train(folder, device, minutes):
    processes = max(torch.cuda.device_count(), 1)
    common = ("--device", device, "--minutes", minutes, "--steps", 10**6)
    workers = max(os.cpu_count() // processes - 1, 0)
    for name, changes in (("emb-yolo", ()), ("baseline", ("--set=backbone=c2f", "--set=neck=pan"))):
        out = folder / f"{name}.onnx"
        recipe = (
            "--preset=rendered",
            "--set=batch=32",
            *changes,
            "--workers",
            workers,
            "--out",
            out,
            "--overwrite",
        )
        bladewatch(
            "train", "emb-yolo", folder / "scenes", folder / "frames", *recipe, *common, processes=processes
        )
        bladewatch("evaluate", folder / "test", "--model", out, "--device", device)
    bladewatch(
        "train", "reader", folder / "layers", "--from=reader", "--out", folder / "reader.onnx", *common
    )


def backends(path, device):
    yield TorchBackend(path, device)
    if CUDA in onnxruntime.get_available_providers():
        yield OnnxBackend(path.read_bytes(), 1, CUDA)


def finders_agree(model, pictures, device):
    finder = Finder(model)
    least = finder.card.min_score
    expected, agreed = finder.find(pictures, least + CLEAR), True
    for finder.backend in backends(model_path(model), device):
        lost = sum(
            not any(
                other.position == one.position
                and abs(other.score - one.score) <= MAX_SCORE_ERROR
                and ious(np.array(one.box), np.array(other.box)) >= LEAST_IOU
                for other in others
            )
            for ones, others in zip(expected, finder.find(pictures, least), strict=True)
            for one in ones
        )
        count = sum(map(len, expected))
        print(f"{model} on {finder.backend.name}: {lost} of the CPU's {count} detections differ")
        agreed &= count > 0 and not lost
    return agreed


def readers_agree(paths, device):
    reader = Reader()
    crops = np.stack([cut(load_grey(path), WHOLE, reader.size) for path in paths])
    expected, agreed = reader.backend.run(crops)[0], True
    for backend in backends(READER, device):
        error = np.abs(backend.run(crops)[0] - expected).max()
        print(f"reader on {backend.name}: scores differ by at most {error:.4f}")
        agreed &= error <= MAX_SCORE_ERROR
    return agreed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer")
    parser.add_argument("--minutes", type=float, default=5, help="for each of three trainings; 0 for none")
    parser.add_argument("--scenes", type=int, default=20_000)
    parser.add_argument("--device", default="cuda", help="cpu rehearses it without a card")
    given = parser.parse_args()
    folder, device = given.folder, given.device
    if device == "cuda" and not torch.cuda.is_available():
        sys.exit("torch finds no CUDA card")
    render(folder, given.scenes)
    agreed = [readers_agree(sorted((folder / "crops").rglob("*.png")), device)]
    for model, name in zip(SHIPPED, ("test", "thermograms"), strict=True):
        pictures = [load_picture(path, 3) for path in sorted((folder / name).glob("*.jpg"))[:32]]
        agreed.append(finders_agree(model, pictures, device))
    for batch in (1, 32) if given.peer else ():
        race("emb-yolo", folder / "test" / "000000.jpg", given.peer, device, batch, os.cpu_count())
    if given.minutes:
        train(folder, device, given.minutes)
    sys.exit(not all(agreed))


if __name__ == "__main__":
    main()
