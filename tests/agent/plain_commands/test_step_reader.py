import re
import socket
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.agent.llm.types import Call
from gofer.agent.plain_commands.grammar import parse, split
from gofer.browser_tools.step import Step
from tests.support.sites import serving_site
from tests.support.stage import html

SETTINGS = {"pinned": False}
NOW = datetime(2027, 1, 4, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("Go to https://a.example/x;id=1?q=2", [Step(do="goto", value="https://a.example/x;id=1?q=2")]),
        ("click A;fill B with c=d", [Step(do="click", target="A"), Step(do="fill", target="B", value="c=d")]),
        ("1. click Log in\r\n2. press Enter;", [Step(do="click", target="Log in"), Step(do="press", value="Enter")]),
        ("fill Note with tea with O'Neil's milk", [Step(do="fill", target="Note", value="tea with O'Neil's milk")]),
        ("fill “Pay with” with “a; b”", [Step(do="fill", target="Pay with", value="a; b")]),
        ('fill Note with ""', [Step(do="fill", target="Note", value="")]),
        ("upload my ticket.pdf to Files", [Step(do="upload", target="Files", value="my ticket.pdf")]),
        ("download; go back", [Step(do="download"), Step(do="back")]),
        ("search mail for from:ana 東京", [Call("mail_search", {"query": "from:ana 東京"})]),
        ("remind me to call in 2 days", [Call("remind", {"text": "call", "at": "2027-01-06T09:00:00+00:00"})]),
        (
            'schedule "go to a.example; look" weekly from 2027-01-11 08:00',
            [
                Call(
                    "remind",
                    {"text": "go to a.example; look", "at": "2027-01-11 08:00", "repeat": "weekly", "run": True},
                )
            ],
        ),
        ("add oat milk to my shopping list", [Call("list", {"name": "shopping", "add": ["oat milk"]})]),
        (
            'run routine claim with Flight=XA1, Note="a, b"',
            [Call("routine", {"name": "claim", "values": {"Flight": "XA1", "Note": "a, b"}, "reuse": True})],
        ),
        (
            r'run routine m4 with Note="\"Late\"; again, \\ ", "Yes, I do"=true, Size=5" disk, Path="C:\new"',
            [
                Call(
                    "routine",
                    {
                        "name": "m4",
                        "values": {
                            "Note": '"Late"; again, \\ ',
                            "Yes, I do": "true",
                            "Size": '5" disk',
                            "Path": "C:\\new",
                        },
                        "reuse": True,
                    },
                )
            ],
        ),
        ("undo forget", [Call("forget", {"what": "", "undo": True})]),
        ("find my booking and file the claim", [None]),
        ("open my mail", [None]),
        ("read the second mail part 2", [Call("mail_read", {"id": "second", "part": "2"})]),
        ("reply to this mail, saying Yes", [Call("mail_send", {"reply_to": "this", "text": "Yes"})]),
        ("read the mail", [Call("read_file", {"name": "the mail"})]),
    ],
)
def test_commands_are_read_as_people_type_them(text, commands):
    assert [parse(command, NOW) for command in split(text)] == commands


@settings(derandomize=True, max_examples=200, deadline=None)
@given(*[st.lists(st.sampled_from([*"ab;=' 東\\_.", " with "]), max_size=8).map("".join)] * 2)
def test_anything_in_quotes_arrives_as_written(target, value):
    [command, _] = split(f'fill "{target}" with "{value}"; click OK')
    assert parse(command, NOW) == Step(do="fill", target=target, value=value)


def test_plain_commands_file_a_form_with_no_model(rig):
    thread = rig.script()
    ended = thread.run(f"go to {rig.site.url}/form; fill Part with left pedal\nclick Place order; look for received")
    assert (ended["outcome"], ended["filed"], rig.site.orders) == ("done", True, [{"part": "left pedal"}])
    assert [call["name"] for call in thread.all("tool_call")] == ["act", "look"]
    assert not rig.model.prompts


def test_anything_else_needs_a_model_and_nothing_of_it_runs(rig):
    thread = rig.script()
    assert thread.run(f"go to {rig.site.url}/form; order something nice")["outcome"] == "failed"
    assert "gofer setup" in thread.all("answer")[0]["text"]
    assert not rig.site.visits


def test_a_failed_step_fails_the_turn_and_stops_the_rest(rig):
    ended = rig.script().run(f"go to {rig.site.url}/form; fill Colour with red; click Place order")
    assert (ended["outcome"], rig.site.orders) == ("failed", [])
    assert "Colour" in ended["text"]


def test_continue_after_stop_goes_on_from_the_step_that_was_cut(rig):
    thread = rig.script()
    thread.say(f"go to {rig.site.url}/form; fill Part with bell; click Place order")
    thread.until("approval")
    thread.stop()
    thread.until("turn_ended")
    assert thread.run("Continue")["filed"]
    assert (rig.site.orders, rig.site.visits.count("/form")) == ([{"part": "bell"}], 1)
    thread.run("continue")
    assert thread.all("answer")[-1]["text"] == "There is nothing to continue."


