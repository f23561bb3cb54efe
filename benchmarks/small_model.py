"""Gives errands to a real, far too weak model: python -m benchmarks.small_model MODEL.gguf

Needs `llama-server` on PATH. Each turn must end by itself, with no fault in Gofer.
"""

import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import httpx2

from tests.support.counter import Counter
from tests.support.server import serving, wait_for


def main(gguf: str) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = ["llama-server", "-m", gguf, "--host", "127.0.0.1", "--port", str(port), "-c", "8192", "--jinja"]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as llama:
        try:
            wait_for(lambda: is_up(f"http://127.0.0.1:{port}/health"))
            run_errands(SimpleNamespace(url=f"http://127.0.0.1:{port}/v1"))
        finally:
            llama.terminate()


def is_up(url: str) -> bool:
    try:
        return httpx2.get(url, trust_env=False).is_success
    except httpx2.TransportError:
        return False


def run_errands(model: SimpleNamespace) -> None:
    with tempfile.TemporaryDirectory() as folder, Counter() as site, serving(Path(folder, "home"), model) as gofer:
        for errand in (f"Order a sprocket at {site.url}/form", "My miles never posted; file the claim", "thanks"):
            thread, started = gofer.thread(), time.monotonic()
            ended = thread.run(errand)
            assert ended["cause"] != "gofer", ended
            nudges = [nudge["guard"] for nudge in thread.all("nudge")]
            rounds = sum(call["purpose"] == "acting" for call in thread.all("model_call"))
            print(f"{errand!r}: {ended['outcome']} after {rounds} rounds,", end=" ")
            print(f"{time.monotonic() - started:.0f} s, nudges {nudges}: {ended['text'].splitlines()[0]}")
        assert "Traceback" not in gofer.output, gofer.output


if __name__ == "__main__":
    main(sys.argv[1])
