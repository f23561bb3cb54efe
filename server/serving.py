"""Running the application on a socket, and shutting it down cleanly."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import uvicorn
from starlette.types import ASGIApp

from gofer.agent.engine import Engine, open_engine
from gofer.agent.housekeeping import freeze_heap
from gofer.agent.settings import Settings
from gofer.errors import GoferError
from gofer.server.address import Contact, ServerAddress, listen, write_contact
from gofer.server.app import create_app
from gofer.server.auth.access import Access, open_access
from gofer.server.feed import Feed


@dataclass(frozen=True)
class Served:
    engine: Engine
    access: Access
    address: ServerAddress
    feed: Feed

    @property
    def contact(self) -> Contact:
        return Contact(self.address.local_url, self.access.local_token)


@asynccontextmanager
async def serving(
    settings: Settings, host: str, port: int, offer: str | None = None, temporary: bool = False
) -> AsyncIterator[Served]:
    async with open_engine(settings) as engine:
        if problem := engine.services.home.cipher.problem:
            logging.getLogger(__name__).warning(problem)
        with listen(host, port) as listener:
            address = ServerAddress(host, listener.getsockname()[1], settings.public_url, offer, temporary)
            engine.services.browser.fence.own_ports.add(address.port)
            access = await open_access(engine.services.home, settings.token)
            app = create_app(engine, access, address)
            served = Served(engine, access, address, app.state.feed)
            async with app.state.notifier.running(), engine.running():
                if not temporary:
                    await engine.resume()
                write_contact(settings.home, served.contact)
                async with on_socket(app, listener):
                    warming = asyncio.create_task(_warm(engine))
                    try:
                        yield served
                    finally:
                        warming.cancel()
                        await engine.suspend()  # Before the sockets close, so that phones see the last step end.
                        (settings.home / "server.json").unlink(missing_ok=True)


async def _warm(engine: Engine) -> None:
    for model in engine.services.config.models.values():
        with suppress(GoferError):  # The turn that needs it will say what is wrong.
            await model.warm()
    freeze_heap()


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.ready = asyncio.Event()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The caller handles signals, since it must suspend turns first."""
        yield

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.ready.set()


@asynccontextmanager
async def on_socket(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app,
        ws="websockets-sansio",
        log_config=None,
        access_log=False,  # A pairing link is in its path.
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    await server.ready.wait()
    try:
        yield
    finally:
        server.should_exit = True
        await running
