"""What the search index keeps of a mail, made from the sections that were fetched for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.cleanup import clean
from gofer.agent.formats.email.body_structure import TextPart
from gofer.agent.formats.email.headers import header_text, sent_at
from gofer.agent.formats.email.message import read_mail, without_repeats
from gofer.agent.formats.email.mime import parse, part_from, with_extension
from gofer.agent.formats.html.text import Page, read_html
from gofer.errors import GoferError

_FORWARDED = ("from", "subject")


@dataclass(frozen=True)
class Heading:
    sender: str
    recipients: str
    subject: str
    sent: float | None
    message_id: bytes


def heading_of(header: bytes) -> Heading:
    mail = parse(header)

    def text(name: str) -> str:
        return header_text(mail.raw_header(name)[:3000])

    sent = sent_at(mail.raw_header("date"))
    recipients = f"{text('to')} {text('cc')}".strip()
    return Heading(
        text("from"), recipients, text("subject"), sent.timestamp() if sent else None, mail.raw_header("message-id")
    )


def exact_names(mime_headers: Mapping[str, bytes]) -> dict[str, str]:
    parts = {section: parse(header) for section, header in mime_headers.items()}
    return {section: with_extension(part.name(), part.media_type)[:200] for section, part in parts.items()}


def names_in(start_of_mail: bytes) -> list[str]:
    return [file.name for file in read_mail(start_of_mail).files]


def body_texts(mails: Sequence[Sequence[tuple[TextPart, bytes]]]) -> list[str]:
    return [_body_text(parts) for parts in mails]


def _body_text(parts: Sequence[tuple[TextPart, bytes]]) -> str:
    pages: list[Page] = []
    plain: list[str] = []
    for part, sent in parts:
        data = part_from({"Content-Transfer-Encoding": part.encoding.encode()}, sent).data
        if part.kind == "html":
            pages.append(read_html(decode(data, part.charset)))
        elif part.kind == "plain":
            plain.append(clean(decode(data, part.charset)))
        elif part.kind == "header":
            plain += [parse(data).header(name) for name in _FORWARDED]
        else:
            try:
                pages += read_mail(data).pages
            except GoferError as refusal:
                plain.append(str(refusal))
    extra = without_repeats("\n".join(plain), pages, "")
    return "\n".join([*(page.text for page in pages), extra.text, *(line for p in pages for line in p.booking)]).strip()
