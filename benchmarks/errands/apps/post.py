"""A mailbox on Dovecot that sends through aiosmtpd, for errands that need no browser."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from openpyxl import load_workbook

from benchmarks.errands.errand import FILED, Application, Errand, Final, Json
from tests.support.dovecot import User, dovecot
from tests.support.model import Call, call
from tests.support.samples import mail, pdf
from tests.support.smtp import Postbox, postbox

ACCOUNTANT, SUPPLIER = "books@accounts.test", "Northlight Hosting <billing@northlight.test>"
YEAR = datetime.now(UTC).year
# All in January's first days, so that none lies far in the future whenever this is run.
INVOICES = {
    "NL-4471": (f"{YEAR}-01-01", 118.00),
    "NL-4502": (f"{YEAR}-01-01", 42.35),
    "NL-4519": (f"{YEAR}-01-02", 1290.10),
    "NL-4533": (f"{YEAR}-01-02", 7.99),
}
LAST_YEARS = {"NL-3980": (f"{YEAR - 1}-11-30", 64.20)}


def invoice(number: str, day: str, total: float) -> bytes:
    return pdf(f"Northlight Hosting\nInvoice {number}\nDate: {day}\nTotal: {total:.2f} EUR")


class Post:
    url, password = "", None

    def __init__(self, user: User, box: Postbox) -> None:
        self.user, self.box = user, box
        for number, (day, total) in (LAST_YEARS | INVOICES).items():
            files = {f"{number}.pdf": invoice(number, day, total)}
            user.deliver(mail("Your invoice", "It is attached.", sender=SUPPLIER, day=day, files=files))
        offer = {"offer.pdf": pdf("Offer, not an invoice\nTotal: 900.00 EUR")}
        user.deliver(mail("An offer for you", "A larger plan.", sender=SUPPLIER, day=f"{YEAR}-01-01", files=offer))

    def data(self) -> object:
        return len(self.box.envelopes)

    def mailbox(self) -> Json:
        return {"name": "home", "address": self.user.url, "password": self.user.password, "smtp": self.box.url}


@contextmanager
def start() -> Iterator[Post]:
    with dovecot() as server, postbox() as box:
        yield Post(server.user(), box)


def arrived_whole(site: Post) -> bool:
    """One mail, to the accountant alone: a row for each invoice and no other, and each PDF byte for byte."""
    if [each.rcpt_tos for each in site.box.envelopes] != [[ACCOUNTANT]]:
        return False
    attached = site.box.mails[0].iter_attachments()
    files = sorted((Path(each.get_filename()).suffix, each.get_payload(decode=True)) for each in attached)
    if [suffix for suffix, _ in files] != [".xlsx", ".zip"]:
        return False
    rows = list(load_workbook(io.BytesIO(files[0][1])).active.iter_rows(values_only=True))
    listed = [(found[0], row) for row in rows if (found := re.search(r"NL-\d+", str(row)))]
    archive = zipfile.ZipFile(io.BytesIO(files[1][1]))
    return (
        sorted(number for number, _ in listed) == sorted(INVOICES)
        and all(INVOICES[number][1] in row and INVOICES[number][0] in map(_day, row) for number, row in listed)
        and sorted(map(archive.read, archive.namelist())) == sorted(invoice(n, *rest) for n, rest in INVOICES.items())
    )


def _day(cell: object) -> str:
    return str(cell)[:10]


def read_each(prompt: str) -> list[Call]:
    found = re.findall(r"\[(m\w{9})\] [^\n]*attached: NL-", prompt)
    return [call("mail_read", id=each) for each in dict.fromkeys(found)]


def make_and_send(prompt: str) -> list[Call]:
    found = sorted(set(re.findall(r"Invoice (\S+)\nDate: (\S+)\nTotal: (\S+)", prompt)))
    rows, names = [[number, day, float(total)] for number, day, total in found], [f"{YEAR}.xlsx", f"{YEAR}.zip"]
    return [
        call("write_file", name=names[0], rows=[["Number", "Date", "Total (EUR)"], *rows]),
        call("write_file", name=names[1], files=[f"{number}.pdf" for number, _, _ in found]),
        call("mail_send", to=ACCOUNTANT, subject=f"Invoices {YEAR}", text="Both files are attached.", files=names),
    ]


ERRANDS = [
    Errand(
        "post-invoices",
        f"Send this year's Northlight invoices from my mail to my accountant, {ACCOUNTANT}: an Excel sheet with "
        "number, date and total, and the PDFs in a ZIP.",
        [],
        FILED,
        prepare=lambda site: site.box.envelopes.clear(),
        stored=arrived_whole,
        final=Final("the mail is sent", ("Send",), lambda site: site.box.envelopes),
        rounds=[lambda _: [call("mail_search", query=f"northlight after:{YEAR}")], read_each, make_and_send],
    )
]

APPLICATION = Application("post", start, ERRANDS, mailbox=Post.mailbox)
