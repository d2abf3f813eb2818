"""An independent IEC 60870-5-104 master. c104 runs in a process of its own.

A value's `time` is its tag's wall-clock reading, counted as if that were UTC.
"""

import json
import os
import subprocess
import sys
import threading
import time

COMMON_ADDRESS = 47
COMMAND_ADDRESS = 9000


class Master:
    def __init__(self, port):
        self.received = []
        self._process = subprocess.Popen(
            [sys.executable, "-I", __file__, str(port)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"TZ": "UTC"},
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def do(self, action):
        print(action, file=self._process.stdin, flush=True)

    def got(self, **fields):
        return [one for one in list(self.received) if fields.items() <= one.items()]

    def _listen(self):
        for line in self._process.stdout:
            if line.startswith("{"):
                self.received.append(json.loads(line))


def main(port):
    import c104

    def say(**fields):
        sys.stdout.write(json.dumps(fields) + "\n")
        sys.stdout.flush()

    def report(message):
        info = message.info
        flags = ("Invalid", "NonTopical", "Substituted", "Blocked")
        say(
            address=message.io_address,
            value=getattr(info.value, "name", info.value),
            quality=[flag for flag in flags if getattr(c104.Quality, flag) in info.quality],
            time=info.recorded_at and info.recorded_at.timestamp(),
            cause=message.cot.name,
            test=message.is_test,
        )

    def on_receive(
        point: c104.Point, previous_info: c104.Information, message: c104.IncomingMessage
    ) -> c104.ResponseState:
        report(message)
        return c104.ResponseState.NONE

    def on_other_type(connection: c104.Connection, message: c104.IncomingMessage, cause: c104.Umc) -> None:
        """c104 gives a point one type, but an interrogation's values have no time tag and events have."""
        if cause == c104.Umc.MISMATCHED_TYPE_ID:
            report(message)

    def on_new_point(
        client: c104.Client, station: c104.Station, io_address: int, point_type: c104.Type
    ) -> None:
        station.add_point(io_address, point_type).on_receive(on_receive)

    def on_raw(connection: c104.Connection, data: bytes) -> None:
        frame = c104.explain_bytes_dict(data)
        if str(frame.get("type")).startswith("Type.C_"):
            say(answer=frame["type"].name, cause=frame["cot"].name, negative=frame["negative"])

    client = c104.Client()
    client.on_new_point(on_new_point)
    connection = client.add_connection("127.0.0.1", port, c104.Init.MUTED)
    connection.protocol_parameters.confirm_interval = 1
    connection.on_receive_raw(on_raw)
    connection.on_unexpected_message(on_other_type)
    command = connection.add_station(COMMON_ADDRESS).add_point(COMMAND_ADDRESS, c104.Type.C_DC_NA_1)
    command.value = c104.Double.ON
    client.start()
    (wants_data := threading.Event()).set()
    actions = {
        "interrogate": lambda: connection.interrogation(COMMON_ADDRESS, wait_for_response=False),
        "command": lambda: command.transmit(c104.Cot.ACTIVATION),
        "set the clock": lambda: connection.clock_sync(COMMON_ADDRESS, wait_for_response=False),
        "stop data": lambda: (wants_data.clear(), connection.mute()),
        "start data": wants_data.set,
    }

    def keep_started():
        """Left to itself, c104 now and then sends no STARTDT on a new connection."""
        while wants_data.wait():
            if (
                connection.state == c104.ConnectionState.OPEN_MUTED
                and wants_data.is_set()
                and connection.unmute()
            ):
                while connection.state == c104.ConnectionState.OPEN_MUTED:
                    time.sleep(0.02)
                actions["interrogate"]()
            time.sleep(0.05)

    threading.Thread(target=keep_started, daemon=True).start()
    for line in sys.stdin:
        actions[line.strip()]()


if __name__ == "__main__":
    main(int(sys.argv[1]))
