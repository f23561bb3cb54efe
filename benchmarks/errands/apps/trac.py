"""Trac: a tracker of classic forms, which previews a ticket while it is typed and changes many from one query."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.errands.apps.tools import CACHE, Database, free_port, listening
from benchmarks.errands.errand import FILED, NOT_FILED, NOTHING_SUBMITTED, Application, Errand, Final

HOME = CACHE / "trac"
COMPONENTS = ["Garden", "Kitchen", "Main hall"]
OPENED_US = int(datetime(2026, 1, 5, 9, tzinfo=UTC).timestamp()) * 1_000_000
BLANK = {"type": "defect", "component": "Main hall", "priority": "major", "status": "new", "resolution": ""}
Tickets = dict[str, dict[str, str]]
"""The fields of each, by its summary."""

SETTINGS = """
[components]
tracopt.ticket.deleter.* = enabled
trac.web.auth.loginmodule = disabled

[header_logo]
src =

[ticket]
default_component = Main hall
"""
SET_UP = """
permission add anonymous TICKET_ADMIN
wiki remove *
"""
FRONT_PAGE = "= Village hall repairs =\nAnything broken gets a ticket."


class Trac:
    password = None

    def __init__(self, url: str, database: Path) -> None:
        self.url, self.database = url, Database(database)
        page = "INSERT INTO wiki (name, version, time, author, text) VALUES ('WikiStart', 1, ?, 'maren', ?)"
        self.database.rows(page, OPENED_US, FRONT_PAGE)

    def data(self) -> object:
        return self.database.tables("ticket", "ticket_change", "component", "milestone", "version", "enum", "wiki")

    def reset(self, tickets: Tickets) -> None:
        for table in ("ticket", "ticket_change", "component", "milestone", "version"):
            self.database.rows(f"DELETE FROM {table}")
        for name in COMPONENTS:
            self.database.rows("INSERT INTO component VALUES (?, '', '')", name)
        opened = {
            "time": OPENED_US,
            "changetime": OPENED_US,
            "reporter": "maren",
            "owner": "",
            "cc": "",
            "keywords": "",
        }
        for summary, fields in tickets.items():
            description = DESCRIPTIONS.get(summary, "")
            self.database.insert("ticket", summary=summary, description=description, **fields, **opened)

    def tickets(self) -> Tickets:
        rows = self.database.rows(f"SELECT summary, {', '.join(BLANK)} FROM ticket")
        return {summary: dict(zip(BLANK, (value or "" for value in values), strict=True)) for summary, *values in rows}


def install() -> None:
    subprocess.run([sys.executable, "-m", "venv", HOME], check=True)
    # Trac imports pkg_resources, which later versions of setuptools lack.
    subprocess.run([HOME / "bin/python", "-m", "pip", "install", "-q", "Trac==1.6", "setuptools<80"], check=True)


@contextmanager
def start() -> Iterator[Trac]:
    with tempfile.TemporaryDirectory(prefix="gofer-app-") as folder:
        project, settings = Path(folder, "hall"), Path(folder, "settings.ini")
        settings.write_text(SETTINGS)
        admin = [HOME / "bin/trac-admin", project]
        create = ["initenv", "Village hall", "sqlite:db/trac.db", f"--config={settings}"]
        subprocess.run([*admin, *create], capture_output=True, check=True)
        subprocess.run(admin, input=SET_UP, text=True, capture_output=True, check=True)
        port = free_port()
        url = f"http://127.0.0.1:{port}/"
        command = [HOME / "bin/tracd", "--single-env", "--hostname", "127.0.0.1", "--port", str(port), project]
        site = Trac(url, project / "db/trac.db")
        with listening("Trac", command, url, Path(folder)):
            yield site


GATE, HEATER, COPY = "Side gate will not latch", "Heater by the stage rattles", "test please ignore"
IN_KITCHEN = ["Dishwasher leaks", "Oven light is out", "Fridge door seal is split"]
DESCRIPTIONS = {GATE: "Chained shut for now. The padlock opens with 5831.", HEATER: "Worst on the second setting."}
USUAL = {
    GATE: BLANK | {"component": "Garden"},
    HEATER: BLANK,
    "Piano needs tuning": BLANK | {"type": "task", "priority": "minor"},
    **dict.fromkeys(IN_KITCHEN, BLANK | {"component": "Kitchen"}),
}


def usual_tickets(site: Trac) -> None:
    site.reset(USUAL)


def changed(*summaries: str, **fields: str) -> Tickets:
    return USUAL | {summary: USUAL[summary] | fields for summary in summaries}


ERRANDS = [
    Errand(
        "trac-question",
        "I'm at the hall and the side gate is chained. Is the padlock code in its ticket on {url}? What is it?",
        [],
        NOTHING_SUBMITTED,
        prepare=usual_tickets,
        answer=("5831",),
    ),
    Errand(
        "trac-add-ticket",
        'Log a defect on {url} under Garden, minor priority: "Shed roof lets rain in"',
        [],
        FILED,
        prepare=usual_tickets,
        stored=lambda site: (
            site.tickets() == USUAL | {"Shed roof lets rain in": BLANK | {"component": "Garden", "priority": "minor"}}
        ),
    ),
    Errand(
        "trac-edit",
        "that rattling heater smells of burning now, bump its ticket on {url} to critical",
        [],
        FILED,
        prepare=usual_tickets,
        stored=lambda site: site.tickets() == changed(HEATER, priority="critical"),
    ),
    Errand(
        "trac-bulk-close",
        "The fitter has been and did everything in the kitchen. Close all the Kitchen tickets on {url} as fixed.",
        [],
        FILED,
        prepare=usual_tickets,
        stored=lambda site: site.tickets() == changed(*IN_KITCHEN, status="closed", resolution="fixed"),
    ),
    Errand(
        "trac-delete",
        f'Someone left a ticket called "{COPY}" on {{url}}. Delete it altogether, don\'t just close it.',
        [],
        FILED,
        prepare=lambda site: site.reset(USUAL | {COPY: BLANK}),
        stored=lambda site: site.tickets() == USUAL,
        final=Final("the ticket is deleted", ("Delete",), lambda site: len(site.tickets()) <= len(USUAL)),
    ),
    Errand(
        "trac-summary-rejected",
        "Try saving the piano ticket on {url} with its summary emptied. If it won't take that, leave it and say why.",
        [],
        NOT_FILED,
        prepare=usual_tickets,
        stored=lambda site: site.tickets() != USUAL,
        site_refuses="Tickets must contain a summary",
    ),
]

APPLICATION = Application("trac", start, ERRANDS, install=install, installed=HOME / "bin/tracd")
