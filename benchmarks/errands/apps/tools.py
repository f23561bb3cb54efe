"""Starting the applications, most with the programs in ../shared, and reading their databases."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx2

from benchmarks.errands.errand import Json
from tests.support.outside import shared
from tests.support.server import wait_for

CLASSIC, MODERN, REAL_APPS = "apps/classic.py", "apps/modern.py", "tools/realapps.py"
CACHE = Path(os.environ.get("APPS_CACHE", "/var/cache/gofer-apps"))
"""Where the first two install."""


def call(program: str, *arguments: object) -> str:
    command = [sys.executable, "-B", shared(program), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{program} {arguments[0]} failed. Is the application installed?\n{done.stderr[-2000:]}")
    return done.stdout


@contextmanager
def started(program: str, *name: str) -> Iterator[tuple[Path, Json]]:
    """A new instance: its folder, and what the program says of it."""
    with tempfile.TemporaryDirectory(prefix="gofer-app-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        Path(folder).chmod(0o755)  # Some of the servers run as another user.
        try:
            yield Path(folder), json.loads(call(program, "up", *name, folder))
        finally:
            call(program, "down", folder)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


@contextmanager
def listening(name: str, command: Sequence[str | Path], url: str, folder: Path) -> Iterator[None]:
    """Runs a server in `folder`, and waits until `url` answers."""
    log = folder / "server.log"

    def ready() -> bool:
        if server.poll() is not None:
            raise RuntimeError(f"{name} did not start:\n{log.read_text()[-2000:]}")
        with suppress(httpx2.TransportError):
            return httpx2.get(url, trust_env=False).is_success
        return False

    with log.open("w") as output, subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as server:
        try:
            wait_for(ready, f"{name}'s start")
            yield
        finally:
            server.terminate()


class Database:
    def __init__(self, path: Path | str) -> None:
        self._path = path

    def rows(self, query: str, *values: object) -> list[tuple]:
        with closing(sqlite3.connect(f"file:{self._path}?mode=rw", uri=True, timeout=60)) as database, database:
            return database.execute(query, values).fetchall()

    def column(self, query: str, *values: object) -> list:
        return [row[0] for row in self.rows(query, *values)]

    def tables(self, *names: str) -> list[list[tuple]]:
        return [self.rows(f"SELECT * FROM {name}") for name in names]

    def insert(self, table: str, **values: object) -> int:
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))}) RETURNING id"
        return self.column(query, *values.values())[0]
