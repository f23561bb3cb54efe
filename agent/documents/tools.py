"""`read_file` and `convert_file`."""

import asyncio
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel

from gofer.agent.documents.reading import best_passages, content_of, hold_contained_files, in_parts, part_of
from gofer.agent.documents.store import Document, Documents
from gofer.agent.formats.content import size_of
from gofer.agent.formats.read import converted, pictures_of
from gofer.agent.formats.worker import in_subprocess
from gofer.agent.tool import Context, Read, Result, Tool
from gofer.errors import GoferError

_PICTURES_IN_A_PART = 3
_READ = "Read a held or stored file, in parts. find: words to look for."
_CONVERT = "Convert or shrink a picture or PDF."


class ReadFile(BaseModel):
    name: str
    part: int = 1
    find: str | None = None


class ConvertFile(BaseModel):
    name: str
    to: Literal["pdf", "jpg", "png"] | None = None
    max_kb: int | None = None
    max_pixels: int | None = None


def file_tools(documents: Documents) -> list[Tool[Any]]:
    async def read_file(context: Context, arguments: ReadFile) -> Result:
        document, part = await documents.named(context, arguments.name), arguments.part
        file = await documents.file(document)
        content = await content_of(file.name, file.data)
        pages = content.to_see[(part - 1) * _PICTURES_IN_A_PART :][:_PICTURES_IN_A_PART] if context.sees else []
        lines = [" ".join([f'"{file.name}" ({content.kind}, {size_of(document.size)}).', *content.notes])]
        if document.thread != context.thread:
            lines.append(f"Stored on {document.date[:10]}, from {document.origin}")
        parts = len(in_parts(content.text))
        if arguments.find and parts > 1:
            lines.append(await asyncio.to_thread(best_passages, content.text, arguments.find))
        elif part <= parts or not pages:
            lines.append(part_of(content.text, part))
        if pages and (content.kind.startswith("PDF") or len(content.to_see) > 1):
            more = f"; part {part + 1} has the next" * (pages[-1] != content.to_see[-1])
            lines.append(f"Given as pictures: page {', '.join(str(page + 1) for page in pages)}{more}.")
        elif content.to_see and not context.sees:
            lines.append("The model in use cannot see pictures. The file can still be uploaded.")
        if content.files and part == 1:
            told, held = await hold_contained_files(
                documents.database, context, content.files, _origin_within(document)
            )
            await documents.note_source(document, held)
            lines.append(told)
        text = "\n".join(filter(None, lines))
        pictures = await in_subprocess(pictures_of, file.data, pages) if pages else ()
        read = Read(f"file:{file.name}:{document.blob[:8]}:{part}:{arguments.find}", f"file {file.name}", text)
        return Result(
            read=read, ok=not content.unreadable, cause="input" if content.unreadable else None, pictures=pictures
        )

    async def convert_file(context: Context, arguments: ConvertFile) -> Result:
        if any(limit is not None and limit < 1 for limit in (arguments.max_kb, arguments.max_pixels)):
            raise GoferError("max_kb and max_pixels are at least 1.")
        document = await documents.named(context, arguments.name)
        file, path = await documents.file(document), PurePosixPath(document.name)
        to = arguments.to or ("pdf" if path.suffix.lower() == ".pdf" else "jpg")
        max_bytes = arguments.max_kb and arguments.max_kb * 1000
        try:
            data = await in_subprocess(converted, file.data, to, max_bytes, arguments.max_pixels)
        except GoferError as error:
            raise GoferError(f'"{file.name}" was not converted. {error}') from None
        name = f"{path.stem}{'-small' * (path.suffix.lower() == f'.{to}')}.{to}"
        held = await context.files.hold(name, data, _origin_within(document))
        await documents.note_source(document, [held])
        content = await content_of(held.name, data)
        return Result(f'Holding "{held.name}" ({content.kind}, {size_of(held.size)}).')

    return [
        Tool("read_file", _READ, ReadFile, read_file, read_only=True, usable=lambda _: documents.any()),
        Tool("convert_file", _CONVERT, ConvertFile, convert_file, usable=lambda _: documents.any()),
    ]


def _origin_within(document: Document) -> str:
    return f'"{document.name}", from {document.origin}'
