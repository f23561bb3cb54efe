"""Keeping a long-lived process small, and its garbage collector quick."""

import contextlib
import ctypes
import gc
import sys


def exempt_the_living() -> None:
    """A full collection walks all that was imported, which would hold up a Stop for a quarter of a second."""
    gc.freeze()


def collect_all() -> None:
    """For an idle moment: what was exempt may have died since."""
    gc.unfreeze()
    gc.collect()
    exempt_the_living()


def trim_heap() -> None:
    """glibc keeps what a server's many threads have freed, tens of megabytes of it, until asked."""
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):  # musl has no such call.
            ctypes.CDLL(None).malloc_trim(0)
