import asyncio
import sqlite3
from contextlib import closing

import pytest

from gofer.agent.events import Answer, Reading, Reminder, Said, ToolResult
from gofer.agent.storage.files import HeldFiles
from gofer.agent.storage.home import open_home
from gofer.agent.storage.record import AGED_OUT
from gofer.errors import GoferError


def page(text):
    return ToolResult(name="look", ok=True, text=text, ms=1, read=Reading(key="k", title="t", start=0, digest="d"))


async def test_appends_that_race_or_are_cancelled_leave_no_gap_and_are_announced_in_order(home):
    heard = []
    with home.record.listening(lambda thread, event: heard.append(event.seq)):
        tasks = [asyncio.create_task(home.record.append("t", Said(id=str(n), text="x"))) for n in range(30)]
        await asyncio.sleep(0)
        for task in tasks[::3]:
            task.cancel()
        await asyncio.wait(tasks)
        await home.database.settled()
    assert heard == [event.seq for event in await home.record.events("t")] == list(range(1, 31))


async def test_a_page_is_stored_once_and_reads_as_a_marker_when_it_has_aged_out(home):
    await home.record.append("t", page("p" * 5000), page("p" * 5000))
    assert len(await home.database.rows("SELECT 1 FROM blobs")) == 1
    assert [event.text for event in await home.record.events("t")] == ["p" * 5000] * 2
    await home.database.execute("DELETE FROM blobs")
    assert (await home.record.events("t"))[0].text == AGED_OUT


async def test_deleting_a_thread_leaves_nothing_of_it_and_all_of_the_others(home):
    await home.record.append("gone", Said(id="1", text="zebra crossing"), page("zebra " * 500), page("shared " * 500))
    await home.record.append("kept", page("shared " * 500))
    await home.record.begin_deleting("gone")
    await home.record.finish_deleting()
    assert (await home.record.events("kept"))[0].text == "shared " * 500
    assert not any(b"zebra" in file.read_bytes() for file in home.path.iterdir())


async def test_a_database_that_is_locked_for_a_while_is_waited_for(home):
    with closing(sqlite3.connect(home.database.path, isolation_level=None)) as other:
        await home.database.execute("PRAGMA busy_timeout = 0")
        other.execute("BEGIN IMMEDIATE")
        append = asyncio.create_task(home.record.append("t", Said(id="1", text="x")))
        assert not (await asyncio.wait([append], timeout=0.1))[0]
        other.execute("COMMIT")
    assert (await append)[0].seq == 1


async def test_a_home_from_a_newer_version_is_refused_untouched(home):
    await home.database.execute("INSERT INTO migrations VALUES (999)")
    with pytest.raises(GoferError, match="newer Gofer"):
        async with open_home(home.path):
            pass


async def test_files_of_one_name_are_both_kept_and_a_path_is_only_a_name(home):
    files = HeldFiles(home.record, "t")
    held = [
        await files.hold(name, data, "test") for name, data in [("a.pdf", b"1"), ("../A.pdf", b"2"), ("a.pdf", b"1")]
    ]
    assert [file.name for file in held] == ["a.pdf", "A (2).pdf", "a.pdf"]
    with pytest.raises(GoferError, match="100 MB"):
        await files.hold("big", bytes(100 * 1024 * 1024 + 1), "test")


async def test_marks_of_seen_reminders_move_from_preferences_to_their_threads(tmp_path):
    async with open_home(tmp_path) as home:
        for thread in ("seen", "unseen"):
            await home.record.append(thread, Said(id="1", text="x"))
    with closing(sqlite3.connect(tmp_path / "gofer.db")) as earlier:
        earlier.executescript(
            "ALTER TABLE threads DROP COLUMN reminder_seen; DELETE FROM migrations WHERE number = 9;"
            "INSERT INTO preferences VALUES ('reminder seen in seen', '12'), ('zone', 'Europe/Oslo')"
        )
    async with open_home(tmp_path) as home:
        marks = await home.database.rows("SELECT id, reminder_seen FROM threads")
        assert dict(map(tuple, marks)) == {"seen": 12, "unseen": 0}
        assert [await home.preference(name) for name in ("reminder seen in seen", "zone")] == [None, "Europe/Oslo"]


async def test_secrets_are_masked_whoever_appends_and_a_typed_password_stays_only_in_the_message(home):
    await home.vault.add("shop", "shop.example", "stored-s3cret")
    await home.vault.note_typed("t", "typed-s3cret")
    text = "stored-s3cret typed-s3cret"
    await home.record.append("t", Said(id="1", text=text), Answer(text=text), Reminder(id="2", text="stored-s3cret"))
    assert [event.text for event in await home.record.events("t")] == [
        "stored-s3cret typed-s3cret",
        "{{secret:shop}} [password]",
        "{{secret:shop}}",
    ]


async def test_appends_to_several_threads_at_once_keep_each_threads_order_and_store_a_repeat_once(home):
    heard = []
    with home.record.listening(lambda thread, event: heard.append((thread, event.seq, event.id))):
        sent = [(thread, id) for id in "1123" for thread in "abc"]
        await asyncio.gather(*(home.record.append(thread, Said(id=id, text="x")) for thread, id in sent))
    assert heard == [(thread, seq, str(seq)) for seq in (1, 2, 3) for thread in "abc"]


async def test_many_threads_can_append_at_once(home):
    async def fill(thread):
        for number in range(40):
            await home.record.append(thread, Answer(text="x"), *[page(f"{number}" * 2000)] * (number % 3))

    await asyncio.gather(*(fill(f"t{number}") for number in range(20)))
    counts = await home.database.rows("SELECT count(*), max(seq) FROM events GROUP BY thread")
    assert [tuple(row) for row in counts] == [(79, 79)] * 20
