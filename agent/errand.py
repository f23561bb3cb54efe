"""What belongs to a thread's errand: its sites, the links in its mail, and the addressees that the user has given."""

import asyncio
import re
from collections.abc import Collection

from gofer.agent.judge import Judge
from gofer.agent.storage.home import Home
from gofer.agent.threads.state import State
from gofer.browser_tools.host import Errand
from gofer.urls import hosts_in, site_of

_LINK = re.compile(r"https?://[^\s<>\"]+")


async def errand_of(home: Home, state: State, judge: Judge, allowed: Collection[str], own_steps: bool) -> Errand:
    """The sites that the user named in this thread, allowed or trusted, and those admitted since."""
    named = {host for text in state.users_words for host in hosts_in(text)}
    urls = [f"{scheme}://{host}" for host in (*named, *allowed) for scheme in ("http", "https")]
    trusted, reading = await asyncio.gather(home.trust.standing_approvals(), home.trust.reading_endpoints())
    sites = {site_of(url) for url in (*urls, *trusted)}
    return Errand(
        sites=frozenset(filter(None, sites | state.admitted | judge.admitted)),
        hosts=frozenset(host.strip("[]") for host in allowed if not re.search(r":\d+$", host)),
        reading=frozenset(reading) | judge.reading(state),
        has_judge=judge.is_set,
        exempt=own_steps,
    )


def was_mailed(state: State, url: str) -> bool:
    """Letter for letter: an address with anything added is one that the model composed."""
    mails = (read.text for read in state.reads.values() if read.key.startswith("mail:"))
    return any(url in (link, link.rstrip(".,;:!?)]'")) for text in mails for link in _LINK.findall(text))


def is_among(value: str, texts: Collection[str]) -> bool:
    """A mail address whole, or a number however it is grouped."""
    if "@" in value:
        pattern = rf"(?<![\w.+-]){re.escape(value)}(?![\w-]|\.\w)"
    else:
        pattern = rf"(?<!\w){'[ .-]?'.join(re.findall(r'[A-Za-z0-9]', value))}(?!\w)"
    return any(re.search(pattern, text, re.IGNORECASE) for text in texts)
