"""The user's own view of memory: see, add, correct, seal, forget, export; and seal or reflect on a thread."""

import json
from collections import Counter
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Body, Path, Query, Response

from gofer.agent.memory.editing import Addition, Correction
from gofer.agent.memory.items import Kind
from gofer.agent.storage.record import now
from gofer.errors import GoferError
from gofer.server.routes.dependencies import (
    EngineDep,
    HomeDep,
    MemoryDep,
    ThreadId,
)

router = APIRouter(prefix="/api")

ItemId = Annotated[int, Path(ge=0, lt=2**62)]
_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}


@router.get("/memory")
async def browse(
    memory: MemoryDep,
    q: Annotated[str, Query(max_length=2000)] = "",
    kind: str = "",
    before: Annotated[int | None, Query(ge=0, lt=2**62)] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> dict[str, Any]:
    """Lists or searches memory. `kind=passage` searches the threads' text."""
    wanted = kind.replace(",", " ").split()
    if unknown := [name for name in wanted if name not in _KINDS]:
        raise GoferError(f"{unknown[0][:40]!r} is no kind of memory; there are: {', '.join(_KINDS)}.")
    editor = memory.editor
    items = await editor.browse([_KINDS[name] for name in wanted], q, before, limit + 1)
    return {"items": await editor.described(items[:limit]), "more": len(items) > limit} | memory.status()


@router.get("/memory/export")
async def export(memory: MemoryDep) -> Response:
    """All of memory but passages, as JSON. Sealed items are included."""
    everything = {"exported_at": now(), "items": await memory.editor.export()}
    return Response(
        json.dumps(everything, ensure_ascii=False, indent=1),
        media_type="application/json",
        headers={"Content-Disposition": 'attachment; filename="gofer-memory.json"'},
    )


@router.get("/memory/card-codes")
async def card_codes(memory: MemoryDep) -> dict[str, int]:
    """How many routines and lessons still hold a card's security code, as 0.1.0 stored them."""
    return {"items": len(await memory.editor.holding_card_codes())}


@router.delete("/memory/card-codes", status_code=204)
async def remove_card_codes(memory: MemoryDep) -> None:
    """Erases those codes. The routines and lessons stay."""
    await memory.editor.remove_card_codes()


@router.get("/memory/forgotten")
async def forgotten(memory: MemoryDep) -> list[dict[str, Any]]:
    """What was forgotten or ticked off in the last 30 days, the latest first."""
    return await memory.editor.described(await memory.editor.forgotten.latest(None))


@router.post("/memory/forgotten/{item}/restore")
async def restore(memory: MemoryDep, item: ItemId) -> dict[str, Any]:
    """Brings a forgotten item back, under its old id."""
    restored = await memory.editor.restore(item)
    memory.background.wake()
    return (await memory.editor.described([restored]))[0]


@router.delete("/memory/forgotten/{item}", status_code=204)
async def erase(memory: MemoryDep, item: ItemId) -> None:
    """Erases a forgotten item for good."""
    await memory.editor.forgotten.erase(item)


@router.post("/memory")
async def add(memory: MemoryDep, addition: Addition) -> dict[str, Any]:
    """Adds an item to memory."""
    item = await memory.editor.add(addition)
    memory.background.wake()
    return (await memory.editor.described([item]))[0]


@router.patch("/memory/{item}")
async def correct(memory: MemoryDep, item: ItemId, change: Correction) -> dict[str, Any]:
    """Changes the given fields of an item."""
    corrected = await memory.editor.correct(item, change)
    memory.background.wake()
    return (await memory.editor.described([corrected]))[0]


@router.delete("/memory/{item}", status_code=204)
async def forget(memory: MemoryDep, item: ItemId) -> None:
    """Forgets an item; it can be brought back for 30 days. Doing it twice is harmless."""
    for found in await memory.store.by_ids(None, [item]):
        await memory.editor.forget(found)


@router.get("/threads/{thread}/plans")
async def plans(engine: EngineDep, memory: MemoryDep, thread: ThreadId) -> dict[str, int]:
    """How many plans of each kind still stand, and would be deleted with the thread."""
    watches = ["watch" for each in await engine.services.watches.store.standing() if each.thread == thread]
    return Counter([*(item.kind for item in await memory.editor.plans_of(thread)), *watches])


@router.put("/threads/{thread}/seal")
async def seal(home: HomeDep, thread: ThreadId, sealed: Annotated[bool, Body(embed=True)]) -> dict[str, bool]:
    """Seals or unseals a thread."""
    await home.threads.seal(thread, sealed)
    return {"sealed": sealed}


@router.post("/threads/{thread}/reflect", status_code=202)
async def reflect(memory: MemoryDep, thread: ThreadId) -> None:
    """Asks for lessons to be drawn from a thread."""
    await memory.background.reflect(thread)
