"""Rendered operations through `replay`: python -m benchmarks.operations FOLDER [--full]

FOLDER comes from `bladewatch synth videos`. An operation is right if, from its start to the next one's,
its switch has exactly one position event, the true one, and had none but its first reading before.
"""

import argparse
import json
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from math import inf
from pathlib import Path
from statistics import quantiles

import tomlkit

from daemon.config.loading import load
from daemon.demo.site import describe, truth
from daemon.replay import replay
from detectors.runtime.reader import Reader

ENDS = ("open", "closed")
EARLY_S = 0.5  # the last of a travel moves too few pixels to see

reader = cache(Reader)


def positions(video, **settings):
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "site.toml")
        config.write_text(tomlkit.dumps({"site": "bench", **settings, **describe(video)}))
        return [event for event in replay(load(config), reader()) if event["kind"] == "position"]


def judge(switch, events):
    """One verdict for each operation, with the delay of its confirming if it is right."""
    # In the frame at `started_s` itself, the blades are still at rest.
    starts = [true["started_s"] for true in switch["events"]]
    before = [event["position"] for event in events if event["confirmed_offset_s"] <= starts[0]]
    spoilt = before not in ([], [switch["initial"]])
    wrong_before = any(position in ENDS and position != switch["initial"] for position in before)
    for true, start, end in zip(switch["events"], starts, [*starts[1:], inf], strict=True):
        during = [event for event in events if start < event["confirmed_offset_s"] <= end]
        ends = [event for event in during if event["position"] in ENDS and event["quality"] == "good"]
        if (
            wrong_before
            or any(event["position"] != true["position"] for event in ends)
            or any(event["confirmed_offset_s"] < true["at_rest_s"] - EARLY_S for event in ends)
        ):
            yield "wrong end", None
        elif [event["position"] for event in during] == [true["position"]] and not spoilt:
            yield "right", during[0]["confirmed_offset_s"] - true["at_rest_s"] if ends else None
        else:
            yield "other event" if during or spoilt else "no event", None
        spoilt = wrong_before = False


def measure(video, full):
    events = positions(video)
    scenario = json.loads(video.with_suffix(".json").read_text())["scenario"]
    rows = [
        (scenario, switch["type"], *verdict)
        for name, switch in truth(video).items()
        for verdict in judge(switch, [event for event in events if event["switch"] == name])
    ]
    told = [(event["switch"], event["position"]) for event in events]
    same = full and told == [(e["switch"], e["position"]) for e in positions(video, max_blind_s=0)]
    return rows, same, told


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--full", action="store_true", help="also decode every frame, and compare")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    videos, rows, alike = sorted(arguments.folder.glob("*.mp4")), [], 0
    with ProcessPoolExecutor(arguments.jobs) as pool:
        results = pool.map(partial(measure, full=arguments.full), videos)
        for video, (found, same, told) in zip(videos, results, strict=True):
            rows, alike = rows + found, alike + same
            if any(row[2] != "right" for row in found) or same != arguments.full:
                print(video.name, found[0][1], [row[2] for row in found], [str(p) for _, p in told], same)
    for column in (0, 1):
        for group in sorted({row[column] for row in rows}):
            print(f"{group:32}", dict(Counter(row[2] for row in rows if row[column] == group)))
    print(f"{len(rows)} operations in {len(videos)} scenes:", dict(Counter(row[2] for row in rows)))
    delays = quantiles([row[3] for row in rows if row[3] is not None], n=100, method="inclusive")
    print(f"from rest to confirmed: median {delays[49]:.2f} s, p99 {delays[98]:.2f} s")
    if arguments.full:
        print(f"lazy and full decoding give the same position events on {alike} of {len(videos)}")


if __name__ == "__main__":
    main()
