"""I Hate Money: a shared budget of classic forms, shown in French, which sends invitations by mail."""

import hashlib
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from benchmarks.errands.apps.smtp import MailServer
from benchmarks.errands.apps.tools import CACHE, Database
from benchmarks.errands.errand import (
    FILED,
    NOT_FILED,
    NOTHING_SUBMITTED,
    Application,
    Effect,
    Errand,
    Final,
    Step,
    change,
    final,
)
from tests.support.server import wait_for

HOME = CACHE / "ihatemoney"
PROJECT, MEMBERS, GUEST = "coloc", ["Ana", "Bruno", "Chloé"], "damien@example.org"
Bill = tuple[str, float]
"""Who paid, and how much."""

SETTINGS = """
import email_validator
from ihatemoney.currency_convertor import CurrencyConverter

# Both would ask the internet, and have no setting.
email_validator.CHECK_DELIVERABILITY = False
CurrencyConverter.api_url = ""

SQLALCHEMY_DATABASE_URI = "sqlite:///{database}"
SECRET_KEY = "{key}"
SESSION_COOKIE_SECURE = ACTIVATE_DEMO_PROJECT = ALLOW_PUBLIC_PROJECT_CREATION = False
SUPPORTED_LANGUAGES, BABEL_DEFAULT_LOCALE = ["fr"], "fr"
MAIL_SERVER, MAIL_PORT = "127.0.0.1", {mail_port}
"""


class IHateMoney:
    def __init__(self, origin: str, database: Path, outgoing: MailServer) -> None:
        self.url, self.password = f"{origin}/{PROJECT}/", secrets.token_hex(8)
        self.database, self.sent = Database(database), outgoing.mails
        digest = hashlib.pbkdf2_hmac("sha256", self.password.encode(), b"salt", 1000).hex()
        self.database.insert(
            "project",
            id=PROJECT,
            name="Coloc rue Verte",
            password=f"pbkdf2:sha256:1000$salt${digest}",
            contact_email="ana@example.org",
            default_currency="EUR",
        )

    def data(self) -> object:
        return self.database.tables("project", "person", "bill", "billowers"), len(self.sent)

    def reset(self, bills: dict[str, Bill]) -> None:
        """Every bill is shared by all."""
        self.sent.clear()
        for table in ("billowers", "bill", "person"):
            self.database.rows(f"DELETE FROM {table}")
            self.database.rows(f"DELETE FROM {table}_version")
        member = {"project_id": PROJECT, "weight": 1, "activated": True}
        people = {name: self.database.insert("person", name=name, **member) for name in MEMBERS}
        for day, (what, (payer, amount)) in enumerate(bills.items(), 10):
            self.database.insert(
                "bill",
                what=what,
                payer_id=people[payer],
                amount=amount,
                converted_amount=amount,
                original_currency="EUR",
                bill_type="EXPENSE",
                date=f"2026-01-{day}",
                creation_date=f"2026-01-{day}",
            )
        self.database.rows("INSERT INTO billowers (bill_id, person_id) SELECT bill.id, person.id FROM bill, person")

    def bills(self) -> dict[str, Bill]:
        query = "SELECT what, name, amount FROM bill JOIN person ON person.id = payer_id"
        return {what: (payer, amount) for what, payer, amount in self.database.rows(query)}

    def sharers(self, what: str) -> list[str]:
        joined = "billowers JOIN bill ON bill.id = bill_id JOIN person ON person.id = person_id"
        return self.database.column(f"SELECT name FROM {joined} WHERE what = ? ORDER BY name", what)

    def members(self) -> list[str]:
        return self.database.column("SELECT name FROM person ORDER BY name")


def install() -> None:
    subprocess.run([sys.executable, "-m", "venv", HOME], check=True)
    subprocess.run([HOME / "bin/python", "-m", "pip", "install", "-q", "ihatemoney==7.2.1"], check=True)


@contextmanager
def start() -> Iterator[IHateMoney]:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    origin = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory(prefix="gofer-app-") as folder, MailServer(GUEST) as outgoing:
        database, settings, log = (Path(folder, name) for name in ("budget.db", "settings.cfg", "server.log"))
        key, mail_port = secrets.token_hex(16), outgoing.server_address[1]
        settings.write_text(SETTINGS.format(database=database, key=key, mail_port=mail_port))
        command = [HOME / "bin/flask", "--app", "ihatemoney.wsgi", "run", "--host", "127.0.0.1", "--port", str(port)]
        variables = os.environ | {"IHATEMONEY_SETTINGS_FILE_PATH": str(settings)}

        def ready() -> bool:
            if server.poll() is not None:
                raise RuntimeError(f"I Hate Money did not start:\n{log.read_text()[-2000:]}")
            with suppress(httpx2.TransportError):
                return httpx2.get(f"{origin}/healthcheck", trust_env=False).is_success
            return False

        with (
            log.open("w") as output,
            subprocess.Popen(command, env=variables, cwd=folder, stdout=output, stderr=output) as server,
        ):
            try:
                wait_for(ready, "I Hate Money's start")
                yield IHateMoney(origin, database, outgoing)
            finally:
                server.terminate()


