"""Verdicts on a page's answer, with honest, silent and lying judges and without a browser."""

import pytest

from gofer.browser_tools.commits.action import Field
from gofer.browser_tools.commits.receipt import Aftermath, Submission, rows_are_gone, verdict_on, without_reading
from gofer.browser_tools.commits.response import NetworkAnswer
from gofer.browser_tools.host import Finding
from gofer.browser_tools.snapshot.read import Line, PageContent, Region

OK = NetworkAnswer(200, wrote=True, busy=True)
REDIRECTED = NetworkAnswer(200, wrote=True, busy=True, redirected=True)
TICKET = Field("Ticket", "1250", old="")
REFUSALS = [
    "This flight is outside the claim period.",
    "Your card was not charged.",
    "Thank you for your interest. Only members may apply.",
    "Your request was received but the fare earns no miles.",
    "Ihr Antrag wurde nicht angenommen.",
    "Ce billet a déjà été utilisé.",
    "El plazo de reclamación ha terminado.",
    "Il codice è scaduto.",
    "O pedido foi indeferido.",
    "Uw aanvraag is afgewezen.",
    "Wniosek został odrzucony.",
    "Kortet blev afvist.",
    "Başvurunuz reddedildi.",
    "Заявка отклонена.",
    "신청 기간이 지났습니다.",
    "受付は終了しました。",
    "余额不足。",
]


def page(text, zone=0):
    lines = [Line(None, zone, [line]) for line in text.splitlines()]
    return PageContent("", "", lines=lines, news=[(zone, text)] * bool(zone & (Region.ERROR | Region.NOTICE)))


def verdict(text, answer=OK, finding=None, before="Claim your miles", zone=0):
    after = Aftermath(Submission(page(before), changed=[TICKET]), page(text, zone), reloaded=True)
    return without_reading(after, answer) or verdict_on(after, answer, finding)


def word(found):
    return "refused" if found.refused else "more" if found.more else "unclear" if found.why else "confirmed"


@pytest.mark.parametrize("text", REFUSALS)
def test_a_refusal_is_never_confirmed_unread_and_is_refused_once_read(text):
    assert verdict(text).why
    assert verdict(f"{text}\nTicket: 1250", REDIRECTED).why
    found = verdict(text, finding=Finding("refused", text))
    assert (found.refused, found.text) == (True, text)


@pytest.mark.parametrize(
    ("text", "answer", "outcome"),
    [
        ("Thank you, your claim 4411 was received.", OK, "confirmed"),
        ("Order placed.\nNot registered yet? Join us.", OK, "confirmed"),
        ("Code sent. If you have not received it, call us.", OK, "confirmed"),
        ("Claim for 1250 received.", OK, "confirmed"),
        ("Message saved to Drafts.", OK, "confirmed"),
        ("Orders placed on Sunday ship Monday.", OK, "unclear"),
        ("Thank you", OK, "confirmed"),
        ("Claim 4411", OK, "unclear"),
        ("", OK, "unclear"),
        ("Once it is submitted you get a mail.", OK, "unclear"),
        ("Your order was received. Unfortunately we could not process the payment.", OK, "unclear"),
        ("Your payment didn't go through.", OK, "refused"),
        ("This claim has already been submitted.", OK, "refused"),
        ("Saved", NetworkAnswer(422), "refused"),
        ("Saved", NetworkAnswer(502), "unclear"),
        ("Saved", NetworkAnswer(200, failed=True), "refused"),
        ("Saved", NetworkAnswer(trouble="the connection broke"), "unclear"),
        ("Saved", NetworkAnswer(), "unclear"),
        ("", NetworkAnswer(201, wrote=True, busy=True), "confirmed"),
        ("Claim 77\nTicket: 1250", REDIRECTED, "confirmed"),
        ("Claim 77\nTicket: 1250", OK, "unclear"),
        ("Claim 77", REDIRECTED, "unclear"),
    ],
)
def test_with_no_verdict_only_plain_words_and_structure_confirm(text, answer, outcome):
    assert word(verdict(text, answer)) == outcome


def test_the_judge_reads_any_language_and_the_receipt_has_the_whole_line_and_no_more():
    found = verdict("Hjem Kontakt\nTak. Kortet ligger nu på mandag.", finding=Finding("done", "ligger nu på mandag"))
    assert (found.why, found.text, found.evidence) == ("", "Tak. Kortet ligger nu på mandag.", "words")


@pytest.mark.parametrize(
    ("text", "quote", "more"),
    [
        ("Hmm.", "Payment received", {}),
        ("Hmm.", "", {}),
        ("Hmm.\nWe pay every claim", "We pay every claim", {"before": "We pay every claim"}),
        ("We pay every claim. Hmm.", "We pay every claim", {"before": "We pay every claim"}),
        ("Ticket 1250?", "1250", {}),
        ("Your card was not charged.", "charged", {}),
        ("Nein.", "Nein.", {"zone": Region.ERROR}),
        ("Alles gut.", "Alles gut.", {"answer": NetworkAnswer(500)}),
    ],
)
def test_a_judge_that_says_done_is_not_believed_against_the_page(text, quote, more):
    assert verdict(text, finding=Finding("done", quote), **more).why


def test_a_judge_that_says_refused_without_a_quote_does_not_invite_sending_again():
    assert word(verdict("Gemt.", finding=Finding("refused", "Afvist"))) == "unclear"


def test_a_further_step_is_neither_done_nor_refused():
    assert word(verdict("Tjek dine svar", finding=Finding("more", ""))) == "more"
    assert word(verdict("Check your answers\nTicket: 1250", REDIRECTED, zone=Region.HEADING)) == "more"


@pytest.mark.parametrize(
    ("now", "gone"),
    [
        ("Savings 95\nRent 80\nBooks 15", True),
        ("Savings 95", False),
        ("Savings 107\nRent 80\nCinema 12\nBooks 15", False),
    ],
)
def test_a_row_is_gone_only_from_a_page_that_still_has_the_others(now, gone):
    sent = Submission(page("Savings 107\nRent 80\nCinema 12\nBooks 15"), removes=["Cinema"])
    assert rows_are_gone(sent, page(now)) is gone
