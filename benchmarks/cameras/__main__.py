"""What a camera costs, and how many two cores hold: python -m benchmarks.cameras [PART...]

The parts are cost, sizes, real, load, soak and replay. Leave the machine otherwise idle.
"""

import argparse
import subprocess
import tempfile
import time
from collections import Counter
from datetime import datetime
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks.cameras import peers
from benchmarks.cameras.footage import Footage
from benchmarks.cameras.rig import cpu_ms_a_second, cpu_s, pss_mb, running, wait_until_good
from daemon.demo.site import CLIP, describe
from tests.support.site import Site

WINDOW_S, SETTLE_S = 20, 6
LENGTH_S = 90
OPERATING = 4


def start_up(rig, count):
    first, last = wait_until_good(rig)
    print(f"  {count} cameras: first good state after {first:.1f} s, and all after {last:.1f} s")


def each_further(video, few, many, *, readable=True):
    """CPU and memory for each further camera, and the memory with none."""
    figures = []
    for count in (few, many):
        with running([video] * count) as rig:
            if readable:
                start_up(rig, count)
            time.sleep(SETTLE_S if readable else 2 * SETTLE_S)
            family = rig.site.family()
            figures.append((cpu_ms_a_second(family, WINDOW_S), pss_mb(family)))
    cpu, memory = ((large - small) / (many - few) for small, large in zip(*figures, strict=True))
    return cpu, memory, figures[0][1] - few * memory


def compare(label, video, few, many, **options):
    print(label)
    cpu, memory, base = each_further(video, few, many, **options)
    ffmpeg, floor = peers.ffmpeg_stage(video, WINDOW_S), peers.keyframes_only(video)
    print(f"  CPU ms/s: {cpu:.1f}; ffmpeg {ffmpeg:.1f} (ratio {cpu / ffmpeg:.2f}); floor {floor:.1f}")
    print(f"  PSS: {memory:.1f} MB a camera, on a base of {base:.0f} MB")
    return cpu


def cost(arguments):
    footage = Footage(arguments.work)
    resting = compare(footage.describe(), footage.at_rest(LENGTH_S), 4, 12)
    if arguments.ultralytics:
        theirs = peers.ultralytics(arguments.ultralytics, footage.at_rest(LENGTH_S))
        print(f"  Ultralytics YOLOv8n: {theirs:.0f} (ratio 1/{theirs / resting:.1f})")
    windy = each_further(footage.at_rest(LENGTH_S, "foliage"), 4, 12, readable=False)[0]
    print(f"  with foliage in a region: {windy:.1f} ({windy / resting:.2f} times the figure at rest)")


def sizes(arguments):
    for size in ((704, 576), (3840, 2160)):
        footage = Footage(arguments.work, size)
        compare(footage.describe(), footage.at_rest(LENGTH_S), 1, 4, readable=False)


def real(arguments):
    """They show no switch, so their regions are unreadable; the work on each frame is the same."""
    for clip in sorted((arguments.data / "video").iterdir()) if arguments.data else ():
        once, looped = arguments.work / f"{clip.stem}.mp4", arguments.work / f"{clip.stem}-looped.mp4"
        # The server sends H.264 and H.265 only.
        codec = ["libx264", "-force_key_frames", "source"] if clip.suffix == ".avi" else ["copy"]
        ffmpeg = ["ffmpeg", "-v", "error", "-y"]
        subprocess.run([*ffmpeg, "-i", clip, "-an", "-c:v", *codec, once], check=True)
        subprocess.run([*ffmpeg, "-stream_loop", "19", "-i", once, "-c", "copy", looped], check=True)
        compare(clip.name, looped, 1, 4, readable=False)


