"""A mail to be sent, as bytes. Whatever is in its subject or a file's name stays text."""

import mimetypes
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, getaddresses

from gofer.agent.formats.email.mime import parse

# Headers are encoded here: the library would decode an encoded word that it is given, line breaks and all.
_POLICY = policy.SMTP.clone(refold_source="none", cte_type="7bit")
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_REFERENCES = 20


@dataclass(frozen=True)
class Original:
    """What a reply needs of the mail that it answers."""

    subject: str
    sender: str
    answer_to: list[str]
    recipients: list[str]
    message_id: str
    references: list[str]


@dataclass(frozen=True)
class Letter:
    sender: tuple[str, str]
    """Name and address."""
    to: Sequence[str]
    cc: Sequence[str]
    subject: str
    text: str
    files: Sequence[tuple[str, bytes]]
    original: Original | None


def original_in(data: bytes) -> Original:
    mail = parse(data)

    def addresses(name: str) -> list[str]:
        return [address for _, address in getaddresses([mail.raw_header(name).decode(errors="replace")]) if address]

    def ids(name: str) -> list[str]:
        return _MESSAGE_ID.findall(mail.raw_header(name).decode("latin-1"))

    answer_to, references = addresses("reply-to") or addresses("from"), ids("references") or ids("in-reply-to")[:1]
    own_id = next(iter(ids("message-id")), "")
    return Original(mail.header("subject"), mail.header("from"), answer_to, addresses("to"), own_id, references)


def composed(letter: Letter, message_id: str, now: datetime) -> bytes:
    mail, (name, address) = EmailMessage(_POLICY), letter.sender
    headers = {
        "From": formataddr((name, address)) if _is_plain(name) else f"{_encoded(name)}\n <{address}>",
        "To": ",\n ".join(letter.to),
        "Cc": ",\n ".join(letter.cc),
        "Subject": letter.subject if _is_plain(letter.subject) else _encoded(letter.subject),
        "Date": format_datetime(now),
        "Message-ID": message_id,
    }
    if (original := letter.original) and original.message_id:
        chain = [*original.references, original.message_id]
        headers |= {"In-Reply-To": chain[-1], "References": "\n ".join(chain[:1] + chain[1:][-_REFERENCES:])}
    for header, value in headers.items():
        if value:
            mail.set_raw(header, value)
    mail.set_content(letter.text)
    for file, data in letter.files:
        media_type, packed = mimetypes.guess_type(file)
        # These kinds may not be encoded, and so would not arrive byte for byte.
        if not media_type or packed or media_type.startswith(("message/", "multipart/")):
            media_type = "application/octet-stream"
        main, _, sub = media_type.partition("/")
        charset = {"charset": "utf-8"} if main == "text" and data.decode(errors="ignore").encode() == data else {}
        mail.add_attachment(data, maintype=main, subtype=sub, filename=file.replace("=?", "=_"), params=charset)
    return mail.as_bytes()


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text


def _encoded(text: str) -> str:
    return Header(text, "utf-8", header_name="Subject").encode()
