"""Giving freed memory back to the system."""

import contextlib
import ctypes
import sys


def trim_heap() -> None:
    """glibc keeps what a server's many threads have freed, tens of megabytes of it, until asked."""
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):  # musl has no such call.
            ctypes.CDLL(None).malloc_trim(0)
