"""Frames that come late, twice or ahead of others."""

import pytest

from tests.support.gate import Gate
from tests.support.rig import rigged


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with rigged(tmp_path_factory.mktemp("inbox")) as running:
        yield running


def post(rig, thread, **frame):
    return rig.gofer.api.post(f"/api/threads/{thread.id}/frames", json=frame)


def test_a_decision_that_is_ahead_of_its_senders_message_is_refused(rig):
    thread = rig.script(rig.order("ahead"), "Done.")
    first = thread.say("order it")
    decision = {"type": "decide", "approval": thread.card()["id"], "approve": True, "once": "d"}
    assert "has not arrived" in post(rig, thread, **decision, after_message="unsent").json()["error"]
    assert [post(rig, thread, **decision, after_message=first).status_code for _ in range(2)] == [200, 200]
    assert post(rig, thread, **decision | {"approve": False}).json()["error"] == "That was already approved."
    thread.until("turn_ended")
    assert len(rig.site.orders) == 1


def test_a_late_copy_of_a_stop_or_of_a_withdrawn_message_does_nothing(rig):
    thread = rig.script(slow := Gate("Done."))
    post(rig, thread, type="withdraw", message="taken", once="w")
    post(rig, thread, type="stop", once="s")
    assert post(rig, thread, type="say", id="taken", text="never").status_code == 400
    thread.say("go")
    slow.reached()
    post(rig, thread, type="stop", once="s")
    post(rig, thread, type="stop", once="old", waited_s=3600)
    slow.open()
    assert thread.until("turn_ended")["outcome"] == "done"
    assert [said["text"] for said in thread.all("said")] == ["go"]


def test_a_deleted_thread_is_begun_anew_only_by_a_client_that_does_not_say_what_it_knows(rig):
    thread = rig.script("Done.")
    thread.say("hello", id="first")
    known = thread.until("turn_ended")
    rig.gofer.api.delete(f"/api/threads/{thread.id}")
    for id, knows in [("second", {"seq": known["seq"], "at": known["at"]}), ("first", {"seq": 0})]:
        assert post(rig, thread, type="say", id=id, text="hello", knows=knows).status_code == 410
    assert post(rig, thread, type="say", id="first", text="hello").status_code == 200


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize(("path", "size"), [("/api/pair", 5000), ("/api/threads/t/frames", 2_100_000)])
def test_a_body_past_its_limit_is_refused(rig, path, size, stated):
    reply = rig.gofer.api.post(path, content=b" " * size if stated else iter([b" " * size]))
    assert reply.status_code == 413 and "too long" in reply.json()["error"]


def test_a_body_of_no_stated_length_arrives(rig):
    reply = rig.gofer.api.post("/api/threads/t/frames", content=iter([b'{"type":', b'"ping"}']))
    assert reply.json() == {"type": "pong"}


@pytest.mark.parametrize(
    ("method", "path", "body", "error"),
    [
        ("PATCH", "/api/threads/t", {"title": " "}, "The title cannot be empty."),
        ("PATCH", "/api/threads/t", {}, "The title is missing."),
        ("PATCH", "/api/devices/d", {"name": "x" * 61}, "The name can have 60 characters at most."),
        ("GET", "/api/threads/t/events?limit=x", None, "The limit must be a whole number."),
        ("GET", "/api/threads/a b", None, "The thread is not written in a form that Gofer takes."),
    ],
)
def test_a_wrong_request_is_refused_in_plain_words(rig, method, path, body, error):
    assert rig.gofer.api.request(method, path, json=body).json()["error"] == error


def test_threads_are_found_without_accents_list_their_ending_and_export_under_their_title(rig):
    thread = rig.script("Done.")
    thread.run("<b>Café</b> in Łódź")
    for words in ("cafe", "CAFÉ lodz"):
        assert [hit["id"] for hit in rig.gofer.api.get("/api/search", params={"q": words}).json()] == [thread.id]
    listed = next(each for each in rig.gofer.api.get("/api/threads").json() if each["id"] == thread.id)
    assert (listed["outcome"], listed["result"]) == ("done", "nothing")
    export = rig.gofer.api.get(f"/api/threads/{thread.id}/export")
    assert "<b>" not in export.text and "Caf%C3%A9" in export.headers["content-disposition"]


def test_deleting_tells_of_a_commit_in_flight_and_its_repeat_is_warned_of(rig):
    thread = rig.script(rig.order("in flight"), rig.order("in flight"), "Done.")
    answer = rig.site.gate("/order")
    thread.say("order it")
    thread.decide(thread.card())
    answer.reached()
    assert "may have gone through" in rig.gofer.api.get(f"/api/threads/{thread.id}").json()["doubt"]
    rig.gofer.api.delete(f"/api/threads/{thread.id}")
    answer.open()
    assert "may have gone through" in thread.until("deleted")["text"]
    (again := rig.gofer.thread()).say("order it")
    assert "outcome is unknown" in again.card()["warning"]
    again.stop()


def test_a_large_file_is_streamed_back_whole_or_in_ranges(rig):
    data = b"%PDF-" + bytes(range(256)) * 8192
    rig.gofer.api.post("/api/threads/streamed/files?name=scan.pdf", content=data)
    [document] = rig.gofer.api.get("/api/documents").json()
    for path in ("/api/threads/streamed/files/scan.pdf", f"/api/documents/{document['id']}/file"):
        whole = rig.gofer.api.get(path)
        assert (whole.content, whole.headers["content-type"]) == (data, "application/pdf")
        assert rig.gofer.api.get(path, headers={"Range": "bytes=1-3"}).content == b"PDF"
