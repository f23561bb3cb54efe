"""Which steps become values, what a run makes of them, and which jobs are saved at all."""

import json

import pytest

from gofer.agent import events as e
from gofer.agent.memory.items import Item
from gofer.agent.memory.routines.done import steps_done
from gofer.agent.memory.routines.moves import Move, Recipe, recipe_of
from gofer.agent.memory.routines.recipes import job_recipe
from gofer.agent.memory.routines.values import filled, values_for
from gofer.browser_tools.host import UsedControl
from gofer.browser_tools.step import Step
from gofer.errors import GoferError
from tests.agent.memory.mind import commit, minding, read, step
from tests.agent.memory.routines.test_recipes import AIR, FORM, SEND, START, TICKET, click, fill, goto, spelled


def using(event, kind, ticked=None, **facts):
    name = facts.pop("name", event.step.target)
    return event.model_copy(update={"control": UsedControl(kind=kind, name=name, **facts), "ticked": ticked})


def card(control, level):
    return e.Approval(id=control, url=FORM, fields={}, files=[], control=control, level=level)


def recipe(*events):
    return job_recipe(steps_done(events))


BASKET = [goto(f"{AIR}/kettle"), card("Add", "change"), *commit("Add", f"{AIR}/kettle")]


@pytest.mark.parametrize(
    "ending",
    [
        [card("Order", "final"), *commit("Order", FORM, confirmed=False)],
        [card("Order", "final"), e.Decided(approval="Order", approve=False, by="user")],
        [
            card("Order", "final"),
            e.Sending(approval="Order", url=FORM, action="", fingerprint=""),
            click("Order", FORM),
        ],
    ],
)
def test_a_basket_is_no_routine_if_its_order_was_refused_or_not_confirmed(ending):
    assert recipe(*BASKET, START, TICKET, *ending) is None


def test_an_order_keeps_what_was_put_in_its_basket():
    found = recipe(goto(AIR), *BASKET, START, TICKET, card("Send", "final"), *SEND)
    assert spelled(found) == [f"goto {AIR}/kettle", "click Add", f"goto {FORM}", "fill Ticket 1", "click Send"]


@pytest.mark.parametrize(
    ("way", "fields"),
    [
        ([using(click("Blue kettle", f"{AIR}/goods/blue-kettle"), "link")], {"Item to open": "Blue kettle"}),
        ([using(click("Porto", f"{AIR}/trip?id=7"), "link")], {"Item to open": "Porto"}),
        ([using(click("Edit in Porto", FORM), "link", name="Edit", in_row=True)], {"Item to open": "Edit in Porto"}),
        ([using(click("Country", AIR), "combobox"), using(click("Peru", AIR), "item")], {"Country": "Peru"}),
        ([using(click("Claims", FORM), "link"), using(click("Continue", f"{FORM}/2"), "link")], {}),
        ([goto(f"{AIR}/orders/4471/return")], {"Start page": f"{AIR}/orders/4471/return"}),
    ],
)
def test_an_item_is_a_value_and_the_way_to_a_form_is_not(way, fields):
    assert recipe(goto(AIR), *way, TICKET, *SEND).fields == fields | {"Ticket": "1"}


def test_a_field_corrected_after_going_back_is_one_value_and_the_same_field_on_the_next_part_is_two():
    def name(value, filled):
        return using(fill("Name", value), "text", field="name", form="first", filled=filled)

    onward, back = using(click("Next", FORM), "button", form="first", filled=1), using(click("Back", FORM), "button")
    seat = using(fill("Seat", "3A"), "text", field="seat", form="second")
    assert spelled(recipe(START, name("Anna", 0), onward, back, name("Ana", 1), onward, *SEND))[1:] == [
        "fill Name Ana", "click Next", "click Send"
    ]  # fmt: skip
    later = recipe(START, name("Anna", 0), onward, seat, back, name("Ana", 1), onward, *SEND)
    assert later.fields == {"Name": "Ana", "Seat": "3A"}
    assert recipe(START, name("Ana", 0), onward, name("Tom", 0), onward, *SEND).fields == {
        "Name": "Ana",
        "Name 2": "Tom",
    }


def test_a_value_that_the_site_refused_is_gone_though_the_form_came_back_changed():
    wrong, right = using(fill("Ticket", "1-"), "text", field="plain"), using(TICKET, "text", field="under an error")
    assert recipe(START, wrong, *commit("Send", FORM, confirmed=False), right, *SEND).fields == {"Ticket": "1"}


def steps_for(found, given, reuse=False, attached=()):
    return filled(found.moves[1:-1], values_for(found, None, given, reuse, attached))


