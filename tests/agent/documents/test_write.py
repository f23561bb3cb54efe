"""What `write_file` makes is opened with LibreOffice and pdftotext."""

import csv
import io
import shutil
import subprocess
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icalendar import Calendar
from openpyxl import load_workbook
from pypdf import PdfReader

from gofer.agent.documents import file_tools, write_tool
from gofer.agent.formats.preview import charset_of, table_page
from gofer.agent.formats.tables import rows_in
from gofer.agent.formats.writing.sheets import as_csv
from gofer.errors import GoferError
from tests.support.browsers import open_browser
from tests.support.outside import need
from tests.support.samples import Caller, form_pdf, pdf, picture

ROWS = [
    ["Item", "Code", "Account", "Sum", "Day"],
    ["=1+1", "007", "12345678901234567890", 12.5, "2026-03-01"],
    ['Café, "λ" 東京', "123", 123456789012, "-3.10", None],
]


@pytest.fixture(scope="module")
async def printer():
    async with open_browser() as started:
        yield started


@pytest.fixture
def writer(home, documents, printer):
    return Caller(home, [*file_tools(documents), write_tool(documents, printer.pdf_of)])


async def written(writer, name, **arguments):
    assert f'Holding "{name}"' in await writer.call("write_file", name=name, **arguments)
    return (await writer.held())[name]


def pdftotext(data):
    need(shutil.which("pdftotext"), "pdftotext is not installed (Debian: poppler-utils)")
    return subprocess.run(["pdftotext", "-layout", "-", "-"], input=data, capture_output=True).stdout.decode()


@pytest.mark.slow
async def test_libreoffice_shows_the_values_that_were_given(writer, tmp_path):
    need(shutil.which("soffice"), "LibreOffice is not installed (Debian: libreoffice-calc)")
    for name in ("book.xlsx", "plain.csv"):
        (tmp_path / name).write_bytes(await written(writer, name, rows=ROWS))
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless"]
    command += ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", "out"]
    # Without its dialog, it takes every CSV for Windows-1252.
    for opening in (["book.xlsx"], ["--infilter=CSV:44,34,76", "plain.csv"]):
        subprocess.run([*command, *opening], cwd=tmp_path, check=True, capture_output=True)
    book, plain = (list(csv.reader((tmp_path / f"out/{name}.csv").open())) for name in ("book", "plain"))
    assert book[1:] == [
        ["=1+1", "007", "12345678901234567890", "12.5", "2026-03-01"],
        [ROWS[2][0], "123", "123456789012", "-3.10", ""],
    ]
    assert [row[0] for row in plain] == ["Item", "'=1+1", ROWS[2][0]]


async def test_numbers_are_numbers_and_codes_are_text_and_the_same_rows_are_held_once(writer):
    sheet = load_workbook(io.BytesIO(await written(writer, "a.xlsx", rows=ROWS))).active
    assert ["".join(cell.data_type for cell in row[:4]) for row in sheet["2:3"]] == ["sssn", "ssnn"]
    await written(writer, "a.xlsx", rows=ROWS)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text('=+-@ \t\r\n",;a1é'), min_size=1, max_size=3), min_size=1, max_size=3))
def test_a_csv_gives_its_cells_back_and_none_is_a_formula(rows):
    back = list(csv.reader(io.StringIO(as_csv(rows)[0].decode("utf-8-sig"), newline="")))
    assert [[cell.removeprefix("'") for cell in row] for row in back] == rows
    assert not any(cell.lstrip().startswith(("=", "@", "+a", "-a")) for row in back for cell in row)


@pytest.mark.parametrize(
    "text",
    [
        'a,b\nx,"1,5"\ny,"2,5"',
        "\ufeffa;b\r\n\r\nx;1,5\r\ny;2,5\r\n;\r\n",
        "sep=;\na;b\nx;1,5\ny;2,5",
        "a\tb\nx\t1,5\ny\t2,5",
        "| a | b |\n|---|--:|\n| x | 1,5 |\n| y | 2,5 |",
    ],
)
def test_a_table_is_read_however_it_was_saved(text):
    assert rows_in(text) == [["a", "b"], ["x", "1,5"], ["y", "2,5"]]


def test_a_windows_csv_is_shown_as_a_table_and_its_cells_stay_text():
    data = "Größe;Preis\n<b>Müller Straße</b>;12,50 €\nCafé crème für zwei;3 €\n".encode("cp1252")
    page = table_page("list.csv", data)
    assert "&lt;b&gt;Müller Straße&lt;/b&gt;</td><td class=amount>12,50 €" in page
    assert charset_of(data) == "windows-1252"


async def test_held_tables_are_joined_and_text_for_a_table_is_guarded_too(writer):
    await written(writer, "a.csv", text="n;sum\n=A1;1")
    await written(writer, "b.xlsx", rows=[["n", "sum"], ["b", 2]])
    assert await written(writer, "all.csv", files=["a.csv", "b.xlsx"]) == b"n,sum\r\n'=A1,1\r\nb,2\r\n"


