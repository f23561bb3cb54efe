"""A private Dovecot on loopback, with users made on demand."""

import getpass
import grp
import imaplib
import ipaddress
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from imapclient import IMAPClient

from tests.support.outside import need

PASSWORD = "correct-horse-9"
_CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
default_internal_user = {owner}
default_internal_group = {group}
default_login_user = {owner}
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
mail_max_userip_connections = 100
auth_failure_delay = 0
auth_verbose = yes
auth_mechanisms = plain login
disable_plaintext_auth = no
ssl = {ssl}
ssl_cert = <{root}/cert.pem
ssl_key = <{root}/key.pem
userdb {{
  driver = static
  args = uid={owner} gid={group} home={root}/mail/%u
}}
passdb {{
  driver = passwd-file
  args = {root}/users/%u
  mechanisms = plain login
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
{extra}
"""


class Dovecot:
    def __init__(self, root, port, tls_port):
        self.root, self.port, self.tls_port = root, port, tls_port
        self.certificate = root / "cert.pem"
        self._numbers = count(1)

    def user(self, password=PASSWORD):
        name = f"user{next(self._numbers)}@example.test"
        self.set_password(name, password)
        return User(self, name, password)

    def set_password(self, name, password):
        (self.root / "users" / name).write_text(f"{name}:{{PLAIN}}{password}\n", encoding="utf-8")

    def log(self):
        return (self.root / "log").read_text(errors="replace")


class User:
    def __init__(self, server, name, password):
        self.server, self.name, self.password = server, name, password
        self.url = self.url_at(server.port)

    def url_at(self, port, scheme="imap", host="127.0.0.1"):
        return f"{scheme}://{self.name}@{host}:{port}"

    @contextmanager
    def client(self):
        with IMAPClient("127.0.0.1", self.server.port, ssl=False, timeout=120) as client:
            client.plain_login(self.name, self.password)
            yield client

    def deliver(self, *mails, folder="INBOX"):
        with self.client() as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for mail in mails:
                client.append(folder, bytes(mail))

    def fill(self, mails):
        """Many mails at once, written straight into the inbox's folder."""
        home = self.server.root / "mail" / self.name
        for name in ("cur", "new", "tmp"):
            (home / "Maildir" / name).mkdir(parents=True, exist_ok=True)
        for number, mail in enumerate(mails):
            (home / "Maildir" / "cur" / f"{1_500_000_000 + number}.M{number}.test:2,").write_bytes(bytes(mail))
        _give_away(home)


@contextmanager
def dovecot(tls=False, extra="", files=None):
    """`extra` is more configuration, and `files` what it refers to under `{root}`."""
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    version = subprocess.check_output([program, "--version"], text=True) if program else ""
    need(version.startswith("2.3"), "Dovecot 2.3 is not installed (Debian 12: dovecot-imapd)")
    # The paths of its sockets must be short, so pytest's folder will not do.
    with tempfile.TemporaryDirectory(prefix="dovecot-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        root, (owner, group) = Path(folder), _owner()
        server = Dovecot(root, free_port(), free_port() if tls else 0)
        (root / "users").mkdir()
        (root / "mail").mkdir()
        _write_certificate(root)
        for name, text in (files or {}).items():
            (root / name).write_text(text)
        values = {"root": root, "owner": owner, "group": group, "port": server.port, "tls_port": server.tls_port}
        config = _CONFIG.format(ssl="yes" if tls else "no", extra=extra.replace("{root}", folder), **values)
        (root / "dovecot.conf").write_text(config)
        _give_away(root)
        identity = {"user": owner, "group": group, "extra_groups": []} if os.geteuid() == 0 else {}
        with subprocess.Popen([program, "-F", "-c", root / "dovecot.conf"], **identity) as process:
            try:
                _wait_until_it_answers(process, server.port)
                yield server
            finally:
                process.terminate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _owner():
    name = "nobody" if os.geteuid() == 0 else getpass.getuser()
    return name, grp.getgrgid(pwd.getpwnam(name).pw_gid).gr_name


def _give_away(path):
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", ":".join(_owner()), path], check=True)


def _wait_until_it_answers(process, port):
    while True:
        assert process.poll() is None, "Dovecot did not start"
        try:
            imaplib.IMAP4("127.0.0.1", port, timeout=60).shutdown()
            return
        except ConnectionRefusedError:
            time.sleep(0.02)


def _write_certificate(root):
    """Self-signed, and valid for 127.0.0.1 only."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test server")])
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    pem = serialization.Encoding.PEM
    (root / "cert.pem").write_bytes(builder.add_extension(address, False).sign(key, hashes.SHA256()).public_bytes(pem))
    (root / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
