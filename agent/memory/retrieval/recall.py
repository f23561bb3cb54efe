"""One search over notes, the raw text of threads, and documents."""

import asyncio
from zoneinfo import ZoneInfo

from gofer.agent.documents import Documents
from gofer.agent.documents.store import label
from gofer.agent.events import LineOrigin
from gofer.agent.formats.words import fold, passage, words_of
from gofer.agent.memory.index.search import PERHAPS, RELATED, ItemHit, ItemSearch, score
from gofer.agent.memory.index.vectors import Vector
from gofer.agent.memory.index.words import weight
from gofer.agent.memory.items import Item, Shelf, Viewer
from gofer.agent.memory.reminders import times
from gofer.agent.memory.retrieval.lines import line
from gofer.agent.tool import Result
from gofer.text import one_line

_NOTES, _PASSAGES, _DOCUMENTS = 8, 5, 4
_FLOOR = PERHAPS - 0.06
"""Lower than for a prompt, since this search was asked for."""


async def matching(
    search: ItemSearch, viewer: Viewer | None, shelf: Shelf, query: str, vector: Vector | None
) -> list[ItemHit]:
    """Best first. A plain scan adds what the word index cannot see: part of a word or number, a single character."""
    # Someone who searches for a word wants the text that has it, whatever else that text is about.
    hits = [
        ItemHit(hit.item, max(hit.score, score(None, hit.shared)))
        for hit in await search.hits(viewer, shelf, query, vector)
    ]
    hits = [hit for hit in hits if hit.score >= _FLOOR]
    parts = search.store.mask(query).split()
    parts = [part.strip("\"'.,;:!?()") for part in parts if weight(fold(part)) == 1 or not part.isascii()]
    if 0 < len(parts) <= 3 and all(parts) and not any(hit.score >= RELATED for hit in hits):
        scan = " AND ".join("instr(lower(text), lower(?))" for _ in parts)
        kinds = f"+kind {'IN' if shelf == 'passages' else 'NOT IN'} ('passage', 'document')"
        scanned = await search.store.find(viewer, f"{kinds} AND {scan} ORDER BY id DESC LIMIT 10", parts)
        hits += [ItemHit(item, PERHAPS) for item in scanned if all(hit.item.id != item.id for hit in hits)]
    return sorted(hits, key=lambda hit: -hit.score)


async def recall(search: ItemSearch, documents: Documents, viewer: Viewer, query: str, zone: ZoneInfo) -> Result:
    vector = await search.embedder.embed(search.store.mask(query))
    notes = [hit.item for hit in await matching(search, viewer, "notes", query, vector)]
    notes = [item for item in notes if not (item.past and item.data)][:_NOTES]
    raw = [hit.item for hit in await matching(search, viewer, "passages", query, vector)]
    asking = await _asked_at(search, viewer)

    def tells_more(item: Item) -> bool:
        if item.thread == viewer.thread and item.origin == "user" and item.seq > asking:
            return False
        return not any(note.text in item.text and len(item.text) < len(note.text) + 30 for note in notes)

    passages = {item.text: item for item in raw if item.kind == "passage" and tells_more(item)}
    found = [
        *((item, _with_thread(line(item, zone, 2000), item, viewer)) for item in sorted(notes, key=lambda i: i.past)),
        *await _documents(search, documents, viewer, query, [item for item in raw if item.kind == "document"], zone),
        *((item, _with_thread(line(item, zone), item, viewer)) for item in list(passages.values())[:_PASSAGES]),
    ]
    lines = [text.replace("\n", " ") for _, text in found] or ["Nothing in memory matches."]
    origins = [origin for number, (item, _) in enumerate(found) if (origin := _origin(number, item))]
    return Result("\n".join([*lines, *filter(None, [search.embedder.note])]), origins=origins)


def _origin(number: int, item: Item) -> LineOrigin | None:
    """None for an item that quotes nobody, such as a routine."""
    if item.origin == "outside":
        return LineOrigin(line=number, origin="outside", source=one_line(item.source, 80))
    if item.kind not in ("fact", "passage"):
        return None
    return LineOrigin(line=number, origin=item.origin, source="an earlier answer or note" * (item.origin == "gofer"))


def _with_thread(text: str, item: Item, viewer: Viewer) -> str:
    if not item.thread:
        return text
    return f"{text} ({'this thread' if item.thread == viewer.thread else f'thread {item.thread}'}, event {item.seq})"


async def _asked_at(search: ItemSearch, viewer: Viewer) -> int:
    """The seq of the thread's last answer. Later messages are the question itself, and are left out."""
    sql = "SELECT coalesce(max(seq), 0) FROM events WHERE type IN ('answer', 'turn_ended') AND thread = ?"
    return int((await search.store.database.rows(sql, [viewer.thread]))[0][0])


async def _documents(
    search: ItemSearch, documents: Documents, viewer: Viewer, query: str, by_meaning: list[Item], zone: ZoneInfo
) -> list[tuple[Item, str]]:
    visible = await documents.visible(thread=viewer.thread, outside=viewer.outside)
    by_word = [hit for hit in await documents.search_among(visible, query, _DOCUMENTS) if hit.share >= 0.5]
    excerpts = {hit.id: hit.passage for hit in by_word if hit.share == 1}
    for item in by_meaning:
        excerpts.setdefault(int(item.data), await asyncio.to_thread(passage, item.text, words_of(query), 300))
    excerpts |= {hit.id: hit.passage for hit in by_word if hit.id not in excerpts}
    by_id = {document.id: document for document in visible}
    found = []
    for number in [number for number in excerpts if number in by_id][:_DOCUMENTS]:
        document = by_id[number]
        source = search.store.mask(f'document "{label(document, visible)}"')
        text = (
            f"{source}, from {one_line(document.origin, 100)} (not the user's words), "
            f"{times.day(document.date, zone)}: {one_line(excerpts[number], 320)}"
        )
        found.append((Item("document", "", "outside", document.thread, source=source), search.store.mask(text)))
    return found
