"""Notifications through Apprise: ntfy, Telegram, Signal and others. They need no HTTPS and no open app.

Their URLs hold tokens. Those from a phone are stored encrypted, and none is ever shown or logged.
"""

import asyncio
import logging
import secrets
from typing import TYPE_CHECKING

from pydantic import BaseModel, TypeAdapter

from gofer.agent.llm.config import Config
from gofer.agent.storage.home import Home
from gofer.errors import GoferError
from gofer.server.address import ServerAddress
from gofer.urls import origin_of

if TYPE_CHECKING:
    from apprise import NotifyBase

_MOST = 10


class Messenger(BaseModel):
    id: str
    url: str
    origin: str | None = None
    """Where the phone that added it knows Gofer."""
    fixed: bool = False
    """It is in GOFER_NOTIFY."""


class Undelivered(GoferError):
    pass


_STORED = TypeAdapter(list[Messenger])


class Messengers:
    def __init__(self, home: Home, config: Config, address: ServerAddress) -> None:
        self._home, self._config, self._address = home, config, address
        self._changing = asyncio.Lock()
        self.failing: set[str] = set()
        """The URLs that did not take their last message."""

    @property
    def with_text(self) -> bool:
        self._config.reload()
        return self._config.settings.notify_text

    async def all(self) -> list[Messenger]:
        self._config.reload()
        urls = enumerate(dict.fromkeys(self._config.settings.notify), 1)
        return [*(Messenger(id=f"setting-{at}", url=url, fixed=True) for at, url in urls), *await self._stored()]

    async def add(self, url: str, origin: str | None) -> None:
        """It is kept only if a trial message gets through."""
        url = url.strip()
        messenger = Messenger(id=secrets.token_hex(6), url=url, origin=origin_of(origin or ""))
        async with self._changing:
            others = [each for each in await self._stored() if each.url != url]
            if len(others) >= _MOST:
                raise GoferError(f"There are {_MOST} already, which is the limit. Remove one first.")
            await self.try_out(messenger)
            await self._store([*others, messenger])

    async def remove(self, name: str) -> None:
        async with self._changing:
            await self._store([each for each in await self._stored() if each.id != name])

    async def try_out(self, messenger: Messenger) -> None:
        await self.send(messenger, "Notifications work.", "", "/")

    async def send(self, messenger: Messenger, title: str, text: str, path: str) -> None:
        known_as = None if self._address.public_url else messenger.origin
        link = f"{known_as or self._address.phone_url}{path}"
        try:
            await asyncio.to_thread(_deliver, messenger.url, f"Gofer: {title}", text, link)
        except Undelivered:
            self.failing |= {each.url for each in await self.all()} & {messenger.url}
            raise
        self.failing.discard(messenger.url)

    async def _stored(self) -> list[Messenger]:
        stored = await self._home.preference("messengers")
        return _STORED.validate_json((stored and self._home.cipher.opened(stored.encode())) or "[]")

    async def _store(self, messengers: list[Messenger]) -> None:
        await self._home.set_preference(
            "messengers", self._home.cipher.encrypt(_STORED.dump_json(messengers).decode()).decode()
        )


def service_of(url: str) -> str | None:
    """Such as "Telegram"; None if Apprise cannot use the URL. The first call takes a while."""
    service = _service(url)
    return None if service is None else str(service.service_name)


def _service(url: str) -> "NotifyBase | None":
    from apprise import Apprise

    # Its own log lines repeat URLs and a service's answers.
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        return Apprise.instantiate(url) if len(url.split()) == 1 else None
    except (ValueError, TypeError):
        return None


def _deliver(url: str, title: str, text: str, link: str) -> None:
    from apprise import Apprise, NotifyFormat

    if (service := _service(url)) is None:
        raise GoferError("That is not one Apprise URL. One looks like ntfys://ntfy.sh/TOPIC or tgram://TOKEN/CHAT.")
    if getattr(service, "click", "") is None:  # ntfy opens this at a tap on the notification.
        vars(service)["click"] = link
    if not Apprise(service).notify(f"{text}\n{link}".strip(), title, body_format=NotifyFormat.TEXT):
        raise Undelivered(
            f"{service.service_name} did not take the message. Check the URL, and that Gofer can reach it.", "channel"
        )
