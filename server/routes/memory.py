"""The user's own view of memory: see, add, correct, seal, forget, export; and seal or reflect on a thread."""

import json
from collections import Counter
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Body, Path, Query, Response

from gofer.agent.memory.editing import Addition, Correction
from gofer.agent.memory.items import Kind
from gofer.agent.storage.record import now
from gofer.errors import GoferError
from gofer.server.routes.dependencies import Running, ThreadId

router = APIRouter(prefix="/api")

ItemId = Annotated[int, Path(ge=0, lt=2**62)]
_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}


@router.get("/memory")
async def browse(
    engine: Running,
    q: Annotated[str, Query(max_length=2000)] = "",
    kind: str = "",
    before: Annotated[int | None, Query(ge=0, lt=2**62)] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> dict[str, Any]:
    wanted = kind.replace(",", " ").split()
    if unknown := [name for name in wanted if name not in _KINDS]:
        raise GoferError(f"{unknown[0][:40]!r} is no kind of memory; there are: {', '.join(_KINDS)}.")
    ownership = engine.memory.ownership
    items = await ownership.browse([_KINDS[name] for name in wanted], q, before, limit + 1)
    return {"items": await ownership.described(items[:limit]), "more": len(items) > limit} | engine.memory.status()


@router.get("/memory/export")
async def export(engine: Running) -> Response:
    everything = {"exported_at": now(), "items": await engine.memory.ownership.export()}
    return Response(
        json.dumps(everything, ensure_ascii=False, indent=1),
        media_type="application/json",
        headers={"Content-Disposition": 'attachment; filename="gofer-memory.json"'},
    )


@router.post("/memory")
async def add(engine: Running, addition: Addition) -> dict[str, Any]:
    item = await engine.memory.ownership.add(addition)
    engine.memory.wake()
    return (await engine.memory.ownership.described([item]))[0]


@router.patch("/memory/{item}")
async def correct(engine: Running, item: ItemId, change: Correction) -> dict[str, Any]:
    corrected = await engine.memory.ownership.correct(item, change)
    engine.memory.wake()
    return (await engine.memory.ownership.described([corrected]))[0]


@router.delete("/memory/{item}", status_code=204)
async def forget(engine: Running, item: ItemId) -> None:
    for found in await engine.memory.store.by_ids(None, [item]):
        await engine.memory.ownership.forget(found)


@router.get("/threads/{thread}/plans")
async def plans(engine: Running, thread: ThreadId) -> dict[str, int]:
    """How many plans of each kind still stand, and would be deleted with the thread."""
    where = "thread = ? AND kind IN ('reminder', 'task', 'goal', 'entry', 'routine')"
    return Counter(item.kind for item in await engine.memory.store.find(None, where, [thread]) if not item.past)


@router.put("/threads/{thread}/seal")
async def seal(engine: Running, thread: ThreadId, sealed: Annotated[bool, Body(embed=True)]) -> dict[str, bool]:
    await engine.memory.ownership.seal_thread(thread, sealed)
    return {"sealed": sealed}


@router.post("/threads/{thread}/reflect", status_code=202)
async def reflect(engine: Running, thread: ThreadId) -> None:
    await engine.memory.reflect(thread)
