import asyncio
import json
import random
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from gofer.agent import events as e
from gofer.agent.memory.editing import Correction
from gofer.agent.memory.index.seals import repeats, sealed_text_of
from gofer.agent.memory.index.words import wording
from gofer.agent.memory.items import Item
from gofer.errors import GoferError
from gofer.models.encoder import MINILM
from tests.agent.memory.mind import commit, encoder, minding, read, step

SITE = "https://shop.example"


def job(password):
    return [
        step("goto", None, f"{SITE}/login", f"{SITE}/login"),
        step("fill", "Username", "ana", f"{SITE}/login"),
        step("fill", "Password", password, f"{SITE}/login"),
        step("click", "Sign in", None, f"{SITE}/form"),
        step("fill", "Part", "quokka", f"{SITE}/form"),
        *commit("Order", f"{SITE}/done"),
    ]


async def everywhere(mind, query):
    """All that another thread and an outside client can get."""
    asked = [mind.prompt(query, url=SITE), mind.recall(query), mind.recall(query, "private", outside=True)]
    return "\n".join([*await asyncio.gather(*asked), await mind.call("asking", "list")])


async def fill_thread(mind, thread):
    await mind.begin(
        thread, "My therapist is Zyxwell Quokka.", *job("x"), *read("Clinic", "Dr Zyxwell sees quokka cases")
    )
    await mind.call(thread, "remember", text="Zyxwell's quokka clinic is in Ely")
    await mind.call(thread, "remind", text="Pay Zyxwell for the quokka", at="2099-01-01")
    await mind.call(thread, "list", name="calls", add=["Zyxwell about the quokka"])
    await mind.files(thread).hold("bill.txt", b"Zyxwell quokka invoice", "upload")
    await mind.end(thread, "Ordered for Zyxwell.")


async def test_deleting_a_thread_leaves_no_trace_on_disk_or_among_the_vectors(meaning):
    await meaning.remember("kept", "The boiler is a Vaillant")
    vectors = meaning.memory.search.vectors
    before = {shelf: len(held) for shelf, held in vectors.items()}
    await fill_thread(meaning, "private")
    assert b"zyxwel" in meaning.on_disk()
    await meaning.memory.delete_thread("private")
    assert b"zyxwel" not in meaning.on_disk()
    assert b"quokka" not in meaning.on_disk()
    assert {shelf: len(held) for shelf, held in vectors.items()} == before
    assert "Vaillant" in await meaning.prompt("who makes our heating?")


async def test_no_trace_is_left_of_threads_that_were_interleaved_with_others(mind):
    rng, threads = random.Random(1), [f"zq{letter}xj" for letter in "abcdef"]
    for number in range(90):
        thread = rng.choice(threads)
        words = " ".join(f"{thread}{rng.randrange(999)}" for _ in range(rng.randrange(3, 200)))
        await mind.turn(thread, f"My code {number} is {thread}.", *read("Page", words), wait=number % 15 == 0)
    await mind.memory.background.settled()
    for thread in threads:
        assert thread.encode() in mind.on_disk()
        await mind.memory.delete_thread(thread)
        assert thread.encode() not in mind.on_disk()


async def test_a_thread_that_is_deleted_while_it_is_being_distilled_stays_gone(mind):
    begun = asyncio.Event()

    async def hang(*_):
        begun.set()
        await asyncio.Event().wait()

    mind.model = hang
    await mind.turn("private", "look", *read("Clinic", "Zyxwell"), wait=False)
    await begun.wait()
    await mind.memory.delete_thread("private")
    await mind.memory.background.settled()
    assert await mind.home.database.rows("SELECT * FROM threads") == []


async def test_an_answer_that_came_from_memory_does_not_outlive_its_source(mind):
    await mind.remember("private", "My therapist is Zyxwell")
    await mind.turn("other", "Who do I see?", answer="Your therapist is Zyxwell. The weather is mild.")
    await mind.memory.delete_thread("private")
    assert "Zyxwell" not in await mind.recall("therapist")
    assert "mild" in await mind.recall("weather")


async def test_a_sealed_thread_reaches_nobody_else_until_it_is_unsealed(mind):
    await fill_thread(mind, "private")
    await mind.home.threads.seal("private", True)
    seen = await everywhere(mind, "Zyxwell quokka therapist")
    assert "Zyxwell" not in seen
    assert "shop.example" not in seen
    with pytest.raises(GoferError, match="There are: none"):
        await mind.call("asking", "routine", name="Order")
    assert "Zyxwell" in await mind.recall("therapist", "private")
    await mind.home.threads.seal("private", False)
    assert "Zyxwell" in await mind.prompt("my therapist")


async def test_a_sealed_thread_is_not_sent_to_the_model_and_replaces_nothing(mind):
    mind.model = lambda *_: "{}"
    await mind.remember("open", "My therapist is Ann")
    await mind.home.threads.seal("private", True)
    await fill_thread(mind, "private")
    assert [asked for asked in mind.asked if asked[0] == "reflecting"] == []
    assert mind.cued == ["1. My therapist is Ann"]
    assert not any(item.past for item in await mind.items())


