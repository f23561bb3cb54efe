"""1,000 turns in a row on one server and one browser: python -m benchmarks.longevity [TURNS [PICTURES]]

Every turn loads a page. Of each ten, one files a form, one downloads a file and one is stopped; nine are in one thread
that keeps its tab throughout, and one is in a new thread, whose tab closes once it has been idle for IDLE_S.
With PICTURES, each plain page asks for that many, as heavy sites do.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.footprint import Footprint, footprint
from tests.support.gate import Gate
from tests.support.model import act, in_order
from tests.support.rig import Rig, rigged
from tests.support.server import Client, wait_for

IDLE_S = 10


def turn(rig: Rig, lasting: Client, number: int, pictures: int) -> None:
    gate, kind, page = Gate(), number % 10, rig.goto(f"/page/{number}")
    rig.site.pages = {"/files": f"<a href=/{number}.txt>Note</a>", f"/{number}.txt": f"Note {number}"}
    if pictures:
        rig.site.pages[f"/page/{number}"] = "".join(f"<img src=/picture/{number}/{at}>" for at in range(pictures))
    calls = {
        1: [rig.order(f"part {number}")],
        2: [act(("goto", f"{rig.site.url}/files"), ("download", "Note"))],
        3: [page, gate.then("Late.")],
    }
    rig.model.script = in_order(*calls.get(kind, [page]), f"Errand {number} is done.")
    thread = lasting if kind else rig.gofer.thread()
    thread.say(f"do errand {number}")
    if kind == 3:
        gate.reached()
        thread.stop()
    ended = thread.finish()
    assert ended["outcome"] == ("stopped" if kind == 3 else "done"), ended
    assert all(result["ok"] for result in thread.all("tool_result")), thread.all("tool_result")
    gate.open()
    model = rig.model
    for kept in (thread.events, thread.frames, model.prompts, model.background_prompts, model.judging_prompts):
        kept.clear()
    if not kind:
        thread.socket.close()


def at_rest(rig: Rig, lasting: Client) -> Footprint:
    """With only the lasting thread's tab left, which an open turn keeps from closing."""
    gate = Gate()
    rig.model.script = gate.then("Rested.")
    lasting.say("wait a moment")
    gate.reached()
    wait_for(lambda: rig.gofer.api.get("/api/status").json()["browser"]["tabs"] == 1)
    time.sleep(2)
    found = footprint(rig.gofer.process.pid)
    gate.open()
    lasting.finish()
    return found


def main(turns: int = 1000, pictures: int = 0) -> None:
    with tempfile.TemporaryDirectory() as folder, rigged(Path(folder), embedding_model=None, idle_s=IDLE_S) as rig:
        lasting, samples = rig.gofer.thread(), []
        print("turns  server MB  browser MB  server's files  browser's files  processes  database MB")
        for number in range(1, turns + 1):
            turn(rig, lasting, number, pictures)
            if number % (turns // 10) == 0:
                samples.append(now := at_rest(rig, lasting))
                stored = (rig.gofer.home / "gofer.db").stat().st_size / 1e6
                print(
                    f"{number:5}  {now.server_mb:9.0f}  {now.others_mb:10.0f}  {now.server_files:14}  "
                    f"{now.other_files:15}  {now.processes:9}  {stored:11.1f}",
                    flush=True,
                )
        wait_for(lambda: not rig.gofer.api.get("/api/status").json()["browser"]["tabs"])
        time.sleep(2 * IDLE_S)
        print(f"once the last tab has closed: {footprint(rig.gofer.process.pid)}")
    ratios = (f"{name} {getattr(samples[-1], name) / value:.2f}" for name, value in vars(samples[1]).items())
    print(f"the last sample over the second: {', '.join(ratios)}; load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
