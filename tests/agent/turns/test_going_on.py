"""After Stop, take-over or a restart, Gofer looks before it acts."""

import json

import pytest
from websockets.sync.client import connect

from tests.support.gate import Gate
from tests.support.model import act, call
from tests.support.server import wait_for
from tests.support.stage import by_action, reads_marks, staged

JUDGE = {"stakes": by_action(Lodge="final"), "outcome": reads_marks}
CLAIM = """<form method=post action=/done><label>Name <input name=n></label><label>Note <input name=t></label>
    <label><input type=checkbox name=a> Agree</label>
    <label><input type=radio name=c value=1> Economy</label><label><input type=radio name=c value=2> Business</label>
    <button style="position:fixed;left:0;top:200px;width:100%;height:60%">Lodge</button></form>"""
DONE = "<p>✔ Sag 4471 er oprettet.</p>"
FILLING = [("fill", "Name", "Ana"), ("click", "Agree"), ("click", "Business"), ("fill", "Name", "Rui")]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with staged(tmp_path_factory.mktemp("plain"), pinned=False) as started:
        yield started


def months(stage, gate):
    def april(request):
        gate.hold()
        request.answer("<h1>April</h1><a href=/may>Later</a>", Content_Type="text/html")

    return stage.site("<h1>March</h1><a href=/april>Later</a>", april=april, may="<h1>May</h1>")


def stop_at(thread, gate):
    gate.reached()
    thread.stop()
    thread.until("turn_ended", outcome="stopped")
    gate.open()


def again(stage, thread):
    stage.gofer.kill()
    stage.gofer.start()
    return stage.gofer.thread(thread.id, after=thread.events[-1]["seq"])


def test_after_stop_the_model_sees_where_the_click_led(stage):
    thread = stage.begin(months(stage, gate := Gate()), ("click", "Later"))
    stop_at(thread, gate)
    thread.run("continue")
    assert "April" in stage.model.prompts[-1].rpartition("as it now is")[2]
    assert "click Later: done, but stopped" in stage.model.prompts[-1]


def test_plain_commands_do_not_click_again_after_stop(plain):
    site, thread = months(plain, gate := Gate()), plain.thread()
    thread.say(f"go to {site.url}; click Later; wait for April")
    stop_at(thread, gate)
    assert thread.run("continue")["outcome"] == "done"
    assert "/may" not in site.asked


def test_values_lost_with_the_tab_are_put_in_again_and_nothing_else_is_done_twice(stage):
    ahead = """<label>Proof <input type=file onchange="fetch('/files', {method: 'POST', body: files[0]})"></label>"""
    site = stage.site(ahead + CLAIM, done=DONE, files="{}")
    stage.judge(**JUDGE | {"stakes": by_action(Lodge="final", upload="change")})
    attaching = [call("write_file", name="a.txt", text="proof"), act(("upload", "Proof", "a.txt"))]
    thread = stage.begin(site, *FILLING, then=[*attaching, "Shall I add a note?"])
    assert thread.finish()["changes"]
    thread = again(stage, thread)
    stage.script(act(("click", "Lodge")))
    assert thread.run("No, send it")["result"] == "filed"
    # The page no longer shows the file, so that is given to it again.
    assert [path for path, _ in site.writes] == ["/files", "/files", "/done"]
    assert site.writes[-1][1] == "n=Rui&t=&a=on&c=2"
    assert thread.cards[0]["empty"] == ["Note"]
    assert "The tab had been closed" in stage.model.prompts[-2]


def test_plain_commands_stop_if_a_lost_value_cannot_be_put_in_again(plain):
    site, thread = plain.site(CLAIM, done=DONE), plain.thread()
    thread.say(f"go to {site.url}; fill Name with Rui; click Lodge")
    thread.card()
    thread.stop()
    thread.until("turn_ended")
    thread = again(plain, thread)
    site.pages["/"] = CLAIM.replace("Name <input name=n>", "")
    ended = thread.run("continue")
    assert ended["outcome"] == "failed" and "could not all be put in again" in ended["text"]
    assert site.writes == []


def test_a_correction_after_refuse_goes_on_with_the_plain_commands_that_were_left(plain):
    site, thread = plain.site(CLAIM, done="<h1>Thank you</h1>"), plain.thread()
    thread.run(f"go to {site.url}; fill Name with Ana; click Lodge", approve=False)
    assert thread.run("fill Name with Rui")["outcome"] == "done"
    assert site.writes == [("/done", "n=Rui&t=")] and len(thread.cards) == 2


def test_what_the_user_sent_by_hand_while_paused_is_told_and_warned_of(stage):
    site, gofer = stage.site(CLAIM, done=DONE), stage.gofer
    stage.judge(**JUDGE | {"stakes": lambda _: {"level": "final", "asked": True}})
    thread = stage.begin(site, ("fill", "Name", "Rui"), then=[gate := Gate("Never said.")])
    stop_at(thread, gate)
    address = f"ws://127.0.0.1:{gofer.port}/api/threads/{thread.id}/live"
    with connect(address, additional_headers=gofer.headers, proxy=None, max_size=None) as live:
        live.recv()
        live.send(json.dumps({"type": "tap", "x": 99, "y": 300}))
        wait_for(lambda: site.writes, "the form to be sent")
    stage.script(act(("goto", site.url), ("fill", "Name", "Rui"), ("click", "Lodge")))
    ended = thread.run("continue", approve=False)
    prompt = stage.model.prompts[-2]
    assert "sent by the user's own hand" in prompt and "4471" in prompt.rpartition("worked the page by hand")[2]
    assert "while you had the page" in thread.cards[0]["warning"]
    assert ended["result"] == "maybe_saved" and len(site.writes) == 1
