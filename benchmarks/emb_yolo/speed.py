"""Picture in to boxes out, beside Ultralytics: python -m benchmarks.emb_yolo.speed PICTURE --peer PYTHON

PYTHON is that of an environment which holds `ultralytics`. The two take turns, so both meet the same load.
The peer is YOLOv8n at 640 px. It is untrained, so it finds nothing and is spared merging boxes.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import cv2

from detectors.runtime.finder import Finder
from detectors.runtime.pictures import load_picture

ROUNDS, WARM_UPS = 20, 4
PEER = """
import sys, time, cv2, torch
from ultralytics import YOLO
path, device, batch, threads = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
model, pictures = YOLO("yolov8n.yaml"), [cv2.imread(path)] * batch
for _ in sys.stdin:
    torch.set_num_threads(threads), cv2.setNumThreads(threads)
    wall, cpu = time.perf_counter(), time.process_time()
    model.predict(pictures, verbose=False, device=device)
    print("took", time.perf_counter() - wall, time.process_time() - cpu, flush=True)
"""


def timed(finder, pictures):
    wall, cpu = time.perf_counter(), time.process_time()
    finder.find(pictures)
    return time.perf_counter() - wall, time.process_time() - cpu


def race(model, picture, python, device, batch, threads):
    cv2.setNumThreads(threads)
    finder, pictures = Finder(model, threads, device), [load_picture(picture, 3).copy() for _ in range(batch)]
    ours, theirs = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [python, "-c", PEER, *map(str, (picture, device, batch, threads))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"YOLO_OFFLINE": "true", "YOLO_CONFIG_DIR": folder},
        ) as peer,
    ):
        for _ in range(WARM_UPS + ROUNDS):
            ours.append(timed(finder, pictures))
            print(file=peer.stdin, flush=True)
            theirs.append(
                next([*map(float, line.split()[1:])] for line in peer.stdout if line[:5] == "took ")
            )
    for column, clock in enumerate(("wall", "CPU")):
        mine, other = (
            1000 * median(one[column] for one in times[WARM_UPS:]) / batch for times in (ours, theirs)
        )
        print(
            f"{finder.backend.name}, batch {batch}, {threads} threads, {clock} time a picture: "
            f"{mine:.2f} ms, the peer {other:.2f} ms: {other / mine:.2f} times as fast"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--model", default="emb-yolo")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    given = parser.parse_args()
    for threads in given.threads:
        race(given.model, given.picture, given.peer, "cpu", 1, threads)


if __name__ == "__main__":
    main()
