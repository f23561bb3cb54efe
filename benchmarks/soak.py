"""Kills parts of Gofer at random moments of form-filing turns: python -m benchmarks.soak [KILLS] [SEED]

The kills go in turn to the server, Chromium and Playwright's process. Each comes a random time (40 ms on average)
after a random event of the turn. As root, the home lies on a small disk that is filled at a quarter of the kills, and
once more, with no kill, after every fifth.

The model sends the form again until its prompt shows it as confirmed or refused. The user approves every card that
does not warn of a repeat. So only Gofer stands between a kill and a second order. After each round the record and
the closing lines are checked against what the site got.
"""

import os
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import nullcontext, suppress
from functools import partial
from itertools import count
from pathlib import Path
from unittest.mock import patch

import psutil

from tests.support import server
from tests.support.counter import Counter as Shop
from tests.support.disks import Disk, can_mount, small_disk
from tests.support.model import ScriptedModel, in_order
from tests.support.rig import Rig
from tests.support.server import PATIENCE_S, Client, serving, wait_for

_EVENTS_OF_A_TURN = 20
_VICTIMS = ("server", "Chromium", "Playwright")
_MOST_TRIES = 6
_KEPT_EVERY = 20
_SILENT_S = 0.2
_FULL_S = 3
_TRACEBACK = re.compile(r"^Traceback.*\n(?: .*\n)+.*", re.MULTILINE)


def main(kills: int = 1000, seed: int = 1) -> None:
    if sys.platform == "linux":  # Nothing is timed here, and imports are most of what a start costs.
        server.forked_command = server.GOFER
    rng, outcomes, struck, killed_after, kept = random.Random(seed), Counter(), Counter(), Counter(), {}
    with (
        tempfile.TemporaryDirectory() as folder,
        small_disk(Path(folder, "home"), 64) if can_mount() else nullcontext() as disk,
        Shop() as site,
        ScriptedModel(None) as model,
        patch.dict(os.environ, NODE_COMPILE_CACHE=f"{folder}/node"),
        serving(Path(folder, "home"), model, allow_hosts=site.url, quiet_s=0.05) as gofer,
    ):
        rig = Rig(gofer, model, site)
        for number, (victim, fills) in enumerate(rounds(rng, kills, bool(disk))):
            part, thread = f"part-{number}", rig.gofer.thread()
            if victim in _VICTIMS[1:] and not process_of(rig, victim):
                rig.model.script = in_order(rig.goto("/form"), "Open.")
                (opener := rig.gofer.thread()).run("open the form")
                opener.socket.close()
                rig.gofer.api.delete(f"/api/threads/{opener.id}")
            rig.model.script = partial(clerk, rig, part, count(1))
            errand(thread, part, events=rng.randrange(_EVENTS_OF_A_TURN))
            time.sleep(rng.expovariate(1 / 0.04))
            killed_after[thread.events[-1]["type"] if thread.events else "nothing"] += 1
            strike(rig, thread, victim, disk if fills else None)
            struck[" with ".join(filter(None, [victim, fills and "a full disk"]))] += 1
            try:
                outcome, events = verified(rig, thread, part)
            except AssertionError:
                print(f"round {number}: {victim=}, {fills=}", *events_of(rig, thread.id), sep="\n", file=sys.stderr)
                raise
            outcomes[outcome] += 1
            if number % _KEPT_EVERY:
                rig.gofer.api.delete(f"/api/threads/{thread.id}").raise_for_status()
            else:
                kept[thread.id] = events
            rig.model.prompts.clear()
            print(f"round {number + 1}", end="\r", file=sys.stderr)
        for thread_id, events in kept.items():
            assert events_of(rig, thread_id)[: len(events)] == events, f"{thread_id} was changed by a later kill"
        twice = [part for part, times in Counter(order["part"] for order in rig.site.orders).items() if times > 1]
        assert not twice, f"{twice} reached the site again after their round"
        logged = Counter(line.partition(" ERROR ")[2][:90] for line in gofer.output.splitlines() if " ERROR " in line)
        print(*dict.fromkeys(_TRACEBACK.findall(gofer.output)), sep="\n", file=sys.stderr)
    print(f"{kills} kills, seed {seed}: nothing acknowledged lost, nothing filed twice, no false closing line")
    print(f"struck: {dict(struck)}{'' if disk else '; no disk was filled, which needs root'}")
    print(f"outcomes: {dict(outcomes)}\nlast event seen before the strike: {dict(killed_after)}")
    print(f"errors in the server's log: {dict(logged)}")


def rounds(rng: random.Random, kills: int, has_disk: bool):
    """The victim, and whether the disk fills."""
    for number in range(kills):
        yield _VICTIMS[number % len(_VICTIMS)], has_disk and rng.random() < 0.25
        if has_disk and number % 5 == 4:
            yield None, True


