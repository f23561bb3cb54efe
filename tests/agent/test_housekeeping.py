"""What keeps a server small: ageing, closing what is idle, and the cap on turns."""

import psutil
import pytest

from gofer.agent import events as e
from gofer.agent.storage.aging import age_out, ageable_bytes
from gofer.agent.storage.record import AGED_OUT, Blob
from tests.support.gate import Gate
from tests.support.model import act, call
from tests.support.rig import rigged
from tests.support.server import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with rigged(tmp_path_factory.mktemp("months"), idle_s=1, max_turns=1, disk_budget_mb=0) as started:
        yield started


async def test_the_longest_unused_goes_first_and_the_disk_gets_the_room_back(home):
    pages = [Blob(bytes([number]) * 300_000) for number in range(6)]
    for number, page in enumerate(pages):
        await home.record.append("old", e.Notice(text="seen"), blobs=[page])
        await home.database.execute("UPDATE blob_uses SET at = ? WHERE hash = ?", [f"200{number}", page.hash])
    await home.record.append("new", e.Notice(text="seen again"), blobs=[pages[0]])
    await home.record.append("kept", e.Notice(text="held as a file"), blobs=[Blob(pages[1].data, lasting=True)])
    assert await age_out(home.database, 1_500_000) == 0
    await home.database.scrub()
    size = home.database.path.stat().st_size
    assert await age_out(home.database, 1_000_000) == 600_000
    assert [bool(await home.record.blob(page.hash)) for page in pages] == [True, True, False, False, True, True]
    assert home.database.path.stat().st_size < size - 550_000


async def test_nothing_of_an_open_turn_ages_out(home):
    await home.record.append("busy", e.TurnStarted(), blobs=[Blob(b"page")])
    assert await age_out(home.database, 0) == 0
    await home.record.append("busy", e.TurnEnded(outcome="done", text=""))
    await age_out(home.database, 0)
    assert await ageable_bytes(home.database) == 0


def test_pages_and_prompts_age_out_while_messages_receipts_and_files_stay(rig):
    fetch = act(("goto", f"{rig.site.url}/docs"), ("download", "Manual"))
    reading = call("read_file", name="manual.txt")
    thread = rig.script(fetch, reading, rig.goto("/page/1"), rig.order("flange"), "Ordered.", reading, "Read again.")
    rig.site.pages = {"/docs": "<a href=/manual.txt>Manual</a>", "/manual.txt": "Tighten to 12 Nm. " * 100}
    assert thread.run("order a flange")["filed"]

    def got(path):
        return rig.gofer.api.get(f"/api/threads/{thread.id}/{path}")

    wait_for(lambda: got(f"pictures/{thread.all('approval')[0]['picture']}").is_error)
    assert got(f"prompts/{thread.all('model_call')[0]['seq']}").text.replace(AGED_OUT, "") == ""
    now = got("events").json()
    changed = [after for before, after in zip(thread.events, now, strict=False) if before != after]
    assert {(each["type"], each["text"][-len(AGED_OUT) :]) for each in changed} == {("tool_result", AGED_OUT)}
    assert got(f"pictures/{thread.all('receipt')[0]['picture']}").is_success
    assert got("files/manual.txt").text == rig.site.pages["/manual.txt"]

    rig.gofer.end()
    rig.gofer.start()
    rig.gofer.thread(thread.id, after=now[-1]["seq"]).run("what was the torque?")
    assert "Already read" not in rig.model.prompts[-1].last_result
    assert rig.model.prompts[-1].count("12 Nm") >= 100


def test_an_idle_browser_closes_and_the_thread_finds_its_page_and_login_again(rig):
    thread = rig.script(rig.goto("/visits"), "There.", call("look"), "Back.")
    counting = "<body><script>document.write('Seen: ' + document.cookie); document.cookie = 'member=ana'</script>"
    rig.site.pages = {"/visits": counting}
    thread.run("open it")
    wait_for(lambda: not psutil.Process(rig.gofer.process.pid).children(), "the browser's processes to end")
    assert not rig.gofer.api.get("/api/status").json()["browser"]["running"]
    thread.run("look again")
    assert "Seen: member=ana" in thread.all("tool_result")[-1]["text"]


def test_a_tab_that_waits_for_approval_outlives_the_idle_ones(rig):
    idle = rig.script(rig.goto("/page/1"), "There.", rig.order("gasket"), "Ordered.")
    idle.run("open it")
    waiting = rig.gofer.thread()
    waiting.say("order a gasket")
    approval = waiting.until("approval")
    wait_for(lambda: rig.gofer.api.get("/api/status").json()["browser"]["tabs"] == 1)
    waiting.decide(approval)
    assert waiting.finish()["filed"]


def test_turns_past_the_cap_wait_visibly_in_order_and_can_be_stopped(rig):
    gate = Gate()
    first = rig.script(gate.then("One."), "Next.")
    first.say("first errand")
    gate.reached()
    second, third, fourth = (rig.gofer.thread() for _ in range(3))
    for thread, name in ((second, "second"), (third, "third"), (fourth, "fourth")):
        thread.say(f"{name} errand")
        assert thread.until("notice")["kind"] == "waiting"
    assert rig.gofer.api.get("/api/status").json()["turns"][third.id] == "waiting for other turns to finish"
    third.stop()
    assert third.finish()["outcome"] == "stopped"
    assert len(rig.model.prompts) == 1
    gate.open()
    assert [thread.finish()["outcome"] for thread in (first, second, fourth)] == ["done"] * 3
    assert second.all("heard")[0]["at"] < fourth.all("heard")[0]["at"]
    assert third.run("go on")["outcome"] == "done"
    assert "third errand" in rig.model.prompts[-1]
