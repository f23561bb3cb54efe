import base64
import quopri
from contextlib import suppress
from datetime import date
from email.header import Header
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gofer.agent.documents.reading import in_parts
from gofer.agent.formats.charsets import decode
from gofer.agent.formats.email.body_structure import TextPart
from gofer.agent.formats.email.headers import header_text
from gofer.agent.formats.email.index_entry import body_texts
from gofer.agent.formats.email.message import read_mail, text_of
from gofer.agent.formats.html.text import read_html
from gofer.agent.formats.words import fold, passage
from gofer.agent.mail.connection import uid_sets
from gofer.agent.mail.query import parse_query
from gofer.errors import GoferError
from tests.support.samples import mail, pdf, winmail

seeded = settings(
    derandomize=True, deadline=None, max_examples=100, database=None, suppress_health_check=list(HealthCheck)
)
words = st.text("abcXYZ019éüßжя東京항공권🎉", min_size=1, max_size=12)
phrases = st.lists(words, min_size=1, max_size=8).map(" ".join)


def b64(text, charset):
    return base64.b64encode(text.encode(charset))


def name_of(headers):
    [file] = read_mail(b"Subject: x\r\n" + headers + b"\r\n\r\ndata").files
    return file.name


@pytest.mark.parametrize(
    ("headers", "name"),
    [
        (b"Content-Disposition: attachment; filename=My ticket (1).pdf; size=4", "My ticket (1).pdf"),
        (b'Content-Disposition: attachment; filename="a; \\"b\\".pdf"', 'a; "b".pdf'),
        (b"Content-Type: application/pdf name=nosemicolon.pdf", "attachment.pdf"),
        ('Content-Type: application/pdf; name="Åre 東京.pdf"'.encode(), "Åre 東京.pdf"),
        (b"Content-Disposition: attachment; filename=plain.pdf; filename*=utf-8''%C3%A9.pdf", "é.pdf"),
        (b"Content-Disposition: attachment;\r\n filename*1*=%B1.pdf;\r\n filename*0*=UTF-8'ja'%E6%9D", "東.pdf"),
        (b'Content-Disposition: attachment; filename*0="long "; filename*1="name.pdf"', "long name.pdf"),
        (b"Content-Type: application/pdf; name==?ks_c_5601-1987?B?" + b64("똠방.pdf", "cp949") + b"?=", "똠방.pdf"),
        (b'Content-Type: application/pdf; name="=?x-gbk?B?' + b64("机票.pdf", "gbk").rstrip(b"=") + b'?="', "机票.pdf"),
        (b'Content-Type: application/pdf; name="=?utf-8?Q?=E6=9D?=\r\n =?UTF-8?Q?=B1_a.pdf?="', "東 a.pdf"),
        (
            b'Content-Type: application/pdf; name="=?iso-2022-jp?B?' + b64("領収書", "iso2022_jp") + b'?=.pdf"',
            "領収書.pdf",
        ),
        ('Content-Type: application/pdf; name="항공권.pdf"'.encode("cp949"), "항공권.pdf"),
        ('Content-Type: application/pdf; name="予約表.pdf"'.encode("cp932"), "予約表.pdf"),
        ('Content-Type: application/pdf; name="Größe.pdf"'.encode("latin-1"), "Größe.pdf"),
        (b"Content-Type: application/pdf", "attachment.pdf"),
        (b"Content-Type: text/calendar; method=REQUEST", "attachment.ics"),
    ],
)
def test_file_names_are_read_however_they_are_written(headers, name):
    assert name_of(headers) == name


