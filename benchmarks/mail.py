"""Mail search against real Dovecot: its time beside the server's own SEARCH, what it downloads, and its memory.

python -m benchmarks.mail [MAILS]
"""

import asyncio
import base64
import multiprocessing
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

import psutil

from gofer.agent.mail import Mailboxes, mail_tools
from gofer.agent.mail.accounts import parse_address
from gofer.agent.storage.home import open_home
from tests.agent.mail.relay import relay_to
from tests.support.dovecot import PASSWORD, dovecot
from tests.support.samples import Caller

RUNS = 5
ATTACHMENT = base64.encodebytes(b"ATTACHED!" * 3000).replace(b"\n", b"\r\n")
# Each query, what the server itself is asked, and what the result must hold.
QUERIES = [
    ("zanzibar", ["TEXT", "zanzibar"], "1 mail with"),
    ("zanzibar ferry booking", ["TEXT", "zanzibar", "TEXT", "ferry", "TEXT", "booking"], "1 mail with"),
    ("東京", ["TEXT", "東京"], "1 mail with"),
    ("from:sender7@ invoice", ["FROM", "sender7@", "TEXT", "invoice"], "mails with"),
    ("subject:number17", ["SUBJECT", "number17"], "mails with"),
    ("regards", ["TEXT", "regards"], "mails with"),
    ("unicorn", ["TEXT", "unicorn"], "No mail found"),
    ("unicorn griffin", ["TEXT", "unicorn", "TEXT", "griffin"], "No mail found"),
]


def mails(count):
    """About 1.5 kB of text each; every third is HTML and every tenth has a 27 kB attachment."""
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdeilmnoprstu", k=rng.randint(3, 9))) for _ in range(5000)] + ["invoice", "booking"]
    for number in range(count):
        text = " ".join(rng.choices(words, k=220)) + " regards"
        text += {100: " Zanzibar ferry booking", 200: " 東京"}.get(number, "")
        kind, text = (
            ("html", f"<table><tr><td style='color:#333'>{text}</table>") if number % 3 == 0 else ("plain", text)
        )
        body = f"Content-Type: text/{kind}; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n\r\n{text}\r\n".encode()
        if number % 10 == 0:
            file = (
                b'Content-Type: application/pdf; name="f%d.pdf"\r\nContent-Transfer-Encoding: base64\r\n\r\n' % number
            )
            mixed = b"Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n%s--b\r\n%s--b--\r\n"
            body = mixed % (body, file + ATTACHMENT)
        sent = format_datetime(datetime(2015, 1, 1, tzinfo=UTC) + timedelta(hours=number))
        head = f"From: sender{number % 10}@example.test\r\nTo: me@example.test\r\nDate: {sent}\r\nMIME-Version: 1.0\r\n"
        yield f"{head}Message-ID: <{number}@x>\r\nSubject: {rng.choice(words)} number{number}\r\n".encode() + body


@asynccontextmanager
async def indexed(url):
    with tempfile.TemporaryDirectory() as folder:
        async with open_home(Path(folder)) as home:
            mailboxes = Mailboxes(home)
            started = time.perf_counter()
            await (await mailboxes.add("big", parse_address(url), PASSWORD)).wait(3600)
            seconds = time.perf_counter() - started
            await home.database.scrub()
            yield Caller(home, mail_tools(mailboxes, None)), seconds, home.database.path.stat().st_size
            await mailboxes.close()


async def speed(user):
    async with indexed(user.url) as (caller, seconds, size):
        print(f"first indexing: {seconds:.1f} s, {size / 1e6:.0f} MB on disk")
        print(f"{'query':26}{'server ms':>10}{'gofer ms':>10}{'allowed':>10}   (medians of {RUNS}, in turns)")
        with user.client() as client:
            client.select_folder("INBOX", readonly=True)
            for query, criteria, expected in QUERIES:
                theirs, ours = [], []
                for _ in range(RUNS + 1):
                    started = time.perf_counter()
                    client.search(criteria, "UTF-8")
                    between = time.perf_counter()
                    result = await caller.call("mail_search", query=query)
                    ours.append((time.perf_counter() - between) * 1000)
                    theirs.append((between - started) * 1000)
                    assert expected in result, result
                server, gofer = statistics.median(theirs[1:]), statistics.median(ours[1:])
                allowed = 1.5 * server + 300
                print(f"{query:26}{server:10.0f}{gofer:10.0f}{allowed:10.0f}   {'ok' if gofer <= allowed else 'OVER'}")


def peak_megabytes(url):
    """The most that this process held: up to a search for one mail, and with a search that every mail matches."""
    sizes, marks = [], []

    async def work():
        async with indexed(url) as (caller, _, _):
            for query in ("zanzibar ferry booking", "regards"):
                await caller.call("mail_search", query=query)
                marks.append(round(max(sizes) / 1e6, 1))

    async def watched():
        job = asyncio.create_task(work())
        while not job.done():
            sizes[:] = [max([*sizes, psutil.Process().memory_info().rss])]
            await asyncio.sleep(0.005)
        await job
        return marks

    return asyncio.run(watched())


def footprint(user, count):
    attached = []
    with relay_to(user.server.port) as relay, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        relay.change_answer = lambda data: attached.append(data.count(ATTACHMENT[:12])) or data
        peak, matching_all = fresh.submit(peak_megabytes, user.url_at(relay.port)).result()
    print(f"{count:,} mails: peak {peak} MB, {matching_all} MB if all match;", end=" ")
    print(f"downloaded {relay.received / 1e6:.1f} MB, of attachments {sum(attached) * 12} bytes")


def main(count):
    with dovecot() as server:
        small, large = server.user(), server.user()
        small.fill(mails(count // 4))
        large.fill(mails(count))
        asyncio.run(speed(large))
        footprint(small, count // 4)
        footprint(large, count)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
