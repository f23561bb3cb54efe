"""A mail's tree of parts. It works on bytes, so an attachment comes out exactly as it went in."""

import binascii
import mimetypes
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.email.headers import (
    Headers,
    from_base64,
    header_text,
    main_value,
    parameter,
    raw_parameters,
    split_headers,
)
from gofer.agent.formats.email.tnef import SIGNATURE


@dataclass(frozen=True)
class Part:
    headers: Headers
    body: bytes
    """As it was sent."""
    default_type: str = "text/plain"

    @cached_property
    def type(self) -> str:
        declared = main_value(self.headers.get("content-type", b""))
        return declared if "/" in declared else self.default_type

    @cached_property
    def _parameters(self) -> list[tuple[bytes, bytes]]:
        return raw_parameters(self.headers.get("content-type", b""))

    def parameter(self, name: str) -> str:
        return parameter(self._parameters, name)

    def name(self, charset: str | None = None) -> str:
        disposition = raw_parameters(b";" + self.headers.get("content-disposition", b""))
        located = header_text(self.headers.get("content-location", b"")) if self.type.startswith("image/") else ""
        return file_name(disposition, self._parameters, charset) or located.partition("?")[0].rpartition("/")[2]

    @property
    def attached(self) -> bool:
        return main_value(self.headers.get("content-disposition", b"")) == "attachment"

    @property
    def content_id(self) -> str:
        return self.headers.get("content-id", b"").decode("latin-1").strip("<> ")

    @cached_property
    def data(self) -> bytes:
        return transfer_decoded(self.body, main_value(self.headers.get("content-transfer-encoding", b"")))

    def text(self) -> str:
        text = decode(self.data, self.parameter("charset"))
        if self.parameter("format").lower() != "flowed":
            return text
        joint = "" if self.parameter("delsp").lower() == "yes" else " "
        return re.sub(r"(?<!\n--) \r?\n(?![\r\n>])", joint, text)

    def children(self, limit: int) -> tuple[list["Part"], bool]:
        """The parts of a multipart, and whether its closing line is there."""
        declared = next((value for key, value in self._parameters if key.lower() == b"boundary"), b"")
        if not declared or b"--" + declared not in self.body:
            first = re.search(rb"^--(\S+)[ \t]*\r?\n(?=content-)", self.body, re.MULTILINE | re.IGNORECASE)
            declared = first[1] if first else b""
        if not declared:
            return [], False
        lines = re.compile(rb"\n--" + re.escape(declared.strip()) + rb"(--)?[ \t]*\r?(?=\n|\Z)")
        body, default = b"\n" + self.body, "message/rfc822" if self.type == "multipart/digest" else "text/plain"
        parts: list[Part] = []
        start = None
        for line in lines.finditer(body):
            if start is not None:
                parts.append(Part(*split_headers(body[start : line.start()].removesuffix(b"\r")), default))
            if line[1] or len(parts) > limit:
                return parts, True
            start = line.end() + 1
        if start is not None and body[start:].strip():
            parts.append(Part(*split_headers(body[start:]), default))
        return parts, False


def parse(data: bytes) -> Part:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode(data).encode()
    if data.startswith(SIGNATURE):
        return Part({}, data)
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    return Part(*split_headers(data if b"\n" in data[:100_000] else data.replace(b"\r", b"\n")))


def file_name(
    disposition: Sequence[tuple[bytes, bytes]], kind: Sequence[tuple[bytes, bytes]], charset: str | None = None
) -> str:
    return parameter(disposition, "filename", charset) or parameter(kind, "name", charset)


def with_extension(name: str, media_type: str) -> str:
    """Forms judge an upload by its extension, so a file that has none gets its type's."""
    if re.search(r"\.\w{1,8}$", name) or (name and media_type == "application/octet-stream"):
        return name
    known = {"message/rfc822": ".eml", "text/calendar": ".ics", "image/jpg": ".jpg", "image/webp": ".webp"}
    return (name or "attachment") + (known.get(media_type) or mimetypes.guess_extension(media_type) or "")


def transfer_decoded(body: bytes, encoding: str) -> bytes:
    if encoding == "base64":
        return from_base64(body)
    if encoding == "quoted-printable":
        return binascii.a2b_qp(re.sub(rb"=[ \t]+(?=\r?\n)", b"=", body))
    if "uue" in encoding and (begin := re.search(rb"^begin \d+ .*\n", body, re.MULTILINE)):
        lines = []
        with suppress(binascii.Error):  # The line "end" is no valid data, and neither is a damaged one.
            for line in filter(None, body[begin.end() :].splitlines()):
                if line.strip() == b"end":
                    break
                lines.append(binascii.a2b_uu(line))
        return b"".join(lines)
    return body
