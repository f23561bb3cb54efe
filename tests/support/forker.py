"""Starts `gofer` from a process that has already done its imports, which are most of what a start costs.

Each start is still a process of its own that runs `main` and ends as Python does. Only what a module works out as it is
imported is the same in all of them.
"""

import gc
import importlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
import weakref
from contextlib import suppress
from functools import cache
from pathlib import Path

IMPORTED = (
    "gofer.server.cli", "gofer.server.serving", "gofer.agent.llm.client",
    "pydantic_ai.models.openai", "pydantic_ai.providers.openai",
)  # fmt: skip


class Forked:
    """As much of `subprocess.Popen` as the tests need. The three streams are files."""

    def __init__(self, arguments, env, stdin, stdout, stderr):
        self.args, self.returncode = arguments, None
        ours, theirs = socket.socketpair()
        with ours, theirs:
            socket.send_fds(_forker()[1], [b"."], [each.fileno() for each in (theirs, stdin, stdout, stderr)])
            ours.sendall(json.dumps([arguments, env, str(Path.cwd())]).encode() + b"\n")
            self._news = ours.makefile("rb", buffering=0)
        weakref.finalize(self, self._news.close)
        self.pid, self._reading = self._next_number(), threading.Lock()

    def _next_number(self):
        line = self._news.readline()
        assert line, f"{__name__} has ended: see what it printed"
        return int(line)

    def poll(self, timeout=0):
        if self.returncode is None and _is_readable(self._news, timeout):
            with self._reading:  # Several threads may wait for it.
                self.returncode = self._next_number() if self.returncode is None else self.returncode
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _is_readable(file, timeout):
    watched = select.poll()
    watched.register(file, select.POLLIN)
    return watched.poll(None if timeout is None else timeout * 1000)


@cache
def _forker():
    """It ends when this process does, since its socket then closes."""
    ours, theirs = socket.socketpair()
    with theirs:
        command = [sys.executable, "-P", __file__, str(theirs.fileno())]
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        return subprocess.Popen(command, pass_fds=[theirs.fileno()], **quiet), ours


def _fork_when_asked(asking):
    """Returns only in a new process, with the files that it was sent."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Leaves no zombies.
    with asking:
        while files := socket.recv_fds(asking, 1, 4)[1]:
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                return files
            for file in files:
                os.close(file)
    os._exit(0)


def _fork_and_report(line):
    """Returns only in a new process, whose id and then exit status go down the line."""
    if pid := os.fork():
        with suppress(OSError):
            line.sendall(b"%d\n" % pid)
            line.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)


def _become_gofer():
    before = dict(os.environ)
    for name in IMPORTED:
        importlib.import_module(name)
    set_by_imports = dict(os.environ.items() - before.items())
    gc.freeze()  # Or each new process would copy all the pages that a collection touches.

    number, *streams = _fork_when_asked(socket.socket(fileno=int(sys.argv[1])))
    with socket.socket(fileno=number) as line, line.makefile() as job:
        arguments, env, folder = json.loads(job.readline())
        _fork_and_report(line)
    for standard, stream in enumerate(streams):
        os.dup2(stream, standard)
        os.close(stream)
    os.environ.clear()
    os.environ.update(env | set_by_imports)
    time.tzset()
    os.chdir(folder)
    sys.argv = ["gofer", *arguments]
    sys.modules["gofer.server.cli"].main()


if __name__ == "__main__":
    _become_gofer()
