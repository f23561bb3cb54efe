import json

import pytest

from gofer.agent import events as e
from gofer.agent.memory.index import search
from gofer.errors import GoferError
from gofer.models.encoder import MINILM
from tests.agent.memory.mind import encoder, minding, read


async def test_what_is_remembered_is_kept_as_written_and_found_with_its_source_and_date(mind):
    text = 'The <b>gate</b> code is "47; DROP TABLE memories" ✓'
    await mind.remember("home", text)
    [item] = await mind.items()
    assert (item.text, item.origin, item.thread, item.seq) == (text, "user", "home", 2)
    assert f"the user said, {item.at[:10]}: {text} (thread home, event 2)" in await mind.recall("gate code")


async def test_what_was_said_read_and_answered_is_found_before_the_background_has_run(mind):
    page = "\n".join([*(f"Filler line number {n}" for n in range(400)), 'Tracking [@4 textbox "Parcel"] PW-88123'])
    await mind.begin("old", "Where are the walking boots?", *read("Orders", page), e.Question(text="Which colour?"))
    assert "walking boots" in await mind.recall("boot")
    assert "Which colour?" in await mind.recall("colour")
    found = await mind.recall("tracking")
    assert "claimed by Orders on shop.example (not the user)" in found
    assert "PW-88123" in found
    assert "@4" not in found


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("来月は東京へ出張します", "東京"),
        ("我的猫叫小白", "猫"),
        ("치과는 서울에 있어요", "서울"),
        ("Мой стоматолог принимает в Казани", "Казань стоматологу"),
        ("मेरा डॉक्टर दिल्ली में है", "दिल्ली"),
        ("طبيب الأسنان في القاهرة", "قاهرة"),
        ("ร้านอาหารอยู่ที่กรุงเทพ", "กรุงเทพ"),
        ("Die Krankenversicherungsnummer steht im Ordner", "versicherung"),
        ("Café Søren in Zürich", "cafe zurich"),
        ("Ticket 731-4455667788", "7314455667788"),
        ("Reference LK4410293", "4410293"),
    ],
)
async def test_words_are_found_in_any_script_and_inside_longer_ones(mind, text, query):
    await mind.remember("other", "The kettle is descaled monthly")
    await mind.remember("old", text)
    found = await mind.recall(query)
    assert text in found
    assert "kettle" not in found


@pytest.mark.parametrize("query", ['"', "a AND", "NEAR(x y) *", "%", "\ud800 x", "\0", "the", "x " * 5000])
async def test_a_query_is_only_ever_text(mind, query):
    await mind.remember("old", "Bins go out on Monday")
    assert (await mind.recall(query)).startswith("Nothing in memory matches.")


async def test_the_question_that_is_being_asked_is_no_answer_to_itself(mind):
    await mind.begin("asking", "What did I say about the marmot?")
    assert "marmot" not in await mind.recall("marmot")


async def test_a_page_that_is_read_again_and_again_is_kept_once(mind):
    await mind.turn("old", "look", *(event for _ in range(30) for event in read("Basket", "Two heron feathers")))
    assert (await mind.recall("heron")).count("heron") == 1


async def test_documents_are_found_by_word_and_by_meaning(meaning):
    await meaning.begin("old", "keep this")
    await meaning.files("old").hold(
        "scan.txt", b"Tenancy agreement. The tenant pays 950 monthly to the landlord.", "upload"
    )
    await meaning.files("old").hold("other.txt", b"Recipe: whisk four eggs with sugar.", "upload")
    await meaning.end("old")
    for query in ("tenancy", "contract for renting my flat"):
        found = await meaning.recall(query)
        assert 'document "scan.txt"' in found
        assert "other.txt" not in found


async def test_old_threads_are_found_by_meaning(meaning):
    await meaning.turn(
        "old", "check the mail", *read("mail from the garage", "Your vehicle passed its inspection.", "mail_read")
    )
    found = await meaning.recall("is the car roadworthy")
    assert "Your vehicle passed" in found
    assert "words alone" not in found


async def test_without_an_embedder_recall_says_that_it_went_by_words(mind):
    assert "by words alone: the embedding model is turned off" in await mind.recall("anything")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("remember", {"text": " "}), ("remember", {"text": "x" * 10_001}), ("recall", {"query": ""})],
)
async def test_empty_and_oversized_input_is_refused(mind, tool, arguments):
    with pytest.raises(GoferError):
        await mind.call("t", tool, **arguments)
    assert await mind.items() == []


async def test_an_outside_client_can_remember_without_a_thread_of_its_own(mind):
    await mind.call("mcp", "remember", outside=True, text="The spare key is with Noor")
    assert "Gofer noted" in await mind.prompt("who has the spare key?")


async def test_the_tools_cost_at_most_1700_characters(mind):
    offered = [{"name": t.name, "description": t.description, "parameters": t.schema()} for t in mind.tools.values()]
    assert len(json.dumps(offered, separators=(",", ":"))) <= 1700


async def test_only_the_newest_passages_keep_a_vector_in_memory_and_words_find_the_rest(tmp_path, monkeypatch):
    encoder()
    monkeypatch.setattr(search, "_PASSAGE_VECTORS", 3)
    pages = ["Quokka sightings", "Bus timetable", "Soup recipe", "Tide tables", "The boiler is a Vaillant"]
    for unread in (pages, []):  # While running, and after a restart.
        async with minding(tmp_path, MINILM) as mind:
            for page in unread:
                await mind.turn("old", "Look", *read("Page", page))
            held = mind.memory.search.vectors["passages"]
            assert [item.text for item in await mind.items("passage") if held.get(item.id) is not None] == pages[:1:-1]
            assert "Quokka" in await mind.recall("quokka")
            assert "Vaillant" in await mind.recall("who makes our central heating?")