@pytest.mark.parametrize(
    ("label", "actual", "text"),
    [
        ("ks_c_5601-1987", "cp949", "똠방각하"), ("x-gbk", "gbk", "机票镕"), ("gb2312", "gbk", "朱镕基"),
        ("Shift_JIS", "cp932", "①髙橋"), ("x-sjis", "cp932", "東京"), ("iso-8859-1", "cp1252", "“5 €”"),
        ("gb2312", "gbk", "谢谢"), ("koi8-r", "koi8-r", "Да"), ("us-ascii", "utf-8", "東京"),
        ("unknown-8bit", "cp949", "서울행 항공권"), ("windows-874", "cp874", "ตั๋ว"), ("utf-7", "utf-7", "Grüße"),
        ("zlib", "utf-8", "plain"), ("iso-2022-jp", "iso2022_jp", "東京"), ("utf-16", "utf-16", "東京"),
    ],
)  # fmt: skip
def test_a_charsets_label_is_taken_as_senders_mean_it(label, actual, text):
    assert decode(text.encode(actual), label) == text


def test_all_text_parts_are_read_in_order_and_a_second_version_adds_only_what_is_new():
    message = mail(text="Your trip\nGate 7\nPreview line", html="<h1>Your trip</h1><p hidden>Preview line</p>")
    message.add_attachment(b"x", "image", "png", filename="a.png")
    message.add_attachment("After the picture", disposition="inline")
    text = text_of(read_mail(bytes(message)).pages)
    assert text == "Your trip\n\nOnly in its plain-text version:\nGate 7\n\nAfter the picture"


def test_a_forwarded_mail_is_opened_even_if_it_was_sent_in_base64():
    inner = base64.encodebytes(bytes(mail("Inner", files={"t.pdf": b"ticket"})))
    parsed = read_mail(b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + inner)
    assert [(file.name, file.data) for file in parsed.files] == [("t.pdf", b"ticket")]


EVERY_BYTE = bytes(range(256)) + b"\r\n\n\r--\r\nFrom x \n"
INNER = b"Subject:  odd   spacing\r\nX-Long: " + b"word " * 40 + b"\nContent-Type: text/plain\r\n\r\nGr\xfc\xdfe\n"


@pytest.mark.parametrize(
    ("kind", "encoding", "sent", "data"),
    [
        (b"application/pdf", b"binary", EVERY_BYTE, EVERY_BYTE),
        (b"text/csv; charset=utf-8", b"8bit", EVERY_BYTE, EVERY_BYTE),
        (b"application/pdf", b"Base64 ", base64.encodebytes(EVERY_BYTE), EVERY_BYTE),
        (b"text/csv", b"quoted-printable", quopri.encodestring(b"\xe9=\t\n" * 99), b"\xe9=\t\n" * 99),
        (b"message/rfc822", b"8bit", INNER, INNER),
    ],
    ids=range(5),
)
def test_an_attachment_comes_out_byte_for_byte(kind, encoding, sent, data):
    part = b"Content-Type: %s; name=a.b\r\nContent-Transfer-Encoding: %s\r\n\r\n%s" % (kind, encoding, sent)
    [file] = read_mail(b"Content-Type: multipart/mixed; boundary=-=_b\r\n\r\n---=_b\r\n%s\r\n---=_b--" % part).files
    assert file.data == data


@pytest.mark.parametrize("length", range(28, 32))
def test_base64_that_is_cut_off_anywhere_gives_its_start(length):
    sent = base64.b64encode(b"Your seat is 14C, by the window")[:length]
    [text] = body_texts([[(TextPart("1", "plain", "utf-8", "base64"), sent)]])
    assert text.startswith("Your seat is 14C, by")


def test_a_bounce_gives_its_reason():
    report = b"--b\nContent-Type: message/delivery-status\n\nAction: failed\n\nStatus: 5.1.1\n--b--"
    pages = read_mail(b"Content-Type: multipart/report; boundary=b\n\n" + report).pages
    assert text_of(pages) == "Action: failed\n\nStatus: 5.1.1"


