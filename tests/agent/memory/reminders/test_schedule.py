from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.agent.memory.reminders import times
from gofer.errors import GoferError

OSLO = ZoneInfo("Europe/Oslo")


async def at(mind, moment):
    """Set the wall clock, and return what has fired so far."""
    mind.memory.schedule.clock = lambda: datetime.fromisoformat(moment)
    await mind.memory.background.settled()
    return [event.text for event in await mind.home.record.events("t", types=["reminder"])]


async def test_a_reminder_fires_once_in_its_thread_however_the_clock_moves(mind):
    await mind.home.set_zone("Europe/Oslo")
    await at(mind, "2031-03-01T00:00Z")
    for _ in range(2):
        await mind.call("t", "remind", text="Claim the second leg", at="2031-03-15T10:00")
    assert [item.due for item in await mind.items()] == ["2031-03-15T09:00:00.000+00:00"]
    assert await at(mind, "2031-03-15T08:59Z") == []
    for moment in ("2031-03-15T09:00Z", "2031-03-14T00:00Z", "2031-03-15T09:00Z", "2032-01-01T00:00Z"):
        assert await at(mind, moment) == ["Claim the second leg"]


async def test_a_crash_between_firing_and_marking_fires_nothing_twice(mind):
    await mind.call("t", "remind", text="Call", at="2090-01-01T00:00Z")
    await mind.call("t", "remind", text="check the price", at="2090-01-01T00:00Z", run=True)
    await at(mind, "2090-01-02T00:00Z")
    await mind.home.database.execute("UPDATE memories SET tense = 'planned'")
    assert await at(mind, "2090-01-02T00:00Z") == ["Call"]
    assert [said.text for said in mind.tasks] == ["check the price"]


async def test_a_task_waits_for_the_open_turn_of_its_thread_and_a_reminder_does_not(mind):
    await mind.begin("t", "check the price, and call")
    await mind.call("t", "remind", text="check the price", at="2090-01-01T00:00Z", run=True)
    await mind.call("t", "remind", text="Call", at="2090-01-01T01:00Z")
    assert (await at(mind, "2090-01-02T00:00Z"), mind.tasks) == (["Call"], [])
    await mind.end("t")
    assert len(mind.tasks) == 1


async def test_a_recurring_one_that_was_missed_fires_once_and_goes_on(mind):
    await mind.home.set_zone("Europe/Oslo")
    await at(mind, "2031-03-01T00:00Z")
    await mind.call("t", "remind", text="Pills", at="2031-03-20T08:00", repeat="daily")
    assert len(await at(mind, "2031-04-02T12:00Z")) == 1
    assert len(await at(mind, "2031-04-03T05:59Z")) == 1
    assert len(await at(mind, "2031-04-03T06:00Z")) == 2  # Still eight o'clock, now in summer time.


@pytest.mark.parametrize(
    ("home", "away", "arrival", "hours"),
    [
        ("Europe/Oslo", "America/New_York", 5, [14, 38]),
        ("Europe/Oslo", "America/New_York", 8, [8, 38]),  # It was due before the new zone was seen.
        ("Europe/Oslo", "America/New_York", 11, [8, 38]),
        ("America/New_York", "Europe/Oslo", 5, [8, 32]),
        ("America/New_York", "Europe/Oslo", 11, [11, 32]),  # Nine o'clock passed on the way.
        ("America/New_York", "Europe/Oslo", 17, [14, 32]),
        ("Europe/Oslo", "Pacific/Kiritimati", 11, [8, 20]),
    ],
)
async def test_each_days_occurrence_fires_once_when_the_phone_changes_zone(mind, home, away, arrival, hours):
    await mind.home.set_zone(home)
    await at(mind, "2031-02-01T00:00Z")
    await mind.call("t", "remind", text="Pills", at="2031-02-01T09:00", repeat="daily")
    fired = []
    for hour in range(2, 42, 3):
        moment = datetime(2031, 2, 1, tzinfo=UTC) + timedelta(hours=hour)
        async with mind.memory.schedule.firing:
            await mind.home.set_zone(away if hour >= arrival else home)
            mind.memory.schedule.clock = lambda moment=moment: moment
        fired += [hour] * (len(await at(mind, moment.isoformat())) - len(fired))
    assert fired == hours