def test_a_hint_that_needs_a_model_and_a_refusal_are_answered_in_the_users_terms(rig):
    thread = rig.script()
    thread.say(f"go to {rig.site.url}/form; fill Part with horn; click Place order")
    thread.until("approval")
    thread.run("a nicer one, please")
    assert thread.all("answer")[-1]["text"].endswith('Say "continue" to go on without it.')
    thread.run("continue", approve=False)
    assert thread.all("answer")[-1]["text"] == "You refused, so it was not sent."


def test_a_correction_runs_before_the_commit_is_asked_again(rig):
    thread = rig.script()
    thread.say(f"go to {rig.site.url}/form; fill Part with chain; click Place order")
    thread.until("approval")
    thread.say("fill Note with oiled")
    assert thread.finish()["filed"]
    assert rig.site.orders == [{"part": "chain", "note": "oiled"}]


@pytest.mark.slow
def test_after_a_kill_the_form_is_filled_again_before_it_is_sent(rig):
    thread = rig.script()
    thread.say(f"go to {rig.site.url}/form; fill Part with spoke; fill Note with two; click Place order")
    old = thread.until("approval")
    rig.gofer.kill()
    rig.gofer.start()
    assert rig.gofer.thread(thread.id, after=old["seq"]).finish()["filed"]
    assert rig.site.orders == [{"part": "spoke", "note": "two"}]


def test_a_step_on_a_page_that_did_not_load_names_the_cause(rig):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        thread = rig.script()
        thread.run(f"go to http://127.0.0.1:{deaf.getsockname()[1]}/form")
        assert "cannot be reached" in thread.run("fill Part with rim")["text"]


def test_a_person_chooses_by_position_and_a_script_by_id(rig):
    thread = rig.script()

    def answer(text):
        thread.run(text)
        return thread.all("answer")[-1]["text"]

    def listed(text):
        return re.findall(r"^(\d)\. .*: pill (\w+)$", answer(text), re.MULTILINE)

    words = ["one", "two", "six", "ten"]
    answer("; ".join(f"remind me to pill {word} at 209{n}-01-01" for n, word in enumerate(words)))
    assert sorted(word for _, word in listed("forget pill")) == sorted(words)
    assert listed("show reminders") == [("1", "one"), ("2", "two"), ("3", "six"), ("4", "ten")]
    last = re.findall(r"^\[(m\d+)\]", thread.all("tool_result")[-1]["text"], re.MULTILINE)[-1]
    for wrong in ("forget 5", "forget 0", "run routine 1", "read mail 1", "stop watching 1"):
        assert "The last list in this thread has no" in answer(wrong)
    # The numbers are those that were shown, also once an entry has gone.
    assert listed(f"forget the first; cancel reminder #2; forget {last}; show reminders") == [("1", "six")]
    assert "pill ten" in answer("undo forget")

    answer(f"watch {rig.site.url}/form until Sold; watch {rig.site.url}/form until Sold out")
    both = answer("show reminders; show watches")
    assert re.search(r"^4\. watching .*“Sold out”", both, re.MULTILINE), both
    assert answer("stop watching 4").endswith("“Sold out”.")
    assert not re.search(r"\bm\d+\b|\bid\b", "\n".join(each["text"] for each in thread.all("answer")))


def test_a_person_chooses_a_control_by_position_and_reads_no_refs_or_steps(rig):
    rows = "".join(f"<li>{name} <button onclick='document.title=`{name}`'>Edit</button>" for name in ("Taxi", "Train"))
    thread = rig.script()

    def answer(text):
        thread.run(text)
        return thread.all("answer")[-1]["text"]

    with serving_site() as site:
        site.pages = {"/": html(f"<ul>{rows}</ul><input oninput='document.title=value'><p>[@1] is text")}
        assert "[button Edit]" in (page := answer(f"go to {site.url}; look")) and "[text number 1]" in page
        assert answer("fill number 1 with Bus").endswith("The page is now: Bus")
        assert '\n2. "Edit" in "Train"\nSay it again' in answer("click Edit")
        assert "no control with the number 3" in answer("click the third")
        assert answer("click the second").endswith("The page is now: Train")
        assert 'is called "the second". The nearest: "' in answer("click the second")
    answer(f"go to {rig.site.url}/form; fill Part with crank; click Place order")
    assert answer("show routines; run routine 1 with Part=stem").startswith("Ran 3 steps.")
    told = "\n".join(each["text"] for each in thread.all("answer"))
    assert not re.search(r"(?<!\\\[)@\d|\bref\b|\[\[|\d\. (goto|fill|click)", told), told
