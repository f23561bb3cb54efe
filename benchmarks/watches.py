"""What idle watches cost: python -m benchmarks.watches [WATCHES] [CHECKS] [TURNS]

The pages change only in a clock, a counter and an advert. Every watch is always due, so checks run back to back: far
more often than the default floor allows. A browsing turn of 20 rounds, with a model that answers at once, is timed
with the watches running and paused in turn.
"""

import itertools
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.footprint import footprint
from tests.support.model import act, call
from tests.support.sites import Site
from tests.support.stage import Stage, html, staged

_SITES, _ROUNDS = 10, 20


def product_page():
    views, rows = itertools.count(), "".join(f"<li><a href=/p{n}>Accessory {n}</a> £{n + 5}.00" for n in range(40))

    def answer(request):
        noise = f"<p>{time.strftime('%X')}<p>{(n := next(views))} views<aside>Offer {chr(65 + n % 26)}</aside>"
        html(f"<h1>Kettle</h1><p>£49.00<p>Sold out{noise}<ul>{rows}</ul>")(request)

    return answer


def timed_turn(stage: Stage, site: Site) -> float:
    stage.script(*(act(("goto", f"{site.url}/?page={n}"), ("fill", "Note", f"page {n}")) for n in range(_ROUNDS)))
    thread, started = stage.thread(), time.perf_counter()
    assert thread.run(f"Page through {site.url}")["outcome"] == "done"
    seconds = time.perf_counter() - started
    stage.gofer.api.delete(f"/api/threads/{thread.id}")
    return seconds


def main(watches: int = 100, checks: int = 1000, turns: int = 10) -> None:
    with tempfile.TemporaryDirectory() as folder, staged(Path(folder), watch_floor_s=0.5) as stage:
        api, sites = stage.gofer.api, [stage.site("", kettle=product_page()) for _ in range(_SITES)]
        stage.judge(holds=lambda prompt: {"met": False, "quote": "Sold out"})
        for first, site in enumerate(sites[:watches]):
            urls = [f"{site.url}/kettle?shop={number}" for number in range(first, watches, _SITES)]
            stage.script(*(call("watch", until="the kettle is in stock", url=url, every=0) for url in urls))
            stage.thread().run(f"Tell me when the kettle is in stock in any of the shops at {site.url}")
        listed = api.get("/api/watches").json()["watches"]
        assert len(listed) == watches

        def loads() -> int:
            return sum(path.startswith("/kettle") for site in sites for path in site.asked)

        def model_calls() -> int:
            return sum(map(len, (stage.model.prompts, stage.model.judging_prompts, stage.model.background_prompts)))

        def pause(paused: bool) -> None:
            for watch in listed:
                while not api.patch(f"/api/watches/{watch['id']}", json={"paused": paused}).is_success:
                    time.sleep(0.1)
            time.sleep(2)

        time.sleep(5)  # Memory is still learning from the last turns.
        first, calls, started = loads(), model_calls(), time.perf_counter()
        for done in range(0, checks + 1, max(checks // 5, 1)):
            while loads() - first < done:
                time.sleep(0.1)
            used = footprint(stage.gofer.process.pid)
            print(f"after {done} checks: server {used.server_mb:.0f} MB, browser {used.others_mb:.0f} MB")
        seconds, made = time.perf_counter() - started, model_calls() - calls
        print(f"{watches} watches, {loads() - first} checks in {seconds:.0f} s: {made} model calls")

        site, times = stage.site("<label>Note <input></label>"), {True: [], False: []}
        timed_turn(stage, site)
        for paused in [True, False] * turns:
            pause(paused)
            times[paused].append(timed_turn(stage, site))
        alone, beside = statistics.median(times[True]), statistics.median(times[False])
        print(f"a turn, median of {turns}: {alone:.2f} s alone, {beside:.2f} s beside them ({beside / alone - 1:+.0%})")
        print(f"load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
