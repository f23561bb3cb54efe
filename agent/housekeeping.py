"""Keeping a long-lived process small: idle tabs and threads, the disk budget and the heap."""

import asyncio
import contextlib
import ctypes
import gc
import logging
import sys

from gofer.agent.services import Services
from gofer.agent.storage.aging import age_out
from gofer.agent.storage.erasing import drop_unused_blobs, rewrite_if_due
from gofer.agent.storage.home import Home
from gofer.agent.turns.jobs import Jobs
from gofer.errors import GoferError

log = logging.getLogger(__name__)

_M_ARENA_MAX = -8
_DISK_S = 30


async def close_idle(services: Services, jobs: Jobs) -> None:
    """Runs until it is cancelled."""
    browser, config = services.browser, services.config
    while True:
        await asyncio.sleep(min(config.settings.idle_s / 2, 30))
        try:
            was_running = browser.status()["running"]
            await browser.close_idle(config.settings.idle_s, keep=set(jobs.open_turns()))
            for thread in jobs.drop_idle(config.settings.idle_s):
                if not jobs.get(thread):  # It may have been used again while another was released.
                    await services.browsing.release(thread)
            if was_running and not browser.status()["running"]:
                _collect_all()
            await asyncio.to_thread(_trim_heap)
        except Exception:
            log.exception("Closing idle tabs failed")


async def keep_to_disk_budget(services: Services) -> None:
    """Runs until it is cancelled."""
    while True:
        try:
            await age_out(services.home.database, services.config.settings.disk_budget_mb * 1_000_000)
        except Exception:
            log.exception("Ageing out old pages failed")
        await asyncio.sleep(services.config.settings.idle_s)


async def tend_disk(home: Home) -> None:
    """Finishes deletions, and takes the reserve back once there is room. Runs until it is cancelled."""
    swept = False
    while True:
        try:
            home.database.reserve.refill()
            await home.record.finish_deleting()
            if not swept:
                await drop_unused_blobs(home.database, home.record.big_files)
                swept = True
            await rewrite_if_due(home.database)
        except GoferError as error:
            log.warning("Erasing what was deleted has to wait: %s", error)
        except Exception:
            log.exception("Erasing what was deleted failed")
        await asyncio.sleep(_DISK_S)


def freeze_heap() -> None:
    """A full collection walks all that was imported, which would hold up a Stop for a quarter of a second."""
    gc.freeze()


def _collect_all() -> None:
    """For an idle moment: frozen objects may have become garbage since."""
    gc.unfreeze()
    gc.collect()
    freeze_heap()


def share_one_arena() -> None:
    """Call before threads start. glibc would give each an arena of its own, which `_trim_heap` cannot shrink."""
    _glibc("mallopt", _M_ARENA_MAX, 1)


def _trim_heap() -> None:
    """glibc keeps what has been freed, tens of megabytes of it, until asked."""
    _glibc("malloc_trim", 0)


def _glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):  # musl has no such call.
            getattr(ctypes.CDLL(None), function)(*arguments)
