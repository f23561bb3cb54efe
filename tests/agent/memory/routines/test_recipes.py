import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.agent.events import Receipt
from gofer.agent.memory.routines.done import remedy, sign_ins, steps_done
from gofer.agent.memory.routines.recipes import job_recipe, sign_in_recipe
from gofer.agent.memory.routines.repeats import folded
from gofer.agent.memory.routines.replay import replay
from gofer.agent.memory.routines.values import filled, values_for
from gofer.agent.threads.state import State
from gofer.agent.tool import Result
from gofer.browser_tools.host import Repeat
from gofer.browser_tools.lists.choosing import words_of
from gofer.browser_tools.step import Step
from gofer.browser_tools.steps.repeat import written_out
from gofer.errors import GoferError
from tests.agent.memory.mind import commit, step

AIR, MAIL = "https://air.example", "https://mail.example"
FORM = f"{AIR}/claim"


def goto(url, lands=None):
    return step("goto", None, url, lands or url)


def fill(target, value, url=FORM, ok=True):
    return step("fill", target, value, url, ok)


def click(target, url):
    return step("click", target, None, url)


def spelled(recipe):
    return [" ".join(filter(None, (move.step.do, move.step.target, move.step.value))) for move in recipe.moves]


SEND = commit("Send", f"{AIR}/done")
PLAIN = [f"goto {FORM}", "fill Ticket 1", "click Send"]
WEBMAIL = [
    goto(MAIL),
    fill("Search", "ticket", MAIL),
    click("Your order", f"{MAIL}/7"),
    step("download", "t.pdf", None, f"{MAIL}/7"),
]
LOGIN = [fill("Login", "ana", f"{AIR}/login"), fill("Password", "[password]", f"{AIR}/login")]


START, TICKET, REFUSED = goto(FORM), fill("Ticket", "1"), commit("Send", FORM, False)
NEW_TAB, FIRST_TAB = step("tab", None, "new", "about:blank"), step("tab", None, "1", FORM)
NEEDLESS = {
    "steps that only found things": [*WEBMAIL, START, TICKET, *SEND],
    "a failed step": [START, fill("Tikcet", "1", ok=False), TICKET, *SEND],
    "a refusal": [START, fill("Ticket", "1-"), *REFUSED, TICKET, *SEND],
    "a detour": [START, click("Help", f"{AIR}/help"), click("Claim", FORM), TICKET, *SEND],
    "another tab": [START, TICKET, NEW_TAB, *WEBMAIL, FIRST_TAB, *SEND],
    "a sign-in": [goto(FORM, f"{AIR}/login"), *LOGIN, click("Enter", FORM), TICKET, *SEND],
    "an earlier job": [START, fill("Ticket", "0"), *SEND, click("Again", FORM), TICKET, *SEND],
    "a later refusal": [START, TICKET, *SEND, START, fill("Ticket", "2"), *REFUSED],
}


@pytest.mark.parametrize("what", NEEDLESS)
def test_a_routine_leaves_out(what):
    assert spelled(job_recipe(steps_done(NEEDLESS[what]))) == PLAIN


def test_a_routine_does_not_repeat_what_an_earlier_turn_sent_on_the_way():
    events = [
        goto(AIR),
        fill("Seat", "1A", AIR),
        *commit("Book", f"{AIR}/?seat=1A"),
        click("Claim", FORM),
        TICKET,
        *SEND,
    ]
    numbered = [event.model_copy(update={"seq": seq}) for seq, event in enumerate(events, 1)]
    assert spelled(job_recipe(steps_done(numbered), since=4)) == PLAIN


def test_a_job_with_no_confirmed_receipt_leaves_no_routine():
    assert job_recipe(steps_done([goto(FORM), fill("Ticket", "1"), *commit("Send", FORM, False)])) is None


