"""The document store. Every held file is in it for as long as its thread exists; nobody has to ask to keep one."""

import asyncio
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from gofer.agent.documents.reading import content_of
from gofer.agent.events import FileHeld
from gofer.agent.formats.words import fold, passage, words_of
from gofer.agent.storage.database import Transaction
from gofer.agent.storage.home import Home
from gofer.agent.tool import Context
from gofer.browser_tools.host import File
from gofer.errors import GoferError

INDEXED_CHARS = 500_000
_PASSAGE_CHARS = 300
_LISTED = 15
_BORROWED = "another thread, from "
_SOURCES = "documents JOIN document_sources s ON s.document = documents.id"
_MADE_FROM_SEALED_THREADS = (
    f"WITH RECURSIVE made (blob) AS (SELECT blob FROM {_SOURCES} WHERE s.source IN "
    "(SELECT blob FROM documents JOIN threads ON threads.id = thread WHERE threads.sealed AND instr(origin, ?2) != 1) "
    f"UNION SELECT documents.blob FROM {_SOURCES} JOIN made ON s.source = made.blob) SELECT blob FROM made"
)


@dataclass(frozen=True)
class Document:
    id: int
    thread: str
    seq: int
    """Of the `file` event."""
    name: str
    media_type: str
    size: int
    blob: str
    origin: str
    date: str
    """When it was held: UTC, ISO 8601."""
    sealed: bool
    thread_sealed: bool


@dataclass(frozen=True)
class DocumentHit:
    id: int
    name: str
    """What `fetch` takes. It ends in `#ID` where other documents have the same name."""
    origin: str
    date: str
    passage: str
    thread: str
    share: float
    """The share of the query's words that the document has."""