@pytest.mark.parametrize("repeat", [None, "hourly"])
async def test_what_comes_once_or_every_hour_keeps_its_instant_in_another_zone(mind, repeat):
    await mind.home.set_zone("Europe/Oslo")
    await mind.call("t", "remind", text="Stretch", at="2090-02-01T09:00", repeat=repeat)
    await mind.home.set_zone("America/New_York")
    assert await at(mind, "2090-02-01T07:59Z") == []
    assert await at(mind, "2090-02-01T08:00Z") == ["Stretch"]


@settings(max_examples=12, derandomize=True, deadline=None)
@given(
    st.sampled_from(["Europe/Oslo", "America/Santiago", "Australia/Lord_Howe"]),
    st.integers(0, 4),
    st.sampled_from([0, 30]),
)
def test_a_daily_rule_gives_one_time_a_day_across_clock_changes(name, hour, minute):
    zone = ZoneInfo(name)
    moment = datetime(2031, 1, 1, hour, minute, tzinfo=zone)
    rule, days = times.as_cron("daily", moment), []
    for _ in range(364):
        moment = times.next_due(rule, moment.astimezone(UTC) + timedelta(seconds=1), zone)
        days.append(moment.date())
    assert len(set(days)) == 364
    assert days[-1].isoformat() == "2031-12-31"


@pytest.mark.parametrize(
    ("first", "then"), [("2031-01-31", "2031-02-28"), ("2031-01-30", "2031-02-28"), ("2031-01-15", "2031-02-15")]
)
def test_a_monthly_rule_skips_no_short_month(first, then):
    start = times.parse_due(first, OSLO)
    assert times.next_due(times.as_cron("monthly", start), start, OSLO).isoformat() == f"{then}T09:00:00+01:00"


@pytest.mark.parametrize(
    "written", ["2031-06-01T09:00", "2031-06-01 09:00:00", "2031-06-01", "2031-06-01t07:00z", "2031-06-01T16:00+09:00"]
)
def test_times_are_read_as_people_write_them(written):
    assert times.stored(times.parse_due(written, OSLO)) == "2031-06-01T07:00:00.000+00:00"


@pytest.mark.parametrize(
    "arguments",
    [{"at": "next Tuesday"}, {"at": "2031-02-30"}, {"at": ""}, {"at": "0001-01-01T00:00"}, {"at": "2001-01-01"},
     {"at": "2090-01-01", "repeat": "often"}, {"at": "2090-01-01", "repeat": "* * * * * *"}],
)  # fmt: skip
async def test_a_time_or_rule_that_cannot_be_kept_is_refused(mind, arguments):
    with pytest.raises(GoferError):
        await mind.call("t", "remind", text="x", **arguments)
    assert await mind.items() == []


async def test_a_cancelled_reminder_never_fires(mind):
    await mind.call("t", "remind", text="Call the vet", at="2090-01-01")
    await mind.call("other", "list", name="reminders", remove=["vet"])
    assert await at(mind, "2091-01-01T00:00Z") == []


async def test_lists_and_goals_change_and_removing_twice_is_harmless(mind):
    await mind.call("t", "list", name="my Shopping list", add=["Milk", "oat milk", "eggs"])
    await mind.call("u", "list", name="goals", add="Run a 5K")
    assert (
        await mind.call("u", "list", name="shopping", add=["EGGS"], remove=["milk"])
        == "list shopping (2): oat milk; eggs"
    )
    await mind.call("u", "list", name="shopping", remove=["eggs"])
    assert (
        await mind.call("u", "list", name="shopping", remove=["eggs"])
        == "'eggs' was not there.\nlist shopping (1): oat milk"
    )
    everything = await mind.call("t", "list")
    assert "Run a 5K" in everything
    assert "oat milk" in everything
