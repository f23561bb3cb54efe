"""Gofer, its libraries and its browser call nobody but those whom the user sends them to."""

import os
import re
import shutil
import subprocess
import sys

from gofer.agent.memory.index.embedder import Embedder
from gofer.models.encoder import MINILM
from tests.ops.watched import ELSEWHERE
from tests.support.outside import ROOT, need

CALL = re.compile(
    r"^\d+<(?P<program>[^>]*)> +(?:connect|send\w+)\(\d+<(?P<kind>\w+?)(?:v6)?:.*?"
    r'sin6?_port=htons\((?P<port>\d+)\).*?"(?P<address>[\da-f.:]+)"',
    re.M,
)
LISTENING = re.compile(r"listen\(\d+<TCP(?:v6)?:\[127\.0\.0\.1:(\d+)\]")
# Chromium asks the kernel whether there is a route for IPv6 by aiming a UDP socket here. It sends nothing on it.
ROUTE_QUESTION = ("UDP", "2001:4860:4860::8888", 443)


async def test_a_whole_errand_connects_only_to_the_model_and_the_sites_that_were_asked_for(tmp_path):
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    need(all(map(shutil.which, ("unshare", "ip", "strace"))), "unshare, ip and strace are not all installed")
    need(subprocess.run([*unshare, "true"], check=False).returncode == 0, "network namespaces are not allowed")
    need(await Embedder(MINILM).load(), "the embedding model cannot be fetched")
    trace = tmp_path / "trace"
    strace = ["strace", "-fqq", "-yy", "-Y", "-s0", "--seccomp-bpf", "-o", trace]
    strace += ["-e", "trace=connect,sendto,sendmsg,sendmmsg,listen", "-e", "abbrev=none", "-e", "signal=none"]
    # A user's machine has none of the switches with which a build machine may have quieted the libraries.
    plain = {name: value for name, value in os.environ.items() if not re.search("TELEMETRY|OFFLINE|TRACK|^CI$", name)}
    run = [*unshare, *strace, sys.executable, "-m", "tests.ops.watched", tmp_path]
    done = subprocess.run(run, cwd=ROOT, env=plain, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]

    lines = trace.read_text(errors="replace")
    own = {("TCP", "127.0.0.1", int(port)) for port in LISTENING.findall(lines)}
    calls = [(call["program"], (call["kind"], call["address"], int(call["port"]))) for call in CALL.finditer(lines)]
    assert len(calls) == len(re.findall(r"(?:connect|send\w+)\(.*sa_family=AF_INET", lines)), (
        "a line was not understood"
    )
    assert any("chrom" in program.lower() for program, _ in calls), "the browser was not watched"
    # The one visit elsewhere that the errand asks for shows that such a call is seen.
    assert {place for _, place in calls} - own - {ROUTE_QUESTION} == {("TCP", *ELSEWHERE)}