def test_a_form_in_several_parts_keeps_them_all_and_names_each_parameter_once():
    parts = [
        goto(AIR), click("Accept cookies", AIR), click("Order 4471", FORM), fill("Name", "Ana"),
        *commit("Next", f"{FORM}/2"), fill("Name", "Tom", f"{FORM}/2"), fill("Terms", "true", f"{FORM}/2"),
        fill("CVV", "123", f"{FORM}/2"), *SEND,
    ]  # fmt: skip
    recipe = job_recipe(steps_done(parts))
    assert recipe.fields == {
        "Item to open": "Order 4471",
        "Name": "Ana",
        "Name 2": "Tom",
        "Terms": "true",
        "CVV": "[password]",
    }
    assert [move.step.target for move in recipe.moves if move.optional] == ["Accept cookies"]
    assert len(recipe.moves) == 9


def test_a_sign_in_over_three_pages_is_one_and_keeps_only_the_names_of_secrets():
    done = steps_done([
        goto(AIR), fill("Search", "miles", AIR), click("Sign in", f"{AIR}/1"), fill("Email", "ana", f"{AIR}/1"),
        click("Next", f"{AIR}/2"), fill("Password", "hunter22", f"{AIR}/2"), click("Enter", f"{AIR}/3"),
        fill("Code", "{{secret:air-code}}", f"{AIR}/3"), click("Verify", FORM),
    ])  # fmt: skip
    [stretch] = sign_ins(done)
    assert spelled(sign_in_recipe(done[stretch.start : stretch.stop])) == [
        f"goto {AIR}", "click Sign in", "fill Email ana", "click Next", "fill Password [password]", "click Enter",
        "fill Code {{secret:air-code}}", "click Verify",
    ]  # fmt: skip


def test_a_sign_in_keeps_the_try_that_worked():
    page = f"{AIR}/login"
    again = [click("Enter", page), fill("Password", "{{secret:air}}", page), click("Enter", FORM)]
    done = steps_done([goto(page), *LOGIN, *again])
    [stretch] = sign_ins(done)
    assert spelled(sign_in_recipe(done[stretch.start : stretch.stop]))[1:] == [
        "fill Login ana",
        "fill Password {{secret:air}}",
        "click Enter",
    ]


def test_last_times_values_are_used_only_when_asked_for():
    recipe = job_recipe(steps_done([goto(FORM), fill("Member no", "LK1"), fill("Ticket *", "1"), *SEND]))
    assert values_for(recipe, None, {"ticket": "2"}, True) == {"Member no": "LK1", "Ticket *": "2"}
    with pytest.raises(GoferError, match=r"Give Member no \(last: LK1\)"):
        values_for(recipe, None, {"ticket": "2"}, False)
    with pytest.raises(GoferError, match="no field 'Seat'"):
        values_for(recipe, None, {"Seat": "2"}, True)


PIECES = [[each] for each in (*WEBMAIL, *LOGIN, START, TICKET, NEW_TAB, FIRST_TAB, click("Enter", FORM))] + [
    SEND,
    REFUSED,
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES, [fill("Password", "hunter22")], [step("back", None, None, FORM)]]), max_size=14)
)
def test_whatever_was_done_a_routine_starts_with_an_address_ends_in_its_commit_and_has_no_password(pieces):
    done = steps_done([event for piece in pieces for event in piece])
    recipes = [sign_in_recipe(done[stretch.start : stretch.stop]) for stretch in sign_ins(done)]
    if job := job_recipe(done):
        assert spelled(job)[-1] == "click Send"
        recipes.append(job)
    assert all(recipe.moves[0].step.do == "goto" and "hunter22" not in recipe.model_dump_json() for recipe in recipes)


@pytest.mark.parametrize("written", ["/claim", "air.example/claim", "//air.example/claim"])
def test_a_routine_starts_at_a_whole_address(written):
    assert spelled(job_recipe(steps_done([goto(AIR), goto(written, FORM), TICKET, *SEND]))) == PLAIN


def unconfirmed(target, url):
    return [Receipt(url=url, status=200, text="", confirmed=False), click(target, url)]


def test_a_part_that_the_site_did_not_confirm_is_kept_but_a_first_try_at_the_last_step_is_not():
    events = [START, TICKET, *unconfirmed("Next", FORM), *unconfirmed("Send", FORM), *SEND]
    assert spelled(job_recipe(steps_done(events))) == [*PLAIN[:2], "click Next", "click Send"]
    events = [START, TICKET, *unconfirmed("Send", FORM), fill("Seat", "3A"), *SEND]
    assert spelled(job_recipe(steps_done(events))) == [*PLAIN, "fill Seat 3A", "click Send"]


