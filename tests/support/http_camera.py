"""An HTTP camera whose scene a test changes while it runs: MJPEG at /stream, snapshots elsewhere."""

import base64
import itertools
import threading
import time
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

from tests.support import scenes
from tests.support.servers import HOST, free_port

VARIANTS = 7


@cache
def _jpeg(look, size, variant):
    return cv2.imencode(".jpg", scenes.noisy(scenes.look(look, size), variant))[1].tobytes()


class HttpCamera(ThreadingHTTPServer):
    def __init__(self, look="closed", login=None, fps=10, port=None):
        self.look, self.size, self.login, self.fps = look, scenes.SIZE, login, fps
        self.silent = False
        self.frozen = False
        self.frames = None  # after this many it hangs up
        self.requests = 0
        self.served_at = 0  # when a client last took a picture of the stream
        self.closed = False
        self._numbers = itertools.count()
        for variant in range(VARIANTS):
            _jpeg(look, self.size, variant)
        super().__init__((HOST, port or free_port()), _Handler)
        self.url = f"http://{HOST}:{self.server_port}/stream"
        self.snapshot_url = f"http://{HOST}:{self.server_port}/snapshot.jpg"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def cut(self):
        """From now on it answers, and then sends nothing."""
        self.silent = True

    def mend(self):
        self.silent = False

    def picture(self):
        return _jpeg(self.look, self.size, 0 if self.frozen else next(self._numbers) % VARIANTS)

    def __exit__(self, *_):
        self.closed = True
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server
        camera.requests += 1
        offered = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        with suppress(OSError):
            if camera.login and offered != ":".join(camera.login):
                self._answer(401, {"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": 0})
            elif self.path == "/stream":
                self._answer(200, {"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
                self._stream(camera)
            else:
                picture = camera.picture()
                self._answer(200, {"Content-Type": "image/jpeg", "Content-Length": len(picture)})
                self.wfile.write(picture)

    def _stream(self, camera):
        for number in itertools.count():
            if camera.closed or number == camera.frames:
                return
            if not camera.silent:
                picture = camera.picture()
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(picture)}\r\n\r\n"
                self.wfile.write(head.encode() + picture + b"\r\n")
                camera.served_at = time.monotonic()
            time.sleep(1 / camera.fps)

    def _answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
