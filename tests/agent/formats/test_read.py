import hashlib
import io
from datetime import date

import pytest
from compressed_rtf import compress
from openpyxl import Workbook
from PIL import Image

from gofer.agent.formats.read import read
from gofer.errors import GoferError
from tests.support.samples import archive, docx, mail, pdf, picture, winmail

SAVED = [
    ("Datum;Betrag\r\n1.3.;12,50 € für Müller", "cp1252"), ("café", "cp1252"), ("Straße “süß” – 5°", "cp1252"),
    ("São João, coração", "cp1252"), ("Zażółć gęślą jaźń", "cp1250"), ("Příliš žluťoučký kůň", "cp1250"),
    ("İstanbul'a uçuş, Eskişehir, Iğdır", "cp1254"), ("Total £45.00", "cp1252"),
    ("Билет до Москвы, место у окна", "cp1251"),
    ("имя,город\nИван,Москва", "cp1251"),
    ("Εισιτήριο για την Αθήνα, θέση στο παράθυρο", "cp1253"), ("이름,금액\n김철수,5000", "cp949"),
    ("name\n서울", "cp949"),
    ("氏名,金額\n山田太郎,5000", "cp932"), ("東京行きのきっぷ", "euc_jp"), ("東京行きのきっぷ", "iso2022_jp"),
    ("姓名,金额\n张三,北京到上海", "gbk"), ("姓名,金額\n台北到高雄的車票", "big5"), ("Ünï 東京 🎉", "utf-8"),
    ("Ünï 東京 🎉", "utf-8-sig"), ("Ünï\t東京", "utf-16"), ("Plain ünï words", "utf-16-le"),
    ("Plain ünï words", "utf-16-be"),
    ("Ünï 東京", "utf-32"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "encoding"), SAVED)
def test_text_is_read_in_the_encodings_that_people_save(text, encoding):
    assert read("a.csv", text.encode(encoding)).text == text.replace("\r\n", "\n")


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "cp850"])
def test_a_guessed_encoding_is_said_to_be_a_guess(encoding):
    [note] = read("a.csv", "Grüße aus Köln".encode(encoding)).notes
    assert "encoding was guessed" in note
    assert not read("a.csv", "Grüße".encode(encoding), encoding).notes


@pytest.mark.parametrize("end", ["Miller", "Müller"])
def test_utf_8_is_no_guess_however_late_its_first_accent_comes(end):
    content = read("a.csv", ("a,b\n" * 100_000 + end).encode())
    assert content.text.endswith(end) and not content.notes


@pytest.mark.parametrize(
    "hidden",
    [
        '<p style="DISPLAY: none !important">X</p>', "<p hidden>X</p>", '<p style="visibility:hidden">X</p>',
        '<p style="opacity:0">X</p>', '<p style="font-size:0px"><b>X</b></p>', '<p style="font:0/0 a">X</p>',
        '<p style="color:#FFF">X</p>', '<font color="white">X</font>', '<p style="color:rgba(0,0,0,0)">X</p>',
        '<table bgcolor="#102030"><tr><td style="color:rgb(16, 32, 49)">X</table>',
        '<p style="color:transparent">X</p>',
        '<div style="max-height:0;overflow:hidden">X</div>', '<p style="position:absolute;left:-9999px">X</p>',
        '<style>/* a */ .a, #b {display:none}</style><p class="a">X</p><p id="b">X</p>', "<!-- X --><script>X</script>",
        '<style>@media screen {div > p {font-size:1px}}</style><div><p>X</p></div>', '<img alt="X" width="1">',
        '<style>.a {display:none!important}</style><p class="a" style="display:block">X</p>', "<title>X</title>",
        '<p style="display:none"><a href="https://x.example/X">X</a></p>', "\U000e0058&zwnj;&nbsp;&#847;",
        '<style>b {background-color:#000}</style><b style="background:none;color:#fff">X</b>',
        '<style>p {font-size:14px}</style><p style="font:0/0 a">X</p>', '<p style="margin:0 0 0 -9999px">X</p>',
    ],
)  # fmt: skip
def test_text_that_no_person_can_see_is_dropped(hidden):
    assert read("a.html", f"<p>Seen</p>{hidden}".encode()).text == "Seen"


