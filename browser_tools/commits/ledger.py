"""The facts of a thread's doings: each write that left, and each value entered since a site's last final commit."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from gofer.browser_tools.chromium.interceptor import Intercepted
from gofer.browser_tools.commits.action import Field
from gofer.browser_tools.host import Write
from gofer.browser_tools.page.constants import HIDDEN

_MOST_WRITES = 200
_MOST_FIELDS = 300


@dataclass
class _Entry:
    write: Write
    request: Intercepted | None
    count: int = 0


class Ledger:
    def __init__(self) -> None:
        self.on_news: Callable[[], None] = lambda: None
        """Called for a write that the user has to be told of, unless its like was noted before."""
        self._writes: dict[tuple[object, ...], _Entry] = {}
        self._noted: set[tuple[object, ...]] = set()
        self._entered: dict[str, dict[tuple[str, str, str], Field]] = {}
        self._done_with: dict[str, set[tuple[str, str, str]]] = {}
        """Fields that a page goes on reporting as entered, though their flow has ended."""

    def note(self, write: Write, request: Intercepted | None = None) -> None:
        if len(self._writes) >= _MOST_WRITES:
            write = write.model_copy(update={"path": "/…", "operation": ""})
        entry = self._writes.setdefault((*write.key, write.level), _Entry(write, request))
        entry.request, entry.count = request, entry.count + 1
        if write.level is None and write.key not in self._noted and len(self._noted) < _MOST_WRITES:
            self._noted.add(write.key)
            self.on_news()

    def take(self) -> list[Write]:
        """The writes since the last call, with the site's answers so far."""
        entries, self._writes = self._writes.values(), {}
        return [_answered(entry) for entry in entries]

    def start_afresh(self) -> None:
        self._writes, self._noted = {}, set()

    def entered(self, site: str) -> list[Field]:
        return list(self._entered.get(site, {}).values())

    def entered_elsewhere(self, site: str) -> list[Field]:
        return [each for other, fields in self._entered.items() if other != site for each in fields.values()]

    def enter(self, site: str, fields: Iterable[Field]) -> None:
        known = self._entered.setdefault(site, {})
        for field in fields:
            earlier = known.get(field.place)
            over = earlier.sent if earlier else field.place in self._done_with.get(site, ())
            if over and not field.acted_on:
                continue
            if not earlier or over:
                known[field.place] = replace(field, old=field.value if field.old is None else field.old)
            elif field.old is not None or field.value not in (
                earlier.value,
                HIDDEN,
                *[""] * (field.kind == "combobox"),
            ):
                # A list that is typed into empties its box and shows the choice beside it.
                known[field.place] = replace(field, old=earlier.old)
        while len(known) > _MOST_FIELDS:
            del known[next(iter(known))]

    def mark_sent(self, site: str, fields: Iterable[Field]) -> None:
        known = self._entered.get(site, {})
        known.update({each.place: replace(known[each.place], sent=True) for each in fields if each.place in known})

    def forget(self, site: str, fields: Iterable[Field]) -> None:
        known = self._entered.get(site, {})
        places = {each.place for each in fields if known.pop(each.place, None)}
        self._done_with[site] = places | set(list(self._done_with.get(site, ()))[:_MOST_FIELDS])


def _answered(entry: _Entry) -> Write:
    write, request = entry.write, entry.request
    # A GET that brought a file had its token as a key, not as leave to change anything.
    level = "none" if request and write.level is None and write.method == "GET" and request.is_file else write.level
    return write.model_copy(update={"status": request and request.status, "count": entry.count, "level": level})
