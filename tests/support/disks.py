"""A small disk that can be filled."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.outside import need


@dataclass
class Disk:
    path: Path

    @property
    def free(self):
        return shutil.disk_usage(self.path).free

    def fill(self, database=None):
        """With `database`, its log is emptied first, so that the very next write needs room."""
        if database:
            with closing(sqlite3.connect(database)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with suppress(OSError), (self.path / "filler").open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(1 << 20))

    def empty(self):
        (self.path / "filler").unlink(missing_ok=True)


def can_mount():
    return os.geteuid() == 0 and bool(shutil.which("unshare")) and not subprocess.call(["unshare", "--mount", "true"])


@contextmanager
def small_disk(folder, megabytes=32):
    """Mounted at `folder`, which is made."""
    need(can_mount(), "needs root, to mount a small disk")
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder], check=True)
    try:
        yield Disk(folder)
    finally:
        subprocess.run(["umount", "-l", folder], check=True)
