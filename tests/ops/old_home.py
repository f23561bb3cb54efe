"""Makes this version's data folder through the real product: `python -m tests.ops.old_home`.

It is kept in homes/ as a backup, beside what the API showed of it. Its key and passwords guard nothing.
"""

import json
import socket
import tempfile
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2

from gofer import __version__
from tests.support.dovecot import dovecot
from tests.support.model import act, call
from tests.support.outside import ROOT
from tests.support.rig import rigged
from tests.support.server import wait_for
from tests.support.smtp import postbox

HOMES = Path(__file__).with_name("homes")
SECRET, TYPED, TICKET = "throwaway-Secret-41", "throwaway-Typed-52", "Ferry ticket 7731, cabin 14, deck C."
CARD, FILM = "4111111111111111", b"frame " * 200_000
_SHOWN = (
    *("threads", "documents", "secrets", "devices", "mailboxes", "memory/export", "standing-approvals"),
    *("watches", "cases", "payment-cards", "reading-endpoints"),
)
_OF_THREADS = ("events", "state", "files", "stats")
_PASSING = ("seen_at", "exported_at")


def fill(rig, user, smtp):
    gofer, site = rig.gofer, rig.site
    gofer.api.put("/api/me", json={"zone": "Europe/Oslo"}).raise_for_status()
    gofer.command("secret", "add", "shop", "--site", site.url, stdin=SECRET).check_returncode()
    gofer.command("mail", "add", "home", user.url, "--smtp", smtp, stdin=user.password).check_returncode()
    user.deliver(b"From: desk@example.test\r\nSubject: Your locker\r\n\r\nIt is number 212.\r\n")
    rig.script(
        act(("goto", f"{site.url}/account"), ("download", "Ticket")),
        call("mail_search", query="locker"),
        rig.order("bracket"),
        "The bracket is ordered.",
        call("remember", text="The user's bicycle has frame number KX-4471."),
        call("remind", text="Renew the passport", at="2099-03-01T09:00"),
        call("list", name="groceries", add=["oat milk"]),
        "Noted.",
        "That stays between us.",
    )
    site.pages = {
        "/account": "<script>document.cookie = 'member=ana'</script><a href=/ticket.txt>Ticket</a>",
        "/ticket.txt": TICKET,
    }
    assert gofer.thread("errand").run("Fetch my ticket and order a bracket")["filed"]
    gofer.thread("notes").run("My bicycle has frame number KX-4471. Remind me to renew the passport.")
    gofer.thread("private").run(f"The clinic's password is {TYPED} and my appointment is in Tromsø")
    gofer.api.put("/api/threads/private/seal", json={"sealed": True}).raise_for_status()
    wait_for(lambda: "KX-4471" in gofer.api.get("/api/memory/export").text)
    follow_up(rig)
    with httpx2.Client(base_url=gofer.url, trust_env=False, timeout=120) as phone:
        phone.get(gofer.pair_link())
        [device] = phone.get("/api/devices").json()
        phone.patch(f"/api/devices/{device['id']}", json={"name": "Ana's phone"}).raise_for_status()
        return dict(phone.cookies)


def follow_up(rig):
    """What 0.1.0 did not have."""
    api, site = rig.gofer.api, rig.site
    # As late as may be: the folder stays as it is only until then.
    ends = f"{datetime.now(UTC) + timedelta(days=3600):%Y-%m-%d}"
    thread = rig.script(
        call("write_file", name="costs.csv", rows=[["Part", "Price"], ["bracket", 12]]),
        call("mail_send", to="desk@example.test", subject="Costs", text="They are attached.", files=["costs.csv"]),
        call("watch", url=f"{site.url}/status", until="it says shipped", ends=ends),
        "The costs are sent, and the order is watched.",
        act(("goto", f"{site.url}/stock"), ("click", "Check stock")),
        "There are some in stock.",
    )
    site.pages = {
        "/status": "<h1>Your order is being packed</h1>",
        "/stock": """<button onclick="fetch('/rpc', {method: 'POST'})">Check stock</button>""",
    }
    thread.run(f"Mail the costs to desk@example.test, and watch {site.url}/status until it says shipped")
    thread.say("Check the stock")
    thread.decide(thread.card(), reads=True)
    thread.finish()
    assert all(result["ok"] for result in thread.all("tool_result")), thread.all("tool_result")
    [watch] = api.get("/api/watches").json()["watches"]
    api.patch(f"/api/watches/{watch['id']}", json={"paused": True}).raise_for_status()
    order = api.get("/api/cases").json()["cases"][-1]
    api.put(f"/api/threads/errand/cases/{order['seq']}/closed", json={"closed": True}).raise_for_status()
    api.post("/api/payment-cards", json={"number": CARD, "expiry": "12/99", "name": "visa"}).raise_for_status()
    api.post("/api/threads/errand/files?name=film.mov", content=FILM).raise_for_status()
    forgotten = api.post("/api/memory", json={"text": "The shed is painted ochre."}).json()
    api.delete(f"/api/memory/{forgotten['id']}").raise_for_status()


def shown(gofer):
    def lasting(fields):
        return {name: value for name, value in fields.items() if name not in _PASSING}

    threads = [thread["id"] for thread in gofer.api.get("/api/threads").json()]
    paths = [*_SHOWN, *(f"threads/{thread}/{part}" for thread in threads for part in _OF_THREADS)]
    return {path: gofer.api.get(f"/api/{path}").raise_for_status().json(object_hook=lasting) for path in paths}


def main():
    backup = HOMES / f"{__version__}.zip"
    with tempfile.TemporaryDirectory() as folder, dovecot() as mail, postbox() as box, rigged(Path(folder)) as rig:
        cookies = fill(rig, user := mail.user(), box.url)
        rig.gofer.end()  # So that nothing in the background writes between the backup and the look at it.
        rig.gofer.start(model=None)
        facts = {"cookies": cookies, "site": rig.site.url, "mail_password": user.password, "shown": shown(rig.gofer)}
        made = Path(rig.gofer.command("backup", folder).stdout.strip())
        with zipfile.ZipFile(made) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        for own in (folder, ROOT, f"{Path.home()}/", socket.gethostname()):
            assert len(str(own)) < 6 or str(own).encode() not in parts["gofer.db"], f"{own} is in the data"
        with zipfile.ZipFile(backup, "w", zipfile.ZIP_DEFLATED) as archive:  # A backup compresses no held file.
            for name, data in parts.items():
                archive.writestr(name, data)
    backup.with_suffix(".json").write_text(json.dumps(facts, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
