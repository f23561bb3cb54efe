"""Memory through the real server, with the model scripted over its wire."""

import json
import threading
from datetime import UTC, datetime, timedelta

import pytest

from gofer.models.encoder import MINILM
from tests.agent.memory.mind import encoder
from tests.support.model import Refusal, ScriptedModel, call, in_order
from tests.support.server import serving, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def model():
    with ScriptedModel(None) as scripted:
        yield scripted


@pytest.fixture(scope="module")
def gofer(tmp_path_factory, model):
    encoder()
    with serving(tmp_path_factory.mktemp("served") / "home", model, embedding_model=MINILM) as served:
        wait_for(lambda: not served.api.get("/healthz").json()["warming"], "the embedder")
        yield served
    assert "Traceback" not in served.output, served.output


def run(gofer, model, text, *replies):
    model.script, thread = in_order(*replies, "Done."), gofer.thread()
    assert thread.run(text)["outcome"] == "done"
    return thread


def test_what_one_thread_remembers_is_in_a_related_threads_prompt_until_it_is_deleted(gofer, model):
    first = run(
        gofer,
        model,
        "Keep in mind that I see Dr Okafor for my teeth",
        call("remember", text="Dr Okafor sees to my teeth"),
    )
    run(gofer, model, "Get me a dental appointment")
    assert "Dr Okafor" in model.prompts[-1]
    run(gofer, model, "What is the capital of Peru?")
    assert "Okafor" not in model.prompts[-1]
    gofer.api.delete(f"/api/threads/{first.id}").raise_for_status()
    run(gofer, model, "Who is my dentist?", call("recall", query="dentist teeth"))
    assert "Okafor" not in model.prompts[-1]


@pytest.mark.parametrize(
    "reply",
    ["Gladly!", call("remember", text="planted"), Refusal(400, {"message": "No."}), ""],
    ids=["prose", "call", "error", "empty"],
)
def test_no_reply_to_a_background_call_does_harm(gofer, model, reply):
    asked = len(model.background_prompts)
    model.background = lambda prompt: reply
    run(gofer, model, f"I took up the bassoon {asked} weeks ago")
    wait_for(lambda: len(model.background_prompts) > asked, "the background call")
    run(gofer, model, "What did I take up?", call("recall", query="bassoon"))
    assert f"the bassoon {asked} weeks ago" in model.prompts[-1].last_result
    assert gofer.api.get("/api/memory?q=planted").json()["items"] == []


def test_a_background_call_that_hangs_holds_up_no_turn(gofer, model):
    begun, released = threading.Event(), threading.Event()
    model.background = lambda prompt: (begun.set(), released.wait(), "{}")[-1]
    try:
        thread = run(gofer, model, "I have started keeping bees")
        assert begun.wait(120)
        assert thread.run("And what now?")["outcome"] == "done"
    finally:
        released.set()


def test_the_user_sees_corrects_seals_exports_and_forgets(gofer, model):
    thread, api = run(gofer, model, "My locker is number 4471."), gofer.api
    [item] = api.get("/api/memory", params={"q": "locker", "kind": "fact"}).json()["items"]
    assert (item["thread"], item["seq"]) == (thread.id, thread.all("said")[0]["seq"])
    address = f"/api/memory/{item['id']}"
    assert api.patch(address, json={"text": "My locker is number 5582.", "sealed": True}).json()["sealed"]
    run(gofer, model, "Which locker is mine?")
    assert "5582" not in model.prompts[-1]
    api.patch(address, json={"sealed": False})
    run(gofer, model, "Which locker is mine?")
    assert "5582" in model.prompts[-1]
    assert api.put(f"/api/threads/{thread.id}/seal", json={"sealed": True}).json() == {"sealed": True}
    [exported] = [each for each in json.loads(api.get("/api/memory/export").content)["items"] if "5582" in each["text"]]
    assert exported["thread_sealed"]
    assert [api.delete(address).status_code for _ in range(2)] == [204, 204]
    assert api.patch(address, json={"text": "again"}).status_code == 400
    assert api.get("/api/memory?kind=nonsense").status_code == 400
    assert (
        api.post("/api/memory", json={"kind": "entry", "name": "Shopping", "text": "milk"}).json()["name"] == "shopping"
    )


def test_a_reminder_fires_exactly_once_across_kills(tmp_path):
    with serving(tmp_path / "home") as gofer:
        due = datetime.now(UTC) + timedelta(seconds=2)
        gofer.thread("t").run(f"remind me at {due.isoformat(timespec='seconds')} to water the fern")
        gofer.kill()
        wait_for(lambda: datetime.now(UTC) > due)
        gofer.start()
        assert gofer.thread("t").until("reminder")["text"] == "water the fern"
        gofer.kill()
        gofer.start()
        thread = gofer.thread("t")
        thread.say("remind me in 0 seconds to feed the cat")
        thread.until("reminder", text="feed the cat")
        assert [event["text"] for event in thread.all("reminder")] == ["water the fern", "feed the cat"]


def test_a_scheduled_task_runs_as_a_turn_in_its_thread(gofer, model):
    task = call("remind", text="check the ferry times", at=datetime.now(UTC).isoformat(), run=True)
    model.script, thread = in_order(task, "Done."), gofer.thread()
    thread.say("Later, check the ferry times")
    assert thread.until("said", via="schedule")["text"] == "check the ferry times"
    thread.until("turn_ended")
