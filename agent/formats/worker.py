"""Runs a parser in another process, which ends if it takes too long or too much memory. A thread cannot be ended."""

import asyncio
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from gofer.errors import GoferError

T = TypeVar("T")

SECONDS = 30.0
MEMORY_BYTES = 1536 << 20
_IDLE_SECONDS = 60

_callers = ThreadPoolExecutor(2, "parser")
_idle: dict["subprocess.Popen[bytes]", threading.Timer] = {}
_taking = threading.Lock()


async def in_subprocess(function: Callable[..., T], *arguments: object, seconds: float = SECONDS) -> T:
    """`function(*arguments)`. However that goes wrong, the error is a `GoferError`."""
    running: list[subprocess.Popen[bytes]] = []

    def call() -> tuple[bool, Any]:
        running.append(process := _take())
        try:
            return _exchange(process, (function, arguments, seconds))
        finally:
            with _taking:
                (_give_back if running and process.returncode is None else _end)(process)
                running.clear()

    try:
        worked, value = await asyncio.get_running_loop().run_in_executor(_callers, call)
    except asyncio.CancelledError:
        with _taking:
            if running:
                running.pop().kill()
        raise
    if not worked:
        raise GoferError(value)
    result: T = value
    return result


def _exchange(process: "subprocess.Popen[bytes]", job: tuple[object, object, float]) -> tuple[bool, Any]:
    assert process.stdin and process.stdout
    try:
        pickle.dump(job, process.stdin)
        process.stdin.flush()
        reply: tuple[bool, Any] = pickle.load(process.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        _end(process)
        return False, f"It could not be read within {job[2]:g} s and {MEMORY_BYTES >> 20} MB of memory."
    return reply


def _take() -> "subprocess.Popen[bytes]":
    with _taking:
        while _idle:
            process, timer = _idle.popitem()
            timer.cancel()
            if process.poll() is None:
                return process
            _end(process)
    # The process that opens strangers' files has no need of API keys.
    environment = {name: value for name, value in os.environ.items() if not name.endswith(("_KEY", "_TOKEN"))}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment | {"OPENBLAS_NUM_THREADS": "1"},
    )


def _give_back(process: "subprocess.Popen[bytes]") -> None:
    def retire() -> None:
        with _taking:
            if _idle.pop(process, None):
                _end(process)

    timer = _idle[process] = threading.Timer(_IDLE_SECONDS, retire)
    timer.daemon = True
    timer.start()


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


def _serve() -> None:
    """Answers jobs until the parent closes the pipe, or dies."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not land among the replies.
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        pickle.dump(_attempt(*pickle.load(sys.stdin.buffer)), replies)
        replies.flush()


def _attempt(function: Callable[..., object], arguments: tuple[object, ...], seconds: float) -> tuple[bool, object]:
    faulthandler.dump_traceback_later(seconds, exit=True)  # Fires even while C code holds the interpreter.
    try:
        return True, function(*arguments)
    except GoferError as error:
        return False, str(error)
    except MemoryError:
        return False, f"It could not be read within {MEMORY_BYTES >> 20} MB of memory."
    except Exception as error:  # noqa: BLE001  The job's outer edge: parsers raise anything at a damaged file.
        return False, f"It is damaged ({type(error).__name__}: {str(error)[:100]})."
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
