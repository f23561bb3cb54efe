import socket
import time

import pytest

from tests.support.gate import Gate
from tests.support.model import Call, Cut, Refusal, act, call


def test_a_stream_that_ends_mid_tool_call_is_tried_again_and_nothing_of_it_runs(rig):
    thread = rig.script([Call("act", '{"steps": [{"do": "go'), Cut()], "Recovered.")
    assert thread.run("go")["outcome"] == "done"
    assert not thread.all("tool_call")


def test_an_answer_that_is_cut_off_is_not_taken_for_the_whole(rig):
    thread = rig.script(["The claim was", Cut()], "The claim was refused.")
    thread.run("how did it go?")
    assert [answer["text"] for answer in thread.all("answer")] == ["The claim was refused."]


@pytest.mark.parametrize(
    ("faulty", "told"),
    [
        (Call("act", "{steps: oops"), "not a valid JSON object"),
        (Call("act", "[1, 2]"), "not a valid JSON object"),
        (call("browse the web!", url="x"), "no tool named"),
        (act({"do": "teleport"}), "steps.0.do"),
        (call("read_file"), "name is missing"),
        (call("read_file", name="\ud83d", notes=7), "No file is named"),
    ],
)
def test_a_faulty_call_gets_a_result_that_names_the_fault(rig, faulty, told):
    thread = rig.script(faulty, "Sorry.")
    assert thread.run("go")["outcome"] == "done"
    assert thread.all("tool_result")[0]["ok"] is False
    assert told in rig.model.prompts[1].last_result


def test_a_rate_limit_is_waited_out_and_a_hint_sent_meanwhile_is_in_the_next_try(rig):
    gate, times = Gate(), []

    def limited(prompt):
        gate.hold()
        times.append(time.monotonic())
        return Refusal(429, {"message": "Slow down"}, {"Retry-After": "2"})

    thread = rig.script(limited, lambda _: times.append(time.monotonic()) or "Here.")
    thread.say("go")
    gate.reached()
    thread.until("said", id=thread.say("use the blue one"))
    gate.open()
    assert thread.finish()["outcome"] == "done"
    assert times[1] - times[0] >= 2
    assert "use the blue one" in rig.model.prompts[1]


def test_an_overloaded_provider_is_outlasted_and_the_user_is_told_once(rig):
    thread = rig.script(*[Refusal(503, {"message": "Overloaded"}, {"Retry-After": "1"})] * 8, "Here.")
    assert thread.run("go")["outcome"] == "done"
    assert ["keeps trying for up to 10 minutes" in notice["text"] for notice in thread.all("notice")] == [True]


@pytest.mark.parametrize(
    ("refusal", "told"),
    [
        (Refusal(401, {"message": "Incorrect API key: sk-abc", "code": "invalid_api_key"}), "refused the API key"),
        (Refusal(429, {"message": "Out of credit", "code": "insufficient_quota"}), "quota"),
        (Refusal(400, {"message": "Too long", "code": "context_length_exceeded"}), "does not fit the context"),
        (Refusal(404, {"message": "No such model"}), "was not found"),
        (Refusal(429, {"message": "Later"}, {"Retry-After": "3600"}), "HTTP 429"),
    ],
)
def test_a_lasting_error_is_never_retried_and_the_thread_can_go_on(rig, refusal, told):
    thread = rig.script(refusal, "Better now.")
    ended = thread.run("find my booking")
    assert (ended["outcome"], ended["cause"], len(rig.model.prompts)) == ("failed", "model", 1)
    assert told in ended["text"]
    assert "sk-abc" not in ended["text"]
    assert thread.run("continue")["outcome"] == "done"
    assert "find my booking" in rig.model.prompts[1]


def test_another_model_answering_is_recorded_and_shown_once(rig):
    thread = rig.script(call("recall", query="x"), "Done.")
    rig.model.answers_as = "cheaper-one"
    thread.run("go")
    assert {(each["model"], each["answered_by"]) for each in thread.all("model_call")} == {("scripted", "cheaper-one")}
    assert [notice["text"] for notice in thread.all("notice")] == ["Asked for scripted, but cheaper-one answered."]


def test_a_model_that_refuses_pictures_goes_on_without_them(rig):
    def reply(prompt):
        return Refusal(400, {"message": "image input is not supported"}) if "[picture]" in prompt else "No picture."

    thread = rig.script(rig.goto("/page/1"), call("look", picture=True), reply)
    assert thread.run("what does it look like?")["outcome"] == "done"
    assert ["[picture]" in prompt for prompt in rig.model.prompts] == [False, False, True, False]


@pytest.mark.slow
def test_an_unreachable_model_fails_the_turn_with_no_fallback_and_a_new_pin_is_shown(rig):
    thread = rig.script("Hello.")
    thread.run("hello")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        rig.gofer.end()
        rig.gofer.start(model_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        ended = rig.gofer.thread().run(f"go to {rig.site.url}/page/1")
    assert (ended["outcome"], ended["cause"], rig.site.visits) == ("failed", "model", [])
    assert "could not be reached" in ended["text"]

    rig.gofer.end()
    rig.gofer.start(model=None, model_url=None)
    again = rig.gofer.thread(thread.id, after=thread.events[-1]["seq"])
    again.run("show lists")
    assert again.all("notice")[0]["text"] == "The acting model was changed from scripted to step reader."
