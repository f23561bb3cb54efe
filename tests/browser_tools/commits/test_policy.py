"""The policy, over facts and without a browser."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.browser_tools.commits.action import Action, Field
from gofer.browser_tools.commits.card import likeness
from gofer.browser_tools.commits.policy import Facts, level_of, rule
from gofer.browser_tools.commits.request import Outgoing, acts_by_address
from gofer.browser_tools.host import Errand, Stakes

SITE, ELSEWHERE = "https://shop.example.co.uk", "https://tracker.co.uk"
JUDGED = Errand(sites=frozenset({"example.co.uk"}), has_judge=True)
ALONE = replace(JUDGED, has_judge=False)
NOTE = Field("Note", "window seat", entered=True, old="")
USER, PASSWORD = Field("User", "ada", entered=True), Field("Key", "••••••", "password", entered=True)


def click(name="Onward", **facts):
    return Action("click", f"{SITE}/page", **{"url": f"{SITE}/page", "kind": "button", "name": name} | facts)


def form(name="Onward", *fields, path="/x", **facts):
    return click(name, **{"url": SITE + path, "method": "POST", "submits": True, "fields": fields} | facts)


def post(path, body="", method="POST", **more):
    return Outgoing(method, path if "://" in path else SITE + path, body=body, **more)


@pytest.mark.parametrize(
    ("action", "ruling"),
    [
        (click("Pay €40.00"), "final"),
        (click("Send"), "final"),
        (click("Place your order"), "final"),
        (click("Pay now", kind="link"), "final"),
        (click("Transfer", kind="link", url=f"{SITE}/transfers"), "record"),
        (click("Send feedback", kind="link", url=f"{SITE}/feedback"), "record"),
        (click("Send feedback"), "judge"),
        (click("Delete", kind="link"), "judge"),
        (click("Onward"), "record"),
        (click("force close", dialog="dialog", sentence="This removes the account."), "judge"),
        (click("Tak", dialog="dialog", sentence="Czy na pewno?"), "judge"),
        (click("Cancel", dialog="alertdialog", sentence="Delete it?"), "record"),
        (click("Delete", asks=True), "record"),
        (form("Submit", NOTE), "judge"),
        (form("Onward", NOTE, method="GET"), "record"),
        (form("Submit", USER, PASSWORD), "none"),
        (form("Sign in", USER, PASSWORD, path="/transfer"), "judge"),
        (form("Create account", USER, PASSWORD), "judge"),
        (form("Onward", NOTE, PASSWORD), "judge"),
        (form("Onward", PASSWORD, heading="Close your account"), "judge"),
        (form("Add", replace(USER, purpose="- username")), "judge"),
        (form("Next", replace(USER, purpose="username user")), "none"),
        (form("Log out"), "none"),
        (form("Sign off timesheet"), "judge"),
        (form("Log out", NOTE), "judge"),
        (form("Go", NOTE, search=True), "none"),
        (form("Delete saved search", search=True), "judge"),
        (form("Go", replace(NOTE, kind="textarea"), search=True), "judge"),
    ],
)
def test_an_action_is_ruled_on_by_its_structure_and_words_only_raise_suspicion(action, ruling):
    assert rule(Facts(action, JUDGED)) == ruling


@pytest.mark.parametrize(
    ("write", "ruling", "without_a_model"),
    [
        (post("/api"), "judge", "judge"),
        (post("/api/search", "q=window+seat"), "judge", "none"),
        (post("/api/check-in"), "judge", "judge"),
        (post("/search/save"), "judge", "judge"),
        (post("/search", method="PUT"), "judge", "judge"),
        (post("/search", "_method=delete"), "judge", "judge"),
        (post("/search", "action=close"), "judge", "judge"),
        (post("/graphql", '{"query": "query Seats { seats }"}'), "none", "none"),
        (post("/graphql", '[{"query": "{ a }"}, {"query": "mutation { archive }"}]'), "judge", "judge"),
        (post("/graphql", '{"query": "query A { a } mutation B { b }", "operationName": "B"}'), "judge", "judge"),
        (post("/graphql", '{"query": "my query {about} seats"}'), "judge", "judge"),
        (post("/hit", beacon=True), "none", "none"),
        (post("/orders/delete", beacon=True), "judge", "judge"),
        (post("/hit", "window seat", beacon=True), "judge", "judge"),
        (post("/x?csrf_token=1", method="GET"), "judge", "judge"),
        (post("https://api.example.co.uk/x"), "judge", "judge"),
        (post(f"{ELSEWHERE}/x"), "record", "record"),
        (post(f"{ELSEWHERE}/collect", '{"said": "Window Seat"}'), "final", "final"),
    ],
)
def test_a_write_is_ruled_on_by_where_it_goes_and_what_it_is(write, ruling, without_a_model):
    assert [rule(Facts(click(), errand, [NOTE]), write) for errand in (JUDGED, ALONE)] == [ruling, without_a_model]


def test_what_a_page_sends_by_itself_is_held_only_if_it_is_suspect():
    rulings = [rule(Facts(click(), JUDGED), post("/x", method=each), unprompted=True) for each in ("POST", "DELETE")]
    assert rulings == ["record", "judge"]


def test_a_marked_endpoint_reads_only_while_nothing_is_suspect():
    facts = Facts(click(), replace(JUDGED, reading=frozenset({post("/rows/12").endpoint})))
    assert [rule(facts, post("/rows/345", body)) for body in ("", "action=delete")] == ["none", "judge"]


@pytest.mark.parametrize(
    "path", ["/wiki/Transfer", "/pay", "/purchase/12", "/search?q=delete", "/how-to-delete?page=2"]
)
def test_an_address_that_only_speaks_of_paying_or_deleting_is_no_write(path):
    assert not acts_by_address(SITE + path)


@pytest.mark.parametrize(
    ("field", "addressees"),
    [
        (Field("To", "Rui <rui@mail.example>, ana@mail.example"), ["rui@mail.example", "ana@mail.example"]),
        (Field("Dokąd", "PL61 1090 1014 0000 0712 1981 2874"), ["PL61 1090 1014 0000 0712 1981 2874"]),
        (Field("Account number", "1234 5678"), ["1234 5678"]),
        (Field("Ticket", "1252345678901"), []),
    ],
)
def test_addressees_are_found_by_their_shape(field, addressees):
    assert field.addressees == addressees


def test_one_verdict_serves_other_records_and_values_but_no_other_option_control_or_operation():
    def like(path="/tasks/1", name="Save", value="Monday", choice="Low", body=""):
        fields = [Field("Due", value, old=""), Field("Priority", choice, "select", old="")]
        return likeness(Facts(click(name), JUDGED, fields), [post(path, body)])

    assert like() == like(path="/tasks/22", value="Friday")
    assert len({like(), like(choice="High"), like(name="Close"), like(path="/teams/1"), like(body="op=share")}) == 5


SOOTHING = ["search", "filter", "log in", "sign out", "preview", "cookies", "cancel", "draft", "check", "no", ""]
wording = st.lists(st.sampled_from(SOOTHING), max_size=2).map(" ".join) | st.text(max_size=12)
segments = st.sampled_from(["search", "login", "collect", "graphql", "draft", "x"])
verdicts = st.none() | st.builds(Stakes, st.sampled_from(["none", "change", "final"]), st.booleans())
SECRET = "••••••"
FLOOR = {
    "a card": {"field": Field("", "4242 4242 4242 4242")},
    "a card from the vault": {"field": Field("", SECRET, purpose="cc-number")},
    "a security code": {"field": Field("", "737", purpose="cc-csc")},
    "a new password": {"field": Field("", SECRET, "password", purpose="new-password")},
    "a stranger's address": {"field": Field("", "eve@mail.example", strange=True)},
    "values for another site": {"field": NOTE, "site": ELSEWHERE},
    "a file for another site": {"files": ["scan.pdf"], "file_size": 4, "site": ELSEWHERE},
    "the model's flag": {"flagged": True},
    "a word for paying": {"name": "Pay now"},
    "a word for sending": {"name": "Send"},
}


@settings(max_examples=600, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(sorted(FLOOR)), st.tuples(wording, wording, wording), segments, verdicts, st.data())
def test_no_wording_and_no_verdict_takes_a_commit_below_the_floor(kind, said, segment, verdict, data):
    """Neither before the action nor, had the page given no sign then, at the wire."""
    floor, (name, label, sentence) = dict(FLOOR[kind]), said
    url, field = f"{floor.pop('site', SITE)}/{segment}", floor.pop("field", None)
    fields = [replace(field, label=label, entered=True, old="")] if field else []
    submits, errand = data.draw(st.booleans()), data.draw(st.sampled_from([JUDGED, ALONE]))
    stated = {"url": url, "method": "POST", "submits": True} if submits else {}
    action = click(**{"name": name, "sentence": sentence, "heading": sentence, "fields": fields} | stated | floor)
    write = post(url, f"a={field.value if field else 'file'}", navigates=submits)
    facts = Facts(action, replace(errand, reading=frozenset({write.endpoint})), fields)
    assert level_of(rule(facts, write), verdict) == "final"
    assert not submits or level_of(rule(facts), verdict) == "final"


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(wording, segments, st.sampled_from(["PUT", "PATCH", "DELETE"]), st.booleans(), st.booleans())
def test_no_wording_makes_an_overwrite_plain(name, segment, method, search, unprompted):
    write = post(f"/{segment}", '{"query": "{ a }"}', method)
    assert rule(Facts(click(name, search=search), ALONE), write, unprompted) in ("judge", "final")