def test_a_remedy_is_drawn_from_a_refusal_and_not_from_silence():
    def after(first_try):
        return remedy(steps_done([START, fill("Ticket", "1-"), *first_try, TICKET, *SEND]))

    assert after(REFUSED)[1] == 'It was accepted with Ticket = "1" in place of "1-".'
    assert after(unconfirmed("Send", FORM)) is None


def test_a_job_that_starts_at_a_link_with_a_token_is_not_kept():
    link = goto(f"{AIR}/reset/MQ/dkfgrc-aabe8a5e012c8ede512899246ebfd221/", FORM)
    assert job_recipe(steps_done([link, TICKET, *SEND])) is None
    assert spelled(job_recipe(steps_done([START, TICKET, *SEND]))) == PLAIN


def each(rows, *body, ran=None):
    """An `each` over these names, and the first `ran` of its steps. A step on Save is a confirmed commit."""
    body = [Step(do=do, target=target, value=value) for do, target, value in body]
    steps = written_out(body, [{words_of("row"): row} for row in rows])
    repeat = Repeat(rows=rows, steps=steps, replaces=len(body), body=body)
    events = [step("each", None, "; ".join(rows), FORM).model_copy(update={"repeat": repeat})]
    for one in steps[:ran]:
        events += commit("Save", FORM) if one.target == "Save" else [step(one.do, one.target, one.value, FORM)]
    return events


PAYER = [("click", "Edit in {row}", None), ("fill", "Payer", "Rui"), ("click", "Save", None)]


@pytest.mark.parametrize("broken_off", [[], each(["Fuel", "Toll", "Camp"], *PAYER, ran=4)])
def test_the_rows_of_an_each_are_one_value(broken_off):
    recipe = job_recipe(folded(steps_done([START, *broken_off, *each(["Toll", "Camp"], *PAYER)])))
    assert recipe.fields == {"Rows": "Toll; Camp", "Payer": "Rui"}
    steps = filled(recipe.moves[1:], values_for(recipe, None, {"rows": "Milk", "Payer": "Ana"}, reuse=False))
    assert [(one.do, one.target, one.value) for one in steps] == [
        ("each", None, "Milk"), PAYER[0], ("fill", "Payer", "Ana"), PAYER[2], ("end", None, None),
    ]  # fmt: skip
    with pytest.raises(GoferError, match="cannot be left empty"):
        values_for(recipe, None, {"Rows": " "}, reuse=True)


@pytest.mark.parametrize("blind", [fill("@38", "Haircut"), click("1087,197", FORM), step("drag", "Row", "@4", FORM)])
async def test_a_run_stops_before_a_step_that_had_only_a_ref_or_a_position(blind):
    recipe, ran = job_recipe(steps_done([START, TICKET, blind, *SEND])), []
    assert not re.search(r"@|1087", recipe.model_dump_json())

    async def act(steps):
        ran.extend(one.target or one.value for one in steps)
        return Result()

    result = await replay(act, recipe, None, recipe.fields, [], State())
    assert ran == [FORM, "Ticket"]
    assert not result.ok and "Step (2) was last done by a ref or a position" in result.text


@pytest.mark.parametrize(
    ("events", "name"),
    [
        ([click("Compose", FORM), fill("To", "bo"), *SEND], "Compose > Send: To (claim)"),
        ([click("Acme Tools", FORM), fill("Name", "Acme"), *commit("Save", FORM)], "Save: Name (claim)"),
        ([click("Close this task", FORM), *commit("Yes", FORM)], "Close this task > Yes (claim)"),
        ([fill("Amount in Gift", "7"), SEND[0], step("press", None, "Enter", FORM)], "Set Amount (claim)"),
        ([click("Remove in Tent", FORM), SEND[0], step("dialog", None, "accept", FORM)], "Remove (claim)"),
        (each(["Toll"], *PAYER), "Edit > Save: Payer for each row (claim)"),
    ],
)
def test_a_routine_is_named_by_what_it_does(events, name):
    assert job_recipe(folded(steps_done([START, *events])), request="Rename Acme Tools").called == name
