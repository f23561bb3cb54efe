"""What the end of a turn says of all that the turn did."""

import json
import threading

import pytest
from websockets.sync.client import connect
from websockets.sync.server import serve

from tests.support.gate import Gate
from tests.support.model import act, call
from tests.support.server import wait_for
from tests.support.stage import by_action, form, reads_marks, says

PAGES = {
    "date": form("Save", "/moved", Due="Friday"),
    "moved": "<p>✔ Flyttet.</p>",
    "label": form("Save", "/labelled", Label="red"),
    "labelled": "<p>✔ Mærket.</p>",
    "claim": form("Lodge", "/lodged"),
    "lodged": "<p>✔ Sag 4471 er oprettet.</p>",
    "late": form("Appeal", "/refused"),
    "refused": "<p>✘ Fristen er udløbet.</p>",
    "note": form("Declare", "/silent"),
    "silent": "<p>Forside.</p>",
    "wizard": form("Apply", "/review"),
    "review": f"<p>➜ Et trin tilbage.</p>{form('Lodge', '/lodged')}",
}
STEPS = {
    "date": [("fill", "Due", "Monday"), ("click", "Save")],
    "label": [("fill", "Label", "blue"), ("click", "Save")],
    "claim": [("click", "Lodge")],
    "late": [("click", "Appeal")],
    "note": [("click", "Declare")],
    "wizard": [("click", "Apply")],
}
JUDGE = {
    "stakes": by_action(Save="change", Lodge="final", Appeal="final", Declare="final", Apply="final"),
    "outcome": reads_marks,
}


def doing(site, *jobs):
    return [act(("goto", f"{site.url}/{job}"), *STEPS[job]) for job in jobs]


@pytest.mark.parametrize(
    ("jobs", "approve", "result", "lines", "changes"),
    [
        (
            ["date", "claim", "label"],
            True,
            "filed",
            [
                "Filed. The site said: ✔ Sag 4471 er oprettet.",
                "Changed: Due: Friday → Monday",
                "Changed: Label: red → blue",
            ],
            ["Changed: Due", "Filed: ", "Changed: Label"],
        ),
        (
            ["date", "claim"],
            False,
            "not_confirmed",
            ['Not confirmed: the last step ("Lodge") was not sent.', "Changed: Due: Friday → Monday"],
            ["Changed: Due"],
        ),
        (
            ["claim", "late", "date"],
            True,
            "not_confirmed",
            ["Not confirmed: the site turned it down. The site said: ✘ Fristen er udløbet.", "Filed: ", "Changed: Due"],
            ["Filed: ", "Changed: Due"],
        ),
        (
            ["claim", "note"],
            True,
            "not_confirmed",
            ["Not confirmed: ", "Filed: ", 'Sent, not confirmed: "Declare" was pressed'],
            ["Filed: ", "Sent, not confirmed"],
        ),
        (
            ["late", "note", "claim"],
            True,
            "filed",
            ["Filed.", 'Refused by the site: "Appeal" was pressed', 'Sent, not confirmed: "Declare" was pressed'],
            ["Sent, not confirmed", "Filed: "],
        ),
        (
            ["wizard"],
            True,
            "not_confirmed",
            ["Not confirmed: the site asks for a further step"],
            ["Sent as a step on the way"],
        ),
    ],
    ids=["changes and a final", "user refuses", "site refuses", "no sign", "filed at last", "further step"],
)
def test_the_closing_line_covers_the_whole_turn(stage, jobs, approve, result, lines, changes):
    stage.judge(**JUDGE)
    site = stage.site("", **PAGES)
    ended = stage.begin(site, then=doing(site, *jobs)).finish(approve)
    assert (ended["result"], ended["filed"]) == (result, result == "filed")
    assert starts(ended["text"].splitlines(), lines) == lines
    assert starts(ended["changes"], changes) == changes
    assert "may have gone through" not in ended["text"]