async def test_a_sealed_document_does_not_leak_through_the_mail_that_showed_it(mind):
    report = "Biopsy result for sample 99812: benign tissue, no further treatment needed."
    await mind.begin(
        "private", "fetch it", *read("mail from the lab", f"Dear Ana, see attached.\n{report}", "mail_read")
    )
    await mind.files("private").hold("lab.txt", report.encode(), "mail")
    await mind.end("private", "The biopsy was benign, and no treatment is needed.")
    assert "benign" in await mind.recall("biopsy")
    await mind.documents.seal((await mind.documents.kept())[0].id, True)
    assert "benign" not in await everywhere(mind, "biopsy result")


@pytest.mark.parametrize("how", ["seal", "forget"])
async def test_sealing_or_forgetting_a_fact_covers_its_message_and_holds_after_a_reindex(tmp_path, how):
    encoder()
    async with minding(tmp_path) as mind:
        await mind.turn("private", "My therapist is Zyxwell.", answer="Noted: Zyxwell.")
        await mind.remember("other", "The boiler is a Vaillant")
        [fact] = [item for item in await mind.items() if "Zyxwell" in item.text]
        if how == "seal":
            await mind.memory.editor.correct(fact.id, Correction(sealed=True))
        else:
            assert await mind.call("other", "forget", what="therapist") == f"Forgot {fact.ref}."
            assert "nothing changed" in await mind.call("other", "forget", what=fact.ref)
        assert "Zyxwell" not in await everywhere(mind, "therapist Zyxwell")
    folder = Path(try_to_load_from_cache(MINILM, "tokenizer.json")).parent
    for model in (MINILM, str(folder)):
        async with minding(tmp_path, model) as mind:
            assert "Vaillant" in await mind.prompt("who makes our central heating?")
            assert "Zyxwell" not in await everywhere(mind, "therapist Zyxwell")


async def test_changing_the_model_computes_every_vector_again(tmp_path):
    encoder()
    async with minding(tmp_path, MINILM) as mind:
        await mind.remember("one", "The boiler is a Vaillant")
        await mind.home.set_preference("vectors_of", "another/model")
        await mind.home.database.execute("UPDATE memory_vectors SET vector = x'003c003c'")
    async with minding(tmp_path, MINILM) as mind:
        assert "Vaillant" in await mind.prompt("who makes our central heating?")


async def test_a_fact_forgotten_before_its_turn_is_distilled_does_not_come_back(mind):
    mind.model = lambda *_: json.dumps({"facts": ["The user's therapist is Zyxwell."]})
    await mind.begin("private", "My therapist is Zyxwell.", *read("Clinic", "Open on Mondays"))
    await mind.call("private", "forget", what="therapist")
    await mind.end("private")
    assert await mind.items() == []


async def test_forgetting_by_words_that_fit_several_items_changes_nothing(mind):
    await mind.remember("one", "I play tennis")
    await mind.remember("one", "My tennis coach is Dee")
    with pytest.raises(GoferError, match="Several items fit"):
        await mind.call("one", "forget", what="tennis")
    assert len(await mind.items()) == 2


async def test_a_correction_takes_the_place_of_the_old_words(mind):
    await mind.call("one", "remember", text="The plumber is Zyxwell")
    [item] = await mind.items()
    await mind.memory.editor.correct(item.id, Correction(text="The electrician is Dana"))
    assert await mind.prompt("call the plumber") == ""
    assert "the user said" in await mind.prompt("call the electrician")
    assert b"zyxwel" not in mind.on_disk()


async def test_passwords_and_vault_values_reach_no_part_of_memory(mind):
    mind.model = lambda *_: json.dumps({"facts": ["The user's login is ana with otter-lamp-77."]})
    await mind.home.vault.add("bank", SITE, "vault-walnut-31")
    await mind.begin("t", "Order it as ana / otter-lamp-77. The wifi password is heron!mill9, I think.")
    await mind.recall("anything")  # It is indexed before anybody knows that otter-lamp-77 is a password.
    typed = await mind.home.vault.note_typed("t", "otter-lamp-77")
    await mind.home.record.append("t", e.PasswordTyped(id=typed, origin=SITE))
    echo = read("Account", "Your key is vault-walnut-31")
    await mind.home.record.append(
        "t", *job("otter-lamp-77"), *echo, e.Noted(notes=e.Notes(facts=["key otter-lamp-77"]), source=1)
    )
    assert "left out" in await mind.call("t", "remember", text="My router password is heron!mill9")
    await mind.end("t")
    tables = ("memories", "notes_words", "passages_words")
    stored = [tuple(row) for table in tables for row in await mind.home.database.rows(f"SELECT * FROM {table}")]
    everything = repr([stored, mind.asked, await mind.memory.editor.export(), await everywhere(mind, "password key")])
    assert "quokka" in everything
    assert [word for word in ("otter", "walnut", "mill9") if word in everything] == []


async def test_a_turn_for_an_outside_client_is_not_shown_what_its_own_thread_sealed(mind):
    await mind.remember("mcp", "The safe combination is 77-31-90")
    [fact] = await mind.items()
    await mind.memory.editor.correct(fact.id, Correction(sealed=True))
    asked = [await mind.memory.query_for("what is the safe combination?")]
    assert fact.text in await mind.memory.relevant("mcp", asked, url=None)
    assert await mind.memory.relevant("mcp", asked, url=None, outside=True) == ""


