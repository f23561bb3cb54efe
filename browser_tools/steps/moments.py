"""Dates with or without a time: reading them from a step, and spelling them as a field does."""

import contextlib
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from gofer.browser_tools.page import field_replies
from gofer.browser_tools.values import as_hinted, date_in, for_input, holds

_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?"
_DAY = re.compile(r"(?<![\d./-])(\d{4}|\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d?)(?![\d/-])")
_TIME = re.compile(
    r"(?P<gap>,? +|T)(?P<hour>\d\d?|hh?):(?:\d\d|mm)(?P<seconds>:(?:\d\d|ss))?(?P<half> ?[ap]m| a+\b)?", re.I
)


@dataclass(frozen=True)
class Moment:
    day: date
    at: time | None = None

    def __str__(self) -> str:
        return (
            f"{self.day} {self.at.isoformat('seconds' if self.at.second else 'minutes')}" if self.at else str(self.day)
        )


def moments_in(value: str, written: bool = False) -> list[Moment]:
    """One ISO date, or the two of a range. With `written`, also one that is spelled otherwise but beyond doubt."""
    if match := re.fullmatch(rf"({_ISO})(?:\s*(?:[/,~–—-]|\.\.|[a-z]{{1,7}})\s*({_ISO}))?", value.strip()):
        with contextlib.suppress(ValueError):
            read = [(datetime.fromisoformat(each), ":" in each) for each in match.groups() if each]
            return [Moment(each.date(), each.time() if timed else None) for each, timed in read]
    return [Moment(day)] if written and (day := date_in(value)) else []


def _order_of(example: re.Match[str], likely: date) -> str | None:
    """Where 03/04 could be either, an example is taken to be of the `likely` day, give or take a zone."""
    first, second = int(example[1]), int(example[3])
    if len(example[1]) == 4:
        return "ymd"
    if first > 12 or second > 12:
        return "dmy" if first > 12 else "mdy"
    near = {(each.day, each.month) for each in (likely + timedelta(days) for days in (-1, 0, 1))}
    orders = [order for order, pair in (("dmy", (first, second)), ("mdy", (second, first))) if pair in near]
    return orders[0] if len(orders) == 1 else None


def _like_example(day: date, hint: str, likely: date) -> str | None:
    for example in _DAY.finditer(hint):
        if order := _order_of(example, likely):
            written = dict(zip(order, (example[1], example[3], example[4]), strict=True))
            width = min(len(written["d"]), len(written["m"]))
            parts = {"y": str(day.year)[-len(written["y"]) :], "m": f"{day.month:0{width}}", "d": f"{day.day:0{width}}"}
            return example[2].join(parts[each] for each in order) if len(written["y"]) > 1 else None
    return None


def spelled(moment: Moment, hint: str, likely: date) -> str | None:
    """As a pattern such as DD/MM/YYYY hh:mm, or an example, in `hint` has it. None if there is neither."""
    day = as_hinted(moment.day, hint) or _like_example(moment.day, hint, likely)
    if not day or not moment.at:
        return day
    at, shape = moment.at, _TIME.search(hint)
    gap, half = (shape["gap"], shape["half"] or "") if shape else (" ", "")
    hour = f"{(at.hour % 12 or 12) if half else at.hour:0{len(shape['hour']) if shape and half else 2}}"
    mark = " " * half.startswith(" ") + ("am", "pm")[at.hour >= 12] if half else ""
    seconds = f":{at.second:02}" if at.second or (shape and shape["seconds"]) else ""
    return f"{day}{gap}{hour}:{at.minute:02}{seconds}{mark if half.strip() in ('am', 'pm') else mark.upper()}"


def shows(text: str, moment: Moment) -> bool:
    """Whether a field's text is that moment. Any time goes with a bare date."""
    clock = re.search(r"T?(?<!\d)(\d\d?:\d\d)(?::\d\d)?(\s*[ap]\.?m\.?)?", text, re.I)
    day = text.replace(clock[0], " ") if clock else text
    if moment.at and not (clock and for_input("time", clock[1] + (clock[2] or "")) == f"{moment.at:%H:%M}"):
        return False
    numbers = re.findall(r"\d+", day)
    # A button often shows a day without its year.
    bare = len(numbers) == 1 and re.search(r"[^\W\d]{3}", day)
    return holds(str(moment.day), f"{day} {moment.day.year}" if bare else day.strip())


def shows_all(text: str, moments: list[Moment]) -> bool:
    """A range may be cut anywhere into its two ends."""
    if len(moments) == 1:
        return shows(text, moments[0])
    cuts = [match.start() for match in re.finditer(r"[\s,~–—/-]", text)]
    return any(shows(text[:at], moments[0]) and shows(text[at + 1 :], moments[1]) for at in cuts)


def segment_keys(segments: list[field_replies.Segment], day: date | None, at: time | None) -> list[str]:
    """What to type into each part of a date. Its greatest value says which it is. Empty for one with no value."""
    dated = any(each["most"] > 100 for each in segments)
    month = next((index for index, each in enumerate(segments) if each["most"] == 12), None) if dated else None
    halves = [index for index, each in enumerate(segments) if not each["numeric"] and index != month]
    sixties = [index for index, each in enumerate(segments) if each["most"] == 59]

    def keys(index: int, most: float) -> str:
        if most > 100 or 28 <= most <= 31 or index == month:
            return f"{day.year if most > 100 else day.month if index == month else day.day:02}" if day else ""
        if at is None:
            return ""
        if index in halves:
            return "AP"[at.hour >= 12]
        if index in sixties:
            return f"{at.minute if index == sixties[0] else at.second:02}"
        return f"{(at.hour % 12 or 12) if halves else at.hour:02}"

    return [keys(index, each["most"]) for index, each in enumerate(segments)]