@pytest.mark.parametrize(
    "shown",
    [
        '<div style="font-size:0"><p style="font-size:14px">Seen</p></div>',
        '<table><tr><td bgcolor="003366"><p style="color:#fff">Seen</table>',
        '<div style="background:url(x.jpg) center"><p style="color:white">Seen</p></div>',
        '<style>.dark {background-color:#000}</style><p class="dark" style="color:#fff">Seen</p>',
        '<style>@media (max-width:600px) {.wide {display:none}} p:no-such {display:none}</style>'
        '<p class="wide">Seen</p>',
        '<div style="visibility:hidden"><p style="visibility:visible">Seen</p></div>', '<p style="height:0">Seen</p>',
        '<style>p {display:none}</style><p style="display:block">Seen</p>', "<div>" * 3000 + "Se<b>en</b>",
        '<style>td{background-color:#fff}</style><table><tr><td style="background:#003366;color:#fff">Seen</table>',
        '<table><tr><td bgcolor="white" style="background:#036;color:#fff">Seen</table>',
        '<p style="background:url(x.jpg);background-color:#fff;color:#fff">Seen</p>',
        '<style>p {font-size:0}</style><p style="font:bold 14px/2 Arial">Seen</p>',
        '<p style="margin-left:-9999px;margin:0 auto">Seen</p>',
        '<p style="height:0;overflow-y:hidden;overflow:visible">Seen</p>',
    ],
    ids=range(15),
)  # fmt: skip
def test_text_that_only_seems_hidden_is_kept(shown):
    assert read("a.html", shown.encode()).text == "Seen"


def test_a_page_is_read_in_its_declared_charset_and_an_error_page_is_not_taken_for_a_pdf():
    page = '<html><meta charset="koi8-r"><table><tr><td>Да<td><td>5</table><ul><li>a<li>b</ul>'.encode("koi8-r")
    content = read("ticket.pdf", page)
    assert (content.text, content.notes) == ("Да |  | 5\n- a\n- b", ["Despite its name it is no PDF file."])


@pytest.mark.parametrize("label", ["utf-16", "UTF-16BE", "utf-32"])
def test_a_page_that_only_claims_to_be_utf_16_is_read(label):
    for text, encoding in [("Seat 4", "ascii"), ("Grüße", "utf-8"), ("Grüße", "cp1252"), ("Grüße", "utf-16")]:
        assert read("a.html", f'<meta charset="{label}"><p>{text}'.encode(encoding)).text == text


@pytest.mark.parametrize(
    ("row", "line"),
    [
        ("<td><td><td>50", " |  | 50"),
        ("<td>&nbsp;<td>50<td>", " | 50"),
        ("<td colspan=2>Total<td>50", "Total |  | 50"),
        ("\n<td><p>Fee</p></td>\n<td><p>&nbsp;</p></td>\n<td><p>50</p></td>", "Fee |  | 50"),
        ("<td width=20><td>Beside a spacer", "Beside a spacer"),
        ("<td><p>Two<p>lines", "Two\nlines"),
    ],
)
def test_a_value_stays_under_its_heading(row, line):
    page = f"<table><tr><th>Item<th>Debit<th>Credit<tr>{row}</table>"
    assert read("a.html", page.encode()).text == f"Item | Debit | Credit\n{line}"


def test_a_pdf_is_known_by_its_bytes_and_gives_its_pages_and_filled_fields():
    assert read("x.bin", b"\n\n" + pdf("One", "Two")).text == "[page 1]\nOne\n\n[page 2]\nTwo"
    field = "<< /Type /Annot /Subtype /Widget /FT /Tx /T (Surname) /V (Okafor) /Rect [0 0 99 20] >>"
    form = pdf("Claim form", catalog="/AcroForm << /Fields [4 0 R] >>", page="/Annots [4 0 R]", more=[field])
    assert read("form.pdf", form).text == "Claim form\nSurname: Okafor"


def test_a_locked_pdf_says_so():
    key = hashlib.sha256(b"any").hexdigest()
    lock = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    with pytest.raises(GoferError, match="locked with a password"):
        read("a.pdf", pdf("Secret", trailer="/Encrypt 4 0 R /ID [<00> <00>]", more=[lock]))


