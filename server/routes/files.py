"""A thread's files and pictures, up and down. Nothing served here can run as one of Gofer's own pages."""

import re
from collections.abc import AsyncIterator
from contextlib import suppress
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from starlette.requests import ClientDisconnect

from gofer.agent.events import FROM_PHONE, FileHeld
from gofer.agent.formats import preview
from gofer.agent.formats.worker import in_subprocess
from gofer.agent.storage.files import HeldFiles
from gofer.agent.storage.home import Home
from gofer.errors import GoferError
from gofer.limits import FILE_BYTES
from gofer.server.routes.dependencies import (
    EngineDep,
    HomeDep,
    ThreadId,
)

router = APIRouter(prefix="/api")

_SIGNATURES = {
    rb"\x89PNG\r\n\x1a\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"RIFF....WEBP": "image/webp",
    rb"%PDF-": "application/pdf",
}
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".md", ".json", ".log")
_LOOKED_INTO = (*_TEXT_SUFFIXES, *preview.SUFFIXES)


def attachment_header(name: str, save: bool = True) -> dict[str, str]:
    plain = re.sub(r"[^\w .()-]", "_", name, flags=re.ASCII)
    kind = "attachment" if save else "inline"
    return {"Content-Disposition": f"{kind}; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"}


def file_response(name: str, data: bytes, save: bool = False) -> Response:
    """Pictures, PDF and plain text open in the browser, known by their bytes; all else is only saved."""
    media_type = _shown_as(name, data)
    # Browsers' PDF viewers do not all load in a sandbox, and run no script in the page's origin anyway.
    sandbox = "" if media_type == "application/pdf" else "; style-src 'unsafe-inline'; sandbox"
    headers = {
        "Content-Security-Policy": f"default-src 'none'; img-src 'self'; object-src 'self'{sandbox}",
        "X-Content-Type-Options": "nosniff",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Cache-Control": "no-store",
    }
    headers |= attachment_header(name, save or media_type is None)
    return Response(data, media_type=media_type or "application/octet-stream", headers=headers)


def streamed_file(home: Home, name: str, digest: str, save: bool) -> Response | None:
    """None for a small file, and for one that has to be read to be shown."""
    path = home.record.big_files.path(digest)
    if not path.exists() or (not save and name.lower().endswith(_LOOKED_INTO)):
        return None
    with path.open("rb") as file:
        like = file_response(name, file.read(16), save)
    # Compressing so much would take seconds, and most such files are compressed already.
    headers = {key: value for key, value in like.headers.items() if key != "content-length"}
    return FileResponse(path, headers=headers | {"content-encoding": "identity"})


async def opened_file(request: Request, name: str, data: bytes, save: bool) -> Response:
    """A browser that opens a table gets a page, and one that opens a text is told its encoding."""
    response = file_response(name, data, save)
    with suppress(GoferError):  # The bytes are still worth having.
        is_table = name.lower().endswith(preview.SUFFIXES) and "text/html" in request.headers.get("accept", "")
        if is_table and not save and (page := await in_subprocess(preview.table_page, name, data)):
            policy = "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'"
            return HTMLResponse(page, headers={"Content-Security-Policy": policy, "Cache-Control": "no-store"})
        if response.media_type == "text/plain" and not data.isascii():
            response.headers["Content-Type"] = f"text/plain; charset={await in_subprocess(preview.charset_of, data)}"
    return response


def _shown_as(name: str, data: bytes) -> str | None:
    for signature, media_type in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return media_type
    return "text/plain" if name.lower().endswith(_TEXT_SUFFIXES) else None


def missing(sentence: str) -> Response:
    return JSONResponse({"error": sentence, "cause": "input"}, status_code=404)


@router.get("/threads/{thread}/files")
async def held_files(engine: EngineDep, thread: ThreadId) -> list[FileHeld]:
    """The files that a thread holds."""
    return await engine.files(thread).all()


@router.post("/threads/{thread}/files")
async def attach(engine: EngineDep, thread: ThreadId, name: str, request: Request) -> FileHeld:
    """Gives a thread a file, which is the request's body."""
    return await receive_file(engine.files(thread), name, request)


async def receive_file(files: HeldFiles, name: str, request: Request) -> FileHeld:
    parts, announced = request.stream(), int(request.headers.get("content-length", 0))
    try:
        return await files.receive(name, parts, FROM_PHONE, announced)
    except ClientDisconnect:
        raise GoferError(f"The upload of {name} was cut off; attach it again.", "channel") from None
    except GoferError as error:
        if error.cause == "storage":
            await _discard(parts)
        raise


async def _discard(parts: AsyncIterator[bytes]) -> None:
    """Most clients read no answer until they have sent all, and would see only a broken connection."""
    size = 0
    with suppress(ClientDisconnect):
        async for part in parts:
            if (size := size + len(part)) > FILE_BYTES:
                break


@router.get("/threads/{thread}/files/{name}")
async def held_file(
    engine: EngineDep, home: HomeDep, thread: ThreadId, name: str, request: Request, save: bool = False
) -> Response:
    """A held file's bytes; with `save`, as a download."""
    files = engine.files(thread)
    if not (file := await files.find(name)):
        return missing(f"This thread holds no file named {name}.")
    if streamed := streamed_file(home, file.name, file.blob, save):
        return streamed
    return await opened_file(request, file.name, await files.read(file), save)


@router.get("/threads/{thread}/pictures/{digest}")
async def picture(home: HomeDep, thread: ThreadId, digest: str) -> Response:
    """A picture that one of the thread's events names."""
    data = await home.record.blob_of(thread, digest)
    # Prompts and pages are blobs too, and are not served here.
    if not data or not (_shown_as("", data) or "").startswith("image/"):
        return missing("This thread has no such picture; it may have aged out.")
    return file_response("picture", data)
