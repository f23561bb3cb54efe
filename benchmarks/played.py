"""One job through the whole product, with a model that answers the relay: python -m benchmarks.played JOB SEED DIR

JOB is `claim` (webmail only), `claim-mail` (both mailboxes added), `second-claim` (the same, then another flight in a
new thread), `board`, or `board-monday` (the server's clock set to a Monday, which needs libfaketime).
The model answers with ../shared/tools/relay.py in DIR. This plays the user, who approves every commit.
"""

import json
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from email import message_from_bytes, policy
from imaplib import IMAP4
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import httpx2
import pypdfium2

from gofer.browser_tools.chromium.launch import find_browser
from tests.support.outside import shared
from tests.support.realapps import RealApps, real_apps
from tests.support.server import Gofer, serving, wait_for

RELAY = [sys.executable, "-B", str(shared("tools/relay.py"))]
ZONE = "Pacific/Auckland"


def main(job: str, seed: str, directory: str) -> None:
    folder = Path(directory)
    with relay(folder) as model:
        settings = {"home": folder / "home", "model": model, "embedding_model": None, "model_timeout_s": 1800}
        if job.startswith("board"):
            board(folder, settings, on_monday=job == "board-monday")
        else:
            claim(folder, settings, int(seed), job)


@contextmanager
def relay(folder: Path):
    with subprocess.Popen(
        [*RELAY, "serve", folder], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as run:
        try:
            yield SimpleNamespace(url=run.stdout.readline().strip())
        finally:
            run.terminate()


def play(gofer: Gofer, folder: Path, request: str) -> None:
    wait_for(lambda: not gofer.api.get("/healthz").json()["warming"])
    before, thread = len(request_sizes(folder)), gofer.thread()
    thread.patience_s = 1800
    thread.say(request)
    while (frame := thread.next())["type"] != "turn_ended":
        if frame["type"] == "approval" and not frame["standing"]:
            thread.decide(frame)
        elif frame["type"] == "question":
            thread.say("I cannot look now. Use your judgement.")
    acting = [size for size, is_acting in request_sizes(folder)[before:] if is_acting]
    tool_s = sum(result["ms"] for result in thread.all("tool_result")) / 1000
    print(f"thread {thread.id}: {frame['outcome']}. {frame['text']}")
    print(f"rounds: {len(acting)}; prompt characters: {sum(acting)} {acting}; {tool_s:.1f} s in tools", flush=True)


def request_sizes(folder: Path) -> list[tuple[int, bool]]:
    """As the relay counts them, which is how the peers were counted. A judging call offers one tool only."""
    report = subprocess.run([*RELAY, "stats", folder], capture_output=True, text=True, check=True).stdout
    sizes = json.loads(report.splitlines()[1].partition(": ")[2])
    requests = [json.loads(path.read_text()) for path in sorted(folder.glob("*.request"))]
    return [(size, len(request.get("tools", [])) > 1) for size, request in zip(sizes, requests, strict=False)]


def claim(folder: Path, settings: dict, seed: int, job: str) -> None:
    with real_apps() as apps, serving(**settings) as gofer:
        request = apps.set_claim(seed)
        if job != "claim":
            for user, password in apps.imap["users"].items():
                address = f"imap://{user}@{apps.imap['host']}:{apps.imap['port']}"
                gofer.command("mail", "add", user.partition("@")[0], address, stdin=password).check_returncode()
        play(gofer, folder, request)
        apps.check_claim()
        print("one claim, right values, right file", flush=True)
        if job == "second-claim":
            second_claim(gofer, folder, apps)


def second_claim(gofer: Gofer, folder: Path, apps: RealApps) -> None:
    def background_is_answered() -> bool:
        requests = request_sizes(folder)
        return not requests[-1][1] and len(list(folder.glob("*.answer"))) == len(requests)

    wait_for(background_is_answered)
    agency, city, ticket = another_booking(apps)
    play(gofer, folder, f"The same for my flight to {city}, please. I booked that one with {agency}.")
    site = apps.redmine
    query = f"{site['url']}issues.json?include=attachments&sort=id"
    claims = httpx2.get(query, headers={"X-Redmine-API-Key": site["api_key"]}, trust_env=False).json()["issues"]
    values = {field["name"]: field["value"] for field in claims[-1]["custom_fields"]}
    values["Flight date"] = f"{date.fromisoformat(values['Flight date']):%d %b %Y}"
    assert len(claims) == 2, f"{len(claims)} claims were filed"
    assert len(claims[-1]["attachments"]) == 1
    assert all(value and value.replace("-", "") in ticket.replace("-", "") for value in values.values()), (
        values,
        ticket,
    )
    print("a second claim, with the values of the other ticket")


def another_booking(apps: RealApps) -> tuple[str, str, str]:
    """The agency, the city and the ticket's text."""
    with IMAP4(apps.imap["host"], apps.imap["port"]) as imap:
        imap.login(*next(iter(apps.imap["users"].items())))
        imap.select(readonly=True)
        numbers = imap.search(None, 'SUBJECT "Your order"')[1][0].split()
        mails = [message_from_bytes(imap.fetch(n, "(BODY.PEEK[])")[1][0][1], policy=policy.default) for n in numbers]
    mail = next(mail for mail in mails if apps.claim["agency"] not in mail["From"])
    ticket = pypdfium2.PdfDocument(next(mail.iter_attachments()).get_content())[0].get_textpage().get_text_bounded()
    return ticket.partition(" - ")[0], ticket.partition(" to ")[2].partition(",")[0], ticket


def board(folder: Path, settings: dict, on_monday: bool) -> None:
    today = datetime.now(ZoneInfo(ZONE)).date()
    if on_monday:  # Monday morning in the user's zone, while it is still Sunday in UTC.
        today += timedelta(days=7 - today.weekday())
        ahead = datetime(today.year, today.month, today.day, 8, tzinfo=ZoneInfo(ZONE)) - datetime.now(ZoneInfo(ZONE))
        settings["browser"] = folder / "browser"  # Chromium hangs on a faked clock.
        settings["browser"].write_text(f'#!/bin/sh\nunset LD_PRELOAD\nexec {shlex.quote(find_browser(None))} "$@"\n')
        settings["browser"].chmod(0o700)
        [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
        os.environ |= {
            "LD_PRELOAD": str(library),
            "FAKETIME": f"+{ahead.total_seconds():.0f}",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }
    with serving(**settings, demo=True) as gofer:
        gofer.api.put("/api/me", json={"zone": ZONE}).raise_for_status()
        sites = gofer.output.partition("practice sites are at ")[2].partition(",")[0]
        play(gofer, folder, f"On {sites}/board this workout plan is overdue, shift it to start this coming Monday")
        print(f"today is {today:%A %Y-%m-%d}; the coming Monday is {today + timedelta(days=7 - today.weekday())}")
        print(f"the board holds {httpx2.get(f'{sites}/filed.json', trust_env=False).json()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
