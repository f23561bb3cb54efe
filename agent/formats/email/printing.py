"""A mail as one self-contained HTML page, to be printed as a PDF."""

import base64
import re
from html import escape
from urllib.parse import unquote

from gofer.agent.formats.email.message import read_mail


def printable(data: bytes) -> str:
    mail = read_mail(data)

    def embedded(reference: re.Match[str]) -> str:
        kind, picture = mail.pictures.get(unquote(reference[1]), ("", b""))
        known = re.fullmatch(r"image/[\w.+-]+", kind)
        return f"data:{kind};base64,{base64.b64encode(picture).decode()}" if known else ""

    def plain(text: str) -> str:
        return f'<div style="font:14px sans-serif;white-space:pre-wrap;overflow-wrap:anywhere">{escape(text)}</div>'

    attached = ", ".join(file.name for file in mail.files if not file.inline)
    head = plain(mail.head + f"\nAttachments: {attached}" * bool(attached))
    parts = (
        re.sub(r"cid:([^\s\"'<>)]+)", embedded, source) if kind == "html" else plain(source)
        for kind, source in mail.sources
    )
    title = escape(mail.headers.get("Subject", ""))
    return f'<!doctype html><meta charset="utf-8"><title>{title}</title>{head}<hr>{"".join(parts)}'
