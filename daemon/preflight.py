"""What must hold on this machine before a start: the files, the models and the port."""

import socket
from importlib.util import find_spec
from pathlib import Path

from daemon.config.loading import Config
from daemon.inference.checking import check_models

PEM_MEND = "certificates and keys must be readable PEM files, a key without a passphrase"


def check_files(config: Config) -> None:
    """Raises if a model, a certificate or an extra cannot be used."""
    settings = config.settings
    check_models(config)
    if settings.iec104 and not find_spec("hat"):
        raise config.error(["iec104"], 'it needs an extra; in the checkout, run pip install ".[iec104]"')
    try:
        settings.http.check_tls()
    except OSError as error:
        raise config.error(["http"], f"{error.strerror}; {PEM_MEND}") from None
    if settings.mqtt and (settings.mqtt.ca_file or settings.mqtt.cert_file):
        from daemon.outputs.session import tls_context

        try:
            tls_context(settings.mqtt)
        except OSError as error:
            raise config.error(["mqtt"], f"{error.strerror}; {PEM_MEND}") from None


def listen(config: Config) -> socket.socket:
    address = config.settings.http.listen
    try:
        listener = socket.create_server(
            address, family=socket.AF_INET6 if ":" in address.host else socket.AF_INET
        )
    except OSError as error:
        raise config.error(("http", "listen"), f"{error.strerror}; choose another address or port") from None
    # asyncio does not set this on a socket that it is handed, and each answer's body would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def check_recordings(config: Config) -> None:
    for name, camera in config.settings.cameras.items():
        try:
            if isinstance(camera.url, Path):
                camera.url.stat()
        except OSError as error:
            cause = (
                "there is no such file or folder" if isinstance(error, FileNotFoundError) else error.strerror
            )
            mend = "give a path from the config's folder, or an rtsp:// or http:// URL"
            raise config.error(("cameras", name, "url"), f"{cause}; {mend}") from None