def test_thousands_of_parts_are_cut_off_with_a_note():
    parsed = read_mail(b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nx\n" * 50_000 + b"--b--")
    assert len(parsed.pages) == 999 and parsed.notes == ["It has more than 1,000 parts; the rest were not read."]


@seeded
@given(
    phrases, phrases, st.dictionaries(phrases, st.binary(max_size=200), max_size=3), st.integers(0, 3), st.booleans()
)
def test_what_pythons_mail_library_writes_is_read_back_exactly(subject, text, contents, forwards, bare_newlines):
    files = {f"{name}.bin": data for name, data in contents.items()}
    message = mail(subject, text, files=files)
    for _ in range(forwards):
        message = mail(files={"": message})
    parsed = read_mail(bytes(message).replace(b"\r\n", b"\n") if bare_newlines else bytes(message))
    assert {file.name: file.data for file in parsed.files} == files
    assert text_of(parsed.pages).endswith(text) and not parsed.notes


@seeded
@given(phrases, st.integers(1, 20))
def test_a_header_or_a_name_may_be_split_at_any_byte(text, size):
    chunks = [text.encode()[start : start + size] for start in range(0, len(text.encode()), size)]
    assert header_text(b"\r\n ".join(b"=?utf-8?b?%s?=" % base64.b64encode(chunk) for chunk in chunks)) == text
    assert header_text(Header(text, "utf-8", 30).encode().encode()) == text
    values = ["utf-8''" + quote(chunks[0]), *map(quote, chunks[1:])]
    sections = "".join(f";\r\n filename*{number}*={value}" for number, value in enumerate(values))
    assert (
        name_of(f"Content-Type: application/octet-stream\r\nContent-Disposition: attachment{sections}".encode()) == text
    )


WHOLE = bytes(
    mail("Tést", "text", html="<p>html</p>", files={"é.pdf": pdf("x"), "": mail(), "winmail.dat": winmail({"a": b"b"})})
)
JUNK = [
    b"\r\n",
    b"\r\n\r\n",
    b"--",
    b'"',
    b";",
    b"=?",
    b"*=",
    b"\xff",
    b"\0",
    b"Content-Type: multipart/x\r\n",
    b"charset=",
]


@settings(seeded, max_examples=300)
@given(st.lists(st.tuples(st.integers(0, len(WHOLE)), st.integers(0, 60), st.sampled_from(JUNK)), max_size=6))
def test_a_damaged_mail_always_gives_text_that_can_be_stored(edits):
    data = WHOLE
    for place, removed, junk in edits:
        data = data[:place] + junk + data[place + removed :]
    parsed = read_mail(data)
    assert (
        "\0"
        not in (parsed.head + text_of(parsed.pages) + "".join(file.name for file in parsed.files)).encode().decode()
    )


@seeded
@given(
    st.text("abcdefghrgb0123456789#(),./ %-!;:{}@*", max_size=30),
    st.sampled_from(["color", "font", "font-size", "background", "opacity"]),
)
def test_no_style_breaks_the_reading_of_html(value, name):
    assert (
        "Seen"
        in read_html(f'<b>Seen</b><style>i.{value[:5]}x{{{name}:{value}}}</style><p style="{name}:{value}">x</p>').text
    )


@seeded
@given(
    st.lists(st.one_of(st.text(max_size=5), st.sampled_from(['"', "from:", "after:", "2026", "-", " OR ", "(", " "])))
)
def test_any_query_gives_single_line_words_or_a_clear_refusal(pieces):
    with suppress(GoferError):
        query = parse_query("".join(pieces), date(2026, 1, 1))
        for word in (word for term in query.terms + query.without for word in term.words):
            assert fold(word.text) and not set(word.text) & set("\r\n\0")


@seeded
@given(st.sets(st.integers(1, 60), min_size=1))
def test_a_uid_set_names_exactly_its_uids(uids):
    ranges = [[int(end) for end in run.split(":")] for run in ",".join(uid_sets(uids, 3)).split(",")]
    assert {uid for run in ranges for uid in range(run[0], run[-1] + 1)} == uids


@seeded
@given(st.text("aß ﬁÉ東\n", max_size=400), st.text("aß ﬁÉ東\n", max_size=400))
def test_a_snippet_shows_the_word_and_parts_lose_nothing(before, after):
    text = f"{before}Needle{after}"
    assert "Needle" in passage(text, ["needle"], 60)
    assert "".join(parts := in_parts(text, 50)) == text and max(map(len, parts)) <= 50
