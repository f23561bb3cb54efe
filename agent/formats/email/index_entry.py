"""The little of a mail that the search index keeps, made from what was fetched for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gofer.agent.formats.charsets import clean, decode
from gofer.agent.formats.email.body_structure import TextPart
from gofer.agent.formats.email.headers import header_text, sent_at, split_headers
from gofer.agent.formats.email.message import read_mail, without_repeats
from gofer.agent.formats.email.mime import Part, transfer_decoded, with_extension
from gofer.agent.formats.html.text import Page, decode_html, read_html
from gofer.errors import GoferError

_FORWARDED = ("from", "subject")


@dataclass(frozen=True)
class Heading:
    sender: str
    recipients: str
    subject: str
    sent: float | None
    message_id: bytes


def heading_of(header: bytes, charset: str | None) -> Heading:
    headers = split_headers(header)[0]

    def text(name: str) -> str:
        return header_text(headers.get(name, b"")[:3000], charset)

    sent = sent_at(headers.get("date", b""))
    recipients = f"{text('to')} {text('cc')}".strip()
    return Heading(
        text("from"), recipients, text("subject"), sent.timestamp() if sent else None, headers.get("message-id", b"")
    )


def exact_names(mime_headers: Mapping[str, bytes], charset: str | None) -> dict[str, str]:
    parts = {section: Part(*split_headers(header)) for section, header in mime_headers.items()}
    return {section: with_extension(part.name(charset), part.type)[:200] for section, part in parts.items()}


def names_in(start_of_mail: bytes) -> list[str]:
    return [file.name for file in read_mail(start_of_mail).files]


def body_texts(mails: Sequence[Sequence[tuple[TextPart, bytes]]]) -> list[str]:
    return [_body_text(parts) for parts in mails]


def _body_text(parts: Sequence[tuple[TextPart, bytes]]) -> str:
    pages: list[Page] = []
    plain: list[str] = []
    for part, sent in parts:
        data = transfer_decoded(sent, part.encoding)
        if part.kind == "html":
            pages.append(read_html(decode_html(data, part.charset)))
        elif part.kind == "plain":
            plain.append(clean(decode(data, part.charset)))
        elif part.kind == "header":
            plain += [header_text(split_headers(data)[0].get(name, b"")) for name in _FORWARDED]
        else:
            try:
                pages += read_mail(data).pages
            except GoferError as refusal:
                plain.append(str(refusal))
    extra = without_repeats("\n".join(plain), pages, "")
    return "\n".join([*(page.text for page in pages), extra.text, *(line for p in pages for line in p.booking)]).strip()
