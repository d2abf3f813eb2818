"""A master's connection, from STARTDT until STOPDT or its end."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from hat.drivers.iec60870 import apci

from daemon.outputs.keeper import DeliveryError

MAX_INTERROGATIONS = 8


class Link:
    """It is made on the event loop, and used from the master's own thread."""

    def __init__(self, connection: apci.Connection) -> None:
        self.interrogations: deque[bytes] = deque(maxlen=MAX_INTERROGATIONS)
        self.stopped = False
        self._connection = connection
        self._loop = asyncio.get_running_loop()

    @property
    def alive(self) -> bool:
        return not self.stopped and self._connection.is_open

    def send(self, asdus: Iterable[bytes]) -> None:
        """Does not wait for the acknowledgement, which a master may hold back for 10 s."""
        with suppress(ConnectionError):
            asyncio.run_coroutine_threadsafe(self._send(asdus), self._loop).result()
        if not self.alive:
            raise DeliveryError("the link was lost")

    def when_acknowledged(self, then: Callable[[], None]) -> None:
        """Calls back once the master has all that was sent so far."""
        asyncio.run_coroutine_threadsafe(self._await_acknowledgement(then), self._loop)

    async def _send(self, asdus: Iterable[bytes]) -> None:
        for asdu in asdus:
            await self._connection.send(asdu)

    async def _await_acknowledgement(self, then: Callable[[], None]) -> None:
        with suppress(ConnectionError):
            await self._connection.drain(wait_ack=True)
            if self.alive:  # after a STOPDT the library discards what is sent, and says nothing
                then()