def test_yes_or_no_never_picks_a_radio_button_that_says_something_else():
    def asking(*options):
        chosen = using(click(options[0], FORM), "radio", True, question="Any record?", options=options)
        return recipe(START, chosen, *SEND)

    assert steps_for(asking("No", "Yes"), {"any record": "true"}) == [Step(do="fill", target="No", value="Yes")]
    with pytest.raises(GoferError, match="takes one of: I have none; I have one"):
        steps_for(asking("I have none", "I have one"), {"any record": "yes"})


def test_a_value_that_the_prompt_cut_short_or_masked_is_not_sent_so():
    found = recipe(START, fill("Note", note := "word " * 30 + "end"), fill("CCV", "987"), *SEND)
    assert steps_for(found, {"Note": note[:59] + "…", "CCV": "123"})[0].value == note
    with pytest.raises(GoferError, match=r"Give CCV \(not kept\)"):
        steps_for(found, {"CCV": "[password]"}, reuse=True)


@pytest.mark.parametrize(
    ("given", "reuse", "attached", "sent"),
    [
        ({}, True, [], "old.pdf"),
        ({}, True, ["new.pdf", "notes.txt"], "new.pdf"),
        ({"Ticket": "old.pdf"}, True, ["new.pdf"], "old.pdf"),
        ({"Ticket": "b.pdf"}, False, ["a.pdf", "b.pdf"], "b.pdf"),
        ({}, True, ["a.pdf", "b.pdf"], None),
        ({}, True, ["photo.jpg"], None),
        ({"Ticket": "old.pdf"}, False, ["new.pdf"], None),
    ],
)
def test_a_new_attachment_is_never_passed_over_in_silence(given, reuse, attached, sent):
    found = recipe(START, step("upload", "Ticket", "old.pdf", FORM), *SEND)
    if sent:
        assert [each.value for each in steps_for(found, given, reuse, attached)] == [sent]
    else:
        with pytest.raises(GoferError, match="is last time's file"):
            steps_for(found, given, reuse, attached)


@pytest.mark.parametrize(("verdict", "saved"), [({"one_off": True}, 0), ({"one_off": False}, 1), ({}, 1)])
async def test_a_one_off_is_not_saved(mind, verdict, saved):
    mind.model = lambda *_: json.dumps({"facts": []} | verdict)
    await mind.turn("one", "Close my account", START, TICKET, *SEND)
    assert len(await mind.items("routine")) == saved


async def test_a_routine_keeps_its_id_when_it_is_done_again_and_when_that_thread_is_deleted(mind):
    found = []
    for thread in "abc":
        await mind.turn(thread, "Claim it", START, fill("Ticket", thread), *SEND)
        found += await mind.items("routine")
    for thread in "cb":
        await mind.memory.delete_thread(thread)
        found += await mind.items("routine")
    assert [(item.id, recipe_of(item).fields["Ticket"]) for item in found] == [(found[0].id, each) for each in "abcba"]


async def test_a_routine_of_0_1_0_has_its_choices_as_values_and_its_steps_as_they_were(tmp_path):
    clicks = ["I have a criminal record", "No in Any pets?", "Send me news", "Weiter", "Help me", "Gold", "Send"]
    steps = [Step(do="goto", value=FORM), *(Step(do="click", target=each) for each in clicks)]
    steps.insert(-1, Step(do="fill", target="Terms", value="true"))
    shown = {"Record": "I have a criminal record", "Any pets?": "No", "Any cars?": "No", "Send me news": "yes"}
    async with minding(tmp_path) as mind:
        approval = e.Approval(id="a", url=FORM, fields=shown, files=[])
        await mind.turn("old", "Apply", *read("Form", '[@4 button "Help me"]'), approval)
        data = Recipe(moves=[Move(step=each) for each in steps]).model_dump_json(exclude_defaults=True)
        await mind.memory.store.add(
            Item("routine", "Apply", "gofer", "old", 9, data=data.replace("}}", '},"field":null}'))
        )
    async with minding(tmp_path) as mind:
        [found] = map(recipe_of, await mind.items("routine"))
    assert found.fields == {
        "Record": "I have a criminal record",
        "Any pets?": "No",
        "Send me news": "true",
        "Choice": "Gold",
        "Terms": "true",
    }
    assert steps_for(found, {}, reuse=True) == steps[1:-1]
    changed = steps_for(found, {"Record": "I have none", "Any pets?": "Yes", "Send me news": "false"}, reuse=True)
    assert [(each.do, each.target, each.value) for each in changed[:3]] == [
        ("fill", "I have a criminal record", "I have none"),
        ("fill", "Any pets?", "Yes"),
        ("fill", "Send me news", "false"),
    ]
