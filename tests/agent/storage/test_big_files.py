"""Files that lie beside the database, and erasing."""

import asyncio
import os
import tracemalloc

import pytest

from gofer.agent.backup import back_up, restore
from gofer.agent.events import FileHeld, Said, TurnEnded, TurnStarted
from gofer.agent.storage.erasing import rewrite_if_due, rewrite_soon
from gofer.agent.storage.files import HeldFiles
from gofer.agent.storage.home import open_home
from gofer.agent.storage.logins import StoredLogins
from gofer.agent.storage.record import Blob
from gofer.errors import GoferError

BIG = os.urandom(3 << 20)


def beside(home):
    return list(home.path.glob("files/*"))


async def test_a_file_arrives_without_being_in_memory(home):
    async def parts():
        for number in range(320):
            yield bytes([number % 256]) * 65536

    files = HeldFiles(home.record, "one")
    tracemalloc.start()
    try:
        held = await files.receive("film.mov", parts(), "phone")
        assert tracemalloc.get_traced_memory()[1] < 5 << 20
    finally:
        tracemalloc.stop()
    assert held.size == 20 << 20 and await files.read(held) == b"".join([part async for part in parts()])


async def test_an_upload_that_breaks_off_leaves_nothing(home):
    async def parts():
        yield BIG
        raise GoferError("cut off")

    with pytest.raises(GoferError, match="cut off"):
        await HeldFiles(home.record, "one").receive("film.mov", parts(), "phone")
    assert not beside(home) and not await home.threads.all()


async def test_a_file_goes_with_the_last_thread_that_holds_it(home):
    one, two = HeldFiles(home.record, "one"), HeldFiles(home.record, "two")
    await one.hold("a.bin", BIG, "phone")
    held, empty = await two.hold("b.bin", BIG, "phone"), await two.hold("c.bin", b"", "phone")
    await home.record.begin_deleting("one")
    await home.record.finish_deleting()
    assert [await two.read(held), await two.read(empty)] == [BIG, b""]
    await home.record.begin_deleting("two")
    await home.record.finish_deleting()
    assert not beside(home)


async def test_a_start_moves_out_what_an_older_version_kept_inside_and_drops_drafts(home):
    blob = Blob(BIG, lasting=True)
    file = FileHeld(name="a.bin", media_type="a/b", size=len(BIG), blob=blob.hash, origin="phone")
    await home.record.append("one", file, blobs=[blob])
    (home.path / "files").mkdir()
    (home.path / "files/.draft-left").touch()
    await home.record.big_files.tidy_at_start()
    assert [path.name for path in beside(home)] == [blob.hash]
    assert await home.record.blob(blob.hash) == BIG and home.database.path.stat().st_size < len(BIG)


async def test_other_threads_write_between_the_steps_of_a_deletion(home):
    await home.record.append("old", Said(id="a", text="hi"), blobs=[Blob(os.urandom(500_000)) for _ in range(16)])
    await home.record.begin_deleting("old")
    deleting, left = asyncio.create_task(home.record.finish_deleting()), set()
    while not deleting.done():
        left.add((await home.database.execute("SELECT count(*) FROM blobs"))[0][0])
    await deleting
    assert len(left - {0, 16}) >= 3 and not await home.database.rows("SELECT 1 FROM blobs")


async def test_a_large_database_is_rewritten_once_no_turn_is_open(home):
    await home.record.append("busy", TurnStarted(), blobs=[Blob(os.urandom(500_000)) for _ in range(10)])
    await home.database.scrub()
    await rewrite_soon(home.database)
    assert await home.preference("rewrite_due")
    await home.record.append("busy", TurnEnded(outcome="done", text=""))
    rebuilt, _ = await asyncio.gather(home.database.rebuild(gives_way=True), home.set_preference("a", "b"))
    assert not rebuilt and await home.preference("a") == "b"
    await rewrite_if_due(home.database)
    assert not await home.preference("rewrite_due")


async def test_a_backup_has_the_files(home, tmp_path_factory):
    held, folder = await HeldFiles(home.record, "one").hold("a.bin", BIG, "phone"), tmp_path_factory.mktemp("safe")
    file = await asyncio.to_thread(back_up, home.path, folder)
    await asyncio.to_thread(restore, file, folder / "home", False)
    async with open_home(folder / "home") as restored:
        assert await restored.record.blob(held.blob) == BIG


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda home: (home.path / "key").unlink(), "key is missing"),
        (lambda home: (home.path / "key").write_bytes(b"A" * 43 + b"="), "key is not the one"),
        (lambda home: beside(home)[0].unlink(), "held file is missing"),
        (lambda home: beside(home)[0].write_bytes(b"rotten"), "damaged file"),
    ],
)
async def test_no_backup_is_made_that_could_not_be_restored(home, tmp_path_factory, spoil, reason):
    await HeldFiles(home.record, "one").hold("a.bin", BIG, "phone")
    await home.vault.add("shop", "https://shop.example", "violet-Anchor-77")
    spoil(home)
    with pytest.raises(GoferError, match=reason):
        await asyncio.to_thread(back_up, home.path, folder := tmp_path_factory.mktemp("safe"))
    assert not list(folder.iterdir())


@pytest.mark.parametrize("kind", ["secrets", "logins"])
async def test_a_backup_whose_key_leaves_something_locked_is_kept_but_not_called_good(home, tmp_path_factory, kind):
    if kind == "secrets":
        await home.vault.add("shop", "https://shop.example", "violet-Anchor-77")
        (home.path / "key").unlink()
        async with open_home(home.path) as started:
            assert started.cipher.problem
    else:
        await StoredLogins(home).save("default", "{}")
        (home.path / "key").write_bytes(b"A" * 43 + b"=")
    with pytest.raises(GoferError, match=f"is not whole: its key does not open all of the {kind}"):
        await asyncio.to_thread(back_up, home.path, folder := tmp_path_factory.mktemp("safe"))
    await asyncio.to_thread(restore, next(folder.iterdir()), folder / "home", False)
