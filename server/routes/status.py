"""The server itself: whether it is ready, what is in use, and restarting it."""

import os
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from gofer import __version__
from gofer.agent.browser_setup import keep_languages
from gofer.agent.threads.state import State
from gofer.server.routes.dependencies import (
    AccessDep,
    AddressDep,
    ConfigDep,
    DeviceId,
    EngineDep,
    FeedDep,
    HomeDep,
    MemoryDep,
)
from gofer.server.routes.pairing import keep_signed_in

router = APIRouter()


class Health(BaseModel):
    ok: bool = True
    warming: bool


class Me(BaseModel):
    version: str
    model: str | None
    offer: str | None
    warming: bool
    may_ask_less: bool
    """The home is from 0.1.0 and asks about every change, and its owner has not yet chosen."""


class Zone(BaseModel):
    zone: str


class Status(BaseModel):
    version: str
    pid: int
    started_at: str
    url: str
    temporary: bool
    models: dict[str, str]
    turns: dict[str, str]
    """What each open turn is doing, by thread."""
    sockets: int
    browser: dict[str, Any]


class Restart(BaseModel):
    restarting: bool
    turns: dict[str, str]


@router.get("/healthz")
async def health(memory: MemoryDep) -> Health:
    """200 once ready. `warming` is true while the embedding model is being fetched. Needs no login."""
    return Health(warming=memory.warming)


@router.get("/api/me")
async def me(
    config: ConfigDep,
    home: HomeDep,
    memory: MemoryDep,
    address: AddressDep,
    access: AccessDep,
    device: DeviceId,
    request: Request,
    response: Response,
) -> Me:
    """The version, the acting model and the command that the demo offers."""
    if device:  # A phone in use never expires.
        keep_signed_in(request, response, access, request.cookies[access.cookie])
    config.reload()
    settings = config.settings
    return Me(
        version=__version__,
        model=settings.model,
        offer=address.offer,
        warming=memory.warming,
        may_ask_less=not settings.ask and await home.trust.asks_every_change(None),
    )


@router.put("/api/me", status_code=204)
async def report_zone(phone: Zone, home: HomeDep, engine: EngineDep, request: Request) -> None:
    """Sets the user's time zone, and from `Accept-Language` their languages. Pages are given both."""
    await home.set_zone(phone.zone)
    await keep_languages(home, request.headers.get("accept-language", ""))
    await engine.services.browser.follow_region()


@router.get("/api/status")
async def status(engine: EngineDep, config: ConfigDep, address: AddressDep, feed: FeedDep) -> Status:
    """The models, the browser, the number of sockets and the open turns."""
    return Status(
        version=__version__,
        pid=os.getpid(),
        started_at=address.started_at,
        url=address.phone_url,
        temporary=address.temporary,
        models={purpose: model.name for purpose, model in config.models.items()},
        turns={thread: _doing(state) for thread, state in engine.open_turns().items()},
        sockets=feed.sockets,
        browser=engine.services.browser.status(),
    )


@router.post("/api/restart")
async def restart(engine: EngineDep, address: AddressDep) -> Restart:
    """Restarts only if no turn is open. A temporary server leaves instead."""
    turns = {thread: _doing(state) for thread, state in engine.open_turns().items()}
    if not turns:
        address.restarting = True
        address.leaving.set()
    return Restart(restarting=not turns, turns=turns)


def _doing(state: State) -> str:
    if state.approval or state.question:
        return "waiting for an approval" if state.approval else "waiting for an answer"
    if state.tally.queued:
        return "waiting for other turns to finish"
    if state.running:
        return f"running {state.running.call.name}"
    return "in its quiet window" if state.answer else f"in round {state.tally.rounds + 1}"
