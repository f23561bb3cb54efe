"""Fetching the encoder, from a stand-in for the hub that serves the real files."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from gofer.models.encoder import MINILM
from tests.agent.memory.mind import encoder
from tests.support.http import LocalServer, QuietHandler

LOAD = "from gofer.models.encoder import Encoder; Encoder('some/encoder', print)"


class Hub(QuietHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        data = Path(try_to_load_from_cache(MINILM, self.path.partition("/resolve/")[2].partition("/")[2])).read_bytes()
        self.send_response(200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.fixture
def hub():
    encoder()
    with LocalServer(Hub) as server:
        server.requests = []
        yield server


def test_the_encoder_is_fetched_with_progress_once_and_then_needs_no_connection(hub, tmp_path):
    def load():
        where = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
        env = os.environ | where | {"HF_HUB_CACHE": str(tmp_path / "hub")}
        return subprocess.run([sys.executable, "-c", LOAD], env=env, capture_output=True, text=True, check=True).stdout

    shares = [float(share) for share in load().split()]
    assert any(0 < share < 1 for share in shares)
    assert shares[-1] == 1
    assert all(path.startswith("/some/encoder/resolve/") for path in hub.requests)
    hub.requests.clear()
    assert (load(), hub.requests) == ("", [])


def test_a_note_about_the_user_and_the_users_own_words_mean_the_same():
    assert encoder().encode("The user's dentist is Dr Okafor") @ encoder().encode("my dentist is Dr Okafor") > 0.999
