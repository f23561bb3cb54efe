"""What a person sees in a file is read, or is noted as left out. Chromium and LibreOffice make some of the files."""

import io
import shutil
import struct
import subprocess
import zipfile
from datetime import UTC, datetime

import pytest
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font

from gofer.agent.formats.read import read
from tests.support.browsers import open_browser
from tests.support.outside import need
from tests.support.samples import archive, docx, pdf, winmail

FROM_THE_RIGHT = [
    "السلام عليكم، إلى اللقاء",
    "المبلغ 1,250.50 درهم قبل 2027/03/31",
    "رحلة Blue Air إلى عمان (ذهاب فقط)",
    "החדר שלך מספר 12 בקומה 3.",
    "شماره پرواز شما ۷۴۱ است",
]
FROM_THE_LEFT = "Your guide is דנה כהן from Haifa"
PAGE = f"""<meta charset=utf-8>{"".join(f"<p dir=rtl>{line}</p>" for line in FROM_THE_RIGHT)}<p>{FROM_THE_LEFT}</p>
<p>Leaves <s>at <b>09:10</b></s> 11:45 from <u>gate 4</u></p><p>Book <a href="https://let.test/7">here</a></p>
<ol start=3><li>Sign</li><li>Post</li></ol><table border=1><tr><td>Fee</td><td>12</td></tr></table><hr>"""


def assert_whole(text, link):
    assert text.splitlines()[:6] == [*FROM_THE_RIGHT, FROM_THE_LEFT]
    assert "Leaves ~~at 09:10~~ 11:45 from gate 4" in text and text.count("~~") == 2
    assert link in text and "3. Sign\n4. Post" in text


def test_a_web_page():
    assert_whole(read("a.html", PAGE.encode()).text, "here: https://let.test/7")
    styled = b"<style>.was{text-decoration:line-through red}</style><i class=was>9</i> <s style=text-decoration:none>7"
    assert read("a.html", styled).text == "~~9~~ 7"


@pytest.mark.slow
async def test_a_pdf_that_chromium_printed():
    async with open_browser() as browser:
        assert_whole(read("a.pdf", await browser.pdf_of(PAGE)).text, "Link on “here”: https://let.test/7")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["docx", "odt", "pdf"])
def test_what_libreoffice_saves(kind, tmp_path_factory):
    need(shutil.which("soffice"), "LibreOffice is not installed (Debian: libreoffice-writer)")
    (folder := tmp_path_factory.getbasetemp() / "office").mkdir(exist_ok=True)
    (folder / "a.html").write_text(PAGE)
    command = ["soffice", f"-env:UserInstallation={folder.as_uri()}/profile", "--headless"]
    subprocess.run([*command, "--infilter=HTML (StarWriter)", "--convert-to", kind, "a.html"], cwd=folder, check=True)
    need((folder / f"a.{kind}").exists(), "LibreOffice Writer is not installed (Debian: libreoffice-writer)")
    assert_whole(read("a", (folder / f"a.{kind}").read_bytes()).text, "https://let.test/7")


def test_a_pdfs_notes_strikes_and_files():
    annotations = [
        "<< /Subtype /Text /Rect [0 0 9 9] /Contents (Pay 80 only) >>",
        "<< /Subtype /FreeText /F 2 /Rect [0 0 9 9] /Contents (Unseen) >>",
        "<< /Subtype /StrikeOut /Rect [41 767 52 778] >>",
        "<< /Subtype /FileAttachment /Rect [0 0 9 9] /FS << /F (pinned.txt) /EF << /F 8 0 R >> >> >>",
        "<< /Length 2 >>\nstream\nhi\nendstream",
    ]
    catalog = "/Names << /EmbeddedFiles << /Names [(a.xml) << /F (a.xml) /EF << /F 8 0 R >> >>] >> >>"
    content = read("a", pdf("Pay 95 now", catalog=catalog, page="/Annots [4 0 R 5 0 R 6 0 R 7 0 R]", more=annotations))
    assert content.text == "Pay ~~95~~ now\nNote on the page: Pay 80 only"
    assert [(file.name, file.data) for file in content.files] == [("a.xml", b"hi"), ("pinned.txt", b"hi")]


def test_words_lists_fields_comments_and_pictures():
    def item(text, depth=0, number=1):
        listed = f'<w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr></w:pPr>'
        return f"<w:p>{listed}<w:r><w:t>{text}</w:t></w:r></w:p>"

    def level(depth, form, text):
        return f'<lvl ilvl="{depth}"><start val="1"/><numFmt val="{form}"/><lvlText val="{text}"/></lvl>'

    field = (
        '<w:p><w:fldChar w:fldCharType="begin"/><w:instrText>HYPERLINK "https://a.test"</w:instrText>'
        '<w:t>Site</w:t><w:fldChar w:fldCharType="end"/></w:p>'
    )
    body = item("A") + item("B", 1) + item("C", 1) + item("D") + item("E", 1) + item("F", number=2) + field
    numbering = (
        f'<numbering><abstractNum abstractNumId="0">{level(0, "upperRoman", "%1.")}{level(1, "lowerLetter", "%1(%2)")}'
        '</abstractNum><num numId="1"><abstractNumId val="0"/></num><num numId="2"><abstractNumId val="0"/>'
        '<lvlOverride ilvl="0"><startOverride val="9"/></lvlOverride></num></numbering>'
    )
    parts = {
        "word/document.xml": zipfile.ZipFile(io.BytesIO(docx(body))).read("word/document.xml"),
        "word/numbering.xml": numbering.replace("<numbering>", '<numbering xmlns="w">'),
        "word/comments.xml": '<comments xmlns="w"><comment><p><t>Not before May</t></p></comment></comments>',
        "word/media/1.png": b"",
        "word/embeddings/sums.xlsx": b"PK",
    }
    content = read("a.docx", archive(parts))
    assert (
        content.text
        == "I. A\nI(a) B\nI(b) C\nII. D\nII(a) E\nIX. F\nSite (https://a.test)\n\n[Comment: Not before May]"
    )
    assert (content.notes, content.files[0].name) == (["Not read: 1 picture in it."], "sums.xlsx")


