"""The rules that need no browser."""

import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.browser_tools.commits.policy import Outgoing, Watch, acts_by_address
from gofer.browser_tools.commits.receipt import NetworkAnswer, Submission, judge, refuses
from gofer.browser_tools.driver import STEP_HELP
from gofer.browser_tools.snapshot.read import Line, PageContent, Region
from gofer.browser_tools.snapshot.refs import Refs
from gofer.browser_tools.snapshot.render import matching, snapshot
from gofer.browser_tools.steps.values import as_hinted, holds, holds_secret

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def test_the_help_for_the_model_stays_within_its_budget():
    assert len(STEP_HELP) <= 1300


@pytest.mark.parametrize(
    ("wanted", "held", "same"),
    [
        ("1234.5", "1.234,50 €", True),
        ("1200", "$1,200.00", True),
        ("5550100123", "(555) 010-0123", True),
        ("5550100123", "+1 555 010 0123", True),
        ("2026-03-04", "4 March 2026", True),
        ("12.5", "125", False),
        ("1250", "12.50", False),
        ("-5", "5", False),
        ("2026-03-04", "05/03/2026", False),
        ("2026-03-04", "4 April 2026", False),
        ("a@b.example", "ab.example", False),
        ("Ada", "", False),
        ("1,250.00", "1250", True),
        ("$12.50", "12,5", True),
        ("1125", "1.125", True),
        ("125000", "1,25,000", True),
        ("555.010.0123", "(555) 010-0123", True),
        ("2026-03-04", "3/4/26", True),
        ("1,250.00", "125,000", False),
        ("$12.50", "$1,250", False),
        ("1.125", "1125", False),
        (".5", "5", False),
        ("-$5", "$5", False),
        ("4111111111111111112", "4111111111111111111", False),
        ("2026-03-04", "2026-04-03", False),
        ("2026-03-04", "20/26/0304", False),
        ("José", "Jose", False),
        ("+14155550123", "(415) 555-0123", True),
        ("+447700900123", "(770) 090-0123", False),
        ("14:30", "2:30 PM", True),
        ("14:30", "2:30 AM", False),
        ("04/2029", "04 / 29", True),
        ("3/4/2027", "03/04/2027", True),
        ("3/4/2027", "04/03/2027", False),
        ("4 March 2027", "2027-03-04", True),
        ("example.org", "https://example.org/", True),
        ("4242424242424242", "•••• •••• •••• 4242", True),
        ("4242424242424241", "•••• •••• •••• 4242", False),
        ("ada+x@b.example", "adax@b.example", False),
        ("120.50 EUR", "120.50", True),
        ("12A", "12", False),
        ("02134", "2134", False),
    ],
)
def test_a_reformatted_value_is_told_from_a_changed_one(wanted, held, same):
    assert holds(wanted, held) is same


@quick
@given(
    st.dates(date(1900, 1, 1), date(2099, 1, 1)), st.sampled_from(["DD/MM/YYYY", "mm-dd-yy", "TT.MM.JJJJ", "yyyy/m/d"])
)
def test_a_date_spelled_as_a_field_hints_reads_back_as_that_date(day, hint):
    assert holds(day.isoformat(), as_hinted(day, f"Born ({hint})"))


@pytest.mark.parametrize(
    ("method", "path", "body", "held"),
    [
        ("POST", "/api/x", '{"note": "window seat"}', True),
        ("POST", "/api/x", "note=window+seat", True),
        ("POST", "/api/x", None, True),
        ("POST", "/?_action=delete", "", True),
        ("POST", "/graphql", '{"query": "mutation { archive }"}', True),
        ("PATCH", "/api/x", "", True),
        ("GET", "/items/3/delete", "", True),
        ("POST", "/graphql", '{"query": "query { find(q: \\"window seat\\") }"}', False),
        ("POST", "/api/suggest", "q=window+seat", False),
        ("POST", "/api/x", "page=2", False),
        ("GET", "/help/delete", "", False),
        ("POST", "/api/events/42/book", "", True),
        ("POST", "/api/check-in/confirm", "", True),
        ("POST", "/mailing-list/submit", "", True),
        ("POST", "/api/events/create", "", True),
        ("POST", "/query", '{"query": "mutation { archive }"}', True),
        ("POST", "/api/orders/search", "q=window+seat", False),
        ("POST", "/api/search/orders", "q=window+seat", False),
        ("POST", "/search/address-book", "q=window+seat", False),
        ("POST", "/draft/save", "note=window+seat", False),
        ("POST", "/analytics/send", "note=window+seat", False),
        ("POST", "/ajax.php", "action=delete_address&id=3", True),
        ("POST", "/ajax.php", "action=load_orders", False),
        ("POST", "/graphql", '{"operationName": "CancelOrder"}', True),
        ("POST", "/graphql", '{"operationName": "GetSeats", "variables": {"kind": "window seat"}}', False),
    ],
)
def test_a_scripts_request_is_held_by_its_method_path_and_body(method, path, body, held):
    assert Watch(typed=["window seat"]).holds(Outgoing(method, f"https://site.example{path}", False, body)) is held


