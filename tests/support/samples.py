"""Files and mails for tests, and a caller of tools."""

import io
import struct
import zipfile
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from zoneinfo import ZoneInfo

from PIL import Image

from gofer.agent.storage.files import HeldFiles
from gofer.agent.tool import Context


class Caller:
    """Calls tools as the engine does, in one thread."""

    def __init__(self, home, tools, thread="one", **context):
        self.tools = {tool.name: tool for tool in tools}
        self.files = HeldFiles(home.record, thread)
        self.context = Context(thread, self.files, ZoneInfo("UTC"), None, **context)

    async def result(self, tool_name, /, **arguments):
        tool = self.tools[tool_name]
        return await tool.run(self.context, tool.arguments.model_validate(arguments))

    async def call(self, tool_name, /, **arguments):
        result = await self.result(tool_name, **arguments)
        return "\n".join(filter(None, [result.text, result.read and result.read.text]))

    async def held(self):
        return {file.name: await self.files.read(file) for file in await self.files.all()}


def pdf(*pages, catalog="", page="", trailer="", more=()):
    """Each page is its text. The objects in `more` are numbered from 4."""
    first = 4 + len(more)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] /MediaBox [0 0 600 800] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier >>",
        *more,
    ]
    for text in pages:
        drawn = "".join(
            f"BT /C 9 Tf 20 {770 - 11 * row} Td ({line}) Tj ET\n" for row, line in enumerate(text.split("\n"))
        )
        resources = "/Resources << /Font << /C 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R {page} >>")
        objects.append(f"<< /Length {len(drawn)} >>\nstream\n{drawn}endstream")
    out, offsets = "%PDF-1.7\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(f"{len(out):010d} 00000 n \n")
        out += f"{number} 0 obj {body} endobj\n"
    size = len(objects) + 1
    end = f"trailer << /Root 1 0 R /Size {size} {trailer} >>\nstartxref\n{len(out)}\n%%EOF"
    return f"{out}xref\n0 {size}\n0000000000 65535 f \n{''.join(offsets)}{end}".encode()


def form_pdf():
    """With an empty text field, checkbox, pair of radio buttons, list and comb."""

    def widget(row, rest):
        return f"<< /Type /Annot /Subtype /Widget /F 4 /Rect [200 {700 - 30 * row} 400 {720 - 30 * row}] {rest} >>"

    def box(state):
        return f"/AS /Off /AP << /N << /{state} 11 0 R /Off 11 0 R >> >>"

    objects = [
        widget(0, "/FT /Tx /T (name) /TU (Full name) /Ff 2"),
        widget(1, f"/FT /Btn /T (agree) {box('Ja')}"),
        widget(2, f"/Parent 10 0 R {box('Small')}"),
        widget(3, f"/Parent 10 0 R {box('Large')}"),
        widget(4, "/FT /Ch /Ff 131072 /T (land) /Opt [[(PT) (Portugal)] [(ES) (Spain)]]"),
        widget(5, "/FT /Tx /T (zip) /MaxLen 5 /Ff 16777216 /MK << /BC [0] >>"),
        "<< /FT /Btn /Ff 32768 /T (size) /Kids [6 0 R 7 0 R] >>",
        "<< /Subtype /Form /BBox [0 0 9 9] /Length 0 >>\nstream\n\nendstream",
    ]
    catalog = "/AcroForm << /Fields [4 0 R 5 0 R 10 0 R 8 0 R 9 0 R] >>"
    page = "/Annots [4 0 R 5 0 R 6 0 R 7 0 R 8 0 R 9 0 R]"
    return pdf("Application" + "\n" * 20 + "Postcode", catalog=catalog, page=page, more=objects)


def picture(size=(300, 200), kind="JPEG", mode="RGB", **options):
    out = io.BytesIO()
    Image.effect_noise(size, 60).convert(mode).save(out, kind, **options)
    return out.getvalue()


def archive(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, data in members.items():
            zipped.writestr(name, data)
    return out.getvalue()


def docx(body):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return archive({"word/document.xml": f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'})


def winmail(files, body=b"", codepage=1252):
    def attribute(level, kind, name, data):
        return struct.pack("<BHHI", level, name, kind, len(data)) + data + struct.pack("<H", sum(data) & 0xFFFF)

    out = b"\x78\x9f\x3e\x22\x01\x00" + attribute(1, 6, 0x9007, struct.pack("<II", codepage, 0))
    out += attribute(1, 2, 0x800C, body + b"\0") if body else b""
    for name, data in files.items():
        out += attribute(2, 6, 0x9002, bytes(14)) + attribute(2, 1, 0x8010, name.encode(f"cp{codepage}") + b"\0")
        out += attribute(2, 6, 0x800F, data)
    return out


def mail(subject="Hello", text="Nothing much.", *, sender="Ana <ana@example.test>", day="2026-06-01", **more):
    """`more` takes `html`, `files` (name to bytes), `charset` and `message_id`."""
    message = EmailMessage(SMTP)
    message["From"], message["To"], message["Subject"] = sender, "me@example.test", subject
    message["Date"] = format_datetime(datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC))
    if "message_id" in more:
        message["Message-ID"] = more["message_id"]
    if text is not None:
        message.set_content(text, charset=more.get("charset", "utf-8"), cte="base64")
    if "html" in more:
        (message.set_content if text is None else message.add_alternative)(more["html"], subtype="html")
    for name, data in more.get("files", {}).items():
        if isinstance(data, EmailMessage):
            message.add_attachment(data)
        else:
            message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return message