def load(arguments):
    footage, seconds, lead_s = Footage(arguments.work), arguments.load_s, 30
    moving, changes = footage.operating(seconds, lead_s)
    for count in arguments.cameras:
        videos = [footage.at_rest(seconds + 100)] * count
        busy = range(0, count, count // OPERATING)[:OPERATING] if count > OPERATING else [0]
        with running([moving if n in busy else video for n, video in enumerate(videos)]) as rig:
            start_up(rig, count)
            family, server = rig.site.family(), [psutil.Process(rig.rtsp.process.pid)]
            before = cpu_s(server)
            cpu = cpu_ms_a_second(family, rig.started_at + lead_s + seconds + 5 - time.monotonic())
            share = (cpu_s(server) - before) / (time.monotonic() - rig.started_at)
            print(f"  {cpu / 1000:.2f} cores and {pss_mb(family):.0f} MB; the server took {share:.2f} cores")
            report(rig, {f"c{n}-021": rig.rtsp.began_at[f"c{n}"] for n in busy}, changes)


def report(rig, began_at, changes):
    messages = [message for message in rig.subscriber.messages if "/event/" in message.topic]
    wall_offset_s, motor, instant, errors, amiss = time.time() - time.monotonic(), [], [], [], 0
    for switch in rig.site.settings["switches"]:
        told = [m for m in messages if m.topic.endswith(f"/position/{switch}")]
        true = changes if switch in began_at else []
        if [m.payload["position"] for m in told] != ["closed", *(change[0] for change in true)]:
            amiss += 1
            continue
        for message, (_, at_rest_s, is_instant) in zip(told[1:], true, strict=True):
            at_rest = began_at[switch] + at_rest_s
            (instant if is_instant else motor).append(message.at - at_rest)
            stamped = datetime.fromisoformat(message.payload["time"]).timestamp() - wall_offset_s
            errors += [abs(stamped - at_rest)] * is_instant
    reasons = (message.payload.get("reason") for message in messages)
    lowered = dict(Counter(reason for reason in reasons if reason not in (None, "in_travel")))
    print(f"  {len(motor + instant)} changes; switches amiss: {amiss}; losses of quality: {lowered}")
    if len(motor) > 1:
        p99 = quantiles(motor, n=100, method="inclusive")[98]
        print(f"  motor-driven, rest to subscriber: median {median(motor):.2f} s, p99 {p99:.2f} s")
        print(f"  instant: at most {max(instant):.2f} s; `time` off by at most {max(errors):.2f} s")


def soak(arguments):
    footage = Footage(arguments.work)
    with running([footage.operating(1800, 30)[0], *[footage.at_rest(1900)] * 3]) as rig:
        wait_until_good(rig)
        for minute in range(3, 31, 3):
            samples = []
            for _ in range(10):
                time.sleep(18)
                samples.append([pss_mb(rig.site.family(), part) for part in ("Pss", "Pss_Anon")])
            whole, own = map(median, zip(*samples, strict=True))
            print(f"4 cameras, minute {minute}: {whole:.0f} MB, or {own:.0f} MB without the libraries' files")


def replay(arguments):
    video = Footage(arguments.work).at_rest(3600)
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.write(**describe(CLIP) | {"cameras": {"bay1": {"url": str(video.absolute())}}})
        began = time.monotonic()
        events = site.rows("replay")
        print(f"a quiet hour replays in {time.monotonic() - began:.0f} s, with {len(events)} events")


PARTS = {part.__name__: part for part in (cost, sizes, real, load, soak, replay)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=list(PARTS))
parser.add_argument(
    "--work", type=Path, default=Path(tempfile.gettempdir(), "bladewatch-footage"), help="keeps the videos"
)
parser.add_argument("--data", type=Path, help="the folder of real pictures, for the part `real`")
parser.add_argument("--ultralytics", help="the Python of a separate environment that has it")
parser.add_argument("--cameras", type=int, nargs="+", default=[4, 32, 48], help="for the part `load`")
parser.add_argument("--load-s", type=int, default=600)
given = parser.parse_args()
given.work.mkdir(exist_ok=True)
for name in given.parts:
    PARTS[name](given)
