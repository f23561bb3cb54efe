"""What imported logins cost a round and its prompt: python -m benchmarks.vault [LOGINS]

Two servers take turns, one with an empty vault, so that the machine's load falls on both alike.
"""

import itertools
import secrets
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.model import act
from tests.support.rig import Rig, rigged

ROUNDS, TURNS = 15, 4


def main() -> None:
    logins = int(sys.argv[1]) if sys.argv[1:] else 2000
    rows = [f"Site {at},https://site{at}.example,user{at},{secrets.token_urlsafe(12)}" for at in range(logins)]
    with tempfile.TemporaryDirectory() as folder, rigged(Path(folder, "a")) as empty, rigged(Path(folder, "b")) as full:
        started = time.perf_counter()
        imported = full.gofer.api.post("/api/secrets/import", content="\n".join(["name,url,username,password", *rows]))
        print(f"imported {imported.json()['passwords']} logins in {time.perf_counter() - started:.2f} s")
        times: list[list[float]] = [[], []]
        for _ in range(TURNS):
            for rig, each in zip((empty, full), times, strict=True):
                each += round_times(rig)
        for count, rig, each in zip((0, logins), (empty, full), times, strict=True):
            size = len(rig.model.prompts[-1])
            print(f"{count} logins: a round takes {statistics.median(each):.1f} ms, its prompt has {size} characters")


def round_times(rig: Rig) -> list[float]:
    """From one request reaching the model to the next, with a click and the reading of a page between them."""
    arrivals: list[float] = []

    def script(prompt):
        arrivals.append(time.perf_counter() * 1000)
        if len(arrivals) == 1:
            return rig.goto("/page/1")
        return act(("click", "Next")) if len(arrivals) <= ROUNDS else "Done."

    thread = rig.script(script)
    thread.run("page through to the end")
    rig.gofer.api.delete(f"/api/threads/{thread.id}")
    return [later - earlier for earlier, later in itertools.pairwise(arrivals[1:])]


if __name__ == "__main__":
    main()
