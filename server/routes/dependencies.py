"""What a route can ask for."""

from typing import Annotated, Any

from fastapi import Depends, Path, Query
from starlette.requests import HTTPConnection

from gofer.agent.documents import Documents
from gofer.agent.engine import Engine
from gofer.agent.llm.config import Config
from gofer.agent.mail import Mailboxes
from gofer.agent.memory import Memory
from gofer.agent.storage.home import Home
from gofer.limits import THREAD_ID
from gofer.server.address import ServerAddress
from gofer.server.auth.access import Access
from gofer.server.feed import Feed
from gofer.server.inbox import Inbox


def _of_app(name: str) -> Any:
    async def dependency(connection: HTTPConnection) -> Any:
        return getattr(connection.app.state, name)

    return Depends(dependency)


def _service(name: str) -> Any:
    async def dependency(connection: HTTPConnection) -> Any:
        return getattr(connection.app.state.engine.services, name)

    return Depends(dependency)


async def _home(connection: HTTPConnection) -> Home:
    home: Home = connection.app.state.engine.services.home
    await home.vault.refresh()
    return home


async def _device(connection: HTTPConnection) -> Any:
    return connection.state.device


EngineDep = Annotated[Engine, _of_app("engine")]
HomeDep = Annotated[Home, Depends(_home)]
ConfigDep = Annotated[Config, _service("config")]
DocumentsDep = Annotated[Documents, _service("documents")]
MailboxesDep = Annotated[Mailboxes, _service("mailboxes")]
MemoryDep = Annotated[Memory, _service("memory")]
AccessDep = Annotated[Access, _of_app("access")]
FeedDep = Annotated[Feed, _of_app("feed")]
InboxDep = Annotated[Inbox, _of_app("inbox")]
AddressDep = Annotated[ServerAddress, _of_app("address")]
DeviceId = Annotated[str | None, Depends(_device)]
"""The paired phone that is calling; None for a bearer token."""
Seq = Annotated[int, Query(ge=0, lt=2**62)]
ThreadId = Annotated[str, Path(pattern=f"^{THREAD_ID}$")]
