"""The watches that stand: see, change, pause and stop them. Only the `watch` tool sets one."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path
from pydantic import BaseModel

from gofer.agent.watches.editing import WatchChange, change_watch
from gofer.server.routes.dependencies import ConfigDep, EngineDep, HomeDep

router = APIRouter(prefix="/api")

WatchId = Annotated[int, Path(ge=0, lt=2**62)]


class ListedWatch(BaseModel):
    id: int
    thread: str
    state: Literal["watching", "paused"]
    until: str
    url: str | None
    mail: str | None
    then: str | None
    every: float
    ends: str
    checked_at: str | None
    problem: str | None
    """Why the last check came to nothing."""


class WatchList(BaseModel):
    watches: list[ListedWatch]
    floor_s: float


@router.get("/watches")
async def list_watches(engine: EngineDep) -> WatchList:
    """The watches that are running or paused, and the shortest time between checks."""
    watches = engine.services.watches
    listed = [ListedWatch(**watch.model_dump()) for watch in await watches.store.standing()]
    return WatchList(watches=listed, floor_s=watches.floor_s)


@router.patch("/watches/{watch}")
async def edit_watch(
    engine: EngineDep, home: HomeDep, config: ConfigDep, watch: WatchId, change: WatchChange
) -> ListedWatch:
    """Changes the given fields of a watch, or pauses it."""
    return ListedWatch(**(await change_watch(home, config, engine.services.watches, watch, change)).model_dump())


@router.delete("/watches/{watch}", status_code=204)
async def stop_watch(engine: EngineDep, watch: WatchId) -> None:
    """Stops a watch. Doing it twice is harmless."""
    await engine.services.watches.store.delete(watch)
