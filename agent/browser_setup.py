"""The browser as the settings and the user's phone want it."""

import re
from functools import partial

from gofer.agent.settings import Settings
from gofer.agent.storage.home import Home
from gofer.browser_tools.browser import Browser, Logins
from gofer.browser_tools.chromium.region import Region
from gofer.browser_tools.network.fence import Fence

_MOST_LANGUAGES = 8


def browser_for(settings: Settings, home: Home, logins: Logins) -> Browser:
    return Browser(
        path=settings.browser,
        url=settings.browser_url,
        gate=settings.browser_gate,
        window=settings.window,
        fence=Fence(settings.allow_hosts),
        logins=logins,
        region=partial(_region_of, home),
    )


async def _region_of(home: Home) -> Region:
    # The machine's own zone is named too, since a remote browser's may be another.
    return Region((await home.zone()).key, tuple((await home.preference("languages") or "").split()))


async def keep_languages(home: Home, accept_language: str) -> None:
    """From a phone's Accept-Language header, which lists the best first. One that names no language changes nothing."""
    tags = (each.partition(";")[0].strip() for each in accept_language.split(","))
    valid = [tag for tag in tags if re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,3}", tag)]
    if (languages := " ".join(valid[:_MOST_LANGUAGES])) and languages != await home.preference("languages"):
        await home.set_preference("languages", languages)
