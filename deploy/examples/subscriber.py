"""Prints every switch operation once, and says when events were missed: subscriber.py HOST PORT"""

import json
import sys

from paho.mqtt.client import CallbackAPIVersion, Client

last_seq = {}


def on_message(_client, _data, message):
    event = json.loads(message.payload)
    sequence = event["site"], event["epoch"]
    expected = last_seq.get(sequence, event["seq"] - 1) + 1
    if event["seq"] < expected:  # a repeat
        return
    last_seq[sequence] = event["seq"]
    if event["seq"] > expected:
        print(f"{event['site']}: missed {event['seq'] - expected} events", flush=True)
    if event["kind"] == "position":
        print(f"{event['site']} {event['switch']}: {event['position']} ({event['quality']})", flush=True)


# With a name of its own and a lasting session, the broker keeps its events while it is away.
client = Client(CallbackAPIVersion.VERSION2, "example-subscriber", clean_session=False)
# Every kind of event counts in `seq`, so it takes them all.
client.on_connect = lambda *_: client.subscribe("bladewatch/+/event/#", qos=1)
client.on_subscribe = lambda *_: print("listening", file=sys.stderr, flush=True)
client.on_message = on_message
client.connect(sys.argv[1], int(sys.argv[2]))
client.loop_forever()
