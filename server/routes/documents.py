"""The document store as its owner sees it: everything, sealed documents too."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel

from gofer.server.routes.dependencies import DocumentsDep, HomeDep
from gofer.server.routes.files import missing, opened_file, streamed_file

router = APIRouter(prefix="/api")

DocumentId = Annotated[int, Path(ge=0, lt=1 << 62)]
_GONE = "There is no such document; its thread may have been deleted."


class Seal(BaseModel):
    sealed: bool


@router.get("/documents")
async def documents(
    store: DocumentsDep,
    q: Annotated[str, Query(max_length=1000)] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    skip: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
) -> list[dict[str, Any]]:
    """All documents, newest first; with `q`, the best matches, each with a passage. `skip` leaves out the first."""
    kept = await store.kept()
    if not q.strip():
        return [asdict(document) | {"passage": None} for document in kept[skip : skip + limit]]
    by_id = {document.id: document for document in kept}
    hits = (await store.search_among(kept, q, skip + limit))[skip:]
    return [asdict(by_id[hit.id]) | {"passage": hit.passage} for hit in hits]


@router.get("/documents/{number}/file")
async def document_file(
    documents: DocumentsDep, home: HomeDep, number: DocumentId, request: Request, save: bool = False
) -> Response:
    """A document's bytes; with `save`, as a download."""
    if not (document := await documents.get(number)):
        return missing(_GONE)
    if streamed := streamed_file(home, document.name, document.blob, save):
        return streamed
    return await opened_file(request, document.name, (await documents.file(document)).data, save)


@router.patch("/documents/{number}", response_model=None)
async def seal_document(documents: DocumentsDep, number: DocumentId, seal: Seal) -> dict[str, Any] | Response:
    """Seals or unseals a document."""
    await documents.seal(number, seal.sealed)
    document = await documents.get(number)
    return asdict(document) | {"passage": None} if document else missing(_GONE)
