"""Kills the real server as it sends a mail: python -m benchmarks.mail_kills [KILLS] [SEED]

Each kill comes a random time (4 ms on average) after the card is approved, the SMTP server hears the recipient, has the
mail, or the receipt is stored. The scripted model calls `mail_send` again after the restart, whatever it is told, and
every card without a warning is approved.
"""

import random
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from tests.support.dovecot import User, dovecot
from tests.support.model import call
from tests.support.rig import Rig, rigged
from tests.support.server import PATIENCE_S
from tests.support.smtp import Postbox, postbox

_MOMENTS = ("decided", "RCPT", "RCPT", "kept", "kept", "receipt")


def killed_while_sending(rig: Rig, user: User, box: Postbox, moment: str, delay: float) -> tuple[str, int, int]:
    """Returns what Gofer said in the end, and how many mails and copies in Sent there are."""
    killed = rig.gofer.process
    gofer, reached, subject = rig.gofer, threading.Event(), f"Note {random.getrandbits(64)}"

    def at(now, server):
        if now == moment and not reached.is_set():
            reached.set()
            time.sleep(delay / 2 if delay else 0)
            while not delay and killed.poll() is None:  # With no delay, the answer never comes.
                time.sleep(0.01)

    box.at, send = at, call("mail_send", to="rui@example.test", subject=subject, text="Hello.")
    thread = rig.script(send, send, "Done.")
    thread.say("Mail Rui a note")
    thread.decide(thread.card())
    assert thread.until(moment) if moment in ("decided", "receipt") else reached.wait(PATIENCE_S)
    time.sleep(delay)
    gofer.kill()
    box.at = lambda now, server: None
    gofer.start()

    again = gofer.thread(thread.id, after=thread.cards[-1]["seq"])
    ended = again.finish(lambda card: not card["warning"])
    arrived = [mail["Subject"] for mail in box.mails].count(subject)
    said = "sent" if ended["filed"] else "may have gone" if "may have gone" in ended["text"] else "not sent"
    assert arrived in {"sent": [1], "may have gone": [0, 1], "not sent": [0]}[said], (arrived, ended)
    with user.client() as client:
        has_sent = client.folder_exists("Sent") and client.select_folder("Sent", readonly=True)
        copies = len(client.search(["SUBJECT", subject])) if has_sent else 0
    assert copies <= arrived
    return said, arrived, copies


def main(kills: int = 100, seed: int = 1) -> None:
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder, dovecot() as imap, postbox() as box, rigged(Path(folder)) as rig:
        user = imap.user()
        rig.gofer.command("mail", "add", "main", user.url, "--smtp", box.url, stdin=user.password)
        runs = [killed_while_sending(rig, user, box, rng.choice(_MOMENTS), rng.expovariate(250)) for _ in range(kills)]
    print(f"{kills} kills, seed {seed}: no mail twice, and none called sent or not sent wrongly")
    for (said, arrived, copies), number in Counter(runs).most_common():
        print(f"{number:4} Gofer said {said}; {arrived} arrived; {copies} in Sent")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
