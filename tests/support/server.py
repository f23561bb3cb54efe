"""The real `gofer` command, run as a user runs it, and a client for its socket."""

import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
from websockets.sync.client import connect

from gofer.server.address import read_contact
from tests.support.forker import Forked

GOFER = [sys.executable, "-m", "gofer.server"]
PATIENCE_S = 120
forked_command = None
"""pytest sets it, and this command is then forked. A benchmark, which measures the process, starts it afresh."""


def wait_for(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def environment(home, model=None, **settings):
    """A setting of None is left unset."""
    pinned = {"model": "scripted", "model_url": model.url} if model else {}
    values = {"home": home, "quiet_s": 0, "embedding_model": "none"} | pinned | settings
    return os.environ | {f"GOFER_{name.upper()}": str(value) for name, value in values.items() if value is not None}


def _start(arguments, env, stdin, stdout, stderr):
    if forked_command == GOFER:
        return Forked(arguments, env, stdin, stdout, stderr)
    return subprocess.Popen([*GOFER, *arguments], env=env, stdin=stdin, stdout=stdout, stderr=stderr)


def command(home, *arguments, stdin="", model=None, **settings):
    with ExitStack() as stack:
        given, *outputs = (stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3))
        given.write(stdin)
        given.seek(0)
        process = _start(list(map(str, arguments)), environment(home, model, **settings), given, *outputs)
        stack.callback(process.kill)
        status = process.wait(PATIENCE_S)
        for output in outputs:
            output.seek(0)
        return subprocess.CompletedProcess(process.args, status, *(output.read() for output in outputs))


class Gofer:
    def __init__(self, home, model=None, demo=False, **settings):
        self.home, self.token, self.port = Path(home), secrets.token_hex(8), 0
        self._verb, self._settings = "demo" if demo else "serve", {"model": model, "token": self.token} | settings
        self._log = self.home.with_name(f"{self.home.name}.log")
        self._clients = ExitStack()

    @property
    def output(self):
        return self._log.read_text()

    def start(self, **settings):
        """On the same port as before, if there was one."""
        self._settings |= settings
        earlier = read_contact(self.home)
        self.home.parent.mkdir(parents=True, exist_ok=True)
        arguments = [self._verb, "--host", "127.0.0.1", "--port", str(self.port)]
        with Path(os.devnull).open() as nothing, self._log.open("a") as log:
            self.process = _start(arguments, environment(self.home, **self._settings), nothing, log, log)
        wait_for(lambda: read_contact(self.home) not in (earlier, None) or self.process.poll() is not None, "a start")
        assert self.process.poll() is None, self.output
        self.url = read_contact(self.home).url
        self.port = int(self.url.rpartition(":")[2])
        self.headers = {"Authorization": f"Bearer {self.token}"}
        client = httpx2.Client(base_url=self.url, headers=self.headers, timeout=PATIENCE_S, trust_env=False)
        self.api = self._clients.enter_context(client)
        self.api.get("/healthz").raise_for_status()

    def end(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()
            self._clients.close()

    def kill(self):
        self.end(signal.SIGKILL)

    def command(self, *arguments, stdin=""):
        return command(self.home, *arguments, stdin=stdin, **self._settings)

    def pair_link(self):
        return self.api.post("/api/invitations").json()["link"]

    def thread(self, thread=None, after=0):
        thread = thread or secrets.token_hex(4)
        address = f"ws://127.0.0.1:{self.port}/ws/{thread}?after={after}"
        socket = connect(address, additional_headers=self.headers, proxy=None, max_size=None, max_queue=None)
        return Client(thread, self._clients.enter_context(socket))


class Client:
    def __init__(self, thread, socket):
        self.id, self.socket = thread, socket
        self.events, self.frames, self.patience_s = [], [], PATIENCE_S

    def send(self, **frame):
        self.socket.send(json.dumps(frame))

    def say(self, text, id=None):
        self.send(type="say", id=(id := id or secrets.token_hex(6)), text=text)
        return id

    def stop(self):
        self.send(type="stop")

    def decide(self, approval, approve=True, **more):
        self.send(type="decide", approval=approval["id"], approve=approve, **more)

    def next(self):
        frame = json.loads(self.socket.recv(self.patience_s))
        (self.events if "seq" in frame else self.frames).append(frame)
        return frame

    def until(self, kind, **fields):
        """Read on to the next frame of that type with those fields."""
        while True:
            try:
                frame = self.next()
            except TimeoutError:
                raise AssertionError(f"no {kind} {fields} came after {self.events[-5:]}") from None
            if frame["type"] == kind and fields.items() <= frame.items():
                return frame

    def run(self, text, approve=True):
        """Say it, answer every card, and return `turn_ended`. `approve` may be a function of the card."""
        self.say(text)
        return self.finish(approve)

    def finish(self, approve=True):
        while (frame := self.next())["type"] != "turn_ended":
            if frame["type"] == "approval" and not frame["standing"]:
                self.decide(frame, approve(frame) if callable(approve) else approve)
        return frame

    def card(self):
        """Read on to the next approval that waits for the user. The turn must not end first."""
        while (frame := self.next())["type"] != "approval" or frame["standing"]:
            assert frame["type"] != "turn_ended", f"no card came before {frame} after {self.all('step')}"
        return frame

    @property
    def cards(self):
        return [approval for approval in self.all("approval") if not approval["standing"]]

    def all(self, kind):
        return [event for event in self.events if event["type"] == kind]


@contextmanager
def serving(home, model=None, demo=False, **settings):
    gofer = Gofer(home, model, demo, **settings)
    try:
        gofer.start()
        yield gofer
    finally:
        gofer.end()
