"""The web application: the API and the phone client, with authentication in front."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import resources

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles

from gofer import __version__
from gofer.agent.engine import Engine
from gofer.agent.invalid import in_words
from gofer.errors import GoferError
from gofer.server.address import ServerAddress
from gofer.server.auth.access import Access, TooManyTries
from gofer.server.auth.middleware import AuthMiddleware
from gofer.server.body_limit import BodyLimit
from gofer.server.feed import Feed
from gofer.server.inbox import Inbox, ThreadDeleted
from gofer.server.mcp.calls import ClientCalls
from gofer.server.mcp.endpoints import Endpoints
from gofer.server.messengers import Messengers
from gofer.server.push import Notifier
from gofer.server.routes import (
    cases,
    devices,
    documents,
    files,
    library,
    live,
    mail,
    memory,
    pairing,
    push,
    secrets,
    settings,
    socket,
    status,
    threads,
    trust,
    watches,
)

ROUTERS = [
    socket.router,
    pairing.router,
    status.router,
    threads.router,
    mail.router,
    documents.router,
    library.router,
    memory.router,
    files.router,
    live.router,
    devices.router,
    secrets.router,
    trust.router,
    settings.router,
    push.router,
    watches.router,
    cases.router,
]

_STATUSES = {TooManyTries: 429, ThreadDeleted: 410}

# Some systems' tables lack these or have them wrong, and browsers refuse a module of the wrong type.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("application/manifest+json", ".webmanifest")


def create_app(engine: Engine, access: Access, address: ServerAddress) -> FastAPI:
    feed, mcp, home = Feed(engine), Endpoints(ClientCalls(engine, address)), engine.services.home
    notifier = Notifier(home, Messengers(home, engine.services.config, address))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.enter_context(feed.following())
            await stack.enter_async_context(mcp.running())
            yield

    app = FastAPI(
        title="Gofer",
        version=__version__,
        lifespan=lifespan,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.engine, app.state.access, app.state.address, app.state.feed = engine, access, address, feed
    app.state.notifier, app.state.inbox = notifier, Inbox(engine)
    for router in ROUTERS:
        app.include_router(router)
    app.router.routes += mcp.routes()
    app.mount("/", StaticFiles(directory=str(resources.files("gofer.web_client")), html=True))
    app.add_exception_handler(GoferError, _refused)
    app.add_exception_handler(RequestValidationError, _refused)
    app.add_middleware(GZipMiddleware, compresslevel=6)
    app.add_middleware(BodyLimit)
    app.add_middleware(AuthMiddleware, access=access, public_url=address.public_url)
    return app


async def _refused(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):  # FastAPI's own reply repeats the input, which may be a password.
        text = in_words(error.errors()[0], "The request")
        return JSONResponse({"error": text, "cause": "input"}, 422)
    assert isinstance(error, GoferError)
    code = _STATUSES.get(type(error), 507 if error.cause == "storage" else 400)
    return JSONResponse({"error": str(error), "cause": error.cause}, code)