@pytest.mark.parametrize(
    ("fact", "text", "repeated"),
    [
        ("The gym newsletter goes to ana@example.org", "To: ana@example.org\nFlight LK211 is confirmed", False),
        ("The gym writes to ana.b.lind1985@mail.example.org", "Signed in as ana.b.lind1985@mail.example.org", False),
        ("I met Zyxwell on flight LK211", "Flight LK211 is confirmed", False),
        ("My therapist practises in 90210", "Delivery to 90210 takes two days", False),
        ("The gym newsletter goes to ana@example.org", "Gym newsletter, sent to ana@example.org", True),
        ("My private mail address is owl@example.org", "Signed in as owl@example.org", True),
        ("My health policy number is HP7712345", "Re: your claim under HP7712345", True),
        ("Meine Police hat die Nummer 771-2345", "Re: your claim under 7712345", True),
        ("My locker code is now 55120", "Try 55120 at the door", True),
        ("owl@example.org", "Signed in as owl@example.org", True),
    ],
)
def test_a_shared_code_is_a_repeat_only_if_it_gives_the_fact_away(fact, text, repeated):
    secret = sealed_text_of(Item("fact", fact, "user", "one"))
    assert repeats(Item("passage", text, "outside", "other"), wording(text), secret) == repeated


@pytest.mark.parametrize("how", ["seal", "forget", "seal a document"])
async def test_what_only_shares_a_mail_address_is_neither_hidden_nor_removed(mind, how):
    address = "ana.lind@example.org"
    signing_in = [step("goto", None, SITE, SITE), step("fill", "Email", address, SITE), *job("x")[2:4]]
    await mind.turn("trip", "Look", *signing_in, *read("Mail", f"To: {address}\nFlight LK211 is confirmed"))
    await mind.remember("gym", text := f"The gym newsletter goes to {address}")
    [fact] = await mind.items("fact")
    if how == "forget":
        await mind.memory.editor.forget(fact)
    elif how == "seal":
        await mind.memory.editor.correct(fact.id, Correction(sealed=True))
    else:
        await mind.files("gym").hold("gym.txt", text.encode(), "upload")
        await mind.documents.seal((await mind.documents.kept())[0].id, True)
    assert address in await mind.prompt("hello", url=SITE)
    assert "LK211" in await mind.recall("flight")
    assert how == "seal a document" or "newsletter" not in await mind.recall("gym newsletter")


@pytest.mark.parametrize("how", ["delete", "forget"])
async def test_a_replaced_fact_stays_past_when_what_replaced_it_goes(mind, how):
    async def remove(thread):
        [fact] = [item for item in await mind.items() if item.thread == thread]
        await (mind.memory.delete_thread(thread) if how == "delete" else mind.memory.editor.forget(fact))

    for thread, number in (("a", "11111"), ("b", "now 22222"), ("c", "now 33333")):
        await mind.remember(thread, f"My member number is {number}")
    await remove("b")
    latest, first = await mind.items()
    assert (latest.past, first.replaced_by) == (False, latest.id)
    await remove("c")
    assert [item.past for item in await mind.items()] == [True]
    await mind.memory.editor.correct(first.id, Correction(past=False))
    assert [item.past for item in await mind.items()] == [False]


async def test_deleting_a_thread_that_ran_a_routine_leaves_one_version_of_it(mind):
    for thread in "abc":
        await mind.turn(thread, "Order a quokka", *job("x"))
    for thread, left in (("b", "c"), ("c", "a")):
        await mind.memory.delete_thread(thread)
        assert [(item.thread, item.past) for item in await mind.items("routine", "sign-in")] == [(left, False)] * 2


@pytest.mark.parametrize("distils", [True, False])
async def test_pins_and_card_numbers_are_kept_only_when_memory_is_told_to(mind, distils):
    told = ["My bank PIN is 4821.", "My card number is 4111 1111 1111 1111."]
    mind.model = (lambda *_: json.dumps({"facts": told})) if distils else None
    noted = e.Noted(notes=e.Notes(facts=told), source=1)
    await mind.turn("t", " ".join(told), *job("x"), *read("Bank", "Your PIN: 4821"), noted, answer=told[1])
    assert await mind.items("fact") == []
    kept = " ".join(item.text for item in [*await mind.items(), *await mind.items("passage")])
    assert [number for number in ("4821", "4111") if number in f"{kept} {mind.asked} {mind.cued}"] == []
    await mind.remember("t", told[0])
    assert [(item.text, item.origin) for item in await mind.items("fact")] == [(told[0], "user")]


async def test_recall_gives_a_corrected_fact_without_its_old_value(mind):
    await mind.remember("gym", "My locker code is 55120")
    [fact] = await mind.items("fact")
    await mind.memory.editor.correct(fact.id, Correction(text="My locker code is 77341"))
    found = await mind.recall("locker code")
    assert ("77341" in found, "55120" in found) == (True, False)
