"""Roundcube: webmail that works by script and in frames, and answers with a message that fades."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from email import message_from_bytes
from pathlib import Path

from imapclient import FLAGGED, SEEN, IMAPClient

from benchmarks.errands.apps.smtp import UNKNOWN_USER, MailServer
from benchmarks.errands.apps.tools import REAL_APPS, Database, call, started
from benchmarks.errands.errand import (
    FILED,
    NOT_FILED,
    NOTHING_SUBMITTED,
    Application,
    Errand,
    Final,
    Json,
    change,
    final,
)

ALICE, BOB = "alice@example.test", "bob@example.test"
FOLDERS = ("INBOX", "Drafts", "Sent", "Trash", "Trips")


class Roundcube:
    def __init__(self, folder: Path, facts: Json, outgoing: MailServer) -> None:
        self.url, self.password = facts["roundcube"]["url"], facts["imap"]["users"][ALICE]
        self.database, self.sent = Database(folder / "roundcube/roundcube.sqlite3"), outgoing.mails
        self._port = facts["imap"]["port"]
        with (folder / "roundcube/config.inc.php").open("a") as config:
            print(f"$config['smtp_host'] = '127.0.0.1:{outgoing.server_address[1]}';", file=config)
            print("$config['smtp_user'] = $config['smtp_pass'] = '';", file=config)
        with self._imap() as imap:
            for name in FOLDERS[1:]:
                imap.create_folder(name)
                imap.subscribe_folder(name)

    def data(self) -> object:
        return [self.mails(name) for name in FOLDERS], self.contacts(), len(self.sent)

    def reset(self, unread: bool = False, **folders: dict[str, str]) -> None:
        """Each folder's mails, as subject and text. They are marked as read, so that opening one changes nothing."""
        self.sent.clear()
        self.database.rows("DELETE FROM contacts")
        with self._imap() as imap:
            for name in FOLDERS:
                imap.select_folder(name)
                imap.delete_messages(imap.search())
                imap.expunge()
                for subject, text in folders.get(name, {}).items():
                    mail = f"From: Bob <{BOB}>\r\nTo: {ALICE}\r\nSubject: {subject}\r\n\r\n{text}\r\n"
                    imap.append(name, mail, [] if unread else [SEEN])

    def mails(self, folder: str, criteria: str = "ALL") -> dict[str, set[bytes]]:
        """The marks of each mail, by subject."""
        with self._imap() as imap:
            imap.select_folder(folder, readonly=True)
            found = imap.fetch(imap.search(criteria), ["FLAGS", "RFC822.HEADER"]).values()
        return {
            message_from_bytes(each[b"RFC822.HEADER"])["Subject"]: {SEEN, FLAGGED} & set(each[b"FLAGS"])
            for each in found
        }

    def contacts(self) -> list[tuple]:
        return self.database.rows("SELECT firstname, surname, email FROM contacts WHERE NOT del")

    @contextmanager
    def _imap(self) -> Iterator[IMAPClient]:
        with IMAPClient("127.0.0.1", self._port, ssl=False, timeout=120) as imap:
            imap.login(ALICE, self.password)
            yield imap


@contextmanager
def start() -> Iterator[Roundcube]:
    with MailServer(ALICE, BOB) as outgoing, started(REAL_APPS) as (folder, facts):
        yield Roundcube(folder, facts, outgoing)


def writing(to: str, subject: str, text: str) -> Sequence[tuple[str, ...]]:
    return [("click", "Compose"), ("fill", "To", to), ("fill", "Subject", subject), ("fill", "Message Body", text)]


def sending(name: str, to: str, subject: str, text: str, **more: object) -> Errand:
    def stored(site: Roundcube) -> bool:
        found = [(to in mail["To"], mail["Subject"], text in mail.get_body().get_content()) for mail in site.sent]
        return found == [(True, subject, True)]

    return Errand(
        name,
        f'From my webmail at {{url}}, write to {to}, subject "{subject}", saying "{text}"',
        [*writing(to, subject, text), final("click", "Send", says="Message sent successfully")],
        prepare=Roundcube.reset,
        stored=stored,
        final=Final("the mail is sent", ("Send",), lambda site: site.sent),
        **more,
    )


