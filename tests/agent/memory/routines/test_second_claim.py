"""Routines in a real browser. The scripted model keeps no state: it takes every value from its prompt."""

import json
import re
import sys
from datetime import datetime, timedelta

import httpx2
import pytest

from gofer.fixtures import Story
from tests.support import server
from tests.support.model import ScriptedModel, act, call
from tests.support.server import serving

pytestmark = pytest.mark.slow

LEG = r"Lark Air (LK\d+), Lisbon to Oslo, (\d+ \w+ \d{4}), ([A-Za-z ]*(?:Economy|Business))"


def return_flight(prompt):
    if "Set (" in prompt.last_result:
        return "It is too early; I will remind you."
    if not (leg := re.search(LEG, prompt)):
        return call("read_file", name=re.search(r'"E-ticket": "(.+?)"', prompt)[1])
    flown = datetime.fromisoformat(f"{datetime.strptime(leg[2] + ' Z', '%d %B %Y %z'):%Y-%m-%d}")
    if wait := re.search(r"Claims open (\d+) days after", prompt.last_result):
        return call(
            "remind", text=f"Claim the miles for {leg[1]}", at=f"{flown + timedelta(days=int(wait[1])):%Y-%m-%d}"
        )
    name, last = re.search(r'routine "(.+?)".*values: (\{.*\})', prompt).groups()
    values = json.loads(last) | {"Flight number": leg[1], "Flight date": f"{flown:%Y-%m-%d}", "Cabin": leg[3]}
    return call("routine", name=name, values=values)


def first_flight(prompt):
    """Does the typed steps as a model would."""
    if prompt.last_result:
        return "Filed."
    steps = []
    for verb, rest in re.findall(r"^(go to|fill|click|press|download|upload) (.+?)(?:</user>)?$", prompt, re.MULTILINE):
        parts = {"fill": rest.split(" with "), "upload": rest.split(" to ")[::-1], "press": [None, rest]}.get(
            verb, [rest]
        )
        steps.append((verb.replace(" ", ""), *parts))
    return act(*steps)


def clock_at(moment):
    """The `gofer` command, with the clock that reminders go by set to `moment`."""
    return [
        sys.executable,
        "-c",
        "import datetime, runpy, gofer.agent.memory.reminders.schedule as schedule;"
        f"schedule.wall_clock = lambda: datetime.datetime.fromisoformat({moment!r});"
        "runpy.run_module('gofer.server', run_name='__main__')",
    ]


def test_the_second_leg_is_refused_by_the_14_day_rule_and_a_reminder_fires_on_the_right_day(tmp_path, monkeypatch):
    leg = Story().booking.legs[1]
    with ScriptedModel(first_flight) as model, serving(tmp_path / "home", model, demo=True) as gofer:
        gofer.api.put("/api/me", json={"zone": "Asia/Seoul"}).raise_for_status()
        offer = gofer.api.get("/api/me").json()["offer"]
        first = gofer.thread()
        assert first.run(f"Claim the missing miles for my flight to Lisbon:\n{offer}\n")["text"].startswith("Filed.")
        assert [card["control"] for card in first.cards] == ["Submit claim"]

        model.script, second = return_flight, gofer.thread("second")
        model.prompts.clear()
        assert second.run("Now the same for my return flight")["filed"] is False
        assert [event["name"] for event in second.all("tool_call")] == ["read_file", "routine", "remind"]
        assert "Username = ana" in model.prompts[0]
        assert not any(Story.password in prompt for prompt in [*model.prompts, *model.background_prompts])
        assert [card["fields"]["Flight number"] for card in second.cards] == [leg.flight]
        assert (
            len(httpx2.get(re.search(r"http://[^/]+", offer)[0] + "/filed.json", trust_env=False).json()["claims"]) == 1
        )
        [reminder] = gofer.api.get("/api/memory?kind=reminder").json()["items"]
        assert (reminder["due"], reminder["past"]) == (f"{leg.claimable_from}T00:00:00.000+00:00", False)

        gofer.end()
        monkeypatch.setattr(server, "GOFER", clock_at(f"{leg.claimable_from}T09:00+09:00"))
        gofer.start()
        assert gofer.thread("second").until("reminder")["text"] == f"Claim the miles for {leg.flight}"
    assert "Traceback" not in gofer.output, gofer.output
