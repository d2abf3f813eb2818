"""The demo's cameras: stretches of the clip, served over HTTP without end."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any

import av

from daemon.demo.site import CLIP


@dataclass(slots=True)
class Loop:
    """Times are in the clip, and must fall on its keyframes."""

    start_s: float
    end_s: float
    enter_s: float  # where it is when the first client comes
    outage: tuple[float, float, float] = (0, 0, 1)  # it fails from, until, and again every so many seconds
    began_at: float | None = None

    def running_s(self) -> float:
        self.began_at = self.began_at or time.monotonic()
        return time.monotonic() - self.began_at

    def is_down(self) -> bool:
        start, end, period = self.outage
        return start <= self.running_s() % period < end


class Cameras(ThreadingHTTPServer):
    def __init__(self, host: str, loops: dict[str, Loop]) -> None:
        super().__init__((host, 0), _Handler)
        self.loops = loops
        self.urls = {name: f"http://{host}:{self.server_port}/{name}" for name in loops}
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    server: Cameras

    def do_GET(self) -> None:
        loop = self.server.loops.get(self.path.removeprefix("/"))
        with suppress(OSError, av.FFmpegError):
            self.send_response(200 if loop and not loop.is_down() else 503)
            self.end_headers()
            if loop and not loop.is_down():
                self._play(loop)

    def log_message(self, *_: Any) -> None:
        pass

    def _play(self, loop: Loop) -> None:
        with av.open(CLIP) as clip, av.open(self.wfile, "w", "flv", options={"flush_packets": "1"}) as output:
            source = clip.streams.video[0]
            stream, tick = output.add_stream_from_template(source), source.time_base or 1
            timed = [(float(p.pts * tick), p) for p in clip.demux(source) if p.pts is not None]
            timed = [(at, packet) for at, packet in timed if loop.start_s <= at < loop.end_s]
            length_s, joined_s, joined = loop.end_s - loop.start_s, loop.running_s(), False
            for lap in count(int(joined_s // length_s)):
                for at, packet in timed:
                    due_s = lap * length_s + at - loop.enter_s
                    if not (joined := joined or (packet.is_keyframe and due_s > joined_s - 1)):
                        continue
                    time.sleep(max(due_s - loop.running_s(), 0))
                    if loop.is_down():
                        return
                    copy: av.Packet[Any] = av.Packet(bytes(packet))
                    copy.stream, copy.time_base, copy.is_keyframe = (
                        stream,
                        packet.time_base,
                        packet.is_keyframe,
                    )
                    copy.pts = copy.dts = round((due_s - joined_s + 1) / tick)
                    output.mux(copy)
