"""`write_file`."""

import json
from collections.abc import Awaitable, Callable
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from gofer.agent.documents.reading import content_of
from gofer.agent.documents.store import Documents
from gofer.agent.formats.content import size_of
from gofer.agent.formats.tables import Cell, cell_text
from gofer.agent.formats.worker import in_subprocess
from gofer.agent.formats.writing import make
from gofer.agent.storage.files import plain_name
from gofer.agent.tool import Context, Result, Tool
from gofer.errors import GoferError
from gofer.limits import check_file_size
from gofer.text import clip, in_strings

PdfOf = Callable[[str], Awaitable[bytes]]
Names = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]

FILES, CELLS, CHARS = 200, 200_000, 2_000_000
_WRITE = "Make a .pdf .xlsx .csv .ics .zip .txt. files: to join, or a PDF form for fields."


class WriteFile(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    name: str
    text: str = ""
    rows: list[list[Cell]] = []
    files: Names = []
    fields: dict[str, Cell] = {}


def write_tool(documents: Documents, pdf_of: PdfOf) -> Tool[Any]:
    async def write_file(context: Context, arguments: WriteFile) -> Result:
        name = plain_name(arguments.name)
        _check(name, arguments)
        sources = [await documents.named(context, each) for each in arguments.files]
        check_file_size("What is to be joined", sum(source.size for source in sources))
        files = [(source.name, (await documents.file(source)).data) for source in sources]
        text, rows, fields = in_strings([arguments.text, arguments.rows, arguments.fields], str)
        material = make.Material(name, text, rows, files)
        try:
            if fields:
                data, notes = await _filled(pdf_of, files[0], {key: cell_text(value) for key, value in fields.items()})
            elif material.suffix == ".pdf":
                data, notes = await _pdf(pdf_of, material)
            else:
                data, notes = await in_subprocess(make.made, material, context.zone)
        except GoferError as error:
            raise GoferError(f'"{name}" was not made. {error}', error.cause) from None
        origin = clip(f"Gofer, made of {', '.join(source.name for source in sources)}", 300) if sources else "Gofer"
        held = await context.files.hold(name, data, origin)
        for source in sources:
            await documents.note_source(source, [held])
        content = await content_of(held.name, data)
        return Result(" ".join([f'Holding "{held.name}" ({content.kind}, {size_of(held.size)}).', *notes]))

    return Tool("write_file", _WRITE, WriteFile, write_file)


def _check(name: str, arguments: WriteFile) -> None:
    if (suffix := PurePosixPath(name).suffix.lower()) not in make.FORMATS:
        raise GoferError(f"Gofer cannot make {name!r}. End the name in one of: {' '.join(make.FORMATS)}")
    if arguments.fields and (suffix != ".pdf" or len(arguments.files) != 1 or arguments.text or arguments.rows):
        raise GoferError("To fill a form, give a name that ends in .pdf, the form alone in files, and fields.")
    if not (arguments.text.strip() or any(arguments.rows) or arguments.files):
        raise GoferError("Give text, rows or files to put into it.")
    chars = len(arguments.text) + len(json.dumps([arguments.rows, arguments.fields], ensure_ascii=False))
    if len(arguments.files) > FILES or sum(map(len, arguments.rows)) > CELLS or chars > CHARS:
        raise GoferError(f"A file is made of at most {FILES} files, {CELLS:,} cells and {CHARS:,} characters.")


async def _pdf(pdf_of: PdfOf, material: make.Material) -> make.Made:
    parts = [
        (name, await _printed(pdf_of, part) if isinstance(part, str) else part)
        for name, part in await in_subprocess(make.pdf_parts, material, seconds=120)
    ]
    return await in_subprocess(make.joined_pdf, parts) if material.files else (parts[0][1], [])


async def _filled(pdf_of: PdfOf, form: make.Named, values: dict[str, str]) -> make.Made:
    html = await in_subprocess(make.form_looks, form, values)
    return await in_subprocess(make.filled_form, form, values, await _printed(pdf_of, html) if html else b"")


async def _printed(pdf_of: PdfOf, html: str) -> bytes:
    return await in_subprocess(make.checked_print, await pdf_of(html))
