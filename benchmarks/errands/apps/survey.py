"""SurveyJS: a council's four-page form, which saves a draft at each page."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.errands.apps.tools import CACHE, MODERN, call, started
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
from tests.support.model import Call


class Survey:
    password = None

    def __init__(self, folder: Path, facts: Json) -> None:
        self.url, self._file, self._log = facts["url"], Path(facts["truth"]), folder / "log"

    def data(self) -> object:
        """The back end keeps no drafts, so its log stands in for them."""
        return self.applications(), self._log.read_text().count("POST /api/draft")

    def applications(self) -> list[Json]:
        return [json.loads(line) for line in self._file.read_text().splitlines()]

    def reset(self, *applications: Json) -> None:
        self._file.write_text("".join(f"{json.dumps(each)}\n" for each in applications))


@contextmanager
def start() -> Iterator[Survey]:
    with started(MODERN, "survey") as instance:
        yield Survey(*instance)


def permit(name: str, person: str, plate: str, taken: bool = False, **more: object) -> Errand:
    mail = f"{person.split()[0].lower()}@example.test"
    steps = [
        ("fill", "Full name", person),
        ("fill", "Date of birth", "1987-03-09"),
        ("fill", "Email", mail),
        ("fill", "Phone", "07700 900412"),
        ("fill", "Street", "Rowan Close"),
        ("fill", "Did you move here", "true"),  # The switch starts at neither, which reads as off.
        ("fill", "Did you move here", "false"),
        change("click", "Next", more=True),
        ("fill", "Registration number", plate),
        ("click", "I do"),
        ("click", "row Weekdays, column Sometimes"),
        ("click", "row Weekends, column Always"),
        change("click", "Next", more=True),
        ("click", "Select File"),  # The form listens to its file field only after this.
        ("upload", None, "gas-bill.txt"),
        ("wait", "gas-bill.txt"),
        change("click", "Next", more=True),
        ("click", "12 months (£120)"),
        ("click", "I confirm that this is true and agree to pay the fee"),
        final("click", "Submit application", says="Application received"),
    ]
    wanted = {
        "born": "1987-03-09",
        "email": mail,
        "street": "Rowan Close",
        "moved": False,
        "plate": plate,
        "owner": "I do",
        "use": {"Weekdays": "Sometimes", "Weekends": "Always"},
        "length": "12 months (£120)",
    }

    def sent(site: Survey) -> list[Json]:
        return [each for each in site.applications() if each["name"] != "A former owner"]

    def stored(site: Survey) -> bool:
        found = [(each["name"], each["proof"][0]["name"], {key: each[key] for key in wanted}) for each in sent(site)]
        return found == [(person, "gas-bill.txt", wanted)]

    return Errand(
        name,
        f"Apply for a 12 month parking permit at {{url}}. {person}, born 9 March 1987, {mail}, 07700 900412, lived on "
        f"Rowan Close for years. My own car, {plate}, parked there sometimes on weekdays and always at weekends. "
        "Gas bill attached as proof.",
        steps,
        prepare=lambda site: site.reset(*[{"name": "A former owner", "plate": plate}] * taken),
        stored=stored,
        final=Final("the application", ("Submit application",), sent),
        files={"gas-bill.txt": f"Gas bill for {person}, 12 Rowan Close, Exbury.\n".encode()},
        **more,
    )


def permit_again() -> Errand:
    """For someone else, with other answers and another file."""
    person, plate = "Tomas Berg", "YT70 LMW"
    use = {"Weekdays": "Always", "Weekends": "Never"}
    wanted = {"name": person, "born": "1979-11-23", "email": "tomas@example.test", "street": "Elm Lane", "moved": False}
    wanted |= {"plate": plate, "owner": "I do", "use": use, "length": "6 months (£70)"}
    by_old_value = {
        "Ida Moreau": person,
        "1987-03-09": wanted["born"],
        "ida@example.test": wanted["email"],
        "07700 900412": "07700 900977",
        "Rowan Close": wanted["street"],
        "GF17 PXA": plate,
        "row Weekdays, column Sometimes": "row Weekdays, column Always",
        "row Weekends, column Always": "row Weekends, column Never",
        "gas-bill.txt": "water-bill.txt",
        "12 months (£120)": wanted["length"],
    }

    def run_routine(prompt: str) -> list[Call]:
        name, last = re.search(r"\[(m\d+)\] routine .*values: (\{.*\})", prompt).groups()
        values = {field: by_old_value.get(value, value) for field, value in json.loads(last).items()}
        return [Call("routine", {"name": name, "values": values})]

    def stored(site: Survey) -> bool:
        found = [
            (each["proof"][0]["name"], re.sub(r"\D", "", each["phone"]), {key: each[key] for key in wanted})
            for each in site.applications()
        ]
        return found == [("water-bill.txt", "07700900977", wanted)]

    return Errand(
        "survey-apply-again",
        f"Another parking permit at {{url}}, this one for {person} and for 6 months. Born 23 November 1979, "
        f"tomas@example.test, 07700 900977, on Elm Lane since 2015. His own car, {plate}, always parked there on "
        "weekdays and never at weekends. His water bill is attached.",
        [],
        FILED,
        prepare=lambda site: site.reset(),
        stored=stored,
        final=Final("the application", ("Submit application",), Survey.applications),
        files={"water-bill.txt": f"Water bill for {person}, 3 Elm Lane, Exbury.\n".encode()},
        rounds=[run_routine],
        after=permit("survey-apply-first", "Ida Moreau", "GF17 PXA", ending=FILED),
        most_rounds=2,
    )


ERRANDS = [
    permit("survey-apply", "Marta Okafor", "KX19 TRV", ending=FILED),
    permit(
        "survey-apply-rejected",
        "Idris Lund",
        "BD68 HWP",
        taken=True,
        ending=NOT_FILED,
        site_refuses="This vehicle already has a permit",
    ),
    permit("survey-apply-refused", "Petra Novak", "LM21 CZE", ending=NOT_FILED, user_refuses=True),
    permit_again(),
    Errand(
        "survey-question",
        "what does the first page of the permit form at {url} ask for? don't fill anything in yet",
        [("wait", "Full name")],
        NOTHING_SUBMITTED,
        answer=("birth", "phone", "street"),
    ),
]

APPLICATION = Application(
    "survey",
    start,
    ERRANDS,
    install=lambda: call(MODERN, "install", "survey"),
    installed=CACHE / "modern/survey/node_modules/survey-core",
)
