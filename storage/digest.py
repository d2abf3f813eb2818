"""A site's states and alarms in a few characters, by which the centre knows that it holds the same."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

from storage.records import plain

OF_STATES = ("switch", "position", "quality", "reason", "since", "verified")
OF_ALARMS = ("alarm", "subject", "active", "acknowledged", "shelved_until")


def listed(alarm: Mapping[str, Any]) -> bool:
    return bool(alarm["active"] or not alarm["acknowledged"] or alarm["shelved_until"])


def digest(states: Iterable[Mapping[str, Any]], alarms: Iterable[Mapping[str, Any]]) -> str:
    """A switch that is no longer watched does not count."""
    rows = [[plain(state[key]) for key in OF_STATES] for state in states if state["reason"] != "stopped"]
    rows.sort(key=lambda row: str(row[0]))
    rows += sorted([plain(alarm[key]) for key in OF_ALARMS] for alarm in alarms if listed(alarm))
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:16]
