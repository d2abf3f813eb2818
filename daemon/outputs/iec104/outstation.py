"""Listens for the masters, and answers their requests."""

import asyncio
import threading
from contextlib import closing, suppress
from ipaddress import ip_address

from hat.drivers import net
from hat.drivers.iec60870 import apci

from daemon.config.iec104 import Iec104
from daemon.outputs.iec104.link import Link
from daemon.outputs.iec104.master import Master
from daemon.outputs.iec104.requests import COMMANDS, SHORTEST_BYTES, answer
from daemon.outputs.inbox import Complaints
from storage.journal import Journal


class Outstation:
    def __init__(self, settings: Iec104, journal: Journal) -> None:
        """Raises OSError if it cannot listen."""
        self.masters = [Master(group[0], settings, journal) for group in settings.masters]
        self._by_address = {
            address: master
            for master, group in zip(self.masters, settings.masters, strict=True)
            for address in group
        }
        self._common_address = settings.common_address
        self._journal = journal
        self._complaints = Complaints()
        loop = asyncio.new_event_loop()
        self._server = loop.run_until_complete(apci.listen(self._serve, net.TcpAddress(*settings.listen)))
        threading.Thread(target=loop.run_forever, name="iec104", daemon=True).start()

    async def _serve(self, connection: apci.Connection) -> None:
        address = str(ip_address(connection.info.remote_addr.host))
        with closing(connection), suppress(ConnectionError):
            if master := self._by_address.get(address):
                await self._converse(connection, master, address)
            else:
                self._complaints.add(f"a connection from {address}", "it is not in iec104.masters")

    async def _converse(self, connection: apci.Connection, master: Master, address: str) -> None:
        link: Link | None = None

        def follow(started: bool) -> None:
            nonlocal link
            if link:
                link.stopped = True
            if started:
                master.start(link := Link(connection))

        connection.register_enabled_cb(follow)
        follow(connection.is_enabled)
        while len(request := bytes(await connection.receive())) >= SHORTEST_BYTES:
            first, interrogation = answer(request, self._common_address)
            await connection.send(first)
            if interrogation and link:
                link.interrogations.append(first)
                self._journal.nudge()
            elif request[0] in COMMANDS:
                self._complaints.add(f"a command from {address}", "Bladewatch controls nothing")
