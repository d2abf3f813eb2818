"""A TCP link on loopback that can go silent, as a cut cable does."""

import select
import socket
import socketserver
import ssl
import threading
from contextlib import suppress

from tests.support.servers import HOST, free_port


class Link(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target_port, certificate=None):
        """With a certificate, it speaks TLS to its clients."""
        self.port, self.target_port = free_port(), target_port
        self.forward = self.backward = True  # whether bytes pass to the server, and from it
        self.generation = 0
        super().__init__((HOST, self.port), _Pipe)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def cut(self):
        self.forward = self.backward = False

    def mend(self):
        """Connections that lost bytes are reset, and new ones work."""
        self.generation += 1
        self.forward = self.backward = True

    def __exit__(self, *_):
        self.mend()
        self.shutdown()
        self.server_close()


class _Pipe(socketserver.BaseRequestHandler):
    def handle(self):
        link, generation = self.server, self.server.generation
        with suppress(OSError), socket.create_connection((HOST, link.target_port)) as target:
            while link.generation == generation:
                for end in select.select([self.request, target], [], [], 0.05)[0]:
                    if not (data := end.recv(65536)):
                        return
                    passes = link.forward if end is self.request else link.backward
                    if passes and link.generation == generation:
                        (target if end is self.request else self.request).sendall(data)
