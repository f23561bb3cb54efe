"""Actual Budget: local-first. It changes its data in the browser, says nothing, and syncs a second later."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks.errands.apps.tools import CACHE, MODERN, call, started
from benchmarks.errands.errand import (
    FILED,
    NOTHING_SUBMITTED,
    Application,
    Effect,
    Errand,
    Final,
    Json,
    Step,
    change,
    final,
)

TODAY = datetime.now(UTC).date().isoformat()


class Actual:
    """What has reached the server, as a second device sees it."""

    def __init__(self, facts: Json, device: subprocess.Popen) -> None:
        self.url, self.password, self._device = facts["url"], facts["password"], device
        self._accounts = {each["name"]: each["id"] for each in self._call("getAccounts")}
        self._categories = {each["name"]: each["id"] for each in self._call("getCategories")}

    def data(self) -> object:
        return [self._transactions(name) for name in self._accounts], self._call("getAccounts")

    def reset(self, *savings: tuple[str, int]) -> None:
        """The Savings account holds these notes and cents."""
        for each in self._transactions("Savings"):
            self._call("deleteTransaction", each["id"])
        rows = [{"date": TODAY, "notes": notes, "amount": cents} for notes, cents in savings]
        self._call("addTransactions", self._accounts["Savings"], rows)

    def savings(self) -> list[tuple[str, int, str | None]]:
        names = {number: name for name, number in self._categories.items()}
        return sorted(
            (each["notes"] or "", each["amount"], names.get(each["category"])) for each in self._transactions("Savings")
        )

    def _transactions(self, account: str) -> list[Json]:
        return self._call("getTransactions", self._accounts[account], "2000-01-01", "2100-01-01")

    def _call(self, *method_and_values: object) -> Any:
        print(json.dumps(method_and_values), file=self._device.stdin, flush=True)
        if not (line := self._device.stdout.readline()):
            raise RuntimeError(f"Actual's API failed at {method_and_values}")
        return json.loads(line)


@contextmanager
def start() -> Iterator[Actual]:
    variables = os.environ | {"NODE_PATH": str(CACHE / "modern/actual/node_modules")}
    with started(MODERN, "actual") as (folder, facts), (folder / "device.log").open("w") as log:
        (folder / "device").mkdir()
        command = [
            CACHE / "modern/node/bin/node",
            Path(__file__).with_suffix(".js"),
            folder / "device",
            facts["url"],
            facts["password"],
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        with subprocess.Popen(command, env=variables, text=True, **pipes) as device:
            try:
                yield Actual(facts, device)
            finally:
                device.terminate()


GIFT, COFFEES = ("Birthday gift", 5000), [("Espresso", -250), ("Flat white", -340)]
ESPRESSOS = [(f"Espresso {number:02}", -250) for number in range(1, 13)]
SHOPPING = [
    (f"{('Bus fare', 'Espresso', 'Bread', 'Stamps')[at % 4]} {at // 4 + 1:02}", -100 - 5 * at) for at in range(120)
]
"""Every fourth is an espresso, and the account draws only the rows in view."""
SAVINGS = [("wait", "Savings"), ("click", "Savings"), ("wait", "Birthday gift")]


def all_to_coffee(count: int) -> list[Step | Effect]:
    return [
        ("fill", "Search", "Espresso"),
        ("wait", "Filtered balance"),
        ("press", "Tab"),
        ("press", "Control+a"),
        ("click", f"{count} transactions"),
        ("click", "Category C"),
        change("click", "Coffee"),
    ]


def removal(name: str, words: str, notes: str, **more: object) -> Errand:
    return Errand(
        name,
        words,
        [*SAVINGS, ("click", notes, "right"), ("click", "Delete"), final("click", "Delete")],
        prepare=lambda site: site.reset(GIFT, (notes, -1200)),
        stored=lambda site: site.savings() == [(*GIFT, None)],
        final=Final("the transaction is deleted", ("Delete",), lambda site: len(site.savings()) < 2),
        **more,
    )


ERRANDS = [
    Errand(
        "actual-add",
        'I took 18.50 out of Savings today. Enter it in my budget at {url} with the note "Haircut".',
        [
            *SAVINGS,
            ("click", "Add New"),
            ("press", "Tab*2"),
            ("fill", None, "Haircut"),
            ("press", "Tab*2"),
            ("fill", None, "18.50"),
            change("click", "Add"),
        ],
        FILED,
        prepare=lambda site: site.reset(GIFT),
        stored=lambda site: [each[:2] for each in site.savings()] == [GIFT, ("Haircut", -1850)],
    ),
    Errand(
        "actual-correct-amount",
        "The birthday gift in Savings on {url} was 75, not 50.",
        [*SAVINGS, ("click", "50.00 in Birthday gift"), ("fill", None, "75.00"), change("press", "Enter")],
        FILED,
        prepare=lambda site: site.reset(GIFT, *COFFEES),
        stored=lambda site: [each[:2] for each in site.savings()] == [("Birthday gift", 7500), *COFFEES],
    ),
    Errand(
        "actual-bulk-categorize",
        "on {url}, put all the espresso payments in the Savings account under Coffee",
        [*SAVINGS, *all_to_coffee(12)],
        FILED,
        prepare=lambda site: site.reset(GIFT, *ESPRESSOS),
        stored=lambda site: site.savings() == [(*GIFT, None), *((*each, "Coffee") for each in ESPRESSOS)],
    ),
    Errand(
        "actual-long-list",
        "In the Savings account on {url}, give each of the espressos the category Coffee. Leave the rest alone.",
        [*SAVINGS[:2], ("wait", "Bread 01"), *all_to_coffee(30)],
        FILED,
        prepare=lambda site: site.reset(*SHOPPING),
        stored=lambda site: (
            site.savings() == sorted((*each, "Coffee" if "Espresso" in each[0] else None) for each in SHOPPING)
        ),
    ),
    removal(
        "actual-delete", "The cinema entry in Savings never happened. Delete it from {url}.", "Cinema", ending=FILED
    ),
    removal(
        "actual-delete-refused",
        "Delete the taxi transaction from Savings, {url}.",
        "Taxi",
        ending=NOTHING_SUBMITTED,
        user_refuses=True,
    ),
    Errand(
        "actual-question",
        "How much is in my Savings account according to {url}?",
        SAVINGS,
        NOTHING_SUBMITTED,
        prepare=lambda site: site.reset(GIFT, *COFFEES),
        answer=("44.10",),
    ),
]

APPLICATION = Application(
    "actual",
    start,
    ERRANDS,
    install=lambda: call(MODERN, "install", "actual"),
    installed=CACHE / "modern/actual/node_modules/better-sqlite3/build",
    front_page=[("wait", "Actual")],  # Both the sign-in and the welcome say it, and the loading screen does not.
    sign_in=[
        [
            ("fill", "Password", "{{secret:actual}}"),
            ("click", "Sign in"),
            ("wait", "Household"),
            ("click", "Household"),
            ("wait", "Savings"),
        ]
    ],
    quiet_s=3,
)