async def test_a_scan_says_so_and_goes_as_pictures_to_a_model_that_sees(caller, in_thread):
    await caller.files.hold(
        "scan.pdf", picture(kind="PDF", save_all=True, append_images=[Image.new("L", (9, 9))] * 3), "x"
    )
    blind = await caller.result("read_file", name="scan.pdf")
    assert "It is a scan" in blind.read.text and "cannot see pictures" in blind.read.text and not blind.pictures
    first, second = [await in_thread("one", sees=True).result("read_file", name="scan.pdf", part=n) for n in (1, 2)]
    assert "page 1, 2, 3; part 2 has the next" in first.read.text and len(second.pictures) == 1
    assert Image.open(io.BytesIO(first.pictures[0])).size == (1600, 1067)
    for part in (0, -1, 3):
        with pytest.raises(GoferError, match="There is no part"):
            await in_thread("one", sees=True).call("read_file", name="scan.pdf", part=part)


def test_word_gives_paragraphs_and_tables_without_deleted_or_hidden_text():
    def run(text, style=""):
        return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"

    cells = "".join(f"<w:tc><w:p>{run(text)}</w:p></w:tc>" for text in ("Fare", "99 €"))
    body = f"<w:p>{run('Ref')}{run('und')}<w:del>{run('old')}</w:del>{run('X', '<w:vanish/>')}</w:p>"
    assert read("a.docx", docx(f"{body}<w:tbl><w:tr><w:trPr/>{cells}</w:tr></w:tbl>")).text == "Refund\nFare | 99 €"


def test_excel_gives_values_as_the_sheet_shows_them():
    book, out = Workbook(), io.BytesIO()
    book.active.append([date(2026, 3, 1), 2201234567890, None, 0.1 + 0.2, 0.25, 1234, 9.5, "東京"])
    for cell, style in {"E1": "0%", "F1": "00000", "G1": "#,##0.00 [$€-407]"}.items():
        book.active[cell].number_format = style
    book.create_sheet("More")["B3"] = "x"
    book.save(out)
    assert read("a.xlsx", out.getvalue()).text == (
        "[sheet Sheet]\n2026-03-01 | 2201234567890 |  | 0.3 | 25% | 01234 | 9.5 € | 東京\n[sheet More]\n | x"
    )


def test_a_calendar_gives_its_events_with_their_zones():
    text = (
        "BEGIN:VCALENDAR\r\nBEGIN:VTIMEZONE\r\nTZID:Asia/Tokyo\r\nBEGIN:STANDARD\r\nDTSTART:19700101T000000\r\n"
        "TZOFFSETFROM:+0900\r\nTZOFFSETTO:+0900\r\nEND:STANDARD\r\nEND:VTIMEZONE\r\nBEGIN:VEVENT\r\n"
        "DTSTART;TZID=Asia/Tokyo:20260803T091500\r\nDTEND:20260803T120000Z\r\nSUMMARY:XA12\\, 東京\r\n"
        'ORGANIZER;CN="Sky: Desk":mailto:d@x.test\r\nBEGIN:VALARM\r\nDESCRIPTION:Ring\r\nEND:VALARM\r\nEND:VEVENT\r\n'
        "END:VCALENDAR\r\n"
    ).encode()
    folded = text.replace("東".encode(), b"\xe6\r\n \x9d\xb1")
    assert read("invite", folded).text == (
        "Event: XA12, 東京\nStarts: 2026-08-03 09:15 Asia/Tokyo\nEnds: 2026-08-03 12:00 UTC\n"
        "Organizer: Sky: Desk d@x.test"
    )


def calendar(*lines):
    return "\n".join(
        ["BEGIN:VCALENDAR", "METHOD:CANCEL", "BEGIN:VEVENT", *lines, "END:VEVENT", "END:VCALENDAR"]
    ).encode()


@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        (["DTSTART;VALUE=DATE:20260803", "DTEND;VALUE=DATE:20260805"], "Starts: 2026-08-03\nEnds: before 2026-08-05"),
        (["DTSTART:20260803T091500", "DURATION:PT1H"], "Starts: 2026-08-03 09:15 local time\nLasts: PT1H"),
        (['DTSTART;TZID="Tokyo Standard Time":20260803T091500'], "Starts: 2026-08-03 09:15 Tokyo Standard Time"),
        (["DTSTART;TZID=Nowhere:20260803T091500"], "Starts: 2026-08-03 09:15 Nowhere"),
        (["RRULE:FREQ=WEEKLY;COUNT=3", "LOCATION:"], "Repeats: FREQ=WEEKLY;COUNT=3"),
        (["ATTENDEE:mailto:a@x.test", "ATTENDEE;CN=Bo:MAILTO:b@x.test"], "Attendee: a@x.test\nAttendee: Bo b@x.test"),
        (["URL:https://x.test/?a=1%2C2,3", "DESCRIPTION:A\\nB"], "Link: https://x.test/?a=1%2C2,3\nDetails: A\nB"),
    ],
)
@pytest.mark.parametrize("end", [b"\n", b"\r", b" \r\n"])
def test_a_calendars_values_are_shown_plainly(lines, shown, end):
    content = read("a.ics", calendar(*lines).replace(b"\n", end))
    assert (content.text, content.notes) == (shown, ["It cancels what it lists."])


