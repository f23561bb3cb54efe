"""Kills the real server at random moments of form-filing turns: python -m benchmarks.soak [KILLS] [SEED]

The user approves every card, warning or not, and the model sends the form again whenever its prompt does not show it
as sent. So only Gofer stands between a kill and a second order. Each kill comes a random time (40 ms on average)
after a random event of the turn.
"""

import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support.rig import Rig, rigged
from tests.support.server import Client

_EVENTS_OF_A_TURN = 20


def main(kills: int = 200, seed: int = 1) -> None:
    rng, outcomes, killed_after = random.Random(seed), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder, rigged(Path(folder), quiet_s=0.05) as rig:
        rig.model.script = lambda prompt: clerk(rig, prompt)
        for number in range(kills):
            part, thread = f"part-{number}", rig.gofer.thread()
            errand(thread, part, events=rng.randrange(_EVENTS_OF_A_TURN))
            time.sleep(rng.expovariate(1 / 0.04))
            rig.gofer.kill()
            rig.gofer.start()
            killed_after[thread.events[-1]["type"] if thread.events else "nothing"] += 1
            outcomes[verified(rig, thread, part)] += 1
            print(f"{number + 1} kills", end="\r", file=sys.stderr)
    print(f"{kills} kills, seed {seed}: nothing lost, nothing filed twice")
    print(f"outcomes: {dict(outcomes)}\nlast event seen before the kill: {dict(killed_after)}")


def clerk(rig: Rig, prompt: str):
    return "Sent." if "</sent>" in prompt else rig.order(re.search(r"order (\S+) please", prompt)[1])


def errand(thread: Client, part: str, events: int) -> None:
    """Play the user until so many events have come."""
    thread.say(f"order {part} please", id="command")
    while len(thread.events) < events and not thread.all("turn_ended"):
        frame = thread.next()
        if frame["type"] == "approval":
            thread.decide(frame)
        elif frame["type"] == "sending":
            thread.say("no hurry", id="hint")


def verified(rig: Rig, before: Client, part: str) -> str:
    """Reconnect and send again as a phone would, see the turn out, and check the record against the site."""
    thread = rig.gofer.thread(before.id)
    thread.say(f"order {part} please", id="command")
    thread.say("no hurry", id="hint")
    while not (len(thread.all("heard")) == 2 and thread.events[-1]["type"] == "turn_ended"):
        if (frame := thread.next())["type"] == "approval":
            thread.decide(frame)
    assert thread.events[: len(before.events)] == before.events, f"{part}: an event was lost"
    assert [event["seq"] for event in thread.events] == list(range(1, len(thread.events) + 1))
    assert [said["id"] for said in thread.all("said")] == ["command", "hint"]
    filed = sum(order["part"] == part for order in rig.site.orders)
    interrupted = any(ended["outcome"] == "interrupted" for ended in thread.all("turn_ended"))
    assert filed <= 1, f"{part} was filed twice"
    assert filed or interrupted, f"{part} was neither filed nor reported as interrupted"
    assert interrupted or thread.all("receipt")[-1]["confirmed"]
    return f"interrupted, {'had' if filed else 'had not'} reached the site" if interrupted else "filed once"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
