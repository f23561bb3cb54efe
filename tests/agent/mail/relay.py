"""Stands between Gofer and Dovecot, to record what passes and to misbehave as other servers do."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Pipe)
        self.target, self.port = target, self.server_address[1]
        self.commands, self.received = [], 0
        self.change_command = self.change_answer = lambda data: data
        """Each may return None, to drop the connection."""

    def sent(self, word):
        return [command for command in self.commands if word in command]


class _Pipe(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.target)) as upstream, suppress(OSError):
            upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._answers, args=[upstream], daemon=True).start()
            while command := self.rfile.readline():
                while command.endswith(b"+}\r\n"):
                    command += self.rfile.readline()
                self.server.commands.append(command)
                if (changed := self.server.change_command(command)) is None:
                    break
                upstream.sendall(changed)
            upstream.shutdown(socket.SHUT_RDWR)

    def _answers(self, upstream):
        with suppress(OSError):
            while (data := upstream.recv(1 << 16)) and (changed := self.server.change_answer(data)) is not None:
                self.server.received += len(data)
                self.connection.sendall(changed)
            self.connection.shutdown(socket.SHUT_RDWR)


@contextmanager
def relay_to(port):
    with Relay(port) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
