"""Kills the real server as a watch fires: python -m benchmarks.watch_kills [KILLS] [SEED]

Each kill comes a random time (8 ms on average) after the page is loaded, the judge answers, the news is stored or the
task is. Beside each watch stands another that is never met, and all of those must still be there at the end.
"""

import random
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from tests.support.model import call
from tests.support.server import PATIENCE_S, wait_for
from tests.support.stage import Stage, html, staged

_MOMENTS = ("load", "verdict", "verdict", "verdict", "reminder", "said")


def killed_while_firing(stage: Stage, rng: random.Random) -> str:
    """Returns the last event that was stored before the kill."""
    site, gofer, moment, reached = stage.site("Sold out"), stage.gofer, rng.choice(_MOMENTS), threading.Event()

    def judge(prompt):
        if (met := "Ready to ship" in prompt) and moment == "verdict":
            reached.set()
        return {"met": met, "quote": "Ready to ship" * met}

    def in_stock(request):
        html("Ready to ship")(request)
        if moment == "load":
            reached.set()

    stage.judge(holds=judge)
    quiet = call("watch", until="it is ready", url=f"{site.url}/other", every=86400)
    stage.script([quiet, call("watch", until="it is ready", url=site.url, every=0, then="Say hello")])
    (thread := gofer.thread()).run(f"Tell me when it is ready at {site.url}, then say hello")
    site.pages["/"] = in_stock
    assert thread.until(moment) if moment in ("reminder", "said") else reached.wait(PATIENCE_S)
    time.sleep(rng.expovariate(1 / 0.008))
    gofer.kill()
    killed_at = time.strftime("%FT%T", time.gmtime(now := time.time())) + f"{now % 1:.3f}"[1:]
    gofer.start()

    def standing():
        return [
            each["every"] for each in gofer.api.get("/api/watches").json()["watches"] if each["thread"] == thread.id
        ]

    again = gofer.thread(thread.id)
    again.until("said", via="schedule")
    again.until("turn_ended")
    wait_for(lambda: standing() == [86400], "only the other watch to stand")
    events = gofer.api.get(f"/api/threads/{thread.id}/events").json()
    told = [each["type"] for each in events if each["type"] == "reminder" or each.get("via") == "schedule"]
    assert told == ["reminder", "said"], told
    site.shutdown()
    return [each["type"] for each in events if each["at"] < killed_at][-1]


def main(kills: int = 100, seed: int = 1) -> None:
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder, staged(Path(folder), watch_floor_s=0.2) as stage:
        stored = Counter(killed_while_firing(stage, rng) for _ in range(kills))
        assert len(stage.gofer.api.get("/api/watches").json()["watches"]) == kills
    print(f"{kills} kills, seed {seed}: no watch lost, and each told and its task started once")
    print(f"last event stored before the kill: {dict(stored)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
