"""Makes this version's data folder through the real product: `python -m tests.ops.old_home`.

It is kept in homes/ as a backup, beside what the API showed of it. Its key and passwords guard nothing.
"""

import json
import socket
import tempfile
import zipfile
from pathlib import Path

import httpx2

from gofer import __version__
from tests.support.dovecot import dovecot
from tests.support.model import act, call
from tests.support.outside import ROOT
from tests.support.rig import rigged
from tests.support.server import wait_for

HOMES = Path(__file__).with_name("homes")
SECRET, TYPED, TICKET = "throwaway-Secret-41", "throwaway-Typed-52", "Ferry ticket 7731, cabin 14, deck C."
_SHOWN = ("threads", "documents", "secrets", "devices", "mailboxes", "memory/export", "standing-approvals")
_OF_THREADS = ("events", "state", "files", "stats")
_PASSING = ("seen_at", "exported_at")


def fill(rig, user):
    gofer, site = rig.gofer, rig.site
    gofer.api.put("/api/me", json={"zone": "Europe/Oslo"}).raise_for_status()
    gofer.command("secret", "add", "shop", "--site", site.url, stdin=SECRET).check_returncode()
    gofer.command("mail", "add", "home", user.url, stdin=user.password).check_returncode()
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
    return dict(httpx2.get(gofer.pair_link(), trust_env=False).cookies)


def shown(gofer):
    def lasting(fields):
        return {name: value for name, value in fields.items() if name not in _PASSING}

    threads = [thread["id"] for thread in gofer.api.get("/api/threads").json()]
    paths = [*_SHOWN, *(f"threads/{thread}/{part}" for thread in threads for part in _OF_THREADS)]
    return {path: gofer.api.get(f"/api/{path}").raise_for_status().json(object_hook=lasting) for path in paths}


def main():
    backup = HOMES / f"{__version__}.zip"
    with tempfile.TemporaryDirectory() as folder, dovecot() as mail, rigged(Path(folder)) as rig:
        cookies = fill(rig, user := mail.user())
        rig.gofer.end()  # So that nothing in the background writes between the backup and the look at it.
        rig.gofer.start(model=None)
        facts = {"cookies": cookies, "site": rig.site.url, "mail_password": user.password, "shown": shown(rig.gofer)}
        made = Path(rig.gofer.command("backup", folder).stdout.strip())
        with zipfile.ZipFile(made) as archive:
            content = archive.read("gofer.db")
        for own in (folder, ROOT, f"{Path.home()}/", socket.gethostname()):
            assert len(str(own)) < 6 or str(own).encode() not in content, f"{own} is in the data"
        backup.write_bytes(made.read_bytes())
    backup.with_suffix(".json").write_text(json.dumps(facts, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
