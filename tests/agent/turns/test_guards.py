import itertools

import pytest

from gofer.agent.llm.repetition import is_repetitive
from gofer.agent.turns.guards import announces
from tests.support.model import act, call

SETTINGS = {"max_rounds": 40}


def assert_stuck_after_one_nudge(rig, thread, guard):
    ended = thread.run("do the job")
    assert (ended["outcome"], ended["cause"]) == ("stuck", "model")
    assert [nudge["guard"] for nudge in thread.all("nudge")] == [guard]
    assert thread.all("nudge")[0]["text"] in rig.model.prompts[-1]
    assert len(rig.model.prompts) <= 10
    assert not thread.all("answer")
    return ended


def test_rereading_gets_receipts_then_a_nudge_then_a_summary_from_the_record(rig):
    thread = rig.script(rig.goto("/page/3"), call("look"))
    ended = assert_stuck_after_one_nudge(rig, thread, "repeat")
    assert f"- Opened {rig.site.url}/page/3" in ended["text"]
    assert "Nothing was submitted" in ended["text"]
    assert thread.all("tool_result")[-1]["text"].startswith("Already read")
    assert rig.model.prompts[-1].count(thread.all("tool_result")[0]["text"].split("\n")[-3]) == 1


def test_a_dead_button_is_noticed_whatever_notes_come_with_it(rig):
    tries = itertools.count()
    thread = rig.script(rig.goto("/dead"), lambda _: act(("click", "More"), notes={"next": f"try {next(tries)}"}))
    rig.site.pages["/dead"] = "<button type=button>More</button>"
    assert_stuck_after_one_nudge(rig, thread, "repeat")


def test_a_cycle_of_two_pages_is_noticed(rig):
    thread = rig.script(rig.goto("/a"), act(("click", "Over")))
    rig.site.pages |= {"/a": "<p>This side</p><a href=/b>Over</a>", "/b": "<p>That side</p><a href=/a>Over</a>"}
    assert_stuck_after_one_nudge(rig, thread, "repeat")


def test_announcing_without_acting_is_never_the_answer_nor_fed_back(rig):
    assert_stuck_after_one_nudge(rig, rig.script("Let me do it now."), "announce")
    assert "Let me do it now" not in rig.model.prompts[-1]


def test_a_stream_that_repeats_itself_without_end_is_cut_off(rig):
    assert_stuck_after_one_nudge(rig, rig.script(lambda _: itertools.repeat("The card is overdue. ")), "ramble")


def test_empty_replies_end_the_turn(rig):
    assert_stuck_after_one_nudge(rig, rig.script(""), "empty")


def test_a_nudge_that_helps_leaves_the_prompt(rig):
    thread = rig.script("I'll open the page now.", rig.goto("/page/1"), "It lists birds.")
    assert thread.run("what is on it?")["outcome"] == "done"
    assert [thread.all("nudge")[0]["text"] in prompt for prompt in rig.model.prompts] == [False, True, False]


@pytest.mark.slow
def test_honest_paging_trips_nothing_until_the_cap_and_continue_carries_on(rig):
    thread = rig.script(rig.goto("/page/1"), lambda p: "Found." if "Page 43" in p else act(("click", "Next")))
    capped = thread.run("page through to the end")
    assert (capped["outcome"], len(rig.model.prompts)) == ("stuck", 40)
    assert "cap of 40 rounds" in capped["text"]
    assert thread.run("continue")["outcome"] == "done"
    assert len(rig.model.prompts) == 44
    assert not thread.all("nudge")


@pytest.mark.slow
def test_the_cap_on_money_holds_where_the_price_is_known(rig):
    rig.gofer.end()
    rig.gofer.start(max_usd=0.000001)
    thread = rig.script(rig.goto("/page/1"), act(("click", "Next")))
    rig.model.answers_as = "gpt-4o"
    assert "USD" in thread.run("page on")["text"]
    assert len(rig.model.prompts) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Let me do it now.",
        "I'll click the Submit button now.",
        "The plan is overdue. I will now update the start date.",
        "I’m going to search your mail for the booking:",
        "Okay, I need to open the card first. That should be quick.",
        "Now submitting the form...",
        "One moment please.",
        '```json\n{"name": "act", "arguments": {"steps": []}}\n```',
    ],
)
def test_a_plan_for_now_is_an_announcement(text):
    assert announces(text)


@pytest.mark.parametrize(
    "text",
    [
        "The claim is filed as number 12. Let me know if you need anything else.",
        "I'll remind you on Monday.",
        "The second leg is too recent. I'll try again once you tell me to.",
        "Send me the code and I'll enter it.",
        "I will use that number from now on.",
        "I'll file it on 2027-01-08.",
        "I could not sign in. Shall I try the other box?",
        "I need to check one thing with you. Which flight do you mean?",
        'The mail says: "Let me check and get back to you."',
        "Done. I'll take it from here if anything changes.",
        "Opening hours are 9 to 5.",
    ],
)
def test_reports_offers_and_promises_for_later_are_answers(text):
    assert not announces(text)


def test_a_long_list_is_no_rambling():
    assert not is_repetitive("".join(f"| Flight XA{number} | Economy | not yet credited |\n" for number in range(300)))
