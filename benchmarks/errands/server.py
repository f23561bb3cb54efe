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


@dataclass
class Server:
    api: httpx2.Client
    program: Path
    folder: str
    variables: dict[str, str]
    log: Path
    process: subprocess.Popen | None = None

    def start(self) -> None:
        command = [self.program, "serve", "--host", "127.0.0.1", "--port", str(self.api.base_url.port)]
        with self.log.open("a") as output:
            self.process = subprocess.Popen(command, env=self.variables, cwd=self.folder, stdout=output, stderr=output)
        wait_for(self._is_ready, "Gofer's start")

    def _is_ready(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.program} did not start: see {self.log}")
        with suppress(httpx2.TransportError):
            return self.api.get("/healthz").is_success
        return False

    def end(self) -> None:
        if self.process:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(PATIENCE_S)
            self.process.kill()

    def made_password(self, name: str) -> str:
        """Empty if Gofer has made none."""
        command = [self.program, "secret", "show", name]
        return subprocess.run(command, env=self.variables, capture_output=True, text=True, check=False).stdout.strip()

    def exports(self, thread: str) -> str:
        paths = [*(f"/api/threads/{thread}/export?form={form}" for form in ("md", "jsonl")), "/api/memory/export"]
        return "\n".join(self.api.get(path).raise_for_status().text for path in paths)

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
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=login, timeout=PATIENCE_S, trust_env=False) as api,
    ):
        server = Server(
            api, program.absolute(), folder, environment(Path(folder, "home"), token=token, **settings), log
        )
        try:
            server.start()
            yield server
        finally:
            server.end()
