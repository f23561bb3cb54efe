"""What memory keeps of a commit, through the real server and browser."""

from tests.support.model import act, call
from tests.support.server import wait_for
from tests.support.stage import form, reads_marks, says


def kept(stage, kind, site):
    items = stage.gofer.api.get("/api/memory", params={"kind": kind}).json()["items"]
    return [item for item in items if item["site"] == site.url.removeprefix("http://")]


def test_only_a_refusal_leaves_a_lesson(stage):
    stage.judge(stakes=says("final"), outcome=reads_marks)
    answers = {
        "refused": "<p>✘ Fristen er udløbet.</p>",
        "question": f"<p>➜ Er du sikker?</p>{form('Ja')}",
        "silent": "<p>Forside.</p>",
        "broken": lambda request: request.answer("<p>Something broke.</p>", 500),
        "done": "<p>✔ Sagen er oprettet.</p>",
    }
    site = stage.site("", **answers, **{f"to/{name}": form("Lodge", f"/{name}", Note="") for name in answers})
    tries = [act(("goto", f"/to/{name}"), ("fill", "Note", f"a {name} one"), ("click", "Lodge")) for name in answers]
    assert stage.begin(site, then=tries).finish()["filed"]
    wait_for(lambda: kept(stage, "routine", site))
    [lesson] = kept(stage, "lesson", site)
    assert lesson["text"].endswith("Fristen er udløbet.")
    log = wait_for(lambda: stage.model.background_prompts)[0]
    assert [line for line in log.splitlines() if line.startswith("site's reply")] == [
        "site's reply (refused): ✘ Fristen er udløbet.",
        "site's reply (confirmed): ✔ Sagen er oprettet.",
    ]


def test_a_routine_keeps_the_parts_of_a_form_that_the_site_did_not_confirm_and_is_replayed_with_one_card(stage):
    stage.judge(stakes=says("change"), outcome=reads_marks)
    site = stage.site(
        form("Next", "/second", Ticket=""),
        second=f"<p>➜ Trin to.</p>{form('Next', '/third', Seat='')}",
        third=f"<h1>Sidste side</h1>{form('Send')}",
        done="<p>✔ Sagen er oprettet.</p>",
    )
    steps = ("fill", "Ticket", "1001"), ("click", "Next"), ("fill", "Seat", "14C"), ("click", "Next"), ("click", "Send")
    assert stage.begin(site, *steps).finish()["filed"]
    [routine] = wait_for(lambda: kept(stage, "routine", site))

    stage.script(call("routine", name=routine["name"], values={"Ticket": "2002", "Seat": "3A"}))
    thread = stage.thread()
    assert thread.run(f"The same for ticket 2002 at {site.url}")["filed"]
    assert [card["fields"] for card in thread.cards] == [{"Ticket": "2002", "Seat": "3A"}]
    assert site.writes[3:] == [("/second", "Ticket=2002"), ("/third", "Seat=3A"), ("/done", "")]


def test_a_routine_made_from_each_runs_for_other_rows(stage):
    stage.judge(stakes=says("change"), outcome=reads_marks)
    rows = "".join(f"<tr><td>{name}<td><a href=/edit?{name}>Edit</a>" for name in ("Fuel", "Toll", "Camp"))
    table = f"<table><tr><th>Bill<th>Action{rows}</table>"
    site = stage.site(table, edit=form("Save", Payer=""), done=f"<p>✔ Gemt.</p>{table}")
    body = ("click", "Edit in {row}"), ("fill", "Payer", "Rui"), ("click", "Save")
    stage.begin(site, ("each", None, "Fuel; Toll"), *body).finish()
    [routine] = wait_for(lambda: kept(stage, "routine", site))
    assert routine["fields"] == {"Rows": "Fuel; Toll", "Payer": "Rui"}

    stage.script(call("routine", name=routine["name"], values={"Rows": "Camp", "Payer": "Ana"}))
    stage.thread().run(f"Ana paid for the camp, at {site.url}")
    assert site.writes[2:] == [("/done", "Payer=Ana")]
    assert [each for each in site.asked if each.startswith("/edit")][2:] == ["/edit?Camp"]
