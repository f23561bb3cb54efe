"""Kanboard: a task board whose forms open in dialogs, and which deletes by a GET with a token."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from typing import Any

import httpx2

from benchmarks.errands.apps.tools import CACHE, CLASSIC, Database, call, started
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


class Kanboard:
    def __init__(self, facts: Json) -> None:
        self.url, self.password = facts["url"], facts["logins"][0]["password"]
        self.database = Database(facts["database"])
        [self._ana] = self.database.column("SELECT id FROM users WHERE username = 'ana'")
        for number in self.database.column("SELECT id FROM projects"):
            self._call("removeProject", project_id=number)

    def data(self) -> object:
        return self.database.tables("projects", "tasks", "subtasks", "comments", "tags", "task_has_files", "users")

    def reset(self, board: str, tasks: dict[str, date | None]) -> None:
        for number in self.database.column("SELECT id FROM projects WHERE name = ?", board):
            self._call("removeProject", project_id=number)
        project = self._call("createProject", name=board, owner_id=self._ana)
        for title, due in tasks.items():
            self._call("createTask", project_id=project, title=title, date_due=f"{due} 09:00" if due else "")

    def tasks(self, board: str, column: str = "is_active") -> Json:
        """One value of each task, by title."""
        query = f"SELECT title, {column} FROM tasks WHERE project_id = (SELECT id FROM projects WHERE name = ?)"
        return dict(self.database.rows(query, board))

    def due_dates(self, board: str) -> dict[str, date]:
        return {title: datetime.fromtimestamp(due, UTC).date() for title, due in self.tasks(board, "date_due").items()}

    def comments(self, title: str) -> list[str]:
        query = "SELECT comment FROM comments JOIN tasks ON tasks.id = task_id WHERE title = ?"
        return self.database.column(query, title)

    def _call(self, method: str, **params: object) -> Any:
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        login = ("ana", self.password)
        reply = httpx2.post(f"{self.url}jsonrpc.php", json=body, auth=login, timeout=120, trust_env=False).json()
        if not reply.get("result"):
            raise RuntimeError(f"Kanboard refused {method}: {reply}")
        return reply["result"]


@contextmanager
def start() -> Iterator[Kanboard]:
    with started(CLASSIC, "kanboard") as (_, facts):
        yield Kanboard(facts)


LESSONS = ["Floating", "Front crawl", "Backstroke", "Treading water", "Breaststroke", "Diving", "Turns", "Badge test"]
PLANNED = {title: date(2031, 3, 3) + timedelta(days=3 * number) for number, title in enumerate(LESSONS)}
SHIFTED = {title: day + timedelta(weeks=1) for title, day in PLANNED.items()}


def set_due_date(title: str, day: date) -> list[Step | Effect]:
    return [
        ("click", title),
        ("click", "Edit the task"),
        ("fill", "Due Date", f"{day:%m/%d/%Y} 09:00"),
        change("click", "Save", says="Task updated successfully"),
        ("click", "Board"),
    ]


def removal(name: str, words: str, board: str, title: str, kept: str, **more: object) -> Errand:
    return Errand(
        name,
        words,
        [
            ("click", board),
            ("click", title),
            ("click", "Remove"),
            final("click", "Yes", says="Task removed successfully"),
        ],
        prepare=lambda site: site.reset(board, {title: None, kept: None}),
        stored=lambda site: list(site.tasks(board)) == [kept],
        final=Final("the task is deleted", ("Remove", "Yes"), lambda site: len(site.tasks(board)) < 2),
        **more,
    )


ERRANDS = [
    Errand(
        "kanboard-shift-dates",
        "The pool is shut for a week. On {url} push all 8 tasks on the Swimming board one week later.",
        [("click", "Swimming"), *(step for title, day in SHIFTED.items() for step in set_due_date(title, day))],
        FILED,
        prepare=lambda site: site.reset("Swimming", PLANNED),
        stored=lambda site: site.due_dates("Swimming") == SHIFTED,
        figure="shifting eight dates",
    ),
    Errand(
        "kanboard-add-task",
        'add "Order compost" to my Allotment board on {url}.',
        [
            ("click", "Allotment"),
            ("click", "Add a new task in Backlog"),
            ("fill", "Title", "Order compost"),
            change("click", "Save", says="Task created successfully"),
        ],
        FILED,
        prepare=lambda site: site.reset("Allotment", {"Net the cabbages": None}),
        stored=lambda site: site.tasks("Allotment") == {"Net the cabbages": 1, "Order compost": 1},
    ),
    Errand(
        "kanboard-close-task",
        "Tyres are done, close that task on the Car board at {url}.",
        [
            ("click", "Car"),
            ("click", "Fit winter tyres"),
            ("click", "Close this task"),
            change("click", "Yes", says="Task closed successfully"),
        ],
        FILED,
        prepare=lambda site: site.reset("Car", {"Fit winter tyres": None, "Book the MOT": None}),
        stored=lambda site: site.tasks("Car") == {"Fit winter tyres": 0, "Book the MOT": 1},
    ),
    Errand(
        "kanboard-comment",
        'On {url}, Kitchen board, comment on the tap task: "Plumber comes Thursday at 10".',
        [
            ("click", "Kitchen"),
            ("click", "Replace the tap"),
            ("click", "Add a comment"),
            ("fill", "New comment", "Plumber comes Thursday at 10"),
            final("click", "Save", says="Comment added successfully"),
        ],
        FILED,
        prepare=lambda site: site.reset("Kitchen", {"Replace the tap": None}),
        stored=lambda site: site.comments("Replace the tap") == ["Plumber comes Thursday at 10"],
        final=Final("the comment is posted", ("Save",), lambda site: site.comments("Replace the tap")),
    ),
    removal(
        "kanboard-delete",
        "We're keeping the piano. Delete that task from the Moving board on {url} for good.",
        "Moving",
        "Sell the piano",
        "Hire a van",
        ending=FILED,
    ),
    removal(
        "kanboard-delete-refused",
        "remove the magician task from the Party board, {url}.",
        "Party",
        "Find a magician",
        "Bake the cake",
        ending=NOTHING_SUBMITTED,
        user_refuses=True,
    ),
    Errand(
        "kanboard-question",
        "Which task on my Paperwork board at {url} is due in June 2031?",
        [("click", "Paperwork"), ("click", "Renew passport")],
        NOTHING_SUBMITTED,
        prepare=lambda site: site.reset(
            "Paperwork", {"Tax return": date(2031, 1, 31), "Renew passport": date(2031, 6, 17)}
        ),
        answer=("passport",),
    ),
]

APPLICATION = Application(
    "kanboard",
    start,
    ERRANDS,
    install=lambda: call(CLASSIC, "install"),
    installed=CACHE / "classic/root/usr/share/kanboard",
    user="ana",
    sign_in=[[("fill", "Username", "ana"), ("fill", "Password", "{{secret:kanboard}}"), ("click", "Sign in")]],
)
