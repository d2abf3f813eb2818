"""GStreamer's RTSP server on loopback. Runs under Debian's own Python, which has the bindings.

Standard input is one JSON object: {"port", "streams": {name: {"file", "codec", "delay_s"}}, "login"}.
Each client gets the file from its start. For each, one line `<name> <monotonic time of its first frame>`
is printed.
"""

import json
import sys
import time

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402


def announce(factory, media, name, delay_s):
    media.get_element().get_by_name("pay0").get_static_pad("src").set_offset(round(delay_s * Gst.SECOND))

    def on_state(media, state):
        if state == Gst.State.PLAYING:
            print(name, time.monotonic() + delay_s, flush=True)

    media.connect("new-state", on_state)


def main():
    plan = json.load(sys.stdin)
    Gst.init(None)
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service=str(plan["port"]), backlog=128)
    server.get_thread_pool().set_max_threads(-1)
    if plan["login"]:
        token = GstRtspServer.RTSPToken()
        token.set_string("media.factory.role", "viewer")
        auth = GstRtspServer.RTSPAuth()
        auth.add_basic(GstRtspServer.RTSPAuth.make_basic(*plan["login"]), token)
        server.set_auth(auth)
    for name, stream in plan["streams"].items():
        codec = {"h264": "h264", "hevc": "h265"}[stream["codec"]]
        factory = GstRtspServer.RTSPMediaFactory()
        factory.set_launch(
            f'( filesrc location="{stream["file"]}" ! qtdemux ! {codec}parse '
            f"! rtp{codec}pay name=pay0 pt=96 config-interval=-1 )"
        )
        if plan["login"]:
            permissions = GstRtspServer.RTSPPermissions()
            for permission in ("media.factory.access", "media.factory.construct"):
                permissions.add_permission_for_role("viewer", permission, True)
            factory.set_permissions(permissions)
        factory.connect("media-configure", announce, name, stream["delay_s"])
        server.get_mount_points().add_factory(f"/{name}", factory)
    server.attach(None)
    GLib.MainLoop().run()


main()