async def test_any_script_and_a_wide_table_are_printed_whole(writer):
    words = ["Office <b>", "Привет", "東京", "안녕", "Ελλάδα", "สวน"]
    rows = [[f"Heading{x}" for x in range(24)], [f"value{x}." for x in range(24)]]
    text = pdftotext(await written(writer, "a.pdf", text="\n".join([*words, "مرحبا", "नमस्ते"]), rows=rows))
    assert all(word in text for word in [*words, *rows[1]])
    with pytest.raises(GoferError, match="No font on the server"):
        await writer.call("write_file", name="b.pdf", text="a \U0010fffd b")


async def test_pdfs_and_photos_are_joined_in_order_and_a_seal_on_any_covers_the_whole(writer, documents):
    for name, data in {"a.pdf": pdf("one", "two"), "b.jpg": picture(), "c.pdf": pdf("three")}.items():
        await writer.files.hold(name, data, "phone")
    pages = pdftotext(await written(writer, "all.pdf", text="Cover", files=["a.pdf", "b.jpg", "c.pdf"])).split("\f")
    assert [page.strip() for page in pages[:-1]] == ["Cover", "one", "two", "", "three"]
    for number, sealed, expected in [(1, True, True), (2, True, True), (1, False, True), (2, False, False)]:
        await documents.seal(number, sealed)
        assert (await documents.get(4)).sealed == expected


async def test_a_zip_has_each_file_whole(writer):
    files = {"Rechnung März.pdf": pdf("one"), "b.jpg": picture()}
    for name, data in files.items():
        await writer.files.hold(name, data, "phone")
    archive = zipfile.ZipFile(io.BytesIO(await written(writer, "all.zip", files=list(files))))
    assert {name: archive.read(name) for name in archive.namelist()} == files


async def test_a_calendar_is_made_from_rows_or_from_loose_text(writer):
    rows = [["Start", "Title", "End", "Seat"], ["2026-03-01T09:00+02:00", "A, b\nEND:VEVENT", "", "4C"]]
    rows += [["2026-03-02", "Fair", "2026-03-03"]]
    first, second = Calendar.from_ical(await written(writer, "a.ics", rows=rows)).walk("VEVENT")
    assert (first["SUMMARY"], first["DESCRIPTION"]) == ("A, b\nEND:VEVENT", "Seat: 4C")
    assert (first.start.isoformat(), str(second.end)) == ("2026-03-01T07:00:00+00:00", "2026-03-04")
    typed = "BEGIN:VEVENT\nSUMMARY:Dentist\nDTSTART;TZID=Europe/Lisbon:20260701T090000\nEND:VEVENT"
    data = await written(writer, "b.ics", text=typed)
    assert all(line in data for line in (b"\r\nUID:", b"\r\nDTSTAMP:", b"VERSION:2.0", b"TZID:Europe/Lisbon"))


async def test_a_form_is_filled_in_any_script_and_stays_a_form(writer):
    await writer.files.hold("form.pdf", form_pdf(), "mail")
    values = {"Full name": "Łucja 山田", "agree": True, "size": "large", "land": "Portugal", "zip": "007"}
    data = await written(writer, "filled.pdf", files=["form.pdf"], fields=values)
    stored = {name: field.get("/V") for name, field in PdfReader(io.BytesIO(data)).get_fields().items()}
    assert stored == {"name": "Łucja 山田", "agree": "/Ja", "size": "/Large", "land": "PT", "zip": "007"}
    assert " ".join(pdftotext(data).split()) == "Application Łucja 山田 Portugal 0 0 7 Postcode"
    both = await written(writer, "both.pdf", files=["filled.pdf", "form.pdf"])
    assert [PdfReader(io.BytesIO(both)).get_fields()[f"part{n}.zip"].get("/V") for n in (1, 2)] == ["007", None]


@pytest.mark.parametrize(
    ("name", "arguments", "why"),
    [
        ("a.docx", {"text": "a"}, "End the name in one of"),
        ("a.txt", {}, "Give text, rows or files"),
        ("a.ics", {"text": "Dentist on Monday"}, "no calendar"),
        ("a.ics", {"rows": [["Dentist", "01/02/2026"]]}, "is not a date"),
        ("a.csv", {"files": ["form.pdf"]}, "is no table"),
        ("a.pdf", {"files": ["form.pdf"], "fields": {"nme": "a"}}, "Name one of: name, agree"),
        ("a.pdf", {"files": ["form.pdf"], "fields": {"land": "Mars"}}, "takes one of: Portugal, Spain"),
        ("a.pdf", {"files": ["form.pdf"], "fields": {"zip": "123456"}}, "takes 5 characters"),
        ("a.pdf", {"files": ["form.pdf"], "fields": {"name": "long " * 99}}, "too long for its box"),
    ],
)
async def test_what_cannot_be_made_is_refused_with_the_reason(writer, name, arguments, why):
    await writer.files.hold("form.pdf", form_pdf(), "mail")
    with pytest.raises(GoferError, match=why):
        await writer.call("write_file", name=name, **arguments)
    assert list(await writer.held()) == ["form.pdf"]
