"""A mail's tree of parts, parsed by the standard `email` package."""

import binascii
import codecs
import mimetypes
import re
from collections.abc import Mapping
from email import errors, message_from_bytes, policy
from email.message import EmailMessage
from functools import cached_property
from typing import Any, cast

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.content import check_nesting
from gofer.agent.formats.email.headers import header_text

_HEADER_CHARS = 16_000


class Part(EmailMessage):
    depth = 0

    def attach(self, payload: Any) -> None:
        """The parser calls this for each part as it meets it, so it stops before its recursion runs out."""
        payload.depth = self.depth + 1
        check_nesting(payload.depth)
        super().attach(payload)

    def get_content_type(self) -> str:
        """Keeps the parser out of an enclosed mail, whose bytes it could not give back exactly."""
        return "application/octet-stream" if self.media_type.startswith("message/") else self.media_type

    @property
    def media_type(self) -> str:
        return super().get_content_type().split()[0]

    @property
    def children(self) -> list["Part"]:
        return cast(list[Part], self.get_payload()) if self.is_multipart() else []

    @property
    def attached(self) -> bool:
        return self.get_content_disposition() == "attachment"

    @property
    def content_id(self) -> str:
        return self.header("content-id").strip("<> ")

    @cached_property
    def data(self) -> bytes:
        data = cast(bytes, self.get_payload(decode=True) or b"")
        if self.has_defect(errors.InvalidBase64LengthDefect):  # Cut off one letter into a group, and left encoded.
            return binascii.a2b_base64(re.sub(rb"[^A-Za-z0-9+/]", b"", data)[:-1] + b"==")
        return data

    def has_defect(self, kind: type[errors.MessageDefect]) -> bool:
        return any(isinstance(defect, kind) for defect in self.defects)

    def raw_header(self, name: str) -> bytes:
        return _as_sent(self.get(name, ""))

    def header(self, name: str) -> str:
        return header_text(self.raw_header(name))

    def parameter(self, name: str, header: str = "content-type") -> str:
        # Of `name=` and `name*=` (RFC 2231), the second is the exact one, and it is listed last.
        value: str | tuple[str, str, str] = dict(self.get_params([], header)).get(name, "")
        charset, _, text = value if isinstance(value, tuple) else (None, None, value)
        return header_text(_as_sent(text), charset)

    def name(self) -> str:
        location = self.header("content-location") if self.media_type.startswith("image/") else ""
        return (
            self.parameter("filename", "content-disposition")
            or self.parameter("name")
            or location.partition("?")[0].rpartition("/")[2]
        )

    def text(self) -> str:
        text = decode(self.data, self.parameter("charset"))
        if self.parameter("format").lower() != "flowed":
            return text
        joint = "" if self.parameter("delsp").lower() == "yes" else " "
        return re.sub(r"(?<!\n--) \r?\n(?![\r\n>])", joint, text)


# Header values stay plain strings. The default header classes cut an unquoted file name at its first space and an
# unquoted boundary at its first "=", and ordinary mail has both.
_POLICY = policy.default.clone(message_factory=Part, header_factory=lambda _, value: value[:_HEADER_CHARS].strip())


def parse(data: bytes) -> Part:
    return cast(Part, message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=_POLICY))


def part_from(headers: Mapping[str, bytes], body: bytes = b"") -> Part:
    """A part whose headers and body an IMAP server sent separately."""
    lines = (b"%s: %s\n" % (name.encode(), b" ".join(value.splitlines())) for name, value in headers.items())
    return parse(b"".join(lines) + b"\n" + body)


def with_extension(name: str, media_type: str) -> str:
    """Forms judge an upload by its extension, so a file that has none gets its type's."""
    if re.search(r"\.\w{1,8}$", name) or (name and media_type == "application/octet-stream"):
        return name
    known = {"message/rfc822": ".eml", "text/calendar": ".ics", "image/jpg": ".jpg", "image/webp": ".webp"}
    return (name or "attachment") + (known.get(media_type) or mimetypes.guess_extension(media_type) or "")


def _as_sent(value: str) -> bytes:
    return value.encode("latin-1", "surrogateescape")
