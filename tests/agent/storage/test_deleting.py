"""A long thread goes in steps, and is never seen half gone."""

import asyncio
import shutil
from contextlib import asynccontextmanager

import pytest

from gofer.agent.engine import open_engine
from gofer.agent.events import Reminder, Said
from gofer.agent.memory.items import Item, Viewer
from gofer.agent.settings import Settings
from gofer.agent.storage.files import HeldFiles
from gofer.errors import GoferError

EVENTS, PASSAGES = 1600, 350
COUNTS = "SELECT (SELECT count(*) FROM events WHERE thread = 'long'), (SELECT count(*) FROM memories)"


def engine_in(home):
    return open_engine(Settings(home=home, embedding_model="none", quiet_s=0))


@asynccontextmanager
async def with_long_thread(path):
    async with engine_in(path) as engine:
        home, store = engine.services.home, engine.services.memory.store
        messages = [Said(id=str(number), text="zebra") for number in range(EVENTS - 1)]
        await home.record.append("long", *messages, Reminder(id="r", text="zebra"))
        await home.record.append("other", Said(id="a", text="quokka"))
        await store.add(*(Item("passage", f"zebra {number}", "user", "long") for number in range(PASSAGES)))
        await store.add(Item("task", "feed the zebra", "user", "long", tense="planned", due="2099-01-01T00:00:00"))
        yield engine


async def test_other_threads_write_between_the_steps_and_see_nothing_of_it(tmp_path):
    async with with_long_thread(tmp_path) as engine:
        home, store, left = engine.services.home, engine.services.memory.store, set()
        deleting = asyncio.create_task(engine.delete("long"))
        while not deleting.done():
            left.add(counts := tuple((await home.database.execute(COUNTS))[0]))
            if counts != (EVENTS, PASSAGES + 1):
                assert [info.id for info in await home.threads.all()] == ["other"]
                assert not await home.threads.search(["zebra"]) and not await home.threads.unseen_reminders()
                assert not await store.find(Viewer("other"), "1") and not await store.find(None, "kind = 'task'")
        await deleting
    events, memories = map(set, zip(*left, strict=True))
    assert events - {0, EVENTS} and memories - {0, PASSAGES, PASSAGES + 1}
    assert not any(b"zebra" in file.read_bytes() for file in tmp_path.iterdir())


async def test_a_deletion_that_was_cut_off_is_finished_by_a_start_and_before_a_new_message(tmp_path):
    async with with_long_thread(tmp_path / "home") as engine:
        home = engine.services.home
        await home.record.begin_deleting("long")
        await home.database.execute("DELETE FROM events WHERE thread = 'long' AND seq < 500")
        shutil.copytree(home.path, tmp_path / "killed")
        async with engine.running():
            await engine.say("long", "new", "show reminders")
            assert [said.id for said in await home.record.events("long", types=["said"])] == ["new"]
            assert {info.id: info.sealed for info in await home.threads.all()} == {"long": False, "other": False}
    async with engine_in(tmp_path / "killed") as engine:
        home = engine.services.home
        assert tuple((await home.database.rows(COUNTS))[0]) == (0, 0)
        assert not await home.threads.get("long") and await home.record.events("other")


@pytest.mark.parametrize("size", [10, 2 << 20])
async def test_a_file_that_is_on_its_way_does_not_bring_its_thread_back(home, size):
    async def parts():
        yield bytes(size)
        await home.record.begin_deleting("gone")
        await home.record.finish_deleting()
        yield b"end"

    await home.record.append("gone", Said(id="a", text="here it comes"))
    with pytest.raises(GoferError, match="its thread was deleted"):
        await HeldFiles(home.record, "gone").receive("a.bin", parts(), "phone")
    assert not await home.threads.all() and not list(home.path.glob("files/*"))
