"""A real SMTP server on loopback. It keeps what it is given, and can be made to misbehave."""

import logging
import ssl
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.dovecot import PASSWORD, free_port

UNKNOWN = "nobody@example.test"

logging.getLogger("mail.log").setLevel(logging.ERROR)  # It warns of its own code at each sign-in.


class Postbox:
    def __init__(self, port, scheme):
        self.port, self.url = port, f"{scheme}://127.0.0.1:{port}"
        self.envelopes, self.logins = [], []
        self.at = lambda moment, server: None
        """Called at "RCPT", "DATA" and, once the mail is kept, "kept". Text that it returns is the answer."""

    @property
    def mails(self):
        return [message_from_bytes(each.content, policy=policy.default) for each in self.envelopes]

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(given.login.decode())
        return AuthResult(success=given.password.decode() == PASSWORD, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address == UNKNOWN:
            return "550 No such user here"
        envelope.rcpt_tos.append(address)
        return self.at("RCPT", server) or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if refusal := self.at("DATA", server):
            return refusal
        self.envelopes.append(envelope)
        return self.at("kept", server) or f"250 Queued as Q{len(self.envelopes)}"


@contextmanager
def postbox(tls=None, keys=None):
    """`tls` is "first" or "start", and `keys` then the folder with cert.pem and key.pem."""
    box, options = Postbox(free_port(), "smtps" if tls == "first" else "smtp"), {}
    if tls:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(keys / "cert.pem", keys / "key.pem")
        options = {"ssl_context" if tls == "first" else "tls_context": context}
    signing_in = {"authenticator": box.authenticate, "auth_require_tls": tls == "start"}
    controller = Controller(
        box, "127.0.0.1", box.port, ready_timeout=120, server_hostname="box", **signing_in, **options
    )
    controller.start()
    try:
        yield box
    finally:
        controller.stop()