@pytest.mark.parametrize(
    ("path", "body", "held"),
    [
        ("/api/claims/submit", "", True),
        ("/graphql", '{"query": "mutation SubmitClaim { a }"}', True),
        ("/graphql", '{"query": "mutation UpdateCart { a }"}', False),
        ("/claims/update_form", "", False),
        ("/submit/validate", "", False),
    ],
)
def test_while_a_form_is_edited_only_a_request_that_sends_it_off_is_held(path, body, held):
    assert Watch(editing=True).holds(Outgoing("POST", f"https://site.example{path}", False, body)) is held


@pytest.mark.parametrize(
    ("body", "values"),
    [
        ("passenger=Ada&csrf_token=1&user[pass]=2", [("passenger", "Ada")]),
        ('{"to": {"name": "Ada", "newPassword": "2"}, "_csrf": "1"}', [("to", '{"name": "Ada"}')]),
        ('[{"id": 3, "token": "a=b"}]', [("Data", '[{"id": 3}]')]),
    ],
)
def test_the_values_of_a_held_request_leave_out_passwords_and_tokens(body, values):
    assert Outgoing("POST", "https://site.example", False, body).values == values


@pytest.mark.parametrize(
    ("wanted", "held", "password", "same"),
    [
        ("41111111", "4111 1111", False, True),
        ("hunter2!", "hunter2", False, False),
        ("Hunter2", "hunter2", True, False),
    ],
)
def test_a_secret_is_held_only_whole(wanted, held, password, same):
    assert holds_secret(wanted, held, password) is same


@pytest.mark.parametrize(
    ("page", "answer", "outcome"),
    [
        ("Your payment was not completed.", NetworkAnswer(200), "refused"),
        ("Your booking is not confirmed.", NetworkAnswer(200), "refused"),
        ("Your claim wasn't submitted.", NetworkAnswer(200), "refused"),
        ("Nothing was saved.", NetworkAnswer(200), "refused"),
        ("No changes have been saved.", NetworkAnswer(200), "refused"),
        ("Die Daten wurden nicht gespeichert.", NetworkAnswer(200), "refused"),
        ("Your claim was not filed.\n" + "Our offices. " * 60, NetworkAnswer(200), "refused"),
        ("Claim 4411", NetworkAnswer(422), "refused"),
        ("Claim 4411", NetworkAnswer(502), "unclear"),
        ("Thank you\nYour payment was not completed.", NetworkAnswer(200), "unclear"),
        (
            "Thank you, your claim 4411 was received. We are sorry for the inconvenience.",
            NetworkAnswer(200),
            "confirmed",
        ),
        ("We are sorry for the inconvenience.\nYour claim 4411 was received.", NetworkAnswer(200), "confirmed"),
        ("Your subscription is cancelled. You will no longer be charged.", NetworkAnswer(200), "confirmed"),
        ("You're all set. Unfortunately we are unable to answer calls.", NetworkAnswer(200), "confirmed"),
        ("Import finished: 12 added, 0 failed.", NetworkAnswer(200), "confirmed"),
        ("Your order was received. Unfortunately we could not process the payment.", NetworkAnswer(200), "unclear"),
        ("Sorry! The event has been cancelled.", NetworkAnswer(200), "unclear"),
        ("This claim has already been submitted.", NetworkAnswer(200), "refused"),
        ("Your payment didn't go through.", NetworkAnswer(200), "refused"),
        ("Votre demande n'a pas pu être traitée", NetworkAnswer(200), "refused"),
        ("Appointment booked. Photo ID is required. Something wrong? Call us.", NetworkAnswer(200), "confirmed"),
        ("We weren't able to take your payment", NetworkAnswer(200), "refused"),
        ("Down for maintenance", NetworkAnswer(200), "refused"),
        ("Claim 4411", NetworkAnswer(200, doubtful=True), "unclear"),
        ("Claim 4411", NetworkAnswer(401, doubtful=True), "unclear"),
        ("Saved", NetworkAnswer(200, failed=True, doubtful=True), "unclear"),
        ("Saved", NetworkAnswer(200, doubtful=True), "confirmed"),
        ("Order placed.\nNot registered yet? Join us.", NetworkAnswer(200), "confirmed"),
        ("Code sent. If you have not received it, call us.", NetworkAnswer(200), "confirmed"),
    ],
)
def test_only_a_definite_refusal_invites_sending_again(page, answer, outcome):
    after = PageContent("", "", lines=[Line(None, 0, [line]) for line in page.splitlines()])
    verdict = judge(Submission(None, [], []), after, answer, True, [])
    assert ("refused" if verdict.refused else "unclear" if verdict.why else "confirmed") == outcome


