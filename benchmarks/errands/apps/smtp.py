"""A mail server on loopback that keeps what it is given and delivers nothing."""

from email import message_from_bytes, policy
from email.message import EmailMessage
from itertools import takewhile
from socketserver import StreamRequestHandler, ThreadingTCPServer

from tests.support.http import InBackground

UNKNOWN_USER = "No such user here"


class MailServer(InBackground, ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, *recipients: str) -> None:
        super().__init__(("127.0.0.1", 0), _Session)
        self.recipients = recipients
        self.mails: list[EmailMessage] = []


class _Session(StreamRequestHandler):
    def handle(self) -> None:
        self._say("220 Ready")
        for line in map(bytes.decode, self.rfile):
            verb = line[:4].upper()
            if verb == "DATA":
                self._say("354 Go on")
                raw = b"".join(takewhile(b".\r\n".__ne__, self.rfile))
                self.server.mails.append(message_from_bytes(raw, policy=policy.default))
            if verb == "RCPT" and not any(f"<{each}>" in line for each in self.server.recipients):
                self._say(f"550 {UNKNOWN_USER}")
            else:
                self._say("221 Bye" if verb == "QUIT" else "250 OK")

    def _say(self, line: str) -> None:
        self.wfile.write(f"{line}\r\n".encode())