def starts(lines, expected):
    """`lines`, each cut to the length of the one that is expected."""
    return [line[: len(expected[at])] if at < len(expected) else line for at, line in enumerate(lines)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("jobs", "flags", "status", "writes"),
    [(["date"], [], 0, 1), (["date", "claim"], [], 1, 1), (["late", "date"], ["--yes"], 1, 2)],
    ids=["a change needs no flag", "a withheld final", "a refused final"],
)
def test_the_exit_status_of_run_follows_the_last_final_else_the_last_change(stage, jobs, flags, status, writes):
    stage.judge(**JUDGE)
    site = stage.site("", **PAGES)
    stage.script(*doing(site, *jobs))
    done = stage.gofer.command("run", f"Do it at {site.url}", *flags)
    assert (done.returncode, len(site.writes)) == (status, writes), done.stderr
    assert "Due: Friday → Monday" in done.stdout


def test_a_turn_that_is_stopped_lists_what_it_had_changed_and_the_next_turn_does_not(stage):
    stage.judge(**JUDGE)
    site = stage.site("", **PAGES)
    thread = stage.begin(site, then=doing(site, "date", "claim"))
    thread.card()
    thread.stop()
    ended = thread.until("turn_ended")
    assert (ended["outcome"], ended["filed"], len(site.writes)) == ("stopped", False, 1)
    assert starts(ended["changes"], ["Changed: Due: Friday → Monday"]) == ["Changed: Due: Friday → Monday"]
    later = thread.run("Thanks")
    assert (later["text"], later["changes"], later["result"]) == ("Nothing was submitted.", [], "nothing")


def test_an_autosave_after_the_last_step_is_told_whatever_the_judge_says(stage):
    stage.judge(stakes=by_action())
    page = """<label>Rent <input id=rent value=100></label><script>const bell = new EventSource('/bell')
        bell.onmessage = () => { bell.close(); fetch('/rent', {method: 'PATCH', body: rent.value}) }</script>"""
    bell, answer = Gate(), Gate("Done.")

    def ring(request):
        request.answer(Content_Type="text/event-stream")
        bell.hold()
        request.wfile.write(b"data: now\n\n")

    thread = stage.begin(site := stage.site(page, bell=ring), ("fill", "Rent", "900"), then=[answer])
    answer.reached()
    bell.open()
    wait_for(lambda: site.writes)
    answer.open()
    ended = thread.finish()
    assert (ended["result"], ended["filed"], ended["changes"]) == ("maybe_saved", None, [ended["text"]])
    assert ended["text"].startswith("The site may have saved this: Rent: 900 (sent to ")


@pytest.mark.parametrize(("level", "result"), [("none", "nothing"), (None, "maybe_saved")])
def test_what_a_page_sends_as_it_loads_is_told_unless_the_judge_finds_that_it_only_reads(stage, level, result):
    stage.judge(stakes=lambda prompt: {"level": level, "asked": False})
    site = stage.site("<script>fetch('/rows', {method: 'POST'}).then(() => document.body.append('Rows'))</script><p>A")
    thread = stage.begin(site, ("wait", "Rows"))
    assert (thread.finish()["result"], thread.cards, len(site.writes)) == (result, [], 1)


