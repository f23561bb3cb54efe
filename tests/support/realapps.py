"""Real Dovecot, Roundcube and Redmine, started by the tools in ../shared."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.outside import need, shared, wait_for_applications


@dataclass(frozen=True)
class RealApps:
    folder: Path
    imap: dict
    """host, port, users (address to password)"""
    roundcube: dict
    """url, port, users"""
    redmine: dict
    """url, port, project, user and admin (each with login and password), api_key"""

    def deliver(self, user, *mails):
        """Put mails, each given as bytes or an EmailMessage, in that user's inbox."""
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{number}.eml") for number in range(len(mails))]
            for file, mail in zip(files, mails, strict=True):
                file.write_bytes(bytes(mail))
            _tool("realapps.py", "deliver", self.folder, user, *files)

    def set_claim(self, seed):
        """Fill the mailboxes for the mileage claim and return the user's request."""
        return _tool("claim_job.py", "set", self.folder, seed).strip()

    @property
    def claim(self):
        """The right answer to the last `set_claim`: agency, fields, sha256, request."""
        return json.loads((self.folder / "job.json").read_text())

    def check_claim(self):
        """Raises unless exactly one claim was filed, with the right values and file."""
        _tool("claim_job.py", "check", self.folder)


@contextmanager
def real_apps():
    """Empty mailboxes and no issues. Installs the Debian packages if they are missing."""
    need(shutil.which("apt-get") and os.geteuid() == 0, "the real applications need Debian and root")
    wait_for_applications()
    _tool("realapps.py", "install")
    # The servers run as another user, who cannot enter pytest's temporary folders.
    folder = Path(tempfile.mkdtemp(prefix="gofer-apps-", dir="/tmp"))
    try:
        yield RealApps(folder, **json.loads(_tool("realapps.py", "up", folder)))
    finally:
        _tool("realapps.py", "down", folder)
        shutil.rmtree(folder, ignore_errors=True)


def _tool(name, *arguments):
    command = [sys.executable, "-B", shared(f"tools/{name}"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise AssertionError(f"{name} {arguments[0]}: {done.stderr.strip()}")
    return done.stdout
