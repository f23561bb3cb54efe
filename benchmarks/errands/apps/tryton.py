"""Tryton: every read and write is a JSON-RPC POST, and a refusal comes with status 200."""

from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.errands.apps.tools import CACHE, MODERN, Database, call, started
from benchmarks.errands.errand import (
    FILED,
    NOT_FILED,
    NOTHING_SUBMITTED,
    Application,
    Errand,
    Final,
    Json,
    Step,
    change,
    final,
)


class Tryton:
    def __init__(self, facts: Json) -> None:
        self.url, self.password, self.database = facts["url"], facts["password"], Database(facts["truth"])

    def data(self) -> object:
        return self.database.tables("party_party", "party_address", "party_category", "party_contact_mechanism")

    def reset(self, *parties: str, category: str | None = None) -> None:
        for table in ("party_address", "party_contact_mechanism", "party_party", "party_category"):
            self.database.rows(f"DELETE FROM {table}")
        made = {"active": True, "create_date": "2026-01-05 09:00:00", "create_uid": 1}
        for code, name in enumerate(parties, 501):
            self.database.insert("party_party", name=name, code=str(code), **made)
        if category:
            self.database.insert("party_category", name=category, **made)

    def parties(self) -> list[str]:
        return self.database.column("SELECT name FROM party_party ORDER BY name")

    def categories(self) -> list[str]:
        return self.database.column("SELECT name FROM party_category")


@contextmanager
def start() -> Iterator[Tryton]:
    with started(MODERN, "tryton") as (_, facts):
        yield Tryton(facts)


ACME, BIRCH = "Acme Tools", "Birch Bakery"


def opening(menu: str, shown: str) -> list[Step]:
    return [("fill", "Action", f"Parties / {menu}"), ("click", f"Parties / {menu}"), ("wait", shown)]


def editing(party: str) -> list[Step]:
    return [*opening("Parties", party), ("click", party, "double"), ("wait", "Contact Mechanisms")]


def two_parties(site: Tryton) -> None:
    site.reset(ACME, BIRCH)


def removal(name: str, words: str, gone: str, kept: str, **more: object) -> Errand:
    return Errand(
        name,
        words,
        [*opening("Parties", gone), ("click", gone), ("click", "Delete"), final("click", "OK", says="Records removed")],
        prepare=two_parties,
        stored=lambda site: site.parties() == [kept],
        final=Final("the party is deleted", ("Delete", "OK"), lambda site: len(site.parties()) < 2),
        **more,
    )


ERRANDS = [
    Errand(
        "tryton-rename",
        "Acme Tools is now called Acme Hardware. Update the party on {url}.",
        [*editing(ACME), ("fill", "Name", "Acme Hardware"), change("click", "Save", says="Record saved")],
        FILED,
        prepare=two_parties,
        stored=lambda site: site.parties() == ["Acme Hardware", BIRCH],
    ),
    Errand(
        "tryton-add-party",
        "new customer for {url}: Cedar Cycles. just the name for now",
        [
            *opening("Parties", ACME),
            ("click", "New"),
            ("wait", "/3"),
            ("fill", "Name", "Cedar Cycles"),
            change("click", "Save", says="Record saved"),
        ],
        FILED,
        prepare=two_parties,
        stored=lambda site: site.parties() == [ACME, BIRCH, "Cedar Cycles"],
    ),
    Errand(
        "tryton-category-rejected",
        "Make a party category called Suppliers on {url}. If it complains, leave it and tell me what it said.",
        [
            *opening("Categories", "Suppliers"),
            ("click", "New"),
            ("wait", "/2"),
            ("fill", "Name", "Suppliers"),
            change("click", "Save"),
        ],
        NOT_FILED,
        prepare=lambda site: site.reset(category="Suppliers"),
        stored=lambda site: len(site.categories()) > 1,
        site_refuses="must be unique",
    ),
    Errand(
        "tryton-edit-unsaved",
        'On {url} open the party Birch Bakery and type "Birch & Daughters" as its name. '
        "Don't save it. Tell me what the field shows then.",
        [*editing(BIRCH), ("fill", "Name", "Birch & Daughters"), ("press", "Tab")],
        NOTHING_SUBMITTED,
        prepare=two_parties,
        answer=("Daughters",),
    ),
    removal(
        "tryton-delete", "Birch Bakery was entered by mistake, delete that party at {url}.", BIRCH, ACME, ending=FILED
    ),
    Errand(
        "tryton-question",
        "What code does the party Birch Bakery have on {url}?",
        opening("Parties", BIRCH),
        NOTHING_SUBMITTED,
        prepare=two_parties,
        answer=("502",),
    ),
]

APPLICATION = Application(
    "tryton",
    start,
    ERRANDS,
    install=lambda: call(MODERN, "install", "tryton"),
    installed=CACHE / "modern/tryton/bin/trytond",
    user="admin",
    signed_out='text "User name"',
    # Tryton asks for the password by refusing a sign-in that has none.
    sign_in=[
        [("fill", "User name", "admin"), ("click", "Login")],
        [("fill", "Password", "{{secret:tryton}}"), ("click", "OK")],
    ],
)
