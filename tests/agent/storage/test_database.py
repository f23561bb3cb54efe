import asyncio
import random
import sqlite3
from contextlib import suppress

import pytest

from gofer.agent.storage.database import open_database

PARTS = 4


@pytest.mark.parametrize("seed", range(20))
async def test_a_transaction_is_whole_or_absent_wherever_its_caller_is_cancelled(tmp_path, seed):
    rng, announced, callers = random.Random(seed), [], []
    failing = {number: rng.randrange(PARTS) for number in rng.sample(range(30), 8)}
    begun = set()
    asyncio.get_running_loop().set_exception_handler(lambda *_: None)  # Logs the failures of cancelled callers.

    def cancel_someone():
        if rng.random() < 0.3:
            rng.choice(callers).cancel()

    async def write(database, number):
        async def work(transaction):
            begun.add(number)
            rows = [[number, None if failing.get(number) == part else part] for part in range(PARTS)]
            for row in rows[:2]:
                await transaction.execute("INSERT INTO parts VALUES (?, ?)", row)
                rng.choice([callers[number].cancel, cancel_someone, cancel_someone])()
                seen = await database.rows("SELECT count(*) FROM parts GROUP BY whole")
                assert all(count == PARTS for (count,) in seen)
            await asyncio.gather(*(transaction.execute("INSERT INTO parts VALUES (?, ?)", row) for row in rows[2:]))
            cancel_someone()
            return number

        with suppress(sqlite3.IntegrityError):
            await database.transact(work, announced.append, rng.choice([None, *"abcdef"]))

    async with open_database(tmp_path / "test.db") as database:
        await database.execute("CREATE TABLE parts (whole, part NOT NULL)")
        for number in range(30):
            callers.append(asyncio.create_task(write(database, number)))
            cancel_someone()
            await asyncio.sleep(0)
        await asyncio.wait(callers)  # Writes of cancelled callers may still be waiting as the database closes.

    async with open_database(tmp_path / "test.db") as database:
        stored = [tuple(row) for row in await database.rows("SELECT * FROM parts ORDER BY whole, rowid")]
    assert stored == [(number, part) for number in announced for part in range(PARTS)]
    assert set(announced) == begun - failing.keys()
    assert {number for number, caller in enumerate(callers) if not caller.cancelled()} <= begun
    assert any(callers[number].cancelled() for number in announced)


async def test_waiting_for_one_threads_writes_does_not_wait_for_later_ones(tmp_path):
    release, announced = asyncio.Event(), []
    async with open_database(tmp_path / "test.db") as database:
        own = asyncio.create_task(database.transact(lambda _: asyncio.sleep(0, "own"), announced.append, "one"))
        other = asyncio.create_task(database.transact(lambda _: release.wait(), announced.append))
        await asyncio.sleep(0)
        own.cancel()
        await database.settled("one")
        release.set()
        assert announced == ["own"]
        await other
