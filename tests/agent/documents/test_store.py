from functools import partial

import pytest

from gofer.agent.documents import hold_download
from gofer.errors import GoferError
from tests.support.samples import archive, pdf, picture


async def search(documents, query, thread="two", outside=False):
    """As `recall` does."""
    return await documents.search_among(await documents.visible(thread=thread, outside=outside), query, 5)


async def names(*arguments):
    return [hit.name for hit in await search(*arguments)]


async def test_a_download_is_described_by_its_name_and_the_start_of_its_text(caller, home):
    download = partial(hold_download, home.database, caller.context)
    _, line = await download("../t.pdf", data := pdf("Ticket 42"), "https://air.example/t")
    assert line == f'Holding "t.pdf" (PDF, 1 page, {len(data)} bytes). Its whole text:\nTicket 42'
    name, long = await download("t.pdf", pdf(*["Terms apply\n" * 60] * 5), "web")
    assert long.startswith('Holding "t (2).pdf" (PDF, 5 pages') and long.endswith("more characters: read_file]")
    assert (name, len(long) < 2200) == ("t (2).pdf", True)
    assert "damaged PDF" in (await download("bad.pdf", b"%PDF-1.4 oops", "web"))[1]


async def test_any_held_file_is_found_read_and_fetched_from_another_thread(caller, in_thread, documents):
    await caller.files.hold("ticket.pdf", data := pdf("Ticket 42 to Tallinn"), "mail from Sky")
    [hit] = await search(documents, "my tickets to tallinn")
    assert (hit.name, hit.origin, hit.passage, hit.share) == ("ticket.pdf", "mail from Sky", "Ticket 42 to Tallinn", 1)
    other = in_thread("two")
    assert f"Stored on {hit.date[:10]}, from mail from Sky\nTicket 42" in await other.call(
        "read_file", name="Ticket.PDF"
    )
    assert (await documents.fetch(other.context, "ticket")).data == data


async def test_search_works_in_any_script_and_shows_the_place(caller, documents):
    filler = "Ünrelated ﬁller. " * 500
    await caller.files.hold("a.txt", f"{filler} 東\n京行きの航空券 {filler}".encode(), "web")
    await caller.files.hold("b.txt", "서울행 항공권, ZÜRICH".encode("cp949", "ignore") + b" Zurich", "web")
    await caller.files.hold("passport.jpg", picture(), "the user's phone")
    found = [await names(documents, query) for query in ("東京", "서울", "zürich", "passport", "%", "大阪", "")]
    assert found == [["a.txt"], ["b.txt"], ["b.txt"], ["passport.jpg"], [], [], []]
    [hit] = await search(documents, "東京", None, True)
    assert "東 京行きの航空券" in hit.passage and len(hit.passage) < 310


async def test_of_two_documents_with_one_name_none_is_guessed(in_thread, documents):
    for thread, city in [("one", "Oslo"), ("two", "Lima"), ("three", "Lima")]:
        await in_thread(thread).files.hold("e-ticket.pdf", pdf(f"To {city}"), f"mail about {city}")
    with pytest.raises(GoferError, match=r'2 documents are named .*"e-ticket.pdf #3" .*"e-ticket.pdf #1" .*about Oslo'):
        await documents.fetch(in_thread("four").context, "e-ticket.pdf")
    assert await names(documents, "oslo") == ["e-ticket.pdf #1"]
    assert "To Lima" in await in_thread("two").call("read_file", name="e-ticket.pdf")
    file = await documents.fetch(in_thread("two").context, "e-ticket.pdf #1")
    assert (file.name, file.data) == ("e-ticket (2).pdf", pdf("To Oslo"))
    assert await in_thread("two").held() == {"e-ticket.pdf": pdf("To Lima"), file.name: file.data}
    for _ in range(2):
        assert (await documents.fetch(in_thread("four").context, "e-ticket.pdf #1")).name == "e-ticket.pdf"
    with pytest.raises(GoferError, match=r"No file is named '/etc/passwd'. There are: .*\"e-ticket.pdf #2\""):
        await documents.fetch(in_thread("two").context, "/etc/passwd")


