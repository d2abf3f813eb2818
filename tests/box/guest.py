"""Runs as root on the emulated box, at each of its two boots. It has only the standard library."""

import base64
import itertools
import json
import os
import subprocess
import threading
import time
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import Request, urlopen

CONFIG, TOLD = Path("/etc/bladewatch/site.toml"), Path("/trial/told")
PATIENCE_S = 400  # emulation is slow
CAMERA = """
[mqtt]
url = "mqtt://127.0.0.1:1883"
[cameras.bay1]
url = "http://127.0.0.1:8080/snapshot.jpg"
period_s = 4
username = "viewer"
password_file = "/run/credentials/bladewatch.service/secret_bay1"
"""


class Camera(BaseHTTPRequestHandler):
    look, numbers = "closed", itertools.cycle(range(4))

    def do_GET(self):
        known = self.headers["Authorization"] == "Basic " + base64.b64encode(b"viewer:made-up").decode()
        picture = Path(f"{self.look}-{next(self.numbers)}.jpg").read_bytes() if known else b""
        self.send_response(200 if known else 401)
        self.send_header("WWW-Authenticate", 'Basic realm="camera"')
        self.send_header("Content-Type", "image/jpeg")
        self.send_header("Content-Length", str(len(picture)))
        self.end_headers()
        self.wfile.write(picture)

    def log_message(self, *_):
        pass


def sh(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def step(what, condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, what
        time.sleep(1)
    print(f"{time.monotonic():5.0f} s  {what}")


def api(route, **body):
    data = json.dumps(body).encode() if body else None
    request = Request(f"http://127.0.0.1:8470/api/v1/{route}", data, {"Content-Type": "application/json"})
    with urlopen(request) as answer:
        return json.loads(answer.read() or "null")


def shows(position):
    return [(one["position"], one["quality"]) for one in api("states")] == [(position, "good")]


def unit(name):
    return sh(f"systemctl show --value --property {name} bladewatch")


def told():
    return [json.loads(line) for line in TOLD.read_text().splitlines()]


def first_boot():
    subprocess.Popen(f"mosquitto_sub -h 127.0.0.1 -q 1 -t 'bladewatch/+/event/#' > {TOLD}", shell=True)
    sh("sha256sum --check *.sha256 && tar -xf *.tar && bladewatch-*/deploy/install north-yard")
    step("installed with no network, and ready", lambda: unit("ActiveState") == "active")

    Path("/etc/bladewatch-secrets/bay1").write_text("made-up")
    CONFIG.write_text(CONFIG.read_text() + CAMERA)
    sh("systemctl restart bladewatch")
    poles = {name: {"region": box} for name, box in json.loads(Path("poles.json").read_text()).items()}
    api("switches", switch="021", camera="bay1", poles=poles, by="trial")
    step("saved regions from the console", lambda: "021" in CONFIG.read_text())
    step("read a camera whose password is a credential", lambda: shows("closed"))

    main = unit("MainPID")
    CONFIG.write_text("stall_s = 20\n" + CONFIG.read_text())
    sh("systemctl reload bladewatch")
    step("reloaded", lambda: any(event.get("reason") == "stopped" for event in told()) and shows("closed"))
    assert unit("MainPID") == main

    sh(f"kill -STOP {main}")
    step("restarted by the watchdog", lambda: unit("NRestarts") == "1" and unit("ActiveState") == "active")
    assert "Watchdog timeout" in sh("journalctl --unit bladewatch")

    first = Path("/opt/bladewatch").resolve()
    sh("cd bladewatch-*/ && touch docs/new && sha256sum docs/new >> SHA256SUMS && deploy/install")
    assert Path("/opt/bladewatch").resolve() != first
    assert list(Path("/var/lib/bladewatch").glob("before-upgrade-*/history.db"))
    sh("/opt/bladewatch/deploy/install --rollback")
    assert Path("/opt/bladewatch").resolve() == first
    step("upgraded, and went back", lambda: shows("closed"))

    Camera.look = "open"
    step("published a change", lambda: any(event.get("previous") == "closed" for event in told()))
    with TOLD.open() as file:
        os.fsync(file)
    return "cut the power"


def second_boot():
    step("came back by itself", lambda: unit("ActiveState") == "active" and shows("closed"))
    stored = [json.loads(line) for line in sh("bladewatch history --format json").splitlines()]
    assert all(event in stored for event in told())
    assert [event["seq"] for event in stored] == list(range(1, len(stored) + 1))
    assert [event["position"] for event in stored if event["kind"] == "position"] == [
        "closed",
        "open",
        "closed",
    ]
    print(sh("bladewatch status"))
    print(sh("bladewatch check"))
    sh("/opt/bladewatch/deploy/install --uninstall")
    assert not Path("/opt/bladewatch").exists()
    step("uninstalled, and kept the history", Path("/var/lib/bladewatch/history.db").exists)
    return "passed"


os.chdir("/trial")
threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", 8080), Camera).serve_forever, daemon=True).start()
sh("systemctl start mosquitto")
try:
    print("END", second_boot() if TOLD.exists() else first_boot())
except Exception:
    traceback.print_exc()
    print(sh("journalctl --unit bladewatch --lines 60"), "\nEND failed")