class Documents:
    def __init__(self, home: Home) -> None:
        self._home, self.database = home, home.database
        self._indexing = asyncio.Lock()

    async def kept(self) -> list[Document]:
        """All of them, sealed ones too, newest first."""
        return await self._select("1")

    async def visible(self, *, thread: str | None, outside: bool) -> list[Document]:
        """What a caller may reach: one document for each content and name, the thread's own first, then newest."""
        return _distinct(await self._reachable(thread, outside))

    async def any(self) -> bool:
        return bool(await self.database.rows("SELECT 1 FROM documents LIMIT 1"))

    async def get(self, document_id: int) -> Document | None:
        return next(iter(await self._select("d.id = ?", [document_id])), None)

    async def seal(self, document_id: int, sealed: bool) -> None:
        """A seal covers every copy of the same content, and what was made from it or taken out of it."""
        await self.database.execute(
            "WITH RECURSIVE covered (blob) AS (SELECT blob FROM documents WHERE id = ?1 "
            f"UNION SELECT documents.blob FROM {_SOURCES} JOIN covered ON s.source = covered.blob), "
            # What was joined from several documents stays sealed while any of them is.
            f"kept (blob) AS (SELECT blob FROM {_SOURCES} WHERE NOT ?2 AND s.source NOT IN covered "
            "AND s.source IN (SELECT blob FROM documents WHERE sealed) "
            "AND blob != (SELECT blob FROM documents WHERE id = ?1) AND blob IN covered "
            f"UNION SELECT documents.blob FROM {_SOURCES} JOIN kept ON s.source = kept.blob) "
            "UPDATE documents SET sealed = ?2 WHERE blob IN covered AND blob NOT IN kept",
            [document_id, sealed],
        )

    async def note_source(self, source: Document, made: Sequence[FileHeld]) -> None:
        among, blobs = "blob IN (SELECT value FROM json_each(?2))", json.dumps([file.blob for file in made])

        async def work(transaction: Transaction) -> None:
            insert = f"INSERT OR IGNORE INTO document_sources SELECT id, ?1 FROM documents WHERE {among}"
            await transaction.execute(insert, [source.blob, blobs])
            await transaction.execute(f"UPDATE documents SET sealed = 1 WHERE ?1 AND {among}", [source.sealed, blobs])

        await self.database.transact(work)

    async def file(self, document: Document) -> File:
        if (data := await self._home.record.blob(document.blob)) is None:
            raise GoferError(f"The content of {document.name} is missing from the database.", "storage")
        return File(document.name, document.media_type, data)

    async def fetch(self, context: Context, name: str) -> File:
        """For sending. The thread gets its own copy, so that the name on an approval means exactly these bytes."""
        document = await self.named(context, name)
        file = await self.file(document)
        if document.thread == context.thread:
            return file
        held = await context.files.hold(file.name, file.data, _BORROWED + document.origin, file.media_type)
        return File(held.name, held.media_type, await context.files.read(held))

    async def named(self, context: Context, name: str) -> Document:
        """A file of the caller's thread, else a document of any thread. Of several, none is guessed."""
        documents = _distinct(reachable := await self._reachable(context.thread, context.outside))
        wanted = _key(name)
        found = [document for document in documents if _key(document.name) == wanted]
        if not found and (numbered := re.fullmatch(r"(.*?) ?#(\d{1,12})", wanted)):
            found = [d for d in reachable if d.id == int(numbered[2]) and numbered[1] in ("", _key(d.name))]
        found = found or [document for document in documents if _key(document.name).rpartition(".")[0] == wanted]
        found = [document for document in found if document.thread == context.thread] or found
        if len({document.blob for document in found}) == 1:
            return found[0]
        if found:
            listed = "; ".join(f'"{d.name} #{d.id}" ({d.date[:10]}, {d.origin})' for d in found[:_LISTED])
            raise GoferError(f"{len(found)} documents are named {name[:200]!r}. Name one of: {listed}.")
        listed = ", ".join(f'"{label(document, documents)}"' for document in documents[:_LISTED]) or "none"
        more = f" and {len(documents) - _LISTED} more, which recall finds" if len(documents) > _LISTED else ""
        raise GoferError(f"No file is named {name[:200]!r}. There are: {listed}{more}.")

    async def search_among(self, documents: Sequence[Document], query: str, limit: int) -> list[DocumentHit]:
        """Those with the most of the query's words, in their text, name or origin; newest first."""
        if not (words := words_of(query)[:20]):
            return []
        await self._index()
        has = ", ".join("instr(folded, ?) > 0" for _ in words)
        rows = await self.database.rows(f"SELECT document, {has} FROM document_texts", words)
        found = {row[0]: row[1:] for row in rows}
        matching = [document for document in documents if any(found.get(document.id, ()))]
        holders = [sum(found[document.id][index] for document in matching) for index in range(len(words))]

        def rank(document: Document) -> tuple[int, float, int]:
            rarities = [1 / count for count, present in zip(holders, found[document.id], strict=True) if present]
            return len(rarities), sum(rarities), document.id

        hits = []
        for best in sorted(matching, key=rank, reverse=True)[:limit]:
            shown = await asyncio.to_thread(passage, await self.text(best.id), words, _PASSAGE_CHARS)
            share = sum(found[best.id]) / len(words)
            hits.append(DocumentHit(best.id, label(best, documents), best.origin, best.date, shown, best.thread, share))
        return hits

    async def text(self, document_id: int) -> str:
        """As far as it is indexed, with secrets masked. Empty for a picture or a scan."""
        await self._index()
        rows = await self.database.rows("SELECT text FROM document_texts WHERE document = ?", [document_id])
        return await asyncio.to_thread(self._home.vault.mask_all, rows[0]["text"]) if rows else ""

    async def _index(self) -> None:
        async with self._indexing:
            for document in await self._select("d.id NOT IN (SELECT document FROM document_texts)"):
                content = await content_of(document.name, await self._home.record.blob(document.blob) or b"")
                await self._home.vault.refresh()
                text = await asyncio.to_thread(self._home.vault.mask_all, content.text[: INDEXED_CHARS + 1000])
                about = self._home.vault.mask_all(f"{document.name} {document.origin}")
                folded = await asyncio.to_thread(fold, f"{about} / {text[:INDEXED_CHARS]}")
                # The thread may have been deleted meanwhile.
                await self.database.execute(
                    "INSERT OR REPLACE INTO document_texts SELECT id, ?, ? FROM documents WHERE id = ?",
                    [folded, text[:INDEXED_CHARS], document.id],
                )

    async def _reachable(self, thread: str | None, outside: bool) -> list[Document]:
        """A copy from another thread is visible only in its own, so that sealing the source still hides it."""
        hidden = f"d.sealed OR t.sealed OR instr(origin, ?2) = 1 OR d.blob IN ({_MADE_FROM_SEALED_THREADS})"
        found = await self._select(f"thread = ?1 OR NOT ({hidden})", [None if outside else thread, _BORROWED])
        return sorted(found, key=lambda document: document.thread != thread)

    async def _select(self, condition: str, parameters: Sequence[object] = ()) -> list[Document]:
        rows = await self.database.rows(
            "SELECT d.id, thread, seq, name, media_type, size, blob, origin, at, d.sealed, t.sealed "
            f"FROM documents d JOIN threads t ON t.id = thread WHERE {condition} ORDER BY d.id DESC",
            parameters,
        )
        return [Document(*row[:9], bool(row[9]), bool(row[10])) for row in rows]  # type: ignore[call-arg]


def label(document: Document, among: Sequence[Document]) -> str:
    """The name by which `fetch` finds exactly this content."""
    shared = any(other.blob != document.blob and _key(other.name) == _key(document.name) for other in among)
    return f"{document.name} #{document.id}" if shared else document.name


def _distinct(documents: Sequence[Document]) -> list[Document]:
    first: dict[tuple[str, str], Document] = {}
    for document in documents:
        first.setdefault((document.blob, document.name), document)
    return list(first.values())


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split()).strip('"')
