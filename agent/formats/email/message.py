"""A mail as its reader sees it: headers, text and attachments, also those inside forwarded mail and winmail.dat."""

import re
from dataclasses import dataclass, field, replace
from email.errors import CloseBoundaryNotFoundDefect

from gofer.agent.formats.charsets import decode, encoding_of
from gofer.agent.formats.cleanup import clean
from gofer.agent.formats.content import OTHER_VERSIONS, TEXT_CHARS, Enclosed, check_nesting
from gofer.agent.formats.email.mime import Part, parse, with_extension
from gofer.agent.formats.email.tnef import SIGNATURE, Unpacked, read_tnef
from gofer.agent.formats.html.text import Page, read_html
from gofer.errors import GoferError

PARTS = 1000
_SHOWN = ("From", "To", "Cc", "Date", "Subject")
_HEADER_CHARS = 400
_LINKS, _LINK_CHARS = 30, 1000


@dataclass
class MailMessage:
    headers: dict[str, str]
    pages: list[Page] = field(default_factory=list)
    """Its text parts, in order."""
    files: list[Enclosed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sources: list[tuple[str, str]] = field(default_factory=list)
    """The same parts as they were written, for printing: ("html" or "text", the source)."""
    pictures: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    """By Content-ID: type and bytes."""

    @property
    def head(self) -> str:
        return "\n".join(f"{name}: {value}" for name, value in self.headers.items())

    def add_text(self, text: str) -> None:
        self.pages.append(Page(clean(text)))
        self.sources.append(("text", text))

    def add_html(self, html: str) -> None:
        try:
            self.pages.append(read_html(html))
            self.sources.append(("html", html))
        except GoferError as refusal:
            self.notes.append(str(refusal))


def read_mail(data: bytes) -> MailMessage:
    root = parse(data)
    mail = MailMessage(_headers(root))
    _PartReader(mail).part(root, 0)
    mail.notes = list(dict.fromkeys(mail.notes))
    return mail


def text_of(pages: list[Page]) -> str:
    """Booking data first, since it is short and exact; links last, since they are long."""
    booking = "\n".join(line for page in pages for line in page.booking)
    texts = [f"Booking data:\n{booking}" * bool(booking), *(page.text for page in pages)]
    text = "\n\n".join(filter(None, texts))
    found = {address: label for page in pages for address, label in page.links.items()}
    lines = [f"{label}: {url}" for url, label in found.items() if len(url) <= _LINK_CHARS and url not in text]
    left_out = [f"({len(lines) - _LINKS} more links left out)"] * (len(lines) > _LINKS)
    return (text + ("\n\nLinks:\n" + "\n".join(lines[:_LINKS] + left_out)) * bool(lines))[:TEXT_CHARS]


def without_repeats(plain: str, others: list[Page], title: str) -> Page:
    """The lines of a plain-text version that say something which the HTML version does not, seen or hidden."""
    known = set(re.findall(r"\w+", " ".join(f"{page.text} {page.hidden}" for page in others).lower()))
    if not any(page.text for page in others):
        return Page(plain)
    lines = [line for line in plain.split("\n") if set(re.findall(r"\w+", _unlinked(line).lower())) - known]
    return Page(title + "\n".join(lines) if lines else "")


def _unlinked(line: str) -> str:
    return re.sub(r"(?:https?|mailto|cid):\S+", "", line)


def _headers(part: Part) -> dict[str, str]:
    values = {name: part.header(name) for name in _SHOWN}
    return {name: value[:_HEADER_CHARS] + "…" * (len(value) > _HEADER_CHARS) for name, value in values.items() if value}


class _PartReader:
    def __init__(self, mail: MailMessage) -> None:
        self._mail, self._left = mail, PARTS

    def part(self, part: Part, depth: int) -> None:
        check_nesting(depth)
        mail, self._left = self._mail, self._left - 1
        name = part.name()
        if self._left < 0:
            mail.notes.append(f"It has more than {PARTS:,} parts; the rest were not read.")
        elif part.media_type.startswith("multipart/"):
            self._multipart(part, depth)
        elif part.media_type in ("message/rfc822", "message/global") or name.lower().endswith(".eml"):
            self._forwarded(part.data, name and with_extension(name, part.media_type), depth)
        elif part.data.startswith(SIGNATURE):
            self._tnef(part.data, name, depth)
        elif part.media_type in OTHER_VERSIONS:
            return
        elif name or part.attached or not _is_body(part):
            self._file(part, name)
        elif part.media_type == "text/html":
            mail.add_html(decode(part.data, part.parameter("charset")))
        else:
            mail.add_text(part.text())

    def _multipart(self, part: Part, depth: int) -> None:
        mail = self._mail
        if not part.children:
            mail.notes.append("It is damaged: its parts are not marked off, so they are shown as one text.")
            mail.add_text(part.text())
        elif part.has_defect(CloseBoundaryNotFoundDefect):
            mail.notes.append("It is cut off before its end, so its last part may be incomplete.")
        if part.media_type == "multipart/encrypted":
            mail.notes.append("It is encrypted, and Gofer has no key for it.")
        start = len(mail.pages)
        for child in part.children[: self._left + 1]:
            self.part(child, depth + 1)
        if part.media_type == "multipart/alternative":
            self._merge_versions(start)

    def _merge_versions(self, start: int) -> None:
        pages, sources = self._mail.pages, self._mail.sources
        rich = [page for page, (kind, _) in zip(pages[start:], sources[start:], strict=True) if kind == "html"]
        plain = [page.text for page, (kind, _) in zip(pages[start:], sources[start:], strict=True) if kind == "text"]
        if rich and plain:
            pages[start:] = [*rich, without_repeats("\n".join(plain), rich, "Only in its plain-text version:\n")]
            printed = "" if any(page.text for page in rich) else "\n".join(plain)
            sources[start:] = [*(source for source in sources[start:] if source[0] == "html"), ("text", printed)]

    def _forwarded(self, data: bytes, name: str, depth: int) -> None:
        inner = parse(data)
        lines = (f"{header}: {value}" for header, value in _headers(inner).items())
        self._mail.add_text("\n".join(["--- Forwarded mail ---", *lines]))
        self.part(inner, depth + 1)
        if name:
            self._mail.files.append(Enclosed(name, data, opened=True))

    def _tnef(self, data: bytes, name: str, depth: int) -> None:
        mail = self._mail
        try:
            unpacked = read_tnef(data, depth + 1)
        except ValueError as error:
            unpacked = Unpacked(files=[Enclosed(name or "winmail.dat", data)], notes=[str(error)])
        mail.notes += unpacked.notes
        for kind, body in unpacked.bodies:
            if clean(body) not in (page.text for page in mail.pages):
                (mail.add_html if kind == "html" else mail.add_text)(body)
        for file in unpacked.files:
            if file.name.lower().endswith(".eml"):
                self._forwarded(file.data, file.name, depth + 1)
            else:
                mail.files.append(file)

    def _file(self, part: Part, name: str) -> None:
        mail, data = self._mail, part.data
        media_type = "application/pdf" if data.startswith(b"%PDF-") else part.media_type
        file = Enclosed(with_extension(name, media_type), data, charset=part.parameter("charset"))
        if "pkcs7-mime" in part.media_type:
            mail.notes.append("It is encrypted or sealed with S/MIME, which Gofer does not open.")
        if part.media_type.startswith("image/") and part.content_id:
            mail.pictures[part.content_id] = (part.media_type, data)
            file = replace(file, inline=not part.attached)
        mail.files.append(file)


def _is_body(part: Part) -> bool:
    textual = part.media_type in (
        "text/plain",
        "text/html",
        "text/enriched",
        "text/rfc822-headers",
        "message/delivery-status",
    )
    return textual and encoding_of(part.data, part.parameter("charset")) is not None
