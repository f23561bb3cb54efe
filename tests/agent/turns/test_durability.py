import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.gate import Gate
from tests.support.model import act
from tests.support.server import GOFER, environment, wait_for


def after_restart(rig, thread):
    rig.gofer.start()
    return rig.gofer.thread(thread.id)


def test_a_killed_turn_resumes_on_its_page_with_the_hint_that_was_queued(rig):
    gate = Gate()
    thread = rig.script(rig.goto("/page/5"), gate.then("Never heard."), "Resumed.")
    thread.say("read page five")
    gate.reached()
    thread.until("said", id=thread.say("mind the herons"))
    rig.gofer.kill()
    gate.open()

    thread = after_restart(rig, thread)
    assert (thread.finish()["outcome"], len(thread.all("turn_started"))) == ("done", 1)
    assert "mind the herons" in rig.model.prompts[-1]
    assert "Page 5" in rig.model.prompts[-1].last_result
    assert rig.site.visits.count("/page/5") == 2
    assert [event["seq"] for event in thread.events] == list(range(1, len(thread.events) + 1))


def test_a_commit_with_an_unknown_outcome_is_never_repeated(rig):
    thread = rig.script(rig.order("valve"), rig.order("valve"), "It may have gone through.")
    gate = rig.site.gate("/order")
    thread.say("order a valve")
    thread.decide(thread.until("approval"))
    gate.reached()
    rig.gofer.kill()
    gate.open()

    thread = after_restart(rig, thread)
    ended = thread.until("turn_ended")
    assert (ended["outcome"], ended["filed"], len(rig.model.prompts)) == ("interrupted", False, 1)
    assert "outcome unknown" in ended["text"]
    assert rig.gofer.command("run", "continue", "--thread", thread.id, "--yes").returncode == 1
    assert "outcome unknown" in rig.model.prompts[1]
    assert rig.site.orders == [{"part": "valve"}]


@pytest.mark.slow
def test_an_approval_from_before_a_kill_is_void_and_asked_afresh(rig):
    thread = rig.script(rig.order("wheel"), rig.order("wheel"), "Ordered.")
    thread.say("order a wheel")
    old = thread.until("approval")
    rig.gofer.kill()

    thread = after_restart(rig, thread)
    thread.until("decided", approval=old["id"], by="void")
    assert thread.finish()["filed"]
    assert rig.site.orders == [{"part": "wheel"}]


def test_sigterm_lets_the_step_in_flight_end_and_starts_no_other(rig):
    steps = [*rig.order("yoke").arguments["steps"], ("goto", f"{rig.site.url}/page/9")]
    thread = rig.script(act(*steps), "Ordered.")
    gate = rig.site.gate("/order")
    thread.say("order a yoke")
    thread.decide(thread.until("approval"))
    gate.reached()
    rig.gofer.process.send_signal(signal.SIGTERM)
    wait_for(lambda: "Leaving" in rig.gofer.output.rpartition("Gofer is at")[2])
    gate.open()
    assert thread.until("receipt")["confirmed"]
    assert rig.gofer.process.wait(60) == 0

    ended = after_restart(rig, thread).until("turn_ended")
    assert (ended["outcome"], ended["filed"]) == ("done", True)
    assert "/page/9" not in rig.site.visits
    assert rig.site.orders == [{"part": "yoke"}]


@pytest.mark.slow
def test_a_damaged_record_is_owned_up_to_and_the_turn_goes_on_from_the_messages(rig):
    gate = Gate()
    thread = rig.script(rig.goto("/page/2"), gate.then("Never heard."), "Going on.")
    thread.say("look for the Nordlys booking")
    gate.reached()
    rig.gofer.kill()
    gate.open()
    with closing(sqlite3.connect(rig.gofer.home / "gofer.db")) as database, database:
        database.execute("DROP TRIGGER events_never_change")
        database.execute("UPDATE events SET json = '{' WHERE thread = ? AND type != 'said'", [thread.id])

    thread = after_restart(rig, thread)
    assert thread.finish()["outcome"] == "done"
    assert any("could not be rebuilt" in notice["text"] for notice in thread.all("notice"))
    assert "look for the Nordlys booking" in rig.model.prompts[-1]


@pytest.mark.slow
def test_restart_waits_for_the_open_turn_while_other_commands_work(rig):
    gate = Gate()
    thread = rig.script(gate.then("Finished."))
    thread.say("take your time")
    gate.reached()
    assert f"Open turns: {thread.id}, in round 1" in rig.gofer.command("status").stdout
    second = rig.gofer.command("serve", "--host", "127.0.0.1", "--port", "0")
    assert (second.returncode, second.stderr.count("\n")) == (1, 1)
    assert "already running" in second.stderr

    before = rig.gofer.api.get("/api/status").json()["started_at"]
    with subprocess.Popen(
        [*GOFER, "restart"], env=environment(rig.gofer.home), stdout=subprocess.PIPE, text=True
    ) as restart:
        assert thread.id in restart.stdout.readline()
        gate.open()
        assert thread.until("turn_ended")["outcome"] == "done"
        assert restart.wait(120) == 0
    assert rig.gofer.api.get("/api/status").json()["started_at"] > before


@pytest.mark.slow
def test_a_form_sent_by_get_is_not_sent_again_by_reopening_its_page(rig):
    gate = Gate()
    steps = [("goto", f"{rig.site.url}/ask"), ("fill", "Amount", "40"), ("click", "Pay now")]
    thread = rig.script(act(*steps), gate.then("Never heard."), "Paid.")
    rig.site.pages["/ask"] = "<form action=/pay><label>Amount <input name=sum></label><button>Pay now</button></form>"
    rig.site.pages["/pay"] = "<h1>Payment received</h1>"
    thread.say("pay 40")
    thread.decide(thread.until("approval"))
    gate.reached()
    rig.gofer.kill()
    gate.open()
    assert after_restart(rig, thread).until("turn_ended")["filed"]
    assert rig.site.visits.count("/pay") == 1
