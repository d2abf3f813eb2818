"""A site's folder and file, and the real daemon running on them."""

import json
import os
import signal
import ssl
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import httpx
import psutil
import tomlkit
from prometheus_client.parser import text_string_to_metric_families

from tests.support.scenes import POLES
from tests.support.servers import HOST, certificate, free_port, listening
from tests.support.waiting import wait_for

COMMAND = [str(Path(sys.executable).with_name("bladewatch"))]


class Site:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.config = folder / "site.toml"
        self.data = folder / "data"
        self.port = free_port()
        self.settings = {"site": "yard", "http": {"listen": f"{HOST}:{self.port}"}}
        self.command = COMMAND
        self.process = self.trust = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.stop(signal.SIGKILL)

    def write(self, **settings):
        self.settings |= settings
        self.config.write_text(tomlkit.dumps(self.settings), "utf-8")
        return self

    def watch(self, url, switch="021", camera="bay1", poles=POLES, **camera_settings):
        self.settings.setdefault("cameras", {})[camera] = {"url": str(url), **camera_settings}
        self.settings.setdefault("switches", {})[switch] = {"camera": camera, "poles": poles}
        return self.write()

    def run(self, *arguments, status=0):
        command = [*self.command, *map(str, arguments), "--config", self.config]
        result = subprocess.run(command, capture_output=True, text=True, cwd=self.folder.parent, timeout=300)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    def rows(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments, "--format", "json").stdout.splitlines()]

    def start(self, wait=True, **environment):
        with (self.folder / "log").open("a") as log:
            command = [*self.command, "run", "--config", self.config]
            self.process = subprocess.Popen(
                command, stderr=log, env=os.environ | environment, cwd=self.folder
            )
        if wait:
            wait_for(lambda: listening(self.port) or self.process.poll() is not None)
            assert self.process.poll() is None, self.log
            self.request("/healthz")
        return self

    def stop(self, number=signal.SIGTERM):
        process, self.process = self.process, None
        process.send_signal(number)
        return process.wait(15)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def family(self):
        """The supervisor and all below it."""
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def children(self, role):
        found = []
        for process in self.family():
            try:
                found += [process] if process.name() == f"bw-{role}" else []
            except psutil.NoSuchProcess:
                continue
        return found

    @property
    def url(self):
        return f"http{'s' if self.trust else ''}://{HOST}:{self.port}"

    def api(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        options = {"verify": self.trust or False, "timeout": 100, "trust_env": False}
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, **options)

    def use_tls(self):
        self.trust = ssl.create_default_context(cafile=certificate(self.folder, "console"))
        return self.write(
            http=self.settings["http"] | {"cert_file": "console.pem", "key_file": "console.key"}
        )

    def request(self, path, body=None, **headers):
        """The status and the text."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = Request(self.url + path, data, {"Content-Type": "application/json", **headers})
        try:
            with urlopen(request, timeout=30, context=self.trust) as response:
                return response.status, response.read().decode()
        except HTTPError as error:
            return error.code, error.read().decode()

    def health(self):
        return json.loads(self.request("/healthz")[1])

    def metrics(self):
        """By name without the prefix, followed by the labels' values in sorted order."""
        families = text_string_to_metric_families(self.request("/metrics")[1])
        samples = (sample for family in families for sample in family.samples)
        return {(s.name.removeprefix("bladewatch_"), *sorted(s.labels.values())): s.value for s in samples}
