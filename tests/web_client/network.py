"""A relay between the phone and Gofer that fails in the ways a phone's network does."""

import socket
import socketserver
import threading
from contextlib import suppress

from tests.support.http import InBackground


class Network(InBackground, socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.port, self.target_port = self.server_address[1], target_port
        self.up = self.sockets_allowed = True
        self.answers = True
        """False is a half-closed line: all reaches Gofer, and nothing comes back."""
        self.flowing = threading.Event()
        """While it is clear, what the phone sends waits on the way."""
        self.flowing.set()
        self.relays, self.received = [], 0

    def __exit__(self, *_):
        self.cut()
        self.flowing.set()
        super().__exit__()

    def cut(self):
        self.up = False
        for relay in list(self.relays):
            relay.close()

    def deaden_sockets(self):
        """The WebSockets stay open and carry nothing, as after a phone was locked."""
        for relay in list(self.relays):
            relay.dead = relay.is_socket


class _Relay(socketserver.BaseRequestHandler):
    dead = is_socket = False

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as self.upstream:
            self.server.relays.append(self)
            if self.server.up:
                threading.Thread(target=self._pump, args=[self.upstream, self.request], daemon=True).start()
                self._pump(self.request, self.upstream)

    def close(self):
        for end in (self.request, self.upstream):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _pump(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                self.is_socket |= b"upgrade: websocket" in data.lower()
                if self.is_socket and not self.server.sockets_allowed:
                    break
                if sink is self.request:
                    self.server.received += len(data)
                    if not self.server.answers:
                        break
                else:
                    self.server.flowing.wait()
                if not self.dead:
                    sink.sendall(data)
        self.close()