@pytest.mark.parametrize("sealed", ["document", "thread"])
async def test_what_is_sealed_reaches_no_other_thread_and_no_outside_client(caller, in_thread, documents, home, sealed):
    await caller.files.hold("diagnosis.txt", b"Private matter", "web")
    await documents.fetch(in_thread("uploader").context, "diagnosis.txt")
    seal_thread = "UPDATE threads SET sealed = 1 WHERE id = 'one'"
    await (documents.seal(1, True) if sealed == "document" else home.database.execute(seal_thread))
    assert await names(documents, "private", "one") == ["diagnosis.txt"]
    assert "Private matter" in await caller.call("read_file", name="diagnosis.txt")
    for thread, outside in [("two", False), ("two", True), ("one", True), ("uploader", True)]:
        assert await names(documents, "private", thread, outside) == []
        for name in ("diagnosis.txt", "#1", "other"):
            with pytest.raises(GoferError, match="There are: none"):
                await in_thread(thread, outside=outside).call("read_file", name=name)


async def test_downloading_a_sealed_document_again_shows_and_holds_nothing(caller, in_thread, documents, home):
    await caller.files.hold("diagnosis.txt", b"Private matter", "web")
    await documents.seal(1, True)
    other = in_thread("two")
    _, line = await hold_download(home.database, other.context, "again.txt", b"Private matter", "web")
    assert (line, await other.held()) == ('"again.txt" is sealed by the user, so it is not shown here.', {})


async def test_a_seal_covers_copies_and_what_was_made_from_the_document(caller, in_thread, documents):
    await caller.files.hold("all.zip", zipped := archive({"id.png": picture(kind="PNG")}), "web")
    await caller.call("read_file", name="all.zip")
    await documents.seal(1, True)
    await caller.call("convert_file", name="id.png", to="pdf")
    await in_thread("two").files.hold("renamed.zip", zipped, "web")
    assert await documents.visible(thread="three", outside=False) == []
    await documents.seal(1, False)
    assert len(await documents.visible(thread="three", outside=False)) == 4


async def test_a_threads_seal_covers_what_other_threads_made_from_its_documents(caller, in_thread, documents, home):
    async def seen_by(thread):
        return {document.name for document in await documents.visible(thread=thread, outside=False)}

    await caller.files.hold("all.zip", archive({"id.png": picture(kind="PNG")}), "web")
    maker = in_thread("two")
    await maker.call("read_file", name="all.zip")
    await maker.call("convert_file", name="id.png", to="pdf")
    await maker.files.hold("own.txt", b"Its own", "web")
    await documents.fetch(in_thread("borrower").context, "id.png")
    await home.database.execute("UPDATE threads SET sealed = 1 WHERE id = 'borrower'")
    assert await seen_by("three") == {"all.zip", "id.png", "id.pdf", "own.txt"}
    await home.database.execute("UPDATE threads SET sealed = 1 WHERE id = 'one'")
    assert await seen_by("three") == {"own.txt"}
    assert await seen_by("two") == {"id.png", "id.pdf", "own.txt"}


async def test_documents_go_with_their_thread_and_hold_no_password(caller, documents, home):
    await home.vault.note_typed("one", "hunter2-x")
    await caller.files.hold("a.txt", "Quokka hunter2-x".encode("utf-16"), "web")
    assert await documents.text(1) == "Quokka [password]" and await names(documents, "hunter2-x") == []
    await home.record.begin_deleting("one")
    await home.record.finish_deleting()
    assert await documents.kept() == [] and await names(documents, "quokka") == []
    assert b"uokka" not in b"".join(file.read_bytes() for file in home.path.glob("gofer.db*"))