def test_a_message_over_a_socket_waits_for_its_card_and_is_told(stage):
    stage.judge(stakes=by_action(Enter="final"))
    got = []
    with serve(lambda peer: got.extend(peer), "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"127.0.0.1:{server.socket.getsockname()[1]}"
        site = stage.site(f"""<label>Message <input id=box></label><script>const chat = new WebSocket('ws://{host}')
            chat.onopen = () => document.body.append('Online')
            box.onkeydown = event => event.key == 'Enter' && chat.send(box.value)</script>""")
        steps = ("wait", "Online"), ("fill", "Message", "I give notice"), ("press", None, "Enter")
        thread = stage.begin(site, *steps, words=f"Use the chat of {host}")
        card = thread.card()
        assert (card["fields"], got) == ({"Message": "I give notice"}, [])
        thread.decide(card)
        ended = thread.finish()
        assert wait_for(lambda: got) == ["I give notice"]
        stage.gofer.api.delete(f"/api/threads/{thread.id}")
    assert ended["result"] == "not_confirmed"
    assert "I give notice" in ended["changes"][0]


def test_what_the_user_sends_by_hand_is_not_held_and_is_told_without_its_values(stage):
    field = "<input name=word style='position: fixed; inset: 0; width: 100%; height: 100%'>"
    site = stage.site(f"<form method=post action=/done>{field}<button>Pay now</button></form>")
    thread = stage.begin(site, then=[call("ask", question="Please pay", take_over=True)])
    thread.until("question")
    address = f"ws://127.0.0.1:{stage.gofer.port}/api/threads/{thread.id}/live"
    with connect(address, additional_headers=stage.gofer.headers, proxy=None, max_size=None) as live:
        live.recv()
        for gesture in (
            {"type": "tap", "x": 99, "y": 99},
            {"type": "text", "text": "zq8851"},
            {"type": "key", "key": "Enter"},
        ):
            live.send(json.dumps(gesture))
        assert wait_for(lambda: site.writes) == [("/done", "word=zq8851")]
    ended = thread.run("I have paid")
    assert (thread.cards, ended["result"]) == ([], "maybe_saved")
    assert ended["text"].endswith(f"sent to {site.url.removeprefix('http://')}, while you had the page.")
    assert "zq8851" not in json.dumps(thread.events) + "".join(stage.model.judging_prompts)


@pytest.mark.parametrize(
    ("answer", "told"), [("✔ Udgivet.", "Entered on the way"), ("Forside.", "Sent, not confirmed")]
)
def test_an_edit_that_stays_in_the_page_is_a_step_only_if_the_save_after_it_is_confirmed(stage, answer, told):
    editor = form("Save", Name="").replace("<form", "<form onsubmit='this.remove(); return false'")
    site = stage.site(editor + form("Deploy"), done=f"<p>{answer}</p>")
    stage.judge(stakes=by_action(Save="change", Deploy="change"), outcome=reads_marks)
    ended = stage.begin(site, ("fill", "Name", "Porch"), ("click", "Save"), ("click", "Deploy")).finish()
    assert ended["changes"][0].startswith(f"{told}: Name: Porch")
    assert ("not confirmed" in ended["text"].lower()) == (told != "Entered on the way")


@pytest.mark.parametrize(("button", "told"), [("Delete", "Entered on the way"), ("Pay", "Sent, not confirmed")])
def test_of_finals_that_stay_in_the_page_only_a_deletion_is_a_step_of_the_next(stage, button, told):
    editor = form(button).replace("<form", "<form onsubmit='this.remove(); return false'")
    site = stage.site(editor + form("Lodge"), done="<p>✔ Udgivet.</p>")
    stage.judge(**JUDGE | {"stakes": by_action(Delete="final", Pay="final", Lodge="final")})
    assert stage.begin(site, ("click", button), ("click", "Lodge")).finish()["changes"][0].startswith(told)


@pytest.mark.parametrize(
    ("button", "fields", "word"), [("Delete", {}, "Done"), ("Lodge", {"Case": "7"}, "Filed")], ids=["removal", "filing"]
)
def test_only_a_filing_is_called_filed(stage, button, fields, word):
    stage.judge(stakes=says("final", harm="destroys"), outcome=reads_marks)
    site = stage.site(form(button, **dict.fromkeys(fields, "")), done="<p>✔ Udført.</p>")
    steps = [("fill", *each) for each in fields.items()]
    ended = stage.begin(site, *steps, ("click", button)).finish()
    assert (ended["filed"], ended["text"]) == (True, f"{word}. The site said: ✔ Udført.")
    assert ended["changes"][0].startswith(f"{word}: ") and f'"{button}" was pressed' in ended["changes"][0]


def test_the_model_gets_the_status_of_a_refusal_and_the_user_gets_words(stage):
    stage.judge(**JUDGE)
    site = stage.site(form("Lodge"), done=lambda request: request.answer("<p>Nej.</p>", status=422))
    thread = stage.begin(site, ("click", "Lodge"))
    assert thread.finish()["text"] == "Not confirmed: the site turned it down. The site said: Nej."
    assert [(each["status"], each["why"]) for each in thread.all("receipt")] == [(422, "the site turned it down")]
    assert "HTTP 422" in thread.all("tool_result")[-1]["text"]
