"""Other machines, made of namespaces: each has its own network and its own temporary folder."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.outside import need

_numbers = itertools.count()


@dataclass
class Machine:
    address: str
    gateway: str
    """This machine's address on the link between the two."""
    inside: list[str]
    """Put before a command to run it there."""
    name: str


def ip(words):
    subprocess.run(["ip", *words.split()], check=True, capture_output=True)


def can_make_namespaces():
    can = shutil.which("ip") and shutil.which("unshare") and os.geteuid() == 0
    need(can and subprocess.run(["unshare", "--net", "--mount", "true"]).returncode == 0, "needs root and iproute2")


def private_folder(folder):
    """Put before a command to give it a temporary folder that nothing else sees."""
    return ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs "$0" && TMPDIR="$0" exec "$@"', folder]


@contextmanager
def machine():
    can_make_namespaces()
    number = next(_numbers) % 60
    name, net = f"gofer{os.getpid() % 100_000}n{number}", f"10.213.{os.getpid() % 256}"
    gateway, address = f"{net}.{4 * number + 1}", f"{net}.{4 * number + 2}"
    ip(f"netns add {name}")
    try:
        ip(f"link add {name} type veth peer name eth0 netns {name}")
        ip(f"address add {gateway}/30 dev {name}")
        ip(f"link set {name} up")
        for words in (f"address add {address}/30 dev eth0", "link set eth0 up", "link set lo up"):
            ip(f"-n {name} {words}")
        ip(f"-n {name} route add {net}.0/24 via {gateway}")
        with tempfile.TemporaryDirectory() as folder:
            yield Machine(address, gateway, ["ip", "netns", "exec", name, *private_folder(folder)], name)
    finally:
        ip(f"netns delete {name}")


def free_port(host="127.0.0.1"):
    with socket.create_server((host, 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def balancer(servers):
    """HAProxy in front of `servers`, each `host:port`. Gives its own port."""
    need(shutil.which("haproxy"), "needs haproxy")
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as folder:
        lines = [
            "listen browsers", "mode tcp", f"bind fd@{listener.fileno()}", "balance leastconn", "option redispatch 1",
            "retries 3", "timeout connect 2s", "timeout client 1m", "timeout server 1m",
            *(f"server browser{number} {server} check" for number, server in enumerate(servers)),
        ]  # fmt: skip
        config = Path(folder, "haproxy.cfg")
        config.write_text("\n".join(lines) + "\n")
        process = subprocess.Popen(["haproxy", "-q", "-db", "-f", config], pass_fds=[listener.fileno()])
        try:
            yield listener.getsockname()[1]
        finally:
            process.kill()
            process.wait()
