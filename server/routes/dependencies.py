"""What a route can ask for."""

from typing import Annotated, Any

from fastapi import Depends, Path, Query
from starlette.requests import HTTPConnection

from gofer.agent.engine import Engine
from gofer.limits import THREAD_ID
from gofer.server.address import ServerAddress
from gofer.server.auth.access import Access
from gofer.server.feed import Feed


def _of_app(name: str) -> Any:
    async def dependency(connection: HTTPConnection) -> Any:
        return getattr(connection.app.state, name)

    return Depends(dependency)


async def _device(connection: HTTPConnection) -> Any:
    return connection.state.device


Running = Annotated[Engine, _of_app("engine")]
Admitting = Annotated[Access, _of_app("access")]
Feeding = Annotated[Feed, _of_app("feed")]
Serving = Annotated[ServerAddress, _of_app("site")]
DeviceId = Annotated[str | None, Depends(_device)]
"""The paired phone that is calling; None for a bearer token."""
Seq = Annotated[int, Query(ge=0, lt=2**62)]
ThreadId = Annotated[str, Path(pattern=f"^{THREAD_ID}$")]
