"""A `gofer serve` of any checkout, known only by its command, settings and socket."""

import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2
from websockets.sync.client import connect

from tests.support.server import PATIENCE_S, Client, environment, wait_for

THIS_GOFER = Path(sys.executable).with_name("gofer")


@dataclass(frozen=True)
class Server:
    api: httpx2.Client

    def add_secret(self, name: str, site: str, value: str) -> None:
        self.api.post("/api/secrets", json={"name": name, "site": site, "value": value}).raise_for_status()

    def events(self, thread: str) -> list[dict]:
        """As stored at this moment, which the socket may not have delivered yet."""
        return self.api.get(f"/api/threads/{thread}/events", params={"limit": 1000}).raise_for_status().json()

    def watches(self, thread: str) -> list[dict]:
        """None in a Gofer that has no watches."""
        listed = self.api.get("/api/watches")
        return [each for each in listed.json()["watches"] if each["thread"] == thread] if listed.is_success else []

    @contextmanager
    def thread(self, files: dict[str, bytes]) -> Iterator[Client]:
        """A new thread that holds these files."""
        thread = secrets.token_hex(4)
        for name, content in files.items():
            self.api.post(f"/api/threads/{thread}/files", params={"name": name}, content=content).raise_for_status()
        address = f"ws://127.0.0.1:{self.api.base_url.port}/ws/{thread}?after=0"
        login = {"Authorization": self.api.headers["Authorization"]}
        with connect(address, additional_headers=login, proxy=None, max_size=None, max_queue=None) as opened:
            yield Client(thread, opened)


@contextmanager
def serving(program: Path, log: Path, **settings: object) -> Iterator[Server]:
    """With a new home, which is deleted afterwards."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    token = secrets.token_hex(16)
    login = {"Authorization": f"Bearer {token}"}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        log.open("a") as output,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=login, timeout=PATIENCE_S, trust_env=False) as api,
    ):
        command = [program.absolute(), "serve", "--host", "127.0.0.1", "--port", str(port)]
        variables = environment(Path(folder, "home"), token=token, **settings)
        process = subprocess.Popen(command, env=variables, cwd=folder, stdout=output, stderr=output)

        def ready() -> bool:
            if process.poll() is not None:
                raise RuntimeError(f"{program} did not start: see {log}")
            with suppress(httpx2.TransportError):
                return api.get("/healthz").is_success
            return False

        try:
            wait_for(ready, "Gofer's start")
            yield Server(api)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE_S)
            process.kill()
