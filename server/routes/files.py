"""A thread's files and pictures, up and down. Nothing served here can run as one of Gofer's own pages."""

import re
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from gofer.agent.events import FileHeld
from gofer.errors import GoferError
from gofer.limits import check_file_size
from gofer.server.routes.dependencies import (
    EngineDep,
    HomeDep,
    ThreadId,
)

router = APIRouter(prefix="/api")

FROM_PHONE = "the user's phone"
_SIGNATURES = {
    rb"\x89PNG\r\n\x1a\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"RIFF....WEBP": "image/webp",
    rb"%PDF-": "application/pdf",
}
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".md", ".json", ".log")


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
    check_file_size(name, int(request.headers.get("content-length", 0)))
    data = bytearray()
    try:
        async for chunk in request.stream():
            data += chunk
            check_file_size(name, len(data))
    except ClientDisconnect:
        raise GoferError(f"The upload of {name} was cut off; attach it again.", "channel") from None
    if not data:
        raise GoferError(f"{name} is empty; if it lives in a cloud folder, download it to the phone first.")
    return await engine.files(thread).hold(name, bytes(data), FROM_PHONE)


@router.get("/threads/{thread}/files/{name}")
async def held_file(engine: EngineDep, thread: ThreadId, name: str, save: bool = False) -> Response:
    """A held file's bytes; with `save`, as a download."""
    files = engine.files(thread)
    if not (file := await files.find(name)):
        return missing(f"This thread holds no file named {name}.")
    return file_response(file.name, await files.read(file), save)


@router.get("/threads/{thread}/pictures/{digest}")
async def picture(home: HomeDep, thread: ThreadId, digest: str) -> Response:
    """A picture that one of the thread's events names."""
    data = await home.record.blob_of(thread, digest)
    # Prompts and pages are blobs too, and are not served here.
    if not data or not (_shown_as("", data) or "").startswith("image/"):
        return missing("This thread has no such picture; it may have aged out.")
    return file_response("picture", data)
