"""A real disk that fills."""

import os

import pytest

from gofer.agent.storage.reserve import RESERVE_BYTES
from tests.support.disks import small_disk
from tests.support.rig import rigged

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    with small_disk(folder / "home") as disk, rigged(folder) as rig:
        yield rig, disk


@pytest.fixture
def rig(running):
    return running[0]


@pytest.fixture
def disk(running):
    yield running[1]
    running[1].empty()


def fill(disk):
    disk.fill(disk.path / "gofer.db")


def test_a_commits_outcome_is_recorded_though_the_disk_fills_while_the_site_answers(rig, disk):
    thread = rig.script(rig.order("gasket"), "Done.")
    answer = rig.site.gate("/order")
    thread.say("order it")
    thread.decide(thread.card())
    answer.reached()
    fill(disk)
    answer.open()
    ended = thread.finish()
    assert thread.all("receipt")[0]["confirmed"] and ended["filed"] and "try again" not in ended["text"]
    assert (disk.path / "reserve").stat().st_size < RESERVE_BYTES


def test_no_commit_leaves_without_room_for_its_outcome(rig, disk):
    thread = rig.script(rig.order("washer"), "It was not sent.")
    thread.say("order it")
    card = thread.card()
    fill(disk)
    os.truncate(disk.path / "reserve", RESERVE_BYTES // 2)
    thread.decide(card)
    thread.finish()
    assert "no room to record" in thread.all("tool_result")[0]["text"]
    assert not rig.site.orders and not thread.all("sending")


@pytest.mark.parametrize("stated", [True, False])
def test_a_file_that_does_not_fit_gives_its_room_back(rig, disk, stated):
    before, data = disk.free, bytes(40 << 20)
    reply = rig.gofer.api.post("/api/threads/big/files?name=film.mov", content=data if stated else iter([data]))
    assert reply.status_code == 507 and "film.mov does not fit" in reply.json()["error"]
    assert disk.free > before - RESERVE_BYTES and not list(disk.path.glob("files/*"))


def test_on_a_full_disk_gofer_starts_and_a_thread_can_be_deleted(rig, disk):
    rig.gofer.api.post("/api/threads/old/files?name=a.bin", content=os.urandom(8 << 20)).raise_for_status()
    rig.gofer.end()
    disk.fill()
    rig.gofer.start()
    fill(disk)
    assert rig.gofer.api.post("/api/threads/t/frames", json={"type": "say", "id": "a", "text": "hi"}).status_code == 507
    assert rig.gofer.api.put("/api/settings/ask", json={"ask": "every"}).status_code == 507
    rig.gofer.api.delete("/api/threads/old").raise_for_status()
    assert rig.script("Hello.").run("hi")["outcome"] == "done"
