"""Long camera-like videos, spliced from a few encoded groups of pictures."""

import json
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from tests.support import scenes

FPS, GROUP_S = 25, 2
FRAMES = FPS * GROUP_S
FULL_HD = (1920, 1080)
GROUP_BYTES, KEYFRAME_BYTES = 1_000_000, 350_000  # at 1080p: 4 Mbit/s. Other sizes go by their area
NOISE = 5
VARIANTS = 3  # of a group at rest, so that no frame equals the one before
TRAVEL_S = 3
OPERATION_GROUPS = 8  # at rest after each; with fewer, the switch would rightly count as chattering


class Footage:
    def __init__(self, folder, size=FULL_HD):
        self.folder, self.size = Path(folder, "x".join(map(str, size))), size
        self.folder.mkdir(parents=True, exist_ok=True)
        self._share = size[0] * size[1] / (FULL_HD[0] * FULL_HD[1])
        tuned = self.folder / "tuned.json"
        if not tuned.exists():
            tuned.write_text(json.dumps(self._tune()))
        self._key_q, self._crf = json.loads(tuned.read_text())

    def describe(self):
        sizes = [packet.size for packet in _packets(self._group("closed", 0))]
        rate = 8 * sum(sizes) / GROUP_S / 1e6
        return f"{self.size[0]}x{self.size[1]}, {rate:.1f} Mbit/s, keyframes of {sizes[0] // 1000} kB"

    def at_rest(self, seconds, look="closed"):
        groups = [self._group(look, n % VARIANTS) for n in range(seconds // GROUP_S + 1)]
        return splice(groups, self.folder / f"{look}-{seconds}.mp4")

    def operating(self, seconds, lead_s):
        """The video, and its changes: (position, at rest, whether it was instant)."""
        groups, changes, was = [self._group("closed", n % VARIANTS) for n in range(lead_s // GROUP_S)], [], 0
        while (len(groups) + OPERATION_GROUPS) * GROUP_S < lead_s + seconds:
            instant, end = len(changes) % 3 == 2, ("open", "closed")[was]
            start_s = 0.12 + 0.36 * (len(changes) // 3 % 3) * (2 if instant else 1)
            changes.append((end, len(groups) * GROUP_S + start_s + (0 if instant else TRAVEL_S), instant))
            groups += self._operation(was, start_s, 1e-6 if instant else TRAVEL_S)
            groups += [self._group(end, n % VARIANTS) for n in range(OPERATION_GROUPS)]
            was = 1 - was
        groups += [self._group(("closed", "open")[was], n % VARIANTS) for n in range(30)]
        return splice(groups, self.folder / f"operating-{seconds}-{lead_s}.mp4"), changes

    def _operation(self, was, start_s, travel_s):
        count = int((start_s + travel_s) // GROUP_S) + 1
        done = np.clip((np.arange(count * FRAMES) / FPS - start_s + 1e-4) / travel_s, 0, 1)
        for part, shares in enumerate(np.split(1 - done if was else done, count)):
            pictures = (self._between(share) for share in shares)
            yield self._encode(
                f"travel-{was}-{start_s:.2f}-{travel_s:.0f}-{part}", pictures, 1000 + part * FRAMES
            )

    def _between(self, share):
        return scenes.look(float(share), self.size)

    def _group(self, look, variant):
        still = scenes.look("closed" if look == "foliage" else look, self.size)
        pictures = (
            _with_foliage(still, variant * FRAMES + n) if look == "foliage" else still for n in range(FRAMES)
        )
        return self._encode(f"{look}-{variant}", pictures, variant * FRAMES)

    def _encode(self, name, pictures, seed):
        path = self.folder / f"{name}.mp4"
        if not path.exists():
            noisy = (scenes.noisy(picture, seed + n, NOISE) for n, picture in enumerate(pictures))
            rate = {"preset": "superfast", "crf": str(self._crf)}
            params = f"bframes=0:zones=0,0,q={self._key_q}"
            scenes.encode(path.with_suffix(".new.mp4"), noisy, FPS, params=params, sigma=0, rate=rate).rename(
                path
            )
        return path

    def _tune(self):
        """The keyframe's quantiser and the rest's quality that give the wanted sizes."""
        still = scenes.look("closed", self.size)

        def sizes(frames):
            (self.folder / "trial.mp4").unlink(missing_ok=True)
            return [
                packet.size / self._share for packet in _packets(self._encode("trial", [still] * frames, 0))
            ]

        self._crf = 30
        for self._key_q in range(24, 4, -1):
            if sizes(1)[0] > 0.92 * KEYFRAME_BYTES:
                break
        low, high = 15, 40
        for _ in range(7):
            self._crf = (low + high) / 2
            low, high = (self._crf, high) if sum(sizes(FRAMES)) > GROUP_BYTES else (low, self._crf)
        return self._key_q, self._crf


def _with_foliage(picture, number):
    """Leaves that blow through the lower half of one pole's region, and around it."""
    picture, rng = picture.copy(), np.random.default_rng(0)
    height, width = picture.shape[:2]
    x0, y0, x1, y1 = np.array(scenes.POLES["A"]) * (width, height, width, height)
    for x, y, phase, shade in rng.uniform(
        (x0 + 0.2 * (x1 - x0), y0, 0, 40), (x1, 2 * y1 - y0, 7, 150), (150, 4)
    ):
        sway = np.random.default_rng((number, round(phase * 1e6))).normal(0, 2, 2) + 14 * np.sin(
            number / 5 + phase
        )
        centre = (round(x + sway[0]), round(y + 0.3 * (y1 - y0) + sway[1]))
        cv2.ellipse(
            picture, centre, (width // 170, width // 340), 50 * phase + number, 0, 360, (30, shade, 40), -1
        )
    return picture


def _packets(path):
    with av.open(str(path)) as container:
        return [packet for packet in container.demux(video=0) if packet.size]


def splice(parts, path):
    """Joins videos of one encoding end to end, without encoding them again."""
    if path.exists():
        return path
    with av.open(str(parts[0])) as first, av.open(str(path.with_suffix(".new.mp4")), "w") as output:
        stream, offset = output.add_stream_from_template(first.streams.video[0]), Fraction(0)
        for part in parts:
            with av.open(str(part)) as container:
                shift, end = round(offset / container.streams.video[0].time_base), offset
                for packet in (packet for packet in container.demux(video=0) if packet.size):
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    end = max(end, (packet.pts + packet.duration) * packet.time_base)
                    output.mux(packet)
                offset = end
    return path.with_suffix(".new.mp4").rename(path)
