"""Calls the running daemon's API."""

import json
from pathlib import Path
from typing import Any

from daemon.errors import InputError

TIMEOUT_S = 15


def call(config: Path, route: str, **body: object) -> Any:
    """A GET, or a POST if there is a body."""
    from urllib.error import HTTPError
    from urllib.request import ProxyHandler, Request, build_opener

    from daemon.config.loading import load

    url = load(config, open_files=False).settings.http.listen.url
    data = json.dumps(body).encode() if body else None
    request = Request(f"{url}/api/v1/{route}", data, {"Content-Type": "application/json"})
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT_S) as response:
            return json.loads(response.read() or "null")
    except HTTPError as error:
        if error.headers.get_content_type() != "application/json":
            raise InputError(f"{url}: another program answers there; check http.listen") from None
        raise InputError(json.load(error)["detail"]) from None
    except OSError:
        raise InputError(f"{url}: no daemon answers there; start it with `bladewatch run`") from None