def test_a_workbooks_strikes_comments_and_links():
    (book := Workbook()).active.append([40, "Pay"])
    old, pay = book.active[1]
    old.font, old.comment, pay.hyperlink = Font(strike=True), Comment("Now 35", "Ana"), "https://pay.test/?a=1&b=2"
    book.save(out := io.BytesIO())
    lines = set(read("a.xlsx", out.getvalue()).text.splitlines())
    assert lines >= {"~~40~~ | Pay", "Comment on A1: Now 35", "Link on B1: https://pay.test/?a=1&b=2"}


def test_a_calendars_exceptions_and_files():
    events = [
        "DTSTART:20270104T090000Z\nRRULE:FREQ=DAILY\nEXDATE:20270105T090000Z,20270106T090000Z\n"
        "RDATE;VALUE=PERIOD:20270201T090000Z/PT1H\nATTACH:https://a.test/map\nGEO:1.5;2.5\nCATEGORIES:a,b\n"
        "ATTACH;ENCODING=BASE64;VALUE=BINARY;X-FILENAME=pass.txt:/2hp",
        "RECURRENCE-ID:20270107T090000Z\nSTATUS:CANCELLED",
        "RECURRENCE-ID;RANGE=THISANDFUTURE:20270108T090000Z\nDTSTART:20270108T110000Z",
    ]
    text = (
        "BEGIN:VCALENDAR\n" + "".join(f"BEGIN:VEVENT\nUID:1\n{each}\nEND:VEVENT\n" for each in events) + "END:VCALENDAR"
    )
    content = read("a.ics", text.encode())
    assert set(content.text.split("\n\n")[0].splitlines()) >= {
        "Cancelled on: 2027-01-05 09:00 UTC, 2027-01-06 09:00 UTC",
        "Also on: 2027-02-01 09:00 UTC for 1:00:00",
        "Cancelled on: 2027-01-07 09:00 UTC",
        "Moved: 2027-01-08 09:00 UTC and all later ones to 2027-01-08 11:00 UTC",
        "Attached: https://a.test/map",
    }
    assert [(file.name, file.data) for file in content.files] == [("pass.txt", b"\xffhi")]


def record(level, name, data):
    return struct.pack("<BII", level, name, len(data)) + data + b"\0\0"


def properties(*entries):
    """Each is a tag, or 0x8000 and more for a named one, and its text, bytes or time."""
    out = struct.pack("<I", len(entries))
    for key, value in entries:
        kind = {str: 0x1F, bytes: 0x102, datetime: 0x40}[type(value)]
        out += struct.pack("<HH", kind, key) + (bytes(20) + struct.pack("<I", key)) * (key >= 0x8000)
        if isinstance(value, datetime):
            out += struct.pack("<Q", int((value - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7)
        else:
            data = f"{value}\0".encode("utf-16-le") if isinstance(value, str) else value
            out += struct.pack("<II", 1, len(data)) + data + bytes(-len(data) % 4)
    return out


def attachment(*entries):
    return record(2, 0x69002, bytes(14)) + record(2, 0x69005, properties(*entries))


def test_a_winmail_gives_its_appointment_and_each_file_whole_or_says_why_not():
    start, zipped = datetime(2027, 5, 3, 8, 30, tzinfo=UTC), archive({"a": b"b"})
    meeting = properties((0x37, "Survey"), (0x820D, start), (0x820E, start.replace(hour=9)), (0x8208, "Büro 2"))
    packed = winmail({"first.txt": b"1"}) + record(1, 0x69003, meeting)
    packed += attachment((0x3701, zipped), (0x3707, "plans.zip")) + attachment((0x3707, "on a share.doc"))
    content = read("winmail.dat", packed)
    assert content.text == "Event: Survey\nStarts: 2027-05-03 08:30 UTC\nEnds: 2027-05-03 09:30 UTC\nPlace: Büro 2"
    assert {file.name: file.data for file in content.files} == {"first.txt": b"1", "plans.zip": zipped}
    assert content.notes == ["Its winmail.dat names on a share.doc, but does not hold it."]
    cut = read("winmail.dat", winmail({"a.txt": b"whole", "b.txt": b"x" * 50})[:-20])
    assert [file.name for file in cut.files] == ["winmail.dat", "a.txt"] and "cut off" in cut.notes[0]
