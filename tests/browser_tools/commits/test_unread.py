"""Which outcomes are settled without the judge, and which requests read alike."""

from dataclasses import replace

import pytest

from gofer.browser_tools.commits.policy import Facts, rule
from gofer.browser_tools.commits.receipt import Aftermath, Submission
from gofer.browser_tools.commits.response import NetworkAnswer
from gofer.browser_tools.commits.unread import plain_verdict
from gofer.browser_tools.host import Commit
from gofer.browser_tools.snapshot.read import Region
from tests.browser_tools.commits.test_policy import JUDGED, NOTE, click, post
from tests.browser_tools.commits.test_receipt import OK, REDIRECTED, REFUSALS, TICKET, page, word

CHANGE = Commit("", "", {}, [], level="change")
FINAL = replace(CHANGE, level="final")
DELETION = replace(FINAL, harm="destroys")


def unread(text, commit=CHANGE, answer=OK, zone=0):
    after = Aftermath(Submission(page("Claim your miles"), changed=[TICKET]), page(text, zone), reloaded=True)
    found = plain_verdict(after, answer, commit)
    return found and word(found)


@pytest.mark.parametrize(
    ("text", "more", "outcome"),
    [
        ("Task updated successfully.\n10 March", {}, "confirmed"),
        ("Task updated successfully.", {"commit": FINAL}, None),
        ("Task updated successfully.", {"commit": replace(CHANGE, level=None)}, None),
        ("Task updated successfully.", {"answer": replace(OK, other_failed=True)}, None),
        ("Task updated successfully.", {"answer": NetworkAnswer(busy=True)}, None),
        ("Saved. Your manager has to agree.", {}, None),
        ("Saved\nYour manager has to agree.", {}, None),
        ("Gespeichert.", {}, None),
        ("Task removed successfully.", {"commit": DELETION}, "confirmed"),
        ("Draft saved", {"commit": DELETION}, None),
        ("Claim 77\nTicket: 1250", {"answer": REDIRECTED}, "confirmed"),
        ("Claim 77\nTicket: 1250", {"answer": REDIRECTED, "commit": FINAL}, None),
        ("Abgelehnt", {"answer": replace(OK, status=201), "zone": Region.NOTICE}, None),
    ],
)
def test_only_a_plain_change_or_deletion_goes_unread(text, more, outcome):
    assert unread(text, **more) == outcome


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_sentence_beside_signs_of_success_is_always_read(refusal):
    assert unread(f"Saved\n{refusal}") is None
    assert unread(f"{refusal}\nTicket: 1250", answer=REDIRECTED) is None
    assert unread(refusal, answer=replace(OK, status=201)) is None


def rpc(method, path="/rpc", **params):
    return post(path, f'{{"method": "{method}", "params": "{params}"}}')


@pytest.mark.parametrize(
    ("write", "action", "ruling"),
    [
        (rpc("shop.order.get_lines"), click(), "record"),
        (rpc("shop.order.default_get"), click(), "record"),
        (post("/api/getOrders"), click(), "record"),
        (rpc("shop.order.get_lines", note=NOTE.value), click(), "judge"),
        (rpc("shop.order.get_lines"), click("Delete"), "judge"),
        (rpc("shop.order.get_lines", "/other"), click(), "judge"),
        (rpc("shop.order.search"), click(), "judge"),
        (rpc("shop.order.get_or_make"), click(), "judge"),
        (rpc("shop.order.getAndClose"), click(), "judge"),
        (rpc("shop.get.close"), click(), "judge"),
        (post("/api/getOrders", navigates=True), click(), "judge"),
        (post("/api/getOrders", method="PUT"), click(), "judge"),
        (post("/api/forget"), click(), "judge"),
    ],
)
def test_a_verb_that_the_judge_has_seen_read_spares_only_its_like_the_wait(write, action, ruling):
    seen = frozenset({rpc("shop.party.get_name").family, post("/api/getUser").family})
    assert rule(Facts(action, replace(JUDGED, reading=seen), [NOTE]), write) == ruling
    assert rule(Facts(action, JUDGED, [NOTE]), write) == "judge"
