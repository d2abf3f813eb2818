"""People's accounts and programs' tokens, in the data folder. Only hashes of their secrets are kept."""

import fcntl
import hashlib
import json
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from daemon.access.role import Role
from daemon.errors import InputError
from daemon.writing import as_daemon
from storage.errors import StorageError
from storage.files import version, write_whole

if TYPE_CHECKING:
    from argon2 import PasswordHasher

MIN_PASSWORD, MAX_PASSWORD = 10, 200
Kind = Literal["account", "token"]


@dataclass(frozen=True, slots=True)
class Holder:
    name: str
    kind: Kind
    role: Role
    digest: str


class Accounts:
    """A change by another process counts from the next call."""

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "access"
        self._path = self._folder / "accounts.json"
        self._key_path = self._folder / "commands.key"
        self._known: tuple[object, dict[str, Holder]] = (None, {})

    def holders(self) -> dict[str, Holder]:
        """A file that cannot be read raises, since it must never pass for having no accounts."""
        try:
            if (found := version(self._path)) != self._known[0]:
                rows = json.loads(self._path.read_bytes()) if found else []
                self._known = (found, {r["name"]: Holder(**r | {"role": Role(r["role"])}) for r in rows})
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise StorageError(
                f"{self._path}: {error}; let the daemon's user read it, or delete it and start anew"
            ) from None
        return self._known[1]

    def by_password(self, name: str, password: str) -> Holder | None:
        from argon2.exceptions import VerificationError

        holder = self.holders().get(name)
        if holder is None or holder.kind != "account":
            _hasher().hash(_normal(password))  # so that the time taken does not tell which names exist
            return None
        try:
            _hasher().verify(holder.digest, _normal(password))
        except VerificationError:
            return None
        return holder

    def by_token(self, token: str) -> Holder | None:
        digest = _digest(token)
        return next((one for one in self.holders().values() if one.digest == digest), None)

    def command_key(self) -> str | None:
        """What the commands on this machine show in place of an account. The daemon's group can read it."""
        try:
            return self._key_path.read_text()
        except OSError:
            return None

    def set_account(self, name: str, role: Role, password: str) -> None:
        if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
            raise InputError(f"a password needs {MIN_PASSWORD} to {MAX_PASSWORD} characters")
        self._put(Holder(name, "account", role, _hasher().hash(_normal(password))))

    def set_token(self, name: str, role: Role) -> str:
        token = f"bw_{secrets.token_urlsafe(32)}"
        self._put(Holder(name, "token", role, _digest(token)))
        return token

    def remove(self, name: str) -> None:
        with self._changing() as holders:
            del holders[name]

    def _put(self, holder: Holder) -> None:
        with self._changing() as holders:
            if (kind := holders.get(holder.name, holder).kind) != holder.kind:
                raise InputError(f'"{holder.name}" is the name of an existing {kind}; choose another')
            holders[holder.name] = holder

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Holder]]:
        with as_daemon(self._folder):
            self._folder.mkdir(0o750, parents=True, exist_ok=True)
            with (self._folder / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                holders = dict(self.holders())
                yield holders
                if not self._key_path.exists():
                    write_whole(self._key_path, secrets.token_urlsafe(32).encode())
                write_whole(self._path, json.dumps([asdict(one) for one in holders.values()]).encode())


def _hasher() -> "PasswordHasher":
    """Argon2id in 19 MiB, which a small box can spare."""
    from argon2 import PasswordHasher

    return PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def _normal(password: str) -> str:
    """A terminal and a browser may compose the same letters differently."""
    return unicodedata.normalize("NFKC", password)


def _digest(token: str) -> str:
    """A token is random, so a fast hash will do."""
    return hashlib.sha256(token.encode()).hexdigest()
