from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.agent.cases.case import case_of
from gofer.agent.events import Approval, Receipt, Sending, Stepped, ToolCall
from gofer.agent.plain_commands.wording import for_a_person
from gofer.agent.threads import deeds
from gofer.agent.threads.closing import verdict
from gofer.agent.threads.parts import Exchange, Sent
from gofer.agent.threads.plain import plain, without_mail_ids
from gofer.agent.threads.state import State
from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.commits.card import wording
from gofer.browser_tools.host import UserRefused
from gofer.browser_tools.snapshot.notation import quoted
from gofer.browser_tools.step import Step, Verb


@pytest.mark.parametrize(
    ("action", "to_do", "done", "named"),
    [
        (
            Action("click", "", name="Delete", row="Taxi"),
            *('Press "Delete" for "Taxi"', '"Delete" was pressed for "Taxi"', '"Delete" for "Taxi"'),
        ),
        (Action("click", "", name="Log in"), 'Press "Log in"', '"Log in" was pressed', '"Log in"'),
        (Action("press Enter for", "", name="Note"), 'Press Enter in "Note"', 'Enter was pressed in "Note"', '"Note"'),
        (Action("press Enter for", ""), "Press Enter", "Enter was pressed", "Enter"),
        (Action("wait", ""), "Wait", "", "a form"),
    ],
)
def test_an_action_is_said_to_have_happened_only_where_it_has(action, to_do, done, named):
    recorded = wording(action, str)
    assert [say(recorded) for say in (deeds.to_do, deeds.done, deeds.named)] == [to_do, done, named]


@pytest.mark.parametrize("verb", get_args(Verb))
def test_every_verb_has_words_without_its_ref_or_secret(verb):
    step = Step(do=verb, target="@4", value="https://a.example/" if verb == "goto" else "{{secret:bank}}")
    assert not set("@{") & set(deeds.step_words(Stepped(step=step, ok=True, text="ok", url="")))


def test_deleted_needs_a_row_to_have_gone():
    card = Approval(id="a", url="", fields={}, files=[], level="final", harm="destroys", control="Cancel booking")
    receipts = [Receipt(url="", status=200, text="", confirmed=True, evidence=each) for each in ("gone", "words")]
    assert [verdict(card, each) for each in receipts] == ["Deleted", "Done"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The site answered with HTTP 404.", "The site has no such page (error 404)."),
        ("the site answered with HTTP 502", "the site failed with error 502"),
        ("a.example answered with HTTP 401: it wants a user name", "a.example wants a user name"),
        ('The page refused "a.pdf": "HTTP 413"', 'The page refused "a.pdf": the site finds it too large'),
        ("The site turned Gofer away (a challenge, HTTP 202).", "The site turned Gofer away with a check for robots."),
        ('The nearest: [@4 button "Send \\[2\\]"]', 'The nearest: "Send [2]"'),
        (str(UserRefused()), "Not sent: you refused."),
    ],
)
def test_a_failure_loses_its_codes_and_its_advice_to_the_model(text, words):
    assert plain(text) == words


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'"\\[]1 ', " (HTTP 500)", "the user can ", '[@1 text "', "; use goto"])).map("".join))
def test_what_a_page_said_is_not_reworded(said):
    assert plain(f"It says {quoted(said, str, 10_000)}.") == f'It says "{said}".'


def test_a_mails_id_goes_and_its_number_stays():
    assert without_mail_ids("1. [m4byutlz4r] Bills [maintained] here") == "1. Bills [maintained] here"


@pytest.mark.parametrize(
    ("passage", "words"),
    [
        (
            '[[Airline | http://a.example/]] # Claim [text "Member" ="LK2"] [file "Ticket"] [button Send claim]',
            "Claim Member: LK2 · Ticket · Send claim",
        ),
        ('[select "Cabin" ="Economy" or First|Business;] [Help]', "Cabin: Economy · Help"),
        ('[checkbox "Insure" checked] [text "Town" hint="Porto"]', "Insure: checked · Town"),
        (r'Bay \[17\], order #4 [text "Note" ="a \"b\""]', 'Bay [17], order #4 Note: a "b"'),
    ],
)
def test_with_no_model_a_recalled_page_has_no_notation(passage, words):
    claimed = "claimed by Airline on a.example (not {}), 2026-01-02: "
    text = f"{claimed.format('the user')}{passage}\nthe user said, 2026-01-02: [a] # b"
    exchange = Exchange(ToolCall(name="recall", arguments={}, kind="memory"), 1)
    assert for_a_person(State(), exchange, text) == f"{claimed.format('you')}{words}\nyou said, 2026-01-02: [a] # b"


@pytest.mark.parametrize(
    ("second", "word"),
    [
        ({}, "Done"),
        ({"old": {"Type DELETE": ""}, "sentence": "Are you sure? Type DELETE"}, "Done"),
        ({"old": {"Member": ""}}, "Filed"),
    ],
)
def test_only_an_answer_to_the_sites_question_takes_the_word_of_the_deletion(second, word):
    card, sending = (
        {"id": "a", "url": "", "fields": {}, "files": []},
        Sending(approval="a", url="", action="", fingerprint=""),
    )
    question = Receipt(url="", status=None, text="Are you sure?", confirmed=False, more=True)
    first = Sent(sending, question, Approval(**card, harm="destroys", control="Delete"))
    receipt = Receipt(url="", status=200, text="Thank you.", confirmed=True)
    assert verdict(Sent(sending, receipt, Approval(**card | second), follows=first).card, receipt) == word


def test_a_case_on_a_page_with_no_title_is_named_in_words():
    sending = Sending(approval="a", url="https://a.example/", action='click "Send"', fingerprint="")
    assert case_of("t", sending, None, None, [], [], None).title == 'Press "Send"'
