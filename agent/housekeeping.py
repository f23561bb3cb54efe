"""Keeping a long-lived process small, and its garbage collector quick."""

import contextlib
import ctypes
import gc
import sys

_M_ARENA_MAX = -8


def freeze_heap() -> None:
    """A full collection walks all that was imported, which would hold up a Stop for a quarter of a second."""
    gc.freeze()


def collect_all() -> None:
    """For an idle moment: what was exempt may have died since."""
    gc.unfreeze()
    gc.collect()
    freeze_heap()


def share_one_arena() -> None:
    """Call before threads start. glibc would give each an arena of its own, whose end `trim_heap` does not reach."""
    _glibc("mallopt", _M_ARENA_MAX, 1)


def trim_heap() -> None:
    """glibc keeps what has been freed, tens of megabytes of it, until asked."""
    _glibc("malloc_trim", 0)


def _glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):  # musl has no such call.
            getattr(ctypes.CDLL(None), function)(*arguments)
