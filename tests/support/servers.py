"""Real servers on loopback. Each can be stopped and started again on its port."""

import getpass
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import av
import psutil
import psycopg
import redis

from tests.support.waiting import wait_for

HOST = "127.0.0.1"
# Below the range that the kernel hands to clients, so that a stopped server finds its port still free.
_ports = itertools.count(10_000 + os.getpid() % 100 * 200)


def free_port():
    for port in _ports:
        with suppress(OSError), socket.create_server((HOST, port)):
            return port
    raise AssertionError


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def certificate(folder, name):
    """NAME.pem and NAME.key, self-signed for the loopback address."""
    subject = f"-subj /CN={name} -addext subjectAltName=IP:{HOST},DNS:localhost"
    make = f"openssl req -x509 -newkey rsa:2048 -nodes {subject} -keyout {name}.key -out {name}.pem"
    subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem"


class Server:
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.process = self.launch()
        wait_for(self.ready)

    def ready(self):
        assert self.process.poll() is None, "the server ended"
        return listening(self.port)

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
            self.process = None

    def kill(self):
        """As a crash does, with all its children."""
        family = [parent := psutil.Process(self.process.pid), *parent.children(recursive=True)]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        self.process = None
        wait_for(lambda: all(_is_gone(process) for process in family))


def _is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Redis(Server):
    """It saves nothing."""

    @property
    def url(self):
        return f"redis://{HOST}:{self.port}"

    def launch(self):
        command = ["redis-server", "--bind", HOST, "--port", str(self.port), "--save", ""]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())

    def client(self):
        return redis.Redis(HOST, self.port, decode_responses=True)


class Mosquitto(Server):
    def __init__(self, folder, *settings):
        super().__init__()
        self.url = f"mqtt://{HOST}:{self.port}"
        self.config = folder / f"mosquitto-{self.port}.conf"
        lines = [f"user {getpass.getuser()}", "max_queued_messages 0", f"listener {self.port} {HOST}"]
        self.config.write_text("\n".join([*lines, *(settings or ["allow_anonymous true"]), ""]))

    def launch(self):
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        return subprocess.Popen([program, "-c", self.config], stderr=subprocess.DEVNULL)


class Postgres(Server):
    stop_signal = signal.SIGINT  # a fast shutdown

    def __init__(self, durable=False):
        """Unless it is `durable`, it does not wait for the disk."""
        super().__init__()
        self.durable = durable
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
        self.folder = tempfile.mkdtemp()
        self.options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "postgres")
            self.options["user"] = "postgres"
        initdb = [self.programs / "initdb", "-A", "trust", "-U", "tester", "-E", "UTF8", "--no-sync", "."]
        subprocess.run(initdb, check=True, **self.options)
        self._names = itertools.count()

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def launch(self):
        command = [self.programs / "postgres", "-D", ".", "-h", HOST, "-p", str(self.port), "-k", ""]
        return subprocess.Popen(command if self.durable else [*command, "-F"], **self.options)

    def ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
        return False

    def url(self, database):
        return f"postgresql://tester@{HOST}:{self.port}/{database}"

    @cached_property
    def shared_url(self):
        """For tests that commit nothing. A database's hundreds of files are slow to make and to delete."""
        return self.new_database()

    def new_database(self):
        name = f"site{next(self._names)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Rtsp(Server):
    """Serves each video, by name, from its start to each client."""

    stop_signal = signal.SIGKILL

    def __init__(self, videos, login=None, stagger_s=0):
        super().__init__()
        self.began_at = {}  # by name: when its latest client got the first frame
        streams = {}
        for number, (name, video) in enumerate(videos.items()):
            with av.open(str(video)) as container:
                codec = container.streams.video[0].codec_context.name
            streams[name] = {"file": str(video), "codec": codec, "delay_s": stagger_s * number / len(videos)}
        self.plan = json.dumps({"port": self.port, "streams": streams, "login": login})

    def url(self, name):
        return f"rtsp://{HOST}:{self.port}/{name}"

    def launch(self):
        command = ["/usr/bin/python3", "-I", Path(__file__).with_name("rtsp_server.py")]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        process.stdin.write(self.plan)
        process.stdin.close()
        threading.Thread(target=self._listen, args=[process.stdout], daemon=True).start()
        return process

    def _listen(self, lines):
        for line in lines:
            name, at = line.split()
            self.began_at[name] = float(at)
