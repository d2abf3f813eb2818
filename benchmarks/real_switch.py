"""Real pictures, end to end: python -m benchmarks.real_switch DATA_FOLDER

Sets real crops of a switch into a real frame, going closed, open, closed, and serves that over RTSP.
It then compares what `mosquitto_sub` printed with the history, and shows how the metrics moved.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2

from detectors.runtime.pictures import load_grey
from detectors.runtime.reader import Reader
from tests.support.scenes import encode, film
from tests.support.servers import HOST, Mosquitto, Rtsp
from tests.support.site import Site
from tests.support.waiting import wait_for

POLES = {"A": [0.10, 0.20, 0.35, 0.34], "B": [0.38, 0.20, 0.63, 0.34], "C": [0.66, 0.20, 0.91, 0.34]}
ORDER = ["closed", "open", "closed"]
HOLD_S, FPS = 8, 25


def crops_of(data, position):
    """The first picture of each of the three largest groups of level blades by day that get any answer.

    This measures the way from camera to subscriber. `bladewatch evaluate` measures the reader.
    """
    groups, crops, reader = {}, [], Reader()
    for row in csv.DictReader((data / "poles" / "index.csv").read_text().splitlines()):
        if (row["position"], row["light"], row["blade"]) == (position, "day", "level"):
            groups.setdefault(row["group"], []).append(data / "poles" / row["file"])
    for group, files in sorted(groups.items(), key=lambda item: -len(item[1])):
        if reader.read_picture(load_grey(files[0])).position == "unknown":
            print(f"{position} group {group} is left out: the reader cannot tell")
        elif len(crops := [*crops, cv2.imread(str(files[0]))]) == len(POLES):
            break
    return crops


def frame_with(data, position):
    frame = cv2.imread(str(max((data / "views" / "view-5").iterdir(), key=lambda file: file.stat().st_size)))
    height, width = frame.shape[:2]
    for crop, (x0, y0, x1, y1) in zip(crops_of(data, position), POLES.values(), strict=True):
        region = frame[round(y0 * height) : round(y1 * height), round(x0 * width) : round(x1 * width)]
        region[:] = cv2.resize(crop, region.shape[1::-1])
    return frame


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch)) as site:
        frames = {position: frame_with(data, position) for position in sorted(set(ORDER))}
        script = [(HOLD_S, frames[position]) for position in ORDER]
        video = encode(site.folder / "bay1.mp4", film(script, FPS), FPS, rate={"crf": "26"})
        with Rtsp({"bay1": video}) as rtsp, Mosquitto(site.folder) as broker:
            listen = [
                "mosquitto_sub",
                "-h",
                HOST,
                "-p",
                str(broker.port),
                "-t",
                "bladewatch/+/event/position/+",
            ]
            subscriber = subprocess.Popen(listen, stdout=subprocess.PIPE, text=True)
            site.watch(rtsp.url("bay1"), poles=POLES).write(mqtt={"url": broker.url}).start()
            before = site.metrics()
            wait_for(lambda: site.metrics()["frames_received_total", "bay1"] > (3 * HOLD_S - 3) * FPS, 60)
            after = site.metrics()
            site.stop()
            subscriber.terminate()
            received = [json.loads(line) for line in subscriber.communicate()[0].splitlines()]
        stored = site.rows("history", "--kind", "position")
    for event in received:
        print(
            event["time"], event["previous"], "->", event["position"], event["quality"], event["confidence"]
        )
    for series in after:
        if series[0].endswith(("_total", "_count", "_fps")):
            print(*series, f"{before[series]:.1f} -> {after[series]:.1f}")
    right, same = [event["position"] for event in received] == ORDER, received == stored
    print(f"exactly {', '.join(ORDER)}: {right}; the history has the same events: {same}")
    return not (right and same)


if __name__ == "__main__":
    sys.exit(main())