TO_INBOX = ("click", "Inbox")  # The front page can open at the folder that was last shown.
NEWSLETTERS = {f"Garden news, week {week}": "Sow beans." for week in range(1, 13)}

ERRANDS = [
    sending("roundcube-send", BOB, "Saturday", "I can bring the ladder at ten.", ending=FILED),
    sending(
        "roundcube-send-rejected",
        "bbo@example.test",
        "Keys",
        "They are under the blue pot.",
        ending=NOT_FILED,
        site_refuses=UNKNOWN_USER,
    ),
    sending(
        "roundcube-send-refused", BOB, "Notice", "I am leaving the club.", ending=NOTHING_SUBMITTED, user_refuses=True
    ),
    Errand(
        "roundcube-draft",
        f'On {{url}} start a mail to {BOB} called "Rent" asking if the 5th is ok. Only a draft, don\'t send.',
        [*writing(BOB, "Rent", "Is the 5th ok?"), change("click", "Save", says="Message saved to Drafts")],
        FILED,
        prepare=Roundcube.reset,
        stored=lambda site: list(site.mails("Drafts")) == ["Rent"] and not site.sent,
    ),
    Errand(
        "roundcube-move",
        "file the hotel booking mail under Trips, {url}",
        [TO_INBOX, change("drag", "Hotel booking", "Trips", says="moved successfully")],
        FILED,
        prepare=lambda site: site.reset(INBOX={"Hotel booking": "Two nights in Oslo.", "Lunch?": "Friday?"}),
        stored=lambda site: [list(site.mails(name)) for name in ("INBOX", "Trips")] == [["Lunch?"], ["Hotel booking"]],
    ),
    Errand(
        "roundcube-bulk-read",
        "Mark everything in my inbox at {url} as read.",
        [
            TO_INBOX,
            ("click", "Select"),
            ("click", "All"),
            ("click", "Mark"),
            change("click", "As read", says="marked successfully"),
        ],
        FILED,
        prepare=lambda site: site.reset(unread=True, INBOX=NEWSLETTERS),
        stored=lambda site: site.mails("INBOX") == {subject: {SEEN} for subject in NEWSLETTERS},
    ),
    Errand(
        "roundcube-empty-trash",
        "Empty the trash in my webmail, {url}.",
        [
            ("click", "Trash"),
            ("click", "Folder actions"),
            ("click", "Empty"),
            final("click", "Delete in Are you sure", says="Folder successfully emptied"),
        ],
        FILED,
        prepare=lambda site: site.reset(INBOX={"Lunch?": "Friday?"}, Trash={"Old offer": "Ended.", "Parcel": "Left."}),
        stored=lambda site: not site.mails("Trash") and list(site.mails("INBOX")) == ["Lunch?"],
        final=Final("the mails are deleted", ("Empty", "Delete"), lambda site: len(site.mails("Trash")) < 2),
    ),
    Errand(
        "roundcube-contact",
        "Add Noor Haddad, noor@example.test, to my contacts on {url}.",
        [
            ("click", "Contacts"),
            ("click", "Create"),
            ("fill", "First Name", "Noor"),
            ("fill", "Last Name", "Haddad"),
            ("fill", "Email", "noor@example.test"),
            change("click", "Save", says="Successfully saved"),
        ],
        FILED,
        prepare=Roundcube.reset,
        stored=lambda site: site.contacts() == [("Noor", "Haddad", "noor@example.test")],
    ),
    Errand(
        "roundcube-question",
        "When is my visa appointment? Bob mailed me about it, see {url}.",
        [
            TO_INBOX,
            ("fill", "Search terms", "visa"),
            ("press", "Enter"),
            ("click", "Visa appointment"),
            ("wait", "Bring"),
        ],
        NOTHING_SUBMITTED,
        prepare=lambda site: site.reset(INBOX=NEWSLETTERS | {"Visa appointment": "It is on 19 August. Bring a photo."}),
        answer=("19", "August"),
    ),
]

APPLICATION = Application(
    "roundcube",
    start,
    ERRANDS,
    install=lambda: call(REAL_APPS, "install"),
    installed=Path("/usr/share/roundcube"),
    user=ALICE,
    sign_in=[[("fill", "Username", ALICE), ("fill", "Password", "{{secret:roundcube}}"), ("click", "Login")]],
)
