"""Which differences count, what the judge is shown, and how quotes and pauses are checked."""

import random
from datetime import UTC, datetime

import pytest

from gofer.agent.plain_commands.grammar import parse
from gofer.agent.watches.changes import changes, reading_of
from gofer.agent.watches.holds import Shown, lines_with, prompts, searched
from gofer.agent.watches.result import pause
from gofer.browser_tools.read_only import ShownLine

NOON = datetime(2027, 1, 4, 12, 7, tzinfo=UTC).timestamp()
STOCK = "the kettle is back in stock"


def differences(old, new, until, focus=(), place="main"):
    def page(text, at):
        lines = [ShownLine("Gooseneck kettle", "heading"), *(ShownLine(line, place) for line in text.splitlines())]
        return reading_of([*lines, ShownLine("Steel, one litre")], until, at)

    return changes(page(old, NOON), page(new, NOON + 600), until, focus)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("12:07:31", "12:17:02"),
        ("Es ist 13:07 Uhr", "Es ist 13:17 Uhr"),
        ("Rendered 2027-01-04T12:07:31.22Z", "Rendered 2027-01-04T12:17:02.91Z"),
        ("Sale ends in 02:10:00", "Sale ends in 02:00:00"),
        ("Out of stock\n09:00:01", "Out of stock\n09:00:05"),
        ("Stock checked at 12:07:01", "Stock checked at 12:17:01"),
        ("0 viewing this stock item", "4 viewing this stock item"),
        ("Updated just now", "Updated 10 minutes ago"),
        ("12 people are viewing this kettle", "1,031 people are viewing this kettle"),
        ("Visitors\n999", "Visitors\n1000"),
        ("Sold out · Views: 12", "Sold out · Views: 13"),
        ("Ad: Kettles in stock, £9", "Sponsored by a bank"),
    ],
)
def test_clocks_counters_and_adverts_are_no_change(old, new):
    assert differences(old, new, STOCK) == []


@pytest.mark.parametrize(
    ("old", "new", "until"),
    [
        ("£49.00", "£39.00", "it is cheaper"),
        ("12 watching at 49,00 €", "12 watching at 39,00 €", "it is cheaper"),
        ("12 viewing 0 left", "13 viewing 3 left", STOCK),
        ("Views: 12 In stock: 1", "Views: 12 In stock: 4", "three are in stock"),
        ("Updated 12:07:31 · 5 available", "Updated 12:17:31 · 2 available", "few remain"),
        ("0 available online", "5 available online", STOCK),
        ("Departs 14:25", "Departs 15:40", "the flight is late"),
        ("Balance: 12,400", "Balance: 14,120", "the miles have posted"),
        ("999 views", "1,000 views", "it has 1000 views"),
        ("Last backup 03:00:12", "Last backup 04:00:40", "a backup has run"),
        ("Add to basket (disabled)", "Add to basket", STOCK),
        ("在庫なし", "在庫あり", "再入荷"),
        ("Sold out", "", STOCK),
        ("Ad: a sofa", "Ad: a bike", "there is an ad for a bike"),
    ],
)
def test_what_the_condition_may_be_about_is_a_change(old, new, until):
    assert differences(old, new, until)


def test_a_button_that_comes_is_never_taken_for_noise():
    old, link, button = (
        reading_of([ShownLine("Kettle"), *more], STOCK, NOON)
        for more in ([], [ShownLine("Toasters")], [ShownLine("Kaufen", has_button=True)])
    )
    assert [changes(old, new, STOCK)[0].pointed for new in (link, button)] == [False, True]


def test_a_side_column_counts_only_if_it_has_what_is_waited_for():
    assert not differences("Fly to Rome", "Learn Danish", STOCK, place="aside")
    assert differences("Sold out", "In stock", STOCK, place="aside")
    assert differences("Sold out", "Available", STOCK, focus=["Sold out"], place="aside")


def test_one_changed_price_in_a_long_list_is_found_and_shown_with_its_row():
    rng = random.Random(1)
    for _ in range(10):
        old = [text for n in range(400) for text in (f"Item {chr(65 + n % 26) * (n // 26 + 1)}", f"£{n + 100}")]
        at = rng.randrange(400) * 2 + 1
        new = [*old[:at], "£7", *old[at + 1 :]]
        [change] = changes(*(reading_of(list(map(ShownLine, page)), "cheap", NOON) for page in (old, new)), "cheap")
        [prompt] = prompts("something is under £10", Shown("shop", new, change.new, [old[at]]))
        assert prompt[prompt.index('+ "£7"') - 1] == f'"{new[at - 1]}"' and len("\n".join(prompt)) <= 1300


def test_more_new_lines_than_fit_take_more_calls():
    lines = [f"Concert number {n} in the great hall, with guests" for n in range(60)]
    shown = {line for prompt in prompts("Nina plays", Shown("hall", lines, range(60))) for line in prompt}
    assert {f'+ "{line}"' for line in lines} <= shown


def test_a_quote_is_found_whole_whatever_its_case_and_signs():
    lines = ["Price: £139.00", "In", "Stock!", "現在在庫あります"]
    found = {quote: lines_with(quote, lines) for quote in ("price £139.00", "39.00", "in stock", "在庫あり", " ", "…")}
    assert list(found.values()) == [[range(1)], [], [range(1, 3)], [range(3, 4)], [], []]


def test_with_no_model_only_words_that_appear_or_vanish_count():
    assert not searched("in stock", Shown("", ["Not in stock", "£5"], [1])).met
    assert not searched("in stock", Shown("", ["No longer in stock"], [0])).met
    assert searched('it says "In stock"', Shown("", ["In stock"], [0])).met
    assert searched("Sold out is gone", Shown("", ["Buy"], [0], ["Sold out"])).met
    assert not searched("Sold uot is gone", Shown("", ["Buy"], [0], ["Sold out"])).met


def test_a_pause_has_jitter_keeps_the_floor_and_backs_off_to_a_limit():
    usual = {pause(900, 300) for _ in range(50)}
    assert len(usual) > 1 and 750 < min(usual) <= max(usual) < 900
    assert pause(10, 1, took_s=0.5) + 0.5 < 10
    assert 300 <= pause(1, 300) <= 315 and 3000 < pause(900, 300, 2) < 3600 and pause(3600, 300, 10**6) < 6 * 3600


def test_the_plain_commands():
    now = datetime(2027, 1, 4, tzinfo=UTC)
    typed = 'watch shop.example/k until "In stock" every 2 hours for 3 days, then "go to shop.example; click Buy"'
    assert parse(typed, now).arguments == {
        "until": "In stock",
        "url": "shop.example/k",
        "every": 7200,
        "ends": "2027-01-07T00:00:00+00:00",
        "then": "go to shop.example; click Buy",
    }
    assert parse("watch mail for from:lark claim", now).arguments["mail"] == "from:lark claim"
    assert parse("stop watching In stock", now).arguments == {"until": "In stock", "stop": True}