def test_finding_on_a_page_ignores_accents():
    assert "Café" in matching(PageContent("", "", lines=[Line(None, 0, ["Café"])]), Refs(), str, "cafe")


@pytest.mark.parametrize(
    "path", ["/wiki/Transfer", "/pay", "/purchase/12", "/search?q=delete", "/how-to-delete?page=2"]
)
def test_an_address_that_only_speaks_of_paying_or_deleting_is_no_commit(path):
    assert not acts_by_address(f"https://site.example{path}")


@pytest.mark.parametrize(
    ("body", "refused"),
    [
        (b'{"ok": false}', True),
        (b'{"errors": [{"message": "no"}]}', True),
        (b'{"status": "ERROR"}', True),
        (b'{"ok": true, "error": null, "errors": []}', False),
        (b'{"data": {"claimCreate": {"userErrors": [{"message": "no"}]}}}', True),
        (b'{"data": {"claimCreate": {"__typename": "ValidationError"}}}', True),
        (b'{"result": {"success": false}}', True),
        (b'{"status": "validation_failed"}', True),
        (b'{"code": 422, "message": "no"}', True),
        (b'{"code": 422, "data": {"earlier": [{"error": "no"}]}}', False),
        (b"[]", False),
        (b"\xff", False),
    ],
)
def test_a_json_answer_may_report_failure(body, refused):
    assert refuses(body) is refused


@quick
@given(
    st.lists(st.tuples(st.sampled_from([0, *Region]), st.sampled_from([1, 30, 900, 9000]), st.booleans()), max_size=60)
)
def test_the_parts_of_a_page_fit_the_budget_and_together_hold_each_line_once(shapes):
    def line(number, zone, words, button):
        control = [{"id": number, "kind": "button", "name": "Go"}] * button
        return Line(None, zone, [f"line{number}x" + " [w]" * words, *control])

    reading, refs, seen = PageContent("", "", lines=[line(at, *shape) for at, shape in enumerate(shapes)]), Refs(), []
    for part in range(1, 1000):
        text = snapshot(reading, refs, str, part)
        assert len(text) <= 19_300
        seen += re.findall(r"line(\d+)x", text)
        if "with part=" not in text:
            break
    assert sorted(map(int, seen)) == list(range(len(shapes)))


@quick
@given(st.text(st.sampled_from('[]\\@1 "\n\0x\u2028')), st.text(st.sampled_from('[]\\@1 "\n\0x'), min_size=1))
def test_no_text_or_name_makes_a_control_or_a_line_of_its_own(text, name):
    field = {
        "id": 1,
        "kind": "text",
        "name": name,
        "value": name,
        "options": [name, "x"],
        "limits": [("pattern", name)],
    }
    written = snapshot(PageContent("", "", lines=[Line(None, 0, [f"a{text}", field])]), Refs(), str)
    assert re.findall(r"[][]", re.sub(r"\\.", "", written)) == ["[", "]"]
    assert len(written.splitlines()) == 1
