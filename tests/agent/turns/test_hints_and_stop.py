"""The quiet window is set so long here that only Stop or a message ends it."""

import pytest

from tests.support.gate import Gate
from tests.support.model import act, call

SETTINGS = {"quiet_s": 600}
STOPPED = "Stopped (conversation context kept)"


def stopped(thread):
    thread.stop()
    ended = thread.until("turn_ended")
    assert (ended["outcome"], ended["text"]) == ("stopped", STOPPED)
    return ended


def assert_every_call_has_its_result(prompt):
    messages = prompt.request["messages"]
    calls = [each["id"] for message in messages for each in message.get("tool_calls") or []]
    assert calls
    assert calls == [message["tool_call_id"] for message in messages if message["role"] == "tool"]


def test_a_hint_during_work_reaches_the_very_next_call_and_stays(rig):
    thread = rig.script(rig.goto("/page/1"), rig.goto("/page/2"), "Found it.")
    gate = rig.site.gate("/page/1")
    thread.say("find the booking")
    gate.reached()
    thread.until("said", id=thread.say("the agency was Bluefern"))
    gate.open()
    thread.until("answer")
    assert [prompt.count("the agency was Bluefern") for prompt in rig.model.prompts] == [0, 1, 1]
    assert len(thread.all("turn_started")) == 1
    stopped(thread)


def test_a_hint_during_the_last_model_call_continues_the_turn_after_the_answer_is_shown(rig):
    gate = Gate()
    thread = rig.script(gate.then("First answer."), "Second answer.")
    thread.say("what is due?")
    gate.reached()
    thread.until("said", id=thread.say("only this week"))
    gate.open()
    thread.until("answer", text="First answer.")
    assert thread.until("answer", text="Second answer.")["turn"] == 1
    assert "only this week" in rig.model.prompts[1]
    stopped(thread)


def test_a_message_in_the_quiet_window_continues_the_turn_with_its_page_alive(rig):
    thread = rig.script(
        act(("goto", f"{rig.site.url}/form"), ("fill", "Part", "sprocket")),
        "Filled in.",
        act(("click", "Place order")),
        "Ordered.",
    )
    thread.say("prepare the order")
    thread.until("answer")
    thread.say("thanks, send it")
    thread.decide(thread.until("approval"))
    thread.until("answer", text="Ordered.")
    assert rig.site.orders == [{"part": "sprocket"}]
    assert stopped(thread)["filed"] is True
    assert len(thread.all("turn_started")) == 1


def test_a_batch_holds_its_commit_back_while_a_hint_is_unread(rig):
    thread = rig.script(rig.order("washer"), "Left it.")
    gate = rig.site.gate("/form")
    thread.say("order a washer")
    gate.reached()
    thread.until("said", id=thread.say("wait, not that one"))
    gate.open()
    thread.until("answer")
    assert not thread.all("approval")
    assert not rig.site.orders
    assert "the user has just written" in rig.model.prompts[1].last_result
    stopped(thread)


def test_stop_during_a_model_stream_keeps_what_was_found(rig):
    gate = Gate()

    def stream(prompt):
        yield "Half an ans"
        yield gate.hold("wer.")

    thread = rig.script(rig.goto("/page/7", notes={"facts": ["search word: Kestrelway"]}), stream, "Carrying on.")
    thread.say("dig for the booking")
    assert thread.until("delta")["text"] == "Half an ans"
    stopped(thread)
    gate.open()
    thread.say("continue")
    thread.until("answer", text="Carrying on.")
    last = rig.model.prompts[-1]
    assert all(kept in last for kept in ("dig for the booking", "search word: Kestrelway", "Page 7", STOPPED))
    assert "Half an ans" not in last
    assert len(thread.all("answer")) == 1
    stopped(thread)


def test_stop_inside_a_step_runs_neither_the_rest_of_the_batch_nor_the_next_call(rig):
    pages = [("goto", f"{rig.site.url}/page/{number}") for number in (1, 2, 3)]
    thread = rig.script([act(*pages), rig.goto("/page/4")], "Here.")
    gate = rig.site.gate("/page/2")
    thread.say("walk the pages")
    gate.reached()
    stopped(thread)
    gate.open()
    thread.say("where are we?")
    thread.until("answer")
    assert not {"/page/3", "/page/4"} & set(rig.site.visits)
    assert_every_call_has_its_result(rig.model.prompts[-1])
    assert "The user pressed Stop" in rig.model.prompts[-1].last_result
    stopped(thread)


def test_stop_while_an_approval_waits_voids_it_and_keeps_the_form(rig):
    thread = rig.script(rig.order("gasket"), call("look"), "It is still filled in.")
    thread.say("order a gasket")
    approval = thread.until("approval")
    stopped(thread)
    assert thread.all("decided")[0]["by"] == "void"
    thread.decide(approval)
    assert "no longer waits" in thread.until("error")["text"]
    thread.say("is it still there?")
    thread.until("answer")
    assert '"gasket"' in rig.model.prompts[-2].rpartition("as it now is")[2]
    assert not rig.site.orders
    stopped(thread)


def test_stop_while_a_commit_is_on_its_way_says_that_the_outcome_is_unknown(rig):
    thread = rig.script(rig.order("flange"))
    gate = rig.site.gate("/order")
    thread.say("order a flange")
    thread.decide(thread.until("approval"))
    gate.reached()
    assert stopped(thread)["filed"] is False
    assert "outcome unknown" in thread.all("notice")[-1]["text"]


def test_a_hint_and_then_stop_at_once_is_there_next_time(rig):
    gate = Gate()
    thread = rig.script(gate.then("Too late."), "Noted.")
    thread.say("find the mail")
    gate.reached()
    thread.say("it is from March")
    stopped(thread)
    gate.open()
    thread.say("go on")
    assert thread.until("answer")["turn"] == 2
    assert len(rig.model.prompts) == 2
    assert rig.model.prompts[1].index("it is from March") < rig.model.prompts[1].index("go on")
    stopped(thread)


def test_a_message_right_behind_stop_starts_a_new_turn(rig):
    gate = Gate()
    thread = rig.script(gate.then("Too late."), "The other thing is done.")
    thread.say("do one thing")
    gate.reached()
    thread.stop()
    thread.say("do another")
    assert thread.until("turn_ended")["outcome"] == "stopped"
    assert thread.until("answer")["turn"] == 2
    gate.open()
    stopped(thread)


@pytest.mark.parametrize("turns_before", [0, 1])
def test_stop_twice_or_with_nothing_running_does_nothing(rig, turns_before):
    thread = rig.script("Hello.")
    for _ in range(turns_before):
        thread.say("hello")
        thread.until("answer")
        thread.stop()
        stopped(thread)
    thread.stop()
    thread.say("hello again")
    thread.until("answer")
    assert len(thread.all("turn_ended")) == turns_before
    stopped(thread)


def test_a_question_waits_for_the_next_message(rig):
    thread = rig.script(call("ask", question="Which leg?", choices=["Out", "Back"]), "The way back, then.")
    thread.say("claim my miles")
    assert thread.until("question")["choices"] == ["Out", "Back"]
    thread.say("Back")
    assert thread.until("answer")["turn"] == 1
    assert rig.model.prompts[1].endswith("<user>\nBack\n</user>")
    stopped(thread)
