"""Rounds that need not exist: opening the named site, finding the way on a known one, and saying "done"."""

import time

import pytest

from tests.support.model import act, call
from tests.support.stage import by_action, form, reads_marks

JUDGE = {"stakes": by_action(Save="change", Lodge="final"), "outcome": reads_marks}


def test_the_first_prompt_has_the_front_page_that_the_message_names(stage):
    site = stage.site("<h1>Harbour library</h1>" + form("Save", Name="Ana"), done="<p>✔ Gemt.</p>")
    stage.judge(**JUDGE)
    stage.script(act(("fill", "Name", "Rui"), ("click", "Save")))
    thread = stage.thread()
    assert thread.run(f"Change my name to Rui at {site.url}/.")["result"] == "changed"
    assert "Harbour library" in stage.model.prompts[0]
    assert [each["name"] for each in thread.all("tool_call")] == ["act"]
    assert site.writes == [("/done", "Name=Rui")]


def test_the_first_prompt_waits_for_an_application_to_start(stage):
    def menu(request):
        time.sleep(4)  # Longer than a step waits for a request.
        request.answer("<a href=/loans>Loans</a>")

    front = (
        "<p>Loading</p><script>fetch('/menu').then(async (r) => (document.body.innerHTML = await r.text()))</script>"
    )
    stage.script("There it is.")
    stage.thread().run(f"Look at {stage.site(front, menu=menu).url}")
    assert "[Loans]" in stage.model.prompts[0]


@pytest.mark.parametrize("rest", ["/unsubscribe", "/?confirm=1", "?a", "/#/delete"])
def test_an_address_with_more_to_it_is_not_opened_unasked(stage, rest):
    site = stage.site("<p>Front")
    stage.script("That is a link from a newsletter.")
    stage.thread().run(f"What is {site.url}{rest} about?")
    assert site.asked == []


def test_naming_the_site_again_leaves_a_half_filled_form_alone(stage):
    site = stage.site("<a href=/form>Form</a>", form=form("Save", Name=""))
    other = stage.site("<p>Other")
    thread = stage.begin(site, ("click", "Form"), ("fill", "Name", "Rui"))
    thread.finish()
    thread.run(f"It is the one at {site.url}")
    thread.run(f"I have an account at {other.url} too")
    assert site.asked.count("/form") == 1 and site.asked.count("/") == 1 and other.asked == []


def test_a_named_site_that_is_down_costs_the_turn_nothing(stage):
    site = stage.site(lambda request: request.answer("Closed for repairs", status=500))
    stage.script("The site is down.")
    assert stage.thread().run(f"Look at {site.url}")["outcome"] == "done"
    assert "HTTP 500" in stage.model.prompts[0]


PAGES = {
    "done": "<p>✔ Sag 4471 er oprettet.</p><a href=/review>Videre</a>",
    "refused": "<p>✘ Fristen er udløbet.</p>",
    "silent": "<p>Forside.</p>",
    "review": "<p>➜ Et trin tilbage.</p>",
}
LODGE = ("click", "Lodge")


@pytest.mark.parametrize(
    ("to", "steps", "approve", "shown"),
    [
        ("/done", [LODGE], True, True),
        ("/done", [LODGE, ("wait", "4471")], True, True),
        ("/done", [LODGE], False, False),
        ("/refused", [LODGE], True, False),
        ("/silent", [LODGE], True, False),
        ("/review", [LODGE], True, False),
        ("/done", [("fill", "Name", "Rui")], True, False),
        ("/done", [("click", "Dead"), LODGE], True, False),
        ("/done", [LODGE, ("click", "Videre")], True, False),
    ],
)
def test_a_batchs_answer_is_shown_only_if_the_record_bears_it_out(stage, to, steps, approve, shown):
    site = stage.site(form("Lodge", to, Name="Ana") + "<button>Dead</button>", **PAGES)
    stage.judge(**JUDGE)
    stage.script(act(*steps, answer="It is lodged."), "Said after a look.")
    thread = stage.thread()
    thread.run(f"Lodge it at {site.url}", approve)
    assert [each["text"] for each in thread.all("answer")] == ["It is lodged." if shown else "Said after a look."]
    assert len(stage.model.prompts) == (1 if shown else 2)
    assert "It is lodged." not in stage.model.prompts[-1]


MENU = "<nav><a href=/>Home</a> <a href=/permits>Permits</a></nav>"
PERMIT = """<form method=post action=/done><label>Number plate <input name=p></label>
    <label>Zone <select name=z><option>Old town<option>Harbour</select></label><button>Lodge</button></form>"""


def test_a_visited_site_is_known_in_another_thread_until_its_thread_is_deleted(stage):
    site = stage.site(
        MENU,
        permits=f"{MENU}<h1>Fee for residents</h1><a href=/new>New permit</a>",
        new=MENU + PERMIT,
        done=PAGES["done"],
    )
    stage.judge(**JUDGE)
    first = stage.begin(site, ("click", "Permits"), ("click", "New permit"), ("fill", "Number plate", "AB-12"), LODGE)
    first.finish()
    assert "Fee for residents" in stage.model.prompts[-1], "a page that the batch passed is kept"

    def known():
        stage.script("Which car?")
        thread = stage.thread()
        thread.run(f"Get a parking permit at {site.url}")
        stage.gofer.api.delete(f"/api/threads/{thread.id}")
        return stage.model.prompts[-1].partition("Pages of ")[2].partition("</memory>")[0]

    told = known()
    assert 'on / click "Permits" → /permits' in told
    assert 'on /permits click "New permit" → /new: asks Number plate; Zone (Old town|Harbour). has Lodge' in told
    assert "AB-12" not in told
    for sealed in (True, False):
        stage.gofer.api.put(f"/api/threads/{first.id}/seal", json={"sealed": sealed}).raise_for_status()
        assert (known() == "") == sealed
    stage.gofer.api.delete(f"/api/threads/{first.id}")
    assert known() == ""


@pytest.mark.parametrize(("verdict", "outcome"), [("more", "stuck"), ("done", "done"), (None, "done")])
def test_the_judge_tells_an_announcement_in_any_language(stage, verdict, outcome):
    stage.judge(**({"outcome": lambda _: {"verdict": verdict, "quote": ""}} if verdict else {}))
    stage.script(*["いまから予約を探します。"] * 6)
    thread = stage.thread()
    assert thread.run("予約を探して")["outcome"] == outcome
    assert bool(thread.all("answer")) == (outcome == "done")


def test_a_reply_after_a_tool_has_run_is_not_shown_to_the_judge(stage):
    stage.judge(outcome=lambda prompt: {"verdict": "more", "quote": ""})
    stage.script(call("recall", query="name"), "Es steht nichts im Gedächtnis.")
    assert stage.thread().run("Wie heiße ich?")["outcome"] == "done"
    assert stage.judged("outcome") == []
