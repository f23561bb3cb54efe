import json

import pytest

from gofer.agent.memory.editing import Correction
from gofer.agent.memory.items import Item
from gofer.agent.memory.learning.cues import AT_ONCE, cues_in
from gofer.errors import GoferError

FACT = "Breakdown cover is with Redwing, policy 5512."
CUES = "car, engine died, tow truck, roadside, stranded"


def giving_cues(mind, cues=lambda notes: json.dumps({"1": CUES})):
    mind.model, mind.cues = lambda *_: "{}", cues


async def test_a_fact_is_found_by_its_cues_which_no_prompt_shows(meaning):
    await meaning.remember("car", FACT)
    assert await meaning.prompt("the engine died, I need a tow") == ""
    giving_cues(meaning)
    await meaning.turn("car", "thanks!")
    prompt = await meaning.prompt("the engine died, I need a tow")
    assert FACT in prompt
    assert "roadside" not in prompt + await meaning.recall("Redwing")


@pytest.mark.parametrize("reply", [json.dumps({"1": CUES}), "No idea."])
async def test_cues_are_asked_for_once(mind, reply):
    giving_cues(mind, lambda notes: reply)
    await mind.remember("car", FACT)
    await mind.turn("car", "thanks!")
    assert mind.cued == [f"1. {FACT}"]


async def test_a_failed_call_for_cues_loses_nothing_and_waits_for_the_next_turn(mind):
    def refuse(notes):
        raise GoferError("The quota is used up.", "model")

    giving_cues(mind, refuse)
    await mind.remember("car", FACT)
    assert len(mind.cued) == 1
    giving_cues(mind)
    await mind.turn("car", "thanks!")
    assert FACT in await mind.prompt("stranded at the roadside")


async def test_one_call_takes_a_bounded_number_of_facts(mind):
    giving_cues(mind)
    await mind.memory.store.add(*(Item("fact", f"Box {n} is in the loft.", "user", None) for n in range(AT_ONCE + 5)))
    for _ in range(3):
        await mind.turn("chat", "thanks!")
    assert [len(notes.splitlines()) for notes in mind.cued] == [AT_ONCE, 5]


async def test_cues_go_with_the_text_they_were_written_for(mind):
    giving_cues(mind)
    await mind.remember("car", FACT)
    assert b"roadside" in mind.on_disk()
    [item] = await mind.items("fact")
    await mind.memory.editor.correct(item.id, Correction(text="The bicycle is insured with Redwing."))
    assert await mind.prompt("stranded at the roadside") == ""
    assert b"roadside" not in mind.on_disk()


@pytest.mark.parametrize(
    ("reply", "cues"),
    [
        ('{"2": "b", "1": ["a", 3, "c"], "9": "z"}', ["a, c", "b"]),
        ('{"1": {"x": 1}, "2": null}', ["", ""]),
        ("[", ["", ""]),
    ],
)
def test_replies_are_read_by_number(reply, cues):
    assert cues_in(reply, 2) == cues
