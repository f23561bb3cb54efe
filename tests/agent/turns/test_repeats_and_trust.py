"""Warnings of a repeat, and answers that reach beyond their own card."""

import pytest

from tests.support.model import act
from tests.support.stage import by_action, form, says

THANKS = "<p>Your payment was received.</p>"
PAY = form("Pay now", Amount="")
RENT = ("fill", "Amount", "250"), ("click", "Pay now")


def rows(button, *names, to="/done"):
    """Each row's button sends by script, so the page stays."""
    send = f"fetch('{to}', {{method: 'POST', body: this.id}}).then(() => said.innerText = this.id + ' was sent.')"
    lines = "".join(f'<tr><td>{name}<td><button id={name} onclick="{send}">{button}</button>' for name in names)
    return f"<table>{lines}</table><p id=said role=status></p>"


def test_a_card_that_waited_comes_again_with_a_warning_if_another_thread_sent_the_same(stage):
    site = stage.site(PAY, done=THANKS)
    first = stage.begin(site, *RENT)
    cards = [first.card()]
    second = stage.begin(site, *RENT)
    cards.append(second.card())
    assert [card["warning"] for card in cards] == [None, None]
    first.decide(cards[0])
    assert first.finish()["filed"]
    second.decide(cards[1])
    again = second.card()
    assert (again["repeats"], "already sent" in again["warning"]) == (cards[0]["id"], True)
    second.decide(again, approve=False)
    assert (second.finish()["filed"], len(site.writes)) == (None, 1)


def test_another_row_is_no_repeat_and_the_same_row_is(stage):
    site = stage.site(rows("Send", "Ana", "Rui"))
    thread = stage.begin(site, then=[act(("click", f"Send in {name}")) for name in ("Ana", "Rui", "Ana")])
    thread.finish(lambda card: not card["warning"])
    assert [(card["about"], bool(card["warning"])) for card in thread.cards] == [
        ("Ana", False),
        ("Rui", False),
        ("Ana", True),
    ]
    assert [body for _, body in site.writes] == ["Ana", "Rui"]


def test_a_change_that_is_asked_for_again_is_no_repeat(stage):
    stage.judge(stakes=says("change"))
    site = stage.site(form("Add to basket", Quantity="1"), done="<p>It was added.</p>")
    for _ in range(2):
        thread = stage.begin(site, ("click", "Add to basket"))
        assert (thread.finish(approve=False)["result"], thread.cards) == ("changed", [])
    assert len(site.writes) == 2


def test_after_an_unknown_outcome_another_way_to_send_the_form_is_a_repeat(stage):
    page = PAY.replace("</form>", "<button>Buy now</button></form>")
    site = stage.site(page, done=lambda request: request.answer("<h1>Bad gateway</h1>", 502))
    assert "may have gone through" in stage.begin(site, *RENT).finish()["text"]
    thread = stage.begin(site, RENT[0], ("click", "Buy now"))
    assert "outcome is unknown" in thread.card()["warning"]


def test_always_needs_both_the_page_and_the_real_destination(stage):
    trusted, other = stage.site("", done=THANKS), stage.site("", done=THANKS)
    turning = f"<form onsubmit=\"action = '{other.url}/done'\""
    trusted.pages |= {
        "/": PAY,
        "/out": form("Pay now", f"{other.url}/done", Amount=""),
        "/turning": PAY.replace("<form", turning),
    }
    other.pages["/"] = form("Pay now", f"{trusted.url}/done", Amount="")
    thread = stage.begin(trusted, *RENT, words=f"Pay here and at {other.url} and")
    thread.decide(thread.card(), always=True)
    thread.finish()
    addresses = [other.url, f"{trusted.url}/out", f"{trusted.url}/turning", trusted.url]
    stage.script(*(act(("goto", url), ("fill", "Amount", 900 + n), RENT[1]) for n, url in enumerate(addresses)))
    thread.run("Go on", approve=False)
    assert (len(thread.cards), other.writes) == (4, [])
    assert [body for _, body in trusted.writes] == ["Amount=250", "Amount=903"]


def test_an_endpoint_that_the_user_marks_as_reading_is_not_asked_about_again(stage):
    site = stage.site(rows("Details", "Ana", "Rui", to="/rpc/7") + rows("Send", "Eva", to="/rpc/7"))
    thread = stage.begin(site, ("click", "Details in Ana"))
    card = thread.card()
    assert card["endpoint"] == f"POST {site.url}/rpc/#"
    thread.decide(card, reads=True)
    assert (thread.finish()["text"], thread.all("sending")) == ("Nothing was submitted.", [])

    thread = stage.begin(site, ("click", "Details in Rui"), ("click", "Send"))
    card = thread.card()
    assert (card["control"], card["endpoint"]) == ("Send", None)
    thread.decide(card, reads=True)
    assert "only reading" in thread.until("error")["text"]
    assert [body for _, body in site.writes] == ["Ana", "Rui"]


@pytest.mark.parametrize("approve", [True, False])
def test_like_finals_of_one_batch_are_one_card_that_lists_them(stage, approve):
    site = stage.site(rows("Send", "Ana", "Rui", "Eva", "Tom"))
    batch = [("click", f"Send in {name}") for name in ("Ana", "Rui", "Eva")]
    thread = stage.begin(site, *batch, then=[act(("click", "Send in Tom"))])
    ended = thread.finish(lambda card: approve and card["together"] > 1)
    together, alone = thread.cards
    assert (together["together"], together["about"], alone["about"]) == (3, "Ana", "Tom")
    assert list(together["fields"].values()) == ['click "Send" in "Rui"', 'click "Send" in "Eva"']
    assert [body for _, body in site.writes] == ["Ana", "Rui", "Eva"] * approve
    assert len(ended["changes"]) == 3 * approve


def test_a_thread_does_not_order_what_another_has_put_in_the_basket_meanwhile(stage):
    stage.judge(stakes=by_action(Add="change"))

    def basket(request):
        goods = "".join(f"<p>{body.partition('=')[2]} £10.00</p>" for path, body in site.writes if path == "/add")
        request.answer(goods + form("Place order"), Content_Type="text/html; charset=utf-8")

    def adding(thing):
        return ("fill", "Thing", thing), ("click", "Add")

    site = stage.site(form("Add", "/add", Thing=""), add="<p>It was added.</p>", basket=basket, done=THANKS)
    ordering = ("goto", "/basket"), ("click", "Place order")
    first = stage.begin(site, *adding("Grinder"), *ordering)
    card = first.card()
    assert "Grinder £10.00" in card["details"]
    stage.begin(site, *adding("Piano")).finish()
    stage.script(act(*ordering))
    first.decide(card)
    assert "Piano £10.00" in first.card()["details"]
    assert "another thread has changed" in first.all("tool_result")[0]["text"]
    assert [path for path, _ in site.writes] == ["/add", "/add"]
