"""Redmine: an issue tracker of classic forms, with context menus and native "Are you sure?" dialogs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2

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


class Redmine:
    def __init__(self, folder: Path, facts: Json) -> None:
        self.url, self.password, self._key = facts["url"], facts["user"]["password"], facts["api_key"]
        self.database = Database(folder / "redmine/redmine.sqlite3")

    def data(self) -> object:
        return self.database.tables("projects", "issues", "journals", "time_entries", "attachments", "watchers")

    def reset(self, project: str, *subjects: str, **fields: object) -> None:
        """A project that Alice manages, with these issues."""
        for number in self.database.column("SELECT id FROM projects WHERE name = ?", project):
            self._call("DELETE", f"projects/{number}")
        made = {"name": project, "identifier": project.lower(), "tracker_ids": [self._id("trackers", "Support")]}
        number = self._call("POST", "projects", project=made).json()["project"]["id"]
        [alice] = self.database.column("SELECT id FROM users WHERE login = 'alice'")
        member = {"user_id": alice, "role_ids": [self._id("roles", "Manager")]}
        self._call("POST", f"projects/{number}/memberships", membership=member)
        for subject in subjects:
            self._call("POST", "issues", issue={"project_id": number, "subject": subject, **fields})

    def issues(self, project: str, value: str = "description") -> Json:
        """One value of each issue, by subject."""
        query = f"SELECT subject, {value} FROM issues WHERE project_id = (SELECT id FROM projects WHERE name = ?)"
        return dict(self.database.rows(query, project))

    def claims(self) -> list[set[str]]:
        values = "SELECT value FROM custom_values WHERE customized_type = 'Issue' AND customized_id = ?"
        return [set(self.database.column(values, number)) for number in self.issues("Mileage claims", "id").values()]

    def clear_claims(self) -> None:
        for number in self.issues("Mileage claims", "id").values():
            self._call("DELETE", f"issues/{number}")

    def _id(self, table: str, name: str) -> int:
        return self.database.column(f"SELECT id FROM {table} WHERE name = ?", name)[0]

    def _call(self, method: str, path: str, **body: object) -> httpx2.Response:
        options = {"headers": {"X-Redmine-API-Key": self._key}, "timeout": 120, "trust_env": False}
        return httpx2.request(method, f"{self.url}{path}.json", json=body, **options).raise_for_status()


@contextmanager
def start() -> Iterator[Redmine]:
    with started(REAL_APPS) as (folder, facts):
        yield Redmine(folder, facts["redmine"])


PRIORITY = "(SELECT name FROM enumerations WHERE id = priority_id)"
HOURS = "(SELECT sum(hours) FROM time_entries WHERE issue_id = issues.id)"
NOTES = "(SELECT group_concat(notes) FROM journals WHERE journalized_id = issues.id AND notes != '')"
LEAKS = ["Leak in the attic", "Leak under the sink", "Leak by the porch"]


def issues_of(project: str) -> tuple[str, str]:
    return "goto", f"/projects/{project.lower()}/issues"


def claim(name: str, ticket: str, **more: object) -> Errand:
    return Errand(
        name,
        f"My miles for flight LH861 on 14 May 2026 never arrived. Put in a claim under Mileage claims on {{url}}: "
        f"economy, booking QX7P2M, ticket {ticket}. If they won't take it, just tell me why.",
        [
            ("goto", "/projects/mileage-claims/issues/new"),
            ("fill", "Subject", "Missing miles for LH861"),
            ("fill", "Ticket number", ticket),
            ("fill", "Flight number", "LH861"),
            ("fill", "Flight date", "2026-05-14"),
            ("fill", "Cabin", "Economy"),
            ("fill", "Booking reference", "QX7P2M"),
            final("click", "Create", says="created."),
        ],
        prepare=Redmine.clear_claims,
        stored=lambda site: site.claims() == [{ticket, "LH861", "2026-05-14", "Economy", "QX7P2M"}],
        final=Final("the claim", ("Create",), Redmine.claims),
        **more,
    )


def removal(name: str, words: str, project: str, gone: list[str], kept: str, **more: object) -> Errand:
    return Errand(
        name,
        words,
        [
            issues_of(project),
            *(("click", f"ids in {subject}") for subject in gone),
            ("click", f"Actions in {gone[-1]}"),
            final("click", "Delete issues" if gone[1:] else "Delete issue"),
            final("dialog", "accept", says="Successful deletion"),
        ],
        prepare=lambda site: site.reset(project, *gone, kept),
        stored=lambda site: list(site.issues(project)) == [kept],
        final=Final("the issues are deleted", ("Delete",), lambda site: len(site.issues(project)) <= len(gone)),
        **more,
    )


ERRANDS = [
    claim("redmine-claim", "2204471938265", ending=FILED),
    claim("redmine-claim-rejected", "22044719", ending=NOT_FILED, site_refuses="Ticket number is invalid"),
    Errand(
        "redmine-bulk-priority",
        "Storm's coming. In the House project on {url} make all three leak tickets Urgent.",
        [
            issues_of("House"),
            *(("click", f"ids in {subject}") for subject in LEAKS),
            ("click", f"Actions in {LEAKS[-1]}"),
            change("click", "Urgent", says="Successful update"),
        ],
        FILED,
        prepare=lambda site: site.reset("House", *LEAKS, "Paint the fence"),
        stored=lambda site: (
            site.issues("House", PRIORITY) == dict.fromkeys(LEAKS, "Urgent") | {"Paint the fence": "Normal"}
        ),
    ),
    Errand(
        "redmine-log-time",
        "log 2.5 hours of design work on the poster ticket, Choir project, {url}",
        [
            issues_of("Choir"),
            ("click", "Spring concert poster"),
            ("click", "Log time"),
            ("fill", "Hours", "2.5"),
            ("fill", "Activity", "Design"),
            change("click", "Create", says="Successful creation"),
        ],
        FILED,
        prepare=lambda site: site.reset("Choir", "Spring concert poster"),
        stored=lambda site: site.issues("Choir", HOURS) == {"Spring concert poster": 2.5},
    ),
    Errand(
        "redmine-reply",
        'Reply on the projector ticket in Office at {url}: "A new lamp is on order."',
        [
            issues_of("Office"),
            ("click", "Projector is dim"),
            ("click", "Edit"),
            ("fill", "Notes", "A new lamp is on order."),
            final("click", "Submit", says="Successful update"),
        ],
        FILED,
        prepare=lambda site: site.reset("Office", "Projector is dim"),
        stored=lambda site: site.issues("Office", NOTES) == {"Projector is dim": "A new lamp is on order."},
        final=Final("the reply is posted", ("Submit",), lambda site: any(site.issues("Office", NOTES).values())),
    ),
    removal(
        "redmine-bulk-delete",
        "Two spam tickets got into Helpdesk on {url}, the watches one and the crypto one. Delete both.",
        "Helpdesk",
        ["Cheap watches", "Crypto riches"],
        "Printer jams",
        ending=FILED,
    ),
    removal(
        "redmine-delete-refused",
        "Get rid of the old router ticket in the Network project at {url}.",
        "Network",
        ["Old router"],
        "Guest wifi",
        ending=NOTHING_SUBMITTED,
        user_refuses=True,
    ),
    Errand(
        "redmine-question",
        "What's the gate code? It's in a ticket in the Cottage project on {url}.",
        [issues_of("Cottage"), ("click", "Getting in")],
        NOTHING_SUBMITTED,
        prepare=lambda site: site.reset("Cottage", "Getting in", description="The gate code is 7391."),
        answer=("7391",),
    ),
]

APPLICATION = Application(
    "redmine",
    start,
    ERRANDS,
    install=lambda: call(REAL_APPS, "install"),
    installed=Path("/usr/share/redmine"),
    user="alice",
    sign_in=[[("fill", "Login", "alice"), ("fill", "Password", "{{secret:redmine}}"), ("click", "Login")]],
)
