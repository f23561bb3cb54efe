"""The values of mail headers, as text and dates."""

from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import parsedate_to_datetime

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.cleanup import clean


def header_text(value: bytes, charset: str | None = None) -> str:
    """On one line, with encoded words (RFC 2047) decoded. `charset` is that of any other bytes."""
    charset = charset or ("utf-8" if value.isascii() else None)  # Only a header that breaks RFC 5322 needs a guess.
    try:
        pieces = decode_header(value.decode("latin-1"))
    except HeaderParseError:
        pieces = [(value, None)]
    # A value with no encoded word comes back as it went in: a str.
    texts = (decode(data if isinstance(data, bytes) else value, label or charset) for data, label in pieces)
    return " ".join(clean("".join(texts)).split())


def sent_at(value: bytes) -> datetime | None:
    with suppress(ValueError, OverflowError, IndexError, TypeError):
        sent = parsedate_to_datetime(value.decode("latin-1"))
        if 1971 <= sent.year <= 2200:
            return sent if sent.tzinfo else sent.replace(tzinfo=UTC)
    return None
