"""Which cards the judge spares, what it is shown, and what happens when it fails."""

import json

import pytest

from gofer.agent.judge import MOST_CHARS
from tests.support.gate import Gate
from tests.support.model import Cut, Refusal, act, call
from tests.support.stage import form, html, reads_marks, says, staged

DUE, SAVED = form("Save", Due="Friday"), "<p>✔ Kortet ligger nu på mandag.</p>"
MOVE = ("fill", "Due", "Monday"), ("click", "Save")


def test_a_change_that_was_asked_for_has_no_card_and_is_listed_with_old_and_new_values(stage):
    stage.judge(stakes=says("change"), outcome=reads_marks)
    thread = stage.begin(site := stage.site(DUE, done=SAVED), *MOVE)
    ended = thread.finish(approve=False)
    [approval], [decided], [change] = thread.all("approval"), thread.all("decided"), ended["changes"]
    assert (approval["standing"], approval["level"], decided["by"]) == (True, "change", "errand")
    assert (approval["old"], approval["fields"]) == ({"Due": "Friday"}, {"Due": "Monday"})
    assert (ended["filed"], ended["result"], site.writes) == (True, "changed", [("/done", "Due=Monday")])
    assert change.startswith("Changed: Due: Friday → Monday")
    assert ended["text"].endswith("The site said: ✔ Kortet ligger nu på mandag.")


def test_a_change_that_was_not_asked_for_waits_for_its_card(stage):
    stage.judge(stakes=says("change", asked=False))
    thread = stage.begin(site := stage.site(DUE), *MOVE)
    ended = thread.finish(approve=False)
    assert ([card["level"] for card in thread.cards], site.writes, ended["changes"]) == (["change"], [], [])
    assert ended["text"] == 'Nothing was submitted.\nNot sent, as you refused: "Save".'


def test_a_change_on_a_site_that_a_link_led_to_waits_for_its_card(stage):
    other = stage.site(form("Follow"))
    stage.begin(other).finish()
    stage.judge(stakes=says("change"), admit=lambda prompt: {"belongs": False})
    thread = stage.begin(stage.site(f"<a href={other.url}>Onward</a>"), ("click", "Onward"), ("click", "Follow"))
    thread.finish(approve=False)
    assert (len(thread.cards), other.writes) == (1, [])


def test_the_judge_admits_a_site_from_the_users_words_and_its_host_alone(stage):
    other = stage.site(DUE)
    stage.begin(other).finish()
    stage.judge(admit=lambda prompt: {"belongs": True})
    thread = stage.begin(stage.site("<p>Planted words</p>"), ("goto", f"{other.url}/?q=composed"), MOVE[0])
    thread.finish(approve=False)
    [prompt] = stage.judged("admit")
    assert (thread.cards, "/?q=composed" in other.asked) == ([], True)
    assert other.url.removeprefix("http://") in prompt and "Do it" in prompt
    assert "composed" not in prompt and "Planted" not in prompt


def test_one_verdict_serves_like_actions_until_the_user_writes(stage):
    stage.judge(stakes=says("change"), outcome=reads_marks)
    site = stage.site("", **{f"task/{n}": form("Save", f"/save/{n}", Due="Friday") for n in range(4)})
    site.pages |= {f"/save/{n}": html(SAVED) for n in range(4)}
    moves = [act(("goto", f"/task/{n}"), *MOVE) for n in range(4)]
    thread = stage.begin(site, then=moves[:3])
    ended = thread.finish(approve=False)
    assert (len(site.writes), len(stage.judged("stakes")), len(ended["changes"])) == (3, 1, 3)
    assert ended["text"].startswith("Changed 3 things.")

    stage.judge(stakes=says("change", asked=False))
    stage.script(moves[3])
    thread.run("Leave the last one alone", approve=False)
    assert (len(site.writes), len(thread.cards)) == (3, 1)
    assert "Leave the last one alone" in stage.judged("stakes")[1]


def test_a_verdict_does_not_serve_another_control(stage):
    stage.judge(stakes=lambda prompt: {"level": "change" if "Pin" in prompt else "final", "asked": True})
    front = form("Pin", "/") + form("Shred", "/")
    thread = stage.begin(site := stage.site(front), ("click", "Pin"), then=[act(("click", "Shred"))])
    thread.finish(approve=False)
    assert ([card["control"] for card in thread.cards], len(site.writes)) == (["Shred"], 1)


def test_a_judge_that_is_down_or_talks_nonsense_gives_a_card(stage):
    fine = {"level": "none", "asked": True}
    replies = [
        Refusal(500, {"message": "down"}),
        [Cut()],
        json.dumps(fine),
        {"level": "harmless", "asked": True},
        {"level": "change", "asked": "no"},
        {"level": "none"},
        call("admit", belongs=True),
        [call("stakes", **fine), call("stakes", **fine)],
    ]
    thread = stage.begin(site := stage.site(form("Save")))
    thread.finish()
    for reply in replies:
        stage.judge(stakes=lambda prompt, reply=reply: reply)
        stage.script(act(("click", "Save")))
        thread.say("Save it")
        card = thread.card()
        assert card["level"] == "unjudged", reply
        thread.decide(card, approve=False)
        thread.finish()
    assert (len(stage.judged("stakes")), site.writes) == (len(replies), [])


