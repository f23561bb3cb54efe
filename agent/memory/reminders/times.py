"""Due times: stored in UTC, read and shown in the phone's zone."""

from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from gofer.errors import GoferError

_MORNING = time(9)
_REPEATS = "hourly, daily, weekdays, weekly, monthly, yearly, or five cron fields"


def stored(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def local(moment: datetime, rule: str | None, zone: ZoneInfo) -> str | None:
    """The wall-clock time of an occurrence of `rule`. What comes once or every hour has none."""
    return moment.astimezone(zone).replace(tzinfo=None).isoformat() if rule and rule.split()[1] != "*" else None


def in_zone(local_time: str, zone: ZoneInfo) -> datetime:
    return datetime.fromisoformat(local_time).replace(tzinfo=zone).astimezone(UTC)


def shown(moment: str, zone: ZoneInfo) -> str:
    return f"{datetime.fromisoformat(moment).astimezone(zone):%a %Y-%m-%d %H:%M}"


def day(moment: str, zone: ZoneInfo) -> str:
    return f"{datetime.fromisoformat(moment).astimezone(zone):%Y-%m-%d}"


def parse_due(text: str, zone: ZoneInfo) -> datetime:
    """A time without an offset is the phone's, and a bare date means its morning."""
    written = text.strip().upper()
    try:
        bare = len(written) <= len("2030-01-31")
        moment = datetime.combine(date.fromisoformat(written), _MORNING) if bare else datetime.fromisoformat(written)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(zone)
    except (ValueError, OverflowError):
        raise GoferError(f"{text[:60]!r} is not a time; write it in ISO 8601, such as 2030-01-31T09:00.") from None


def _named_rules(first: datetime) -> dict[str, str]:
    clock = f"{first.minute} {first.hour}"
    day_of_month = "L" if first.day > 30 or (first.month, first.day) == (2, 29) else first.day
    return {
        "hourly": f"{first.minute} * * * *",
        "daily": f"{clock} * * *",
        "weekdays": f"{clock} * * 1-5",
        "weekly": f"{clock} * * {first.isoweekday() % 7}",
        "monthly": f"{clock} {day_of_month} * *",
        "yearly": f"{clock} {day_of_month} {first.month} *",
    }


def name_of(rule: str, due: datetime) -> str | None:
    return next((name for name, named in _named_rules(due).items() if named == rule), None)


def as_cron(repeat: str, first: datetime) -> str:
    """The rule by which `first` recurs, as wall-clock time."""
    rule = _named_rules(first).get(repeat.strip().lower(), " ".join(repeat.split()))
    try:
        if len(rule.split()) == 5 and next(CronSim(rule, first), None):
            return rule
    except CronSimError:
        pass
    raise GoferError(f"{repeat[:60]!r} is not a way to repeat; give {_REPEATS}.")


def in_words(rule: str) -> str:
    """Such as "at 09:00 on Friday"."""
    words = CronSim(rule, datetime.now(UTC)).explain()
    return words[0].lower() + words[1:]


def next_due(rule: str, after: datetime, zone: ZoneInfo) -> datetime | None:
    """The first time later than `after`. The hour that a clock change repeats gives a daily rule one time, not two."""
    minute, hour, day_of_month, *rest = rule.split()
    # What is monthly on the 29th or 30th falls on February's last day.
    rules = [rule, f"{minute} {hour} L 2 *"] if day_of_month in ("29", "30") and rest == ["*", "*"] else [rule]
    later = (
        (moment for moment in CronSim(each, after.astimezone(zone)) if moment.astimezone(UTC) > after) for each in rules
    )
    return min(filter(None, (next(moments, None) for moments in later)), default=None)
