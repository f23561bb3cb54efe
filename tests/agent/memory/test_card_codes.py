import json
from dataclasses import replace

import pytest

from gofer.agent.memory.card_codes import code_places, without_named_codes
from gofer.agent.memory.routines.moves import recipe_of
from tests.agent.memory.mind import commit, read
from tests.agent.memory.routines.test_recipes import FORM, SEND, START, click, fill
from tests.agent.memory.routines.test_values import using

NUMBER = fill("Kartennummer", "4111 1111 1111 1111")
ENTERED = {
    "by its name": [fill("CCV number", "9871")],
    "by its place": [NUMBER, fill("Jahr", "2031"), fill("Kontrollwert", "9871")],
    "whatever its name holds": [NUMBER, fill("Validation digits", "9871")],
    "by its field": [using(fill("Back", "9871"), "code")],
}


async def everything(mind):
    prompt = await mind.prompt("pay the bill", url=FORM)
    return json.dumps([prompt, await mind.recall("pay bill"), await mind.memory.editor.export(), mind.asked])


@pytest.mark.parametrize("how", ENTERED)
async def test_a_code_reaches_no_part_of_memory_and_the_rest_of_the_form_stays(mind, how):
    mind.model = lambda *_: json.dumps({"facts": ["The user pays the bill with 9871."]})
    events = [START, fill("Amount", "120"), *ENTERED[how], click("Continue", FORM), *read("Bill", "Due"), *SEND]
    await mind.turn("t", "Pay the bill, with 9871 from the back", *events)
    rows = [tuple(row) for row in await mind.home.database.rows("SELECT text, data FROM memories")]
    assert "9871" not in f"{await everything(mind)} {rows}"
    [routine] = await mind.items("routine", "sign-in")
    assert (recipe_of(routine).fields["Amount"], list(recipe_of(routine).fields.values())[-1]) == ("120", "[password]")


def test_other_numbers_of_a_cards_form_are_kept_only_if_the_code_is_known():
    def places(*fields):
        return code_places([each.step for each in (NUMBER, *(fill(*field) for field in fields))])

    assert places(("Year", "2031"), ("Postcode", "1010"), ("Security code", "737")) == [3]
    assert places(("Year", "2031"), ("Back", "{{card:visa.code}}")) == []
    assert places(("Year", "2031"), ("Kod", "1227")) == [1, 2]


async def test_codes_that_0_1_0_stored_are_hidden_and_erased_on_request(mind):
    refused = commit("Send", FORM, confirmed=False, text="Declined")
    await mind.turn("t", "Pay the bill, X", START, fill("CCV", "1"), *refused, fill("CCV", "X"), *SEND)
    for column in ("text", "data"):
        sql = f"UPDATE memories SET {column} = replace(replace({column}, '\"X\"', '\"9871\"'), ', X', ', 9871')"
        await mind.home.database.execute(f"{sql} WHERE kind != 'passage'")
    editor = mind.memory.editor
    assert sorted(item.kind for item in await editor.holding_card_codes()) == ["lesson", "routine"]
    assert "9871" not in await everything(mind)
    assert b"9871" in mind.on_disk()
    before = [replace(item, data="") for item in await mind.items()]
    await editor.remove_card_codes()
    assert (await editor.holding_card_codes(), [replace(item, data="") for item in await mind.items()]) == ([], before)
    assert b'"9871' not in mind.on_disk()


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("My card's security code is 987", True),
        ("CVV2: 987.", True),
        ("Enter 987 as the CVC", True),
        ("Die Kreditkarte hat den Sicherheitscode 987", True),
        ("The CVV (3 digits) is 987", True),
        ("The CVV was wrong. The total is 987", False),
        ("My library card code is 987", False),
        ("The door's security code is 987", False),
        ("I teach CSC 987", False),
    ],
)
def test_a_code_in_words_is_hidden_only_if_it_is_a_cards(text, hidden):
    assert without_named_codes(text) == (text.replace("987", "[password]") if hidden else text)