def clerk(rig: Rig, part: str, tries: count, prompt: str):
    is_over = ": confirmed." in prompt or "the user refused" in prompt or next(tries) > _MOST_TRIES
    return "Sent." if is_over else rig.order(part)


def answer(thread: Client, frame: dict) -> None:
    if frame["type"] == "approval" and not frame["standing"]:
        thread.decide(frame, "already sent" not in (frame["warning"] or ""))


def errand(thread: Client, part: str, events: int) -> None:
    """Play the user until so many events have come."""
    thread.say(f"order {part} please", id="command")
    while len(thread.events) < events and not thread.all("turn_ended"):
        answer(thread, frame := thread.next())
        if frame["type"] == "sending":
            thread.say("no hurry", id="hint")


def process_of(rig: Rig, victim: str) -> psutil.Process | None:
    """Among the server's own."""
    for process in psutil.Process(rig.gofer.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            words = " ".join(process.cmdline())
            is_browser = "--remote-debugging" in words and "--type=" not in words
            if is_browser if victim == "Chromium" else "run-driver" in words:
                return process
    return None


def has_killed(rig: Rig, victim: str) -> bool:
    with suppress(psutil.NoSuchProcess):
        if process := process_of(rig, victim):
            process.kill()
            return True
    return False


def strike(rig: Rig, thread: Client, victim: str | None, disk: Disk | None) -> None:
    if disk:
        disk.fill(disk.path / "gofer.db")
    if victim == "server":
        rig.gofer.kill()
        rig.gofer.start()
    elif victim:
        # The one that an earlier kill left behind may have just gone, and the next not yet come.
        wait_for(lambda: has_killed(rig, victim), f"a {victim} to kill")
    if disk:
        if victim != "server":
            see_out(rig, thread, _FULL_S)
        disk.empty()


def see_out(rig: Rig, thread: Client, seconds: float) -> bool:
    """Play the user until no turn is open. False if one still is."""
    deadline, thread.patience_s = time.monotonic() + seconds, _SILENT_S
    while time.monotonic() < deadline:
        try:
            answer(thread, thread.next())
        except TimeoutError:
            if thread.id not in rig.gofer.api.get("/api/status").json()["turns"]:
                return True
    return False


def events_of(rig: Rig, thread: str) -> list[dict]:
    return rig.gofer.api.get(f"/api/threads/{thread}/events", params={"limit": 1000}).json()


def verified(rig: Rig, before: Client, part: str) -> tuple[str, list[dict]]:
    """Reconnect and send again as a phone would, ask to go on, and check the record against the site."""
    thread, texts = rig.gofer.thread(before.id), {"command": f"order {part} please", "hint": "no hurry", "on": "go on"}
    for id, text in texts.items():
        frame = {"type": "say", "id": id, "text": text}
        rig.gofer.api.post(f"/api/threads/{thread.id}/frames", json=frame).raise_for_status()
        assert id == "command" or see_out(rig, thread, PATIENCE_S), f"{part}: the turn never ended"
    for client in (before, thread):
        client.socket.close()
    events = thread.events = events_of(rig, thread.id)
    assert [(each["type"], each["at"]) for each in events[: len(before.events)]] == [
        (each["type"], each["at"]) for each in before.events
    ], f"{part}: an event was lost"
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert [said["id"] for said in thread.all("said")] == list(texts), f"{part}: a message was lost or doubled"
    filed = sum(order["part"] == part for order in rig.site.orders)
    assert filed <= 1, f"{part} was filed twice"
    return checked_closing(thread, part, bool(filed)), events


def checked_closing(thread: Client, part: str, filed: bool) -> str:
    undone = {receipt["approval"] for receipt in thread.all("receipt") if receipt["undone"]}
    turns = {sending["turn"] for sending in thread.all("sending") if sending["approval"] not in undone}
    endings = thread.all("turn_ended")
    called_filed = any(ended["filed"] or ended["result"] == "filed" for ended in endings)
    assert filed or not called_filed, f"{part} was called filed, and the site does not have it"
    assert turns or not filed, f"{part} reached the site, and the record says that nothing did"
    assert turns, f"{part} was never sent, though nothing stood in the way"
    for ended in endings:
        if ended["turn"] in turns:
            is_told = ended["result"] in ("filed", "not_confirmed") and "Nothing was submitted" not in ended["text"]
            assert is_told, f"{part}: a turn that sent it does not say so: {ended}"
    if any(receipt["confirmed"] for receipt in thread.all("receipt")):
        assert filed, f"{part} has a receipt, and the site does not have it"
        return "filed once"
    return f"not confirmed, {'had' if filed else 'had not'} reached the site"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