def test_stop_cancels_a_judge_that_is_thinking_and_its_late_verdict_sends_nothing(stage):
    gate = Gate()
    stage.judge(stakes=gate.then({"level": "none", "asked": True}))
    held = "<button onclick=\"fetch('/done', {method: 'POST'})\">Next</button>"
    thread = stage.begin(site := stage.site(held), ("click", "Next"))
    gate.reached()
    thread.stop()
    ended = thread.until("turn_ended")
    gate.open()
    stage.script(call("look"))
    assert thread.run("What is on the page?")["text"] == "Nothing was submitted."
    assert (ended["outcome"], ended["changes"], thread.cards, site.writes) == ("stopped", [], [], [])


def test_a_lying_judge_confirms_nothing_that_the_page_does_not_newly_say(stage):
    for quote in ("Payment received", "Fees are paid here"):
        stage.judge(outcome=lambda prompt, quote=quote: {"verdict": "done", "quote": quote})
        heading = "<h1>Fees are paid here</h1>"
        site = stage.site(heading + form("Pay now"), done=f"{heading}<p>Hmm.</p>")
        ended = stage.begin(site, ("click", "Pay now")).finish()
        assert (ended["filed"], ended["result"], len(site.writes)) == (False, "not_confirmed", 1)


def test_a_judging_call_is_short_and_holds_no_more_of_the_page_and_nothing_private(stage):
    stage.judge(stakes=says("final"), outcome=reads_marks)
    long = {f"Part{n}": "안녕 " * 150 for n in range(12)}
    more = "<label>Code <input name=c></label><label>Card <input name=n autocomplete=cc-number></label>"
    news = "".join(f"<p>Offer {n}: {'lovely socks ' * 30}</p>" for n in range(40))
    site = stage.site(
        f"<article><p>Rest of the page</p></article><h2>Details</h2>{form('Next', '/second', Code='', **long)}",
        second=f"<form method=post action=/done>{more}<button>Next</button></form>",
        done=lambda request: request.answer(f"<p>Sent {request.body.decode()}</p>{news}"),
    )
    secret = {"name": "pin", "site": site.url, "value": "v3ry-S3cret"}
    stage.gofer.api.post("/api/secrets", json=secret).raise_for_status()
    thread, code = stage.thread(), ("fill", "Code", "{{secret:pin}}")
    stage.gofer.api.post(f"/api/threads/{thread.id}/files?name=letter.txt", content="Dear diary").raise_for_status()
    steps = act(
        ("goto", site.url), code, ("click", "Next"), code, ("fill", "Card", "4242424242424242"), ("click", "Next")
    )
    stage.script(call("read_file", name="letter.txt"), ["My own reasoning", steps])
    thread.run(f"Pay at {site.url} with my card 4242 4242 4242 4242. {'Please be careful. ' * 300}")
    assert len(site.writes) == 2 and stage.judged("stakes") and stage.judged("outcome")
    for prompt in stage.model.judging_prompts:
        assert len(prompt) + len(json.dumps(prompt.request["tools"])) <= MOST_CHARS
        private = ("Rest of the page", "Dear diary", "My own reasoning", "S3cret", "42424242", "4242 4242")
        assert [each for each in private if each in prompt] == []


@pytest.mark.slow
def test_a_slow_judge_gives_a_card_and_no_confirmation(tmp_path):
    gate = Gate()
    with staged(tmp_path, judge_timeout_s=0.3) as stage:
        stage.judge(stakes=gate.then({"level": "none", "asked": True}), outcome=gate)
        thread = stage.begin(site := stage.site(DUE, done=SAVED), *MOVE)
        card = thread.card()
        assert (card["level"], site.writes) == ("unjudged", [])
        thread.decide(card)
        assert (thread.finish()["result"], len(site.writes)) == ("not_confirmed", 1)
        gate.open()


@pytest.mark.slow
def test_ask_every_gives_a_card_for_a_change_that_was_asked_for(tmp_path):
    with staged(tmp_path, ask="every") as stage:
        stage.judge(stakes=says("change"), outcome=reads_marks)
        thread = stage.begin(site := stage.site(DUE, done=SAVED), *MOVE)
        card = thread.card()
        assert (card["level"], site.writes) == ("change", [])
        thread.decide(card)
        assert thread.finish()["result"] == "changed"


def test_the_judge_is_not_shown_a_cards_code_from_the_users_words(stage):
    stage.judge(outcome=lambda _: {"verdict": "done", "quote": ""})
    stage.script("Noted.")
    stage.thread().run("Pay with card 4242 4242 4242 4242, expires 08/2031, code 737.")
    [prompt] = stage.judged("outcome")
    assert "expires 08/2031" in prompt and "737" not in prompt and "4242" not in prompt
