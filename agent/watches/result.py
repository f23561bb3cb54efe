"""What one check comes to, and what the watch is after it. Pure."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from gofer.agent.memory.reminders import times
from gofer.agent.threads.plain import plain
from gofer.agent.watches.store import News, Watch
from gofer.urls import host_of

NO_VERDICT = "The judging model gives no verdict that Gofer can check, so nothing is decided yet."
_TOLD_AFTER = 3
_SLOWEST = 16
_LONGEST_S = 6 * 3600


@dataclass(frozen=True)
class Checked:
    met: str | None = None
    """The evidence, in words."""
    source: str = ""
    problem: str | None = None
    needs_user: bool = False
    """The problem will not go away by itself."""
    too_often: bool = False
    """The site has asked to be left alone."""
    seen: str | None = None
    """To be stored for the next check. None if that is as before."""
    stands: Sequence[str] = ()
    """The lines that say how things stand."""
    held: bool = False
    """Requests of the page were held back."""


def subject(watch: Watch) -> str:
    return f"{host_of(watch.url) if watch.url else 'your mail'} until “{watch.until}”"


def ends_at(watch: Watch) -> float:
    return datetime.fromisoformat(watch.ends).timestamp()


def after(watch: Watch, checked: Checked, began: float, ended: float, floor_s: float) -> Watch:
    at = times.stored(datetime.fromtimestamp(began, UTC))
    failures = watch.failures + 1 if checked.problem else 0
    problem = checked.problem and plain(checked.problem)
    update: dict[str, object] = {"checked_at": at, "failures": failures, "problem": problem}
    if checked.met is not None:
        text = f"What you were waiting for: {watch.until}\n{checked.met}".strip()
        update |= {"state": "telling", "news": News(met=True, text=text, at=at, source=checked.source)}
    elif began >= ends_at(watch):
        how = f"It could not be checked at the end. {problem}" if problem else "It has not happened."
        text = f"Time is up for the watch on {subject(watch)}. {how}"
        update |= {"state": "telling", "news": News(met=False, text=text, at=at)}
    else:
        # Waiting for the judge troubles no site, and a change is then waiting too.
        slower = min(failures - _TOLD_AFTER, 2) if checked.problem == NO_VERDICT else failures - 1
        slower += 2 * checked.too_often
        update |= {"due": min(began + pause(watch.every, floor_s, slower, ended - began), ends_at(watch))}
        update |= {} if failures else {"warned": False}
    return watch.model_copy(update=update)


def pause(every: float, floor_s: float, doublings: int = 0, took_s: float = 0) -> float:
    """Jitter and the time that a check takes shorten it where the floor allows, so news comes within `every`."""
    every = max(every, floor_s)
    every = min(every * min(2 ** min(max(doublings, 0), 10), _SLOWEST), max(every, _LONGEST_S))
    longest = 0.97 * every - min(3 * took_s, 0.4 * every)
    return random.uniform(max(0.9 * longest, floor_s), max(longest, 1.05 * floor_s))


def warning(watch: Watch, checked: Checked) -> str | None:
    """Once for each run of failures."""
    if watch.state != "watching" or watch.warned or not (checked.needs_user or watch.failures >= _TOLD_AFTER):
        return None
    return f"Gofer cannot watch {subject(watch)} just now, and keeps trying. {plain(checked.problem or '')}"
