import asyncio
import os
import re
import struct
import sys
import zlib

import psutil
import pytest

from gofer.agent.formats import office
from gofer.agent.formats.read import read
from gofer.agent.formats.worker import in_subprocess
from gofer.errors import GoferError
from tests.support.samples import archive, docx, picture


async def test_a_parser_that_hangs_in_c_is_ended_and_the_next_file_is_read():
    with pytest.raises(GoferError, match=r"could not be read within 0\.2 s"):
        await in_subprocess(re.fullmatch, "(a+)+b", "a" * 80, seconds=0.2)
    assert (await in_subprocess(read, "a.txt", b"fine")).text == "fine"


async def test_a_parser_that_crashes_costs_only_its_file():
    with pytest.raises(GoferError, match="could not be read"):
        await in_subprocess(os._exit, 1)
    assert await in_subprocess(os.getpid) != os.getpid()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_a_parser_cannot_take_all_memory():
    with pytest.raises(GoferError, match="MB of memory"):
        await in_subprocess(bytearray, 4 << 30)


async def test_stop_ends_a_running_parser():
    worker = psutil.Process(await in_subprocess(os.getpid))
    busy_from = worker.cpu_times().user
    job = asyncio.create_task(in_subprocess(re.fullmatch, "(a+)+b", "a" * 80, seconds=1000))
    while worker.cpu_times().user < busy_from + 0.05:
        await asyncio.sleep(0.01)
    job.cancel()
    while worker.is_running():
        await asyncio.sleep(0.01)
    assert job.cancelled()


@pytest.mark.parametrize("member", ["word/document.xml", "xl/workbook.xml", "any"])
def test_an_archive_that_would_unpack_beyond_the_file_limit_is_refused(member, monkeypatch):
    monkeypatch.setattr(office, "FILE_BYTES", 1 << 20)
    with pytest.raises(GoferError, match="unpacks to more than 1 MB"):
        read("a", archive({member: bytes(600_000), "other": bytes(600_000)}))


def test_an_archive_that_lies_about_its_size_gives_no_more_than_it_declared():
    zipped = archive({"a.txt": bytes(5_000_000)}).replace(struct.pack("<I", 5_000_000), struct.pack("<I", 10))
    content = read("a.zip", zipped)
    assert (content.files, content.notes) == ([], ["a.txt in it is damaged."])


def giant_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 0, 0, 0, 0)
    small = picture(kind="PNG")
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (giant_png(), "more than 120 megapixels"),
        (archive({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}), "It is damaged"),
        (docx("<w:p>" * 5000 + "</w:p>" * 5000), "It is damaged"),
        (docx("")[:60], "damaged or incomplete ZIP or Office file"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "locked with a password"),
        (b"<div>" * 200_000, "nested more than 4,000 deep"),
        (bytes(range(256)), "a format that Gofer does not read"),
    ],
    ids=range(7),
)
async def test_a_file_that_cannot_be_read_says_why_and_stays_held(caller, data, why):
    await caller.files.hold("a", data, "web")
    result = await caller.result("read_file", name="a")
    assert not result.ok and why in result.read.text and await caller.held() == {"a": data}
