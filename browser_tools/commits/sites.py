"""The errand's sites. The acting model may follow links anywhere, but composes an address or types only on those."""

import re
from urllib.parse import unquote, urlsplit

from gofer.browser_tools.host import Commit, Errand, Host
from gofer.urls import site_of

# An address inside an address, to which a site may pass the browser on.
_INNER_ADDRESS = re.compile(r"(?:https?:|=)[/\\]{2,}([^\s/\\?#&]+)", re.IGNORECASE)


def destinations(url: str) -> list[str]:
    parts = urlsplit(url)
    inner = _INNER_ADDRESS.findall(
        re.sub(r"[\t\r\n]", "", unquote(unquote(f"{parts.path}?{parts.query}#{parts.fragment}")))
    )
    return [url, *(f"https://{host}" for host in inner)]


async def admit(errand: Errand, host: Host, url: str, verb: str, fields: dict[str, str]) -> Errand:
    """Returns the errand once `url` is on one of its sites: by the judge's word, else by the user's."""
    site = site_of(url)
    if errand.exempt or errand.covers(url) or site is None:
        return errand
    if not await host.belongs(url):

        async def no_picture() -> None:
            return None

        shown = {label: host.mask(value) for label, value in fields.items()}
        action = f"{verb} {site}, a site that you have not named"
        await host.approve(Commit(host.mask(url), action, shown, [], admits=site), no_picture)
    return await host.errand()
