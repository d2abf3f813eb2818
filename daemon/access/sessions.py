"""Who is signed in, and who has guessed too often. Pure logic, with time passed in."""

import secrets
import threading
from collections import deque

from daemon.access.accounts import Holder

IDLE_S = 12 * 3600
MAX_SESSIONS = 50  # of one account
WINDOW_S = 300.0
# An account's limit is the highest, so that one guesser cannot lock its owner out.
MAX_FAILURES = {"both": 5, "address": 20, "account": 50}


class Sessions:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[str, tuple[Holder, float]] = {}  # the longest unused first

    def begin(self, holder: Holder, now: float) -> str:
        key = secrets.token_urlsafe(32)
        with self._lock:
            own = [old for old, (one, _) in self._open.items() if one.name == holder.name]
            for old in own[: 1 - MAX_SESSIONS]:
                del self._open[old]
            self._open[key] = (holder, now)
        return key

    def use(self, key: str, now: float) -> Holder | None:
        """The account as it was when it signed in."""
        with self._lock:
            holder, used_at = self._open.pop(key, (None, now))
            if holder is None or now - used_at > IDLE_S:
                return None
            self._open[key] = (holder, now)
            return holder

    def end(self, key: str) -> None:
        with self._lock:
            self._open.pop(key, None)


class Attempts:
    """One thread at a time."""

    def __init__(self) -> None:
        self._failures: deque[tuple[float, str, str]] = deque()

    def wait_s(self, address: str, account: str, now: float) -> float:
        """How long until another try is allowed."""
        while self._failures and now - self._failures[0][0] >= WINDOW_S:
            self._failures.popleft()
        times = {
            "both": [at for at, *who in self._failures if who == [address, account]],
            "address": [at for at, origin, _ in self._failures if origin == address],
            "account": [at for at, _, name in self._failures if name == account],
        }
        full = [times[key][-most] for key, most in MAX_FAILURES.items() if len(times[key]) >= most]
        return max((at + WINDOW_S - now for at in full), default=0.0)

    def fail(self, address: str, account: str, now: float) -> None:
        self._failures.append((now, address, account))