@pytest.mark.parametrize("data", [calendar("SUMMARY:Dentist")[:-14], calendar("SUMMARY:Dentist", "DTSTART:soon")])
def test_a_damaged_calendar_says_so_and_is_shown_as_written(data):
    content = read("a.ics", data)
    assert content.text == data.decode() and "It is damaged" in content.notes[0]


def test_a_zone_named_like_a_folder_of_zones_does_not_lose_the_event():
    assert "Dentist" in read("a.ics", calendar("SUMMARY:Dentist", "DTSTART;TZID=Europe:20260803T091500")).text


async def test_reading_a_saved_mail_holds_its_attachments(caller):
    await caller.files.hold("saved.eml", bytes(mail("Trip", files={"t.pdf": pdf("Seat 4")})), "web")
    text = await caller.call("read_file", name="saved.eml")
    assert "Subject: Trip" in text and text.endswith("Its whole text:\nSeat 4") and "t.pdf" in await caller.held()


def test_a_winmail_with_only_rich_text_gives_that_text():
    rtf = compress(rb"{\rtf1\ansi\ansicpg1251 Ticket \'e4\'e0\par}")
    prop = b"\1\0\0\0\x02\x01\x09\x10\1\0\0\0" + len(rtf).to_bytes(4, "little") + rtf + bytes(-len(rtf) % 4)
    packed = winmail({}) + b"\1\x03\x90\6\0" + len(prop).to_bytes(4, "little") + prop + b"\0\0"
    assert read("winmail.dat", packed).text == "Ticket да"


def test_names_in_a_zip_from_windows_are_read_in_their_own_script():
    name = "항공권.txt".encode("cp949")
    zipped = archive({"x" * len(name): b"a", "__MACOSX/._x": b""}).replace(b"x" * len(name), name)
    assert [file.name for file in read("a.zip", zipped).files] == ["항공권.txt"]


def test_a_stray_control_character_or_colour_code_does_not_spoil_a_text():
    assert read("a.txt", b"A line of a log\n" * 20 + b"Re\0f \x1b[32mA1\x1b[0m").text.endswith("log\nRef A1")


def test_booking_data_is_read_from_microdata_too():
    html = (
        '<div itemscope itemtype="http://schema.org/FlightReservation"><meta itemprop="reservationNumber" content="R1">'
        '<div itemprop="reservationFor" itemscope><meta itemprop="flightNumber" content="12"></div></div>'
    )
    expected = "Booking data:\nFlightReservation - reservationNumber: R1\nreservationFor - flightNumber: 12"
    assert read("a.html", html.encode()).text == expected


def test_slides_wallet_passes_and_formulas_without_results_are_read_for_what_they_are():
    slides = archive({f"ppt/slides/slide{number}.xml": f"<a><p><t>S{number}</t></p></a>" for number in (10, 2)})
    assert read("a.pptx", slides).text == "S2\n\nS10"
    assert read("a.pkpass", archive({"pass.json": '{"seat":\n "4C"}', "manifest.json": ""})).text == '{"seat": "4C"}'
    book, out = Workbook(), io.BytesIO()
    book.active.append([1, "=A1+1"])
    book.save(out)
    assert "without results" in read("a.xlsx", out.getvalue()).notes[0]


async def test_a_long_file_is_searched_instead_of_paged_through(caller):
    await caller.files.hold("terms.txt", b"Nothing here.\n" * 2000 + b"Baggage allowance: 23 kg\n", "web")
    assert (await caller.call("read_file", name="terms.txt")).endswith("[part 1 of 4; ask for part 2 to go on]")
    _, place = (await caller.call("read_file", name="terms.txt", find="the baggage limit")).splitlines()
    assert place.startswith("[part 4] ") and place.endswith("Baggage allowance: 23 kg")
