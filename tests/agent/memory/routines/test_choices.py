"""Routines in a real browser, on a form with choices, a file and two parts at one address."""

import json
import re

import pytest

from tests.support.http import LocalServer, QuietHandler
from tests.support.model import ScriptedModel, act, call, in_order
from tests.support.server import serving, wait_for

pytestmark = pytest.mark.slow

FORM = """<title>Licence</title><h1>Licence</h1><form onsubmit="return false">
<div id=one><label>Name <input name=who></label> <label>Postcode <input name=post></label>
<fieldset><legend>Record</legend><label><input type=radio name=record value=yes> I have a criminal record</label>
<label><input type=radio name=record value=no> I have none</label></fieldset>
<label>Zone <select name=zone><option>North<option>South</select></label> <label>Flat <input name=flat></label>
<label><input type=checkbox name=badge> I have a badge</label>
<fieldset><legend>Fuel</legend><label><input type=radio name=fuel value=p checked> Petrol</label>
<label><input type=radio name=fuel value=e> Electric</label></fieldset>
<label><input type=checkbox name=news> Send me news</label> <button type=button>Help</button> <p id=why role=alert></p>
<button type=button onclick="form.post.value[4] ? show(true) : why.textContent = 'Too short'">Onward</button></div>
<div id=two hidden><input type=hidden name=term>
<button type=button onclick="form.term.value = 6; chosen.textContent = 'Short'">Half a year</button>
<button type=button onclick="form.term.value = 12; chosen.textContent = 'Long'">A whole year</button> <p id=chosen></p>
<label>Proof <input type=file name=proof></label> <label>NOTE <input name=more></label>
<button type=button onclick="send(form)">Submit application</button></div></form><script>
const show = (second) => { one.hidden = second; two.hidden = !second }
async function send(form) {
  const values = Object.fromEntries(new FormData(form))
  await fetch('/apply', {method: 'POST', body: JSON.stringify({...values, proof: await values.proof.text()})})
  document.body.textContent = 'Thank you. Your application was received.'
}</script>"""
FIRST = [
    ("fill", "Name", "Ana"),
    ("fill", "Zone", "South"),
    ("fill", "Postcode", "EX1"),
    ("click", "Help"),
    ("click", "I have none"),
    ("click", "I have a criminal record"),
    ("click", "Send me news"),
    ("click", "Onward"),
    ("fill", "Postcode", "EX1 2AB"),
    ("click", "Onward"),
    ("click", "A whole year"),
    ("upload", "Proof", "ana.txt"),
    ("fill", "Note", "None"),
    ("click", "Submit application"),
]
TOM = {"Name": "Tom", "Postcode": "YO1 7HH", "Record": "I have none", "Send me news": False, "Choice": "Half a year"}


class Council(QuietHandler):
    def do_GET(self):
        self.reply(FORM.replace("NOTE", self.server.label))

    def do_POST(self):
        self.server.filed.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.reply("ok")

    def reply(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body.encode())


def test_a_form_is_filed_again_with_other_answers_and_mended_when_it_changes(tmp_path):
    def errand(name, words, *replies):
        model.script = in_order(*replies, "Done.")
        gofer.api.post(f"/api/threads/{name}/files?name={name}.txt", content=f"Proof of {name}").raise_for_status()
        thread = gofer.thread(name)
        assert thread.run(words)["filed"], [each["text"] for each in thread.all("tool_result")]
        [routine] = wait_for(lambda: [each for each in routines() if each["thread"] == name])
        return thread, routine

    def routines():
        return gofer.api.get("/api/memory?kind=routine").json()["items"]

    with LocalServer(Council) as site, ScriptedModel(None) as model, serving(tmp_path / "home", model) as gofer:
        site.label, site.filed = "Note", []
        _, first = errand("ana", f"Apply for a licence at {site.url}", act(*FIRST))
        assert [move["step"]["target"] or move["step"]["value"] for move in first["data"]["moves"]] == [
            site.url, "Name", "Zone", "Postcode", "I have a criminal record", "Send me news", "Onward", "A whole year",
            "Proof", "Note", "Submit application",
        ]  # fmt: skip
        assert first["fields"] == {
            "Name": "Ana", "Postcode": "EX1 2AB", "Record": "I have a criminal record", "Send me news": "true",
            "Choice": "A whole year", "Proof": "ana.txt", "Note": "None", "Zone": "South",
        }  # fmt: skip
        assert first["options"]["Zone"] == ["North", "South"]
        assert first["untouched"] == {"Flat": [], "I have a badge": ["true", "false"], "Fuel": ["Petrol", "Electric"]}

        model.prompts.clear()
        name, note = f"m{first['id']}", 'He said "yes", twice'
        more = {"flat": "2b", "I have a badge": True, "Fuel": "Electric"}
        partly = call("routine", name=name, values={"Name": "Tom"})
        wholly = call("routine", name=name, values=TOM | more | {"Note": note}, reuse=True)
        thread, second = errand("tom", f"The same licence for Tom, at {site.url}", partly, wholly)
        assert "Record: I have a criminal record | I have none" in model.prompts[0]
        assert re.match(r"Nothing was done.*Record \(last: I have a crim", thread.all("tool_result")[0]["text"])
        wanted = {"who": "Tom", "post": "YO1 7HH", "record": "no", "term": "6", "proof": "Proof of tom", "more": note}
        assert "Fuel (Petrol | Electric)" in model.prompts[0]
        wanted |= {"zone": "South", "flat": "", "fuel": "p"}
        assert site.filed[1:] == [wanted | {"flat": "2b", "badge": "on", "fuel": "e"}]
        assert (second["id"], list(second["fields"])) == (first["id"], list(first["fields"]))

        site.label, again = "Anything else", call("routine", name=name, values={"Name": "Eve"}, reuse=True)
        mending = act(("fill", "Anything else", "No"), ("click", "Submit application"))
        thread, third = errand("eve", f"And for Eve, at {site.url}", again, mending)
        assert '(9) fill "Note"' in thread.all("tool_result")[0]["text"]
        assert site.filed[2:] == [wanted | {"who": "Eve", "proof": "Proof of eve", "more": "No"}]
        assert [each["id"] for each in routines()] == [first["id"]]
        assert (third["fields"]["Record"], third["fields"]["Anything else"]) == ("I have none", "No")

        errand("kim", f"And for Kim, at {site.url}", call("routine", name=name, values={"Name": "Kim"}, reuse=True))
        assert site.filed[3:] == [wanted | {"who": "Kim", "proof": "Proof of kim", "more": "No"}]
    assert "Traceback" not in gofer.output, gofer.output