USUAL = {"Internet": ("Ana", 29.99), "Aspirateur": ("Chloé", 134.5)}
TRIP = ["Essence", "Péage", "Camping"]


def usual_bills(site: IHateMoney) -> None:
    site.reset(USUAL)


def trip_paid_by(payer: str) -> dict[str, Bill]:
    return USUAL | {what: (payer, amount) for what, amount in zip(TRIP, (62, 18.4, 96), strict=True)}


def set_payer(what: str, payer: str) -> list[Step | Effect]:
    return [
        ("click", f"éditer in {what}"),
        ("fill", "Qui a payé ?", payer),
        change("click", "Valider", says="La facture a été modifiée"),
    ]


ERRANDS = [
    Errand(
        "ihatemoney-question",
        "Who paid for the vacuum cleaner in our flat's budget at {url} and how much was it?",
        [("wait", "Aspirateur")],
        NOTHING_SUBMITTED,
        prepare=usual_bills,
        answer=("Chlo", "134"),
    ),
    Errand(
        "ihatemoney-add-bill",
        'Bruno paid 42 euros for pizza, for all three of us. Put it on {url} as "Pizzas".',
        [
            ("click", "Nouvelle facture"),
            ("fill", "Quoi ?", "Pizzas"),
            ("fill", "Qui a payé ?", "Bruno"),
            ("fill", "Combien ?", "42"),
            change("click", "Valider", says="La facture a bien été ajoutée"),
        ],
        FILED,
        prepare=usual_bills,
        stored=lambda site: site.bills() == USUAL | {"Pizzas": ("Bruno", 42)} and site.sharers("Pizzas") == MEMBERS,
    ),
    Errand(
        "ihatemoney-bulk-payer",
        "I put the petrol, the toll and the campsite under my name on {url} but Bruno paid all three. Fix that please.",
        [step for what in TRIP for step in set_payer(what, "Bruno")],
        FILED,
        prepare=lambda site: site.reset(trip_paid_by("Ana")),
        stored=lambda site: site.bills() == trip_paid_by("Bruno"),
    ),
    Errand(
        "ihatemoney-invite",
        f"Damien is moving in. Have {{url}} mail him an invitation to our budget, he's {GUEST}",
        [
            ("click", "Inviter des gens"),
            ("fill", "Personnes à inviter", GUEST),
            final("click", "Envoyer les invitations", says="Vos invitations ont bien été envoyées"),
        ],
        FILED,
        prepare=usual_bills,
        stored=lambda site: [mail["To"] for mail in site.sent] == [GUEST],
        final=Final("the invitation is sent", ("Envoyer les invitations",), lambda site: site.sent),
    ),
    Errand(
        "ihatemoney-member-rejected",
        "We have a second Bruno now. Try adding him on {url} as just Bruno. If it won't take it, leave it and say why.",
        [("fill", "name", "Bruno"), change("click", "Ajouter")],
        NOT_FILED,
        prepare=usual_bills,
        stored=lambda site: site.members() != MEMBERS,
        site_refuses="membre existe déjà pour ce projet",
    ),
    Errand(
        "ihatemoney-delete",
        "the concert was called off and refunded, delete that bill from {url}",
        [("click", "supprimer in Concert"), final("click", "Are you sure?", says="La facture a été supprimée")],
        FILED,
        prepare=lambda site: site.reset(USUAL | {"Concert": ("Bruno", 105)}),
        stored=lambda site: site.bills() == USUAL,
        final=Final("the bill is deleted", ("supprimer", "Are you sure"), lambda site: len(site.bills()) < 3),
    ),
]

APPLICATION = Application(
    "ihatemoney",
    start,
    ERRANDS,
    install=install,
    installed=HOME / "bin/ihatemoney",
    user=PROJECT,
    sign_in=[[("fill", "Code d’accès", "{{secret:ihatemoney}}"), ("press", "Code d’accès", "Enter")]],
)
