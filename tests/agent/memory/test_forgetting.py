"""Forgetting and correcting touch what was chosen and nothing else, and a slip can be undone."""

import pytest

from gofer.agent.memory.editing import Addition, Correction
from gofer.agent.memory.learning.statements import statements
from gofer.errors import GoferError
from tests.agent.memory.mind import minding, read
from tests.agent.memory.test_editing import job

LOOK_ALIKES = [
    ("I take the blue pill before breakfast", "I take the blue pill after breakfast"),
    ("Ana owes Tom 40 euros", "Tom owes Ana 40 euros"),
    ("The spare key is with Christopher", "The spare key is with Christina"),
    ("The child's blood group is A+", "The child's blood group is A-"),
    ("Turn the boiler on in May", "Turn the boiler off in May"),
]


async def texts(mind, *kinds):
    return sorted(item.text for item in await mind.items(*kinds))


@pytest.mark.parametrize("by_words", [False, True])
@pytest.mark.parametrize(("chosen", "other"), LOOK_ALIKES)
async def test_forgetting_a_fact_keeps_its_look_alike(mind, chosen, other, by_words):
    await mind.remember("one", chosen)
    await mind.remember("two", other)
    [item] = [item for item in await mind.items("fact") if item.text == chosen]
    await mind.call("three", "forget", what=chosen if by_words else item.ref)
    assert await texts(mind, "fact") == [other]


async def test_words_that_fit_only_a_look_alike_forget_nothing_and_its_message_stays(mind):
    before, after = LOOK_ALIKES[0]
    await mind.remember("one", before)
    await mind.remember("one", after)
    await mind.remember("two", before + ".")
    assert "Forgot" in await mind.call("three", "forget", what="the pill before breakfast")
    assert "nothing changed" in await mind.call("three", "forget", what="the pill before breakfast")
    assert await texts(mind, "fact") == [after]
    assert [text for text in await texts(mind, "passage") if "pill" in text] == [f"Remember: {after}"]


async def test_a_text_that_two_reminders_or_two_lists_have_removes_neither(mind):
    for hour, name in (("08", "groceries"), ("20", "camping")):
        await mind.call("one", "remind", text="Take the pill", at=f"2099-01-01T{hour}:00")
        await mind.call("one", "list", name=name, add=["milk"])
    for tool, arguments in (("forget", {"what": "Take the pill"}), ("list", {"remove": ["milk"]})):
        with pytest.raises(GoferError, match="Several items fit"):
            await mind.call("one", tool, **arguments)
    await mind.call("one", "list", name="camping", remove=["milk"])
    assert await texts(mind, "reminder", "entry") == ["Take the pill", "Take the pill", "milk"]


async def test_what_was_forgotten_is_off_the_disk_yet_comes_back_whole_after_a_restart(tmp_path):
    async with minding(tmp_path) as mind:
        for thread in "ab":
            await mind.turn(thread, "Order a quokka", *job("x"))
        await mind.call("a", "remember", text="The plumber is Zyxwell")
        await mind.call("a", "remind", text="Water the fern", at="2099-01-01")
        await mind.call("a", "list", name="shopping", add=["oats"])
        before = await mind.memory.editor.export()
        for item in (chosen := await mind.items("fact", "reminder", "entry", "routine")):
            await mind.memory.editor.forget(item)
        assert (len(chosen), await mind.items("fact", "reminder", "entry", "routine")) == (4, [])
        assert b"zyxwel" not in mind.on_disk()
    async with minding(tmp_path) as mind:
        assert "Zyxwell" in await mind.call("c", "forget", what="plumber", undo=True)
        for item in chosen:
            await mind.memory.editor.restore(item.id)
        assert await mind.memory.editor.export() == before
        assert "Zyxwell" in await mind.recall("plumber")
        assert await mind.memory.editor.forgotten.latest(None) == []


@pytest.mark.parametrize("how", ["erased", "expired", "thread deleted"])
async def test_what_is_gone_for_good_cannot_come_back(mind, how):
    await mind.remember("one", "The plumber is Zyxwell")
    [item] = await mind.items("fact")
    await mind.memory.editor.forget(item)
    if how == "erased":
        await mind.memory.editor.forgotten.erase(item.id)
    elif how == "expired":
        await mind.home.database.execute("UPDATE forgotten SET at = '2020-01-01'")
        await mind.memory.background.settled()
    else:
        await mind.memory.delete_thread("one")
    assert await mind.home.database.rows("SELECT * FROM forgotten") == []
    with pytest.raises(GoferError, match="no longer be brought back"):
        await mind.memory.editor.restore(item.id)


async def test_another_thread_cannot_bring_back_what_was_sealed(mind):
    await mind.remember("private", "The plumber is Zyxwell")
    await mind.home.threads.seal("private", True)
    await mind.call("private", "forget", what="plumber")
    assert "nothing changed" in await mind.call("other", "forget", what="", undo=True)
    assert "Zyxwell" in await mind.call("private", "forget", what="", undo=True)


@pytest.mark.parametrize("fact", ["My parking space is bay 17", "My car KX19TRV is in bay 17", "I always use bay 17"])
async def test_after_a_correction_recall_gives_only_the_new_value(mind, fact):
    await mind.turn("one", fact, answer="Noted: bay 17.")
    await mind.remember("two", fact)
    await mind.memory.editor.correct((await mind.items("fact"))[0].id, Correction(text=fact.replace("17", "71")))
    found = await mind.recall("bay")
    assert ("bay 71" in found, "bay 17" in found) == (True, False)


async def test_saving_a_claim_unchanged_leaves_it_a_claim(mind):
    await mind.begin("one", "Look it up", *read("Bank", "Refunds go to account DE4455667788"))
    await mind.call("one", "remember", text="Refunds go to account DE4455667788")
    [claim] = await mind.items("fact")
    assert await mind.memory.editor.correct(claim.id, Correction(text=f" {claim.text}\n")) == claim
    assert claim.origin == "outside"


async def test_a_fact_that_differs_by_a_small_word_is_not_taken_for_known(mind):
    await mind.memory.editor.add(Addition(text="I always swim before work"))
    await mind.turn("one", "I always swim after work")
    assert len(await mind.items("fact")) == 2


@pytest.mark.parametrize(
    ("sentence", "lasts"),
    [
        *(
            (f"My flight is {state}", False)
            for state in ("delayed", "cancelled.", "delayed by 3 hours", "2 hours late")
        ),
        *((text, False) for text in ("My card is blocked again", "Our internet is down", "My exam is tomorrow")),
        *(
            (text, False)
            for text in ("My parcel is on its way", "My battery is almost dead", "My train is in 20 minutes")
        ),
        *((text, True) for text in ("My car is red", "My dog is called Rex", "My son is Alfred", "My flight is LK211")),
        *((text, True) for text in ("My office is based in Ely", "My job is full-time", "My milk is skimmed oat")),
    ],
)
def test_a_passing_state_is_no_fact(sentence, lasts):
    assert bool(statements(sentence)) == lasts
