"""Calls the running daemon's API."""

import json
import os
from pathlib import Path
from typing import Any

from daemon.errors import InputError

TIMEOUT_S = 15
TOKEN_VARIABLE = "BLADEWATCH_TOKEN"


def call(config: Path, route: str, *, wait_s: float = 0, **body: object) -> Any:
    """A GET, or a POST if there is a body. `wait_s` is how long the route itself may wait."""
    import ssl
    from urllib.error import HTTPError
    from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

    from daemon.access.accounts import Accounts
    from daemon.config.loading import load

    settings = load(config, open_files=False, either=True).settings
    url, certificate = settings.http.url, settings.http.cert_file
    data = json.dumps(body).encode() if body else None
    request = Request(f"{url}/api/v1/{route}", data, {"Content-Type": "application/json"})
    if token := os.environ.get(TOKEN_VARIABLE, "").strip() or Accounts(settings.data_dir).command_key():
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    # The daemon's own certificate is the one to trust, whoever signed it and whatever names it bears.
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trust.check_hostname = False
    trust.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    try:
        if certificate:
            trust.load_verify_locations(certificate)
    except OSError as error:
        raise InputError(f"{config}: http.cert_file: {error.strerror}; let this user read it") from None
    try:
        opener = build_opener(ProxyHandler({}), HTTPSHandler(context=trust))
        with opener.open(request, timeout=TIMEOUT_S + wait_s) as response:
            return json.loads(response.read() or "null")
    except HTTPError as error:
        if error.headers.get_content_type() != "application/json":
            raise InputError(f"{url}: another program answers there; check http.listen") from None
        if error.code == 401:
            mend = f"run this in the daemon's group, or set {TOKEN_VARIABLE} to a valid token"
            raise InputError(f"{url}: the daemon has accounts; {mend}") from None
        raise InputError(json.load(error)["detail"]) from None
    except OSError as error:
        if isinstance(cause := getattr(error, "reason", None), ssl.SSLError):
            mend = "renew http.cert_file if it has expired, and restart the daemon"
            raise InputError(f"{url}: {cause.reason}; {mend}") from None
        raise InputError(f"{url}: no daemon answers there; start it with `bladewatch run`") from None
