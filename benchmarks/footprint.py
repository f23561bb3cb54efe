"""What a server and all that it started take of the machine."""

from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass
class Footprint:
    """Resident megabytes without mapped files, whose share changes with whatever else runs. Linux only."""

    server_mb: float = 0
    others_mb: float = 0
    """Playwright's driver and the browser."""
    server_files: int = 0
    other_files: int = 0
    processes: int = 1


def footprint(pid: int) -> Footprint:
    server = psutil.Process(pid)
    found = Footprint(server_mb=_own_mb(server), server_files=server.num_fds())
    for child in server.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found.processes += 1
            found.other_files += child.num_fds()
            found.others_mb += _own_mb(child)
    return found


def _own_mb(process: psutil.Process) -> float:
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 1e6
