import asyncio
import json
import re

import pytest

from gofer.agent.mail import index, results, search
from gofer.errors import GoferError
from tests.support.dovecot import dovecot
from tests.support.samples import mail, pdf

RECENT = [mail("Lunch", "Soup today.", day=f"2026-11-0{day}") for day in (1, 2, 3)]


async def test_a_hit_shows_date_sender_subject_snippet_and_attachments(reader, user):
    text = "Dear traveller, " + "thank you. " * 40 + "Your seat to Porto is 14C. " + "Goodbye. " * 40
    user.deliver(mail("Your order", text, sender="Sky Agency <sky@example.test>", files={"t.pdf": pdf("x")}), *RECENT)
    heading, line, searched = (await reader.search("porto")).splitlines()
    assert heading == "1 mail with porto:"
    assert re.match(r"\[\w{10}\] 2026-06-01 12:00 \| Sky Agency <sky@example.test> \| Your order \| …", line)
    assert "Your seat to Porto is 14C." in line and line.endswith("| attached: t.pdf | home/INBOX")
    assert len(line) < 300
    assert searched == "Searched home: 4 mails in INBOX."


async def test_queries_mean_what_people_expect(reader, user):
    user.deliver(
        mail("A", "Flight to São Paulo, gate (B) 50%", sender="Müller Reisen <m@reisen.test>", day="2026-03-01"),
        mail("B flight", "Paulo says: to São, no.", files={"Boarding Pass.pdf": b"x"}, day="2026-03-31"),
        mail("C", "Hotel ticket ＡＢＣ１２３ 東京行き 항공권을 Москва 🎉", day="2025-12-31"),
    )
    expected = {
        "flight paulo": "BA", '"são paulo"': "A", "“sao paulo”": "A", "'sao paulo'": "A",
        "my flight to SAO PAULO?": "BA",
        "from:muller": "A", 'from:"Müller Reisen"': "A", "From: m@reisen.test": "A", "subject:flight": "B",
        "body:flight": "A", "filename:boarding": "B", "pass.pdf": "B", "to:me@example.test": "BAC", "tickets": "C",
        "flight -gate": "B", "flight NOT gate": "B", "gate OR hotel": "AC", "from:(muller OR nobody) flight": "A",
        "(gate OR hotel) AND flight": "A", "has:attachment": "B", "abc123": "C", "東京": "C", "항공권": "C",
        "москва": "C",
        "🎉": "C", "50%": "A", "ote": "C", "": "BAC", "*": "BAC", "after:2026-03-01": "BA", "before:2026/03/01": "C",
        "on:2026-03": "BA", "date:2025": "C",
        "hotel 2025": "C", 'FROM "muller" SINCE 1-Mar-2026': "A", "flight since 2026-03-02": "B", "gate: (b)": "A",
        "until:2026-03-01": "AC", "since:31-Mar-2026": "B",
        "date:2025-12-31..2026-03-01": "AC", "flight in:inbox": "BA", "flight in:nowhere": "", "flight hotel": "",
    }  # fmt: skip
    found = {query: "".join(subject[0] for subject in await reader.subjects(query)) for query in expected}
    assert found == expected


async def test_a_date_that_could_be_read_two_ways_is_refused_and_an_unknown_filter_is_named(reader):
    with pytest.raises(GoferError, match=r"after:01/02/2026 is not a date; write it as after:20\d\d-"):
        await reader.search("after:01/02/2026")
    assert "Not understood, so ignored: is:unread" in await reader.search("is:unread soup")


async def test_a_whole_word_comes_before_a_newer_mail_that_only_contains_it(reader, user):
    user.deliver(mail("Trip", "To (Lima).", day="2020-01-01"), mail("Weather", "The climate."))
    assert await reader.subjects("lima") == ["Trip", "Weather"]


async def test_when_no_mail_has_all_words_the_nearest_are_offered_and_marked(reader, user):
    user.deliver(mail("Card payment", "Flight to Quito", day="2020-01-01"), *[mail("Booking offers")] * 12)
    heading, first, *others, counts, _, _ = (await reader.search("Quito booking unicorn")).splitlines()
    assert heading == "No mail found with Quito + booking + unicorn. These are PARTIAL matches only:"
    assert "| lacks booking, unicorn | Ana <ana@example.test> | Card payment |" in first
    assert len(others) == 4 and all("| lacks Quito, unicorn |" in line for line in others)
    assert counts == "Mails with each word alone: Quito 1, booking 12, unicorn 0."


async def test_many_hits_come_in_pages_that_say_what_is_left(reader, user):
    user.fill(mail(f"Digest {day}", day=f"2026-01-{day:02}") for day in range(1, 21))
    assert "20 mails with digest, newest first; showing 1-15 (the rest: page 2" in await reader.search("digest")
    pages = await reader.subjects("digest") + await reader.subjects("digest", page=2)
    assert pages == [f"Digest {day}" for day in range(20, 0, -1)]
    assert "the last page is 2" in await reader.search("digest", page=3)


async def test_every_folder_is_searched_and_mail_that_just_arrived_is_found(reader, user):
    assert "No mail found with voucher" in await reader.search("voucher")
    for folder in ("INBOX", "Archive", "Spam", "Reisen.Übersee", '보관함 "2026"'):
        user.deliver(mail(f"In {folder}", "A voucher."), folder=folder)
        assert f"| In {folder} | A voucher. | home/{folder}" in await reader.search("voucher")
    assert await reader.subjects("voucher in:junk") == ["In Spam"]


@pytest.mark.parametrize("large", [0, 2000])
async def test_mail_that_is_put_straight_into_the_servers_store_is_found_at_once(reader, user, monkeypatch, large):
    monkeypatch.setattr(index, "_LARGE", large)
    user.deliver(mail("Note"), folder="Archive")
    user.deliver(mail("Note"))
    for count, folder in enumerate([".Archive", "", "", ".Archive", ".Archive", "", ""], 2):
        assert len(await reader.ids("note")) == count
        (user.server.root / "mail" / user.name / "Maildir" / folder / "new" / str(count)).write_bytes(
            bytes(mail("Note"))
        )


async def test_the_index_follows_deleted_mail_and_folders(reader, user, monkeypatch):
    monkeypatch.setattr(index, "_WINDOW", 3)
    user.deliver(*(mail(f"Note {number}") for number in range(1, 9)), folder="Old")
    assert len(await reader.ids("note")) == 8
    with user.client() as client:
        client.select_folder("Old")
        client.delete_messages([1, 5])
        client.expunge()
        user.deliver(mail("Note 9"), mail("Note 10"), folder="Old")
        assert sorted(int(subject[5:]) for subject in await reader.subjects("note")) == [2, 3, 4, 6, 7, 8, 9, 10]
        client.close_folder()
        client.delete_folder("Old")
    user.deliver(mail("Note anew"), folder="Old")
    assert await reader.subjects("note") == ["Note anew"]


async def test_a_copy_in_another_folder_is_one_hit_but_lookalikes_are_not(reader, user):
    user.deliver(copied := mail("Copied", message_id="<1@x>"))
    user.deliver(copied, folder="Label")
    user.deliver(mail("Code", "It is 111", message_id="<2@x>"), mail("Code", "It is 222", message_id="<2@x>"))
    assert await reader.subjects("") == ["Code", "Code", "Copied"]
    assert "It is 111" in await reader.read("111") and "It is 222" in await reader.read("222")


async def test_several_mailboxes_are_searched_at_once_or_one_by_name(reader, user, server):
    await reader.add(other := server.user(), "Cards")
    user.deliver(mail("Booking", "Oslo"))
    other.deliver(mail("Receipt", "Oslo", day="2026-07-01"))
    assert await reader.subjects("oslo") == await reader.subjects("oslo", account="all") == ["Receipt", "Booking"]
    assert await reader.subjects("oslo", account="cards") == ["Receipt"]
    assert await reader.subjects("oslo", account=user.name) == ["Booking"]
    with pytest.raises(GoferError, match=r"No mailbox is named 'work'. There are: home \(user"):
        await reader.search("oslo", account="work")


async def test_with_no_mailbox_the_remedy_is_named(bare_reader):
    with pytest.raises(GoferError, match=r"No mailbox is added.*gofer mail add"):
        await bare_reader.search("anything")


async def test_old_text_is_searched_by_the_server_and_combines_with_names_that_only_the_index_has(
    reader, user, few_bodies
):
    user.deliver(mail("Old", "Kept in the attic, 大阪", files={"여권.pdf": b"x"}, day="2015-01-01"), *RECENT)
    assert await reader.subjects("여권 attic") == ["Old"]
    user.deliver(mail("Older", "In the cellar, 京都", day="2014-01-01"), folder="Archive")
    assert "| In the cellar, 京都 |" in await reader.search("京都")


async def test_the_server_gets_a_word_as_it_was_typed(bare_reader, user, relay, few_bodies):
    user.deliver(*RECENT)
    await bare_reader.search("Emirates,")
    assert relay.sent(b'BODY "Emirates"')


async def test_a_mail_that_is_indexed_while_the_server_searches_is_not_lost(reader, user, few_bodies, monkeypatch):
    user.deliver(mail("Old", "Heron", day="2015-01-01"), *RECENT)
    [mailbox] = await reader.mailboxes.all()
    ask_server = mailbox.connection.search

    async def overtaken(*arguments):
        await mailbox.index.add_texts(range(10))
        return await ask_server(*arguments)

    monkeypatch.setattr(mailbox.connection, "search", overtaken)
    assert await reader.subjects("heron") == ["Old"]


async def test_the_best_partial_match_is_found_in_old_text_too(reader, user, few_bodies):
    user.deliver(mail("Old", "Bluebird agency", day="2015-01-01"), *RECENT)
    assert "| lacks confirmation, soup | Ana <ana@example.test> | Old |" in await reader.search(
        "confirmation bluebird soup"
    )


async def test_a_word_that_the_server_saw_only_in_markup_is_no_hit(reader, user, few_bodies):
    hidden = mail("Hidden", None, html='<p class="zebra">Hi</p><p style="display:none">zebra</p>', day="2015-01-01")
    user.deliver(hidden, mail("Shown", "A zebra", day="2014-01-01"), *RECENT)
    assert await reader.subjects("zebra") == ["Shown"]


async def test_the_end_of_a_long_text_and_forwarded_mail_are_searched(reader, user):
    inner = mail("Inner subject", "Pelican", files={"inner-ticket.pdf": b"x"})
    user.deliver(mail("Long", "word " * 30_000 + "albatross"), mail("Fwd", files={"": inner}))
    assert await reader.subjects("albatross") == ["Long"]
    assert await reader.subjects('pelican "inner subject" filename:inner-ticket') == ["Fwd"]


@pytest.mark.parametrize("refuses", [True, False])
async def test_a_server_that_fails_at_non_ascii_is_made_up_for_and_the_bound_is_stated(
    bare_reader, user, relay, few_bodies, refuses
):
    def spoil(command):
        if b"CHARSET" not in command:
            return command
        return command.replace(b"UTF-8", b"NO-SUCH") if refuses else command.split()[0] + b" UID SEARCH NOT ALL\r\n"

    relay.change_command = spoil
    user.deliver(
        mail("예약 확인", day="2015-01-01"), mail("Old text", "서울행", day="2015-02-01"), *RECENT,
        mail("New text", "부산행", charset="euc-kr", day="2026-12-01"),
    )  # fmt: skip
    assert await bare_reader.subjects("부산") == ["New text"]
    assert await bare_reader.subjects("예약") == ["예약 확인"]
    missed = await bare_reader.search("서울")
    assert "No mail found" in missed
    assert ("did not search for 서울" if refuses else "it may miss non-ASCII words") in missed
    assert await bare_reader.subjects("서울 date:2015") == ["Old text"]


async def test_a_server_that_searches_too_long_is_left_and_the_index_still_answers(
    bare_reader, user, relay, few_bodies, monkeypatch
):
    monkeypatch.setattr(search, "SERVER_SECONDS", 0.05)
    relay.change_command = lambda command: b"" if b" BODY " in command else command
    user.deliver(*RECENT)
    result = await bare_reader.search("soup")
    assert result.startswith("2 mails with soup")
    assert "did not search for soup (it took longer than 0.05 s; add dates), so only 2 mails' text was" in result


async def test_before_the_index_is_full_the_server_is_asked_and_the_result_says_so(reader, user, monkeypatch):
    monkeypatch.setattr(results, "INDEX_SECONDS", 0)
    monkeypatch.setattr(index.Index, "fill", lambda self: asyncio.Event().wait())
    user.deliver(mail("Wanted", "Heron", sender="Zoo <zoo@example.test>"), mail("Other", "Heron"), *RECENT)
    assert await reader.subjects("from:zoo heron") == ["Wanted"]
    assert "are indexed so far; in the rest, the server may have missed" in await reader.search("heron")
    assert "Heron" in await reader.read("wanted")


async def test_quotes_brackets_and_line_breaks_stay_words(bare_reader, user, relay, few_bodies):
    odd = ['say "hi', "back\\slash", "a(b", "x{5}y", "50%*x", "o'brien"]
    user.deliver(*(mail(f"Odd {n}", f"< {text} >", day="2015-01-01") for n, text in enumerate(odd)), *RECENT)
    for number, text in enumerate(odd):
        assert await bare_reader.subjects(text) == [f"Odd {number}"]
    for query in ('soup"\r\nX DELETE INBOX\r\n', 'zz" ALL "', "é\r\nX LOGOUT\0", "'); DROP TABLE mails; --"):
        result = await bare_reader.search(query)
        assert "No mail found" in result and "did not" not in result
    assert not [command for command in relay.commands if re.search(rb"(^|\n)X ", command)]


async def test_nothing_is_changed_or_marked_seen_and_a_search_downloads_no_attachment(bare_reader, user, relay):
    user.deliver(mail("Scan", "See the file.", files={"big.pdf": bytes(500_000)}))
    assert await bare_reader.subjects("big file") == ["Scan"]
    assert relay.received < 10_000
    await bare_reader.read("scan")
    verbs = {re.match(rb"\S+ (?:UID )?(\w+)", command)[1] for command in relay.commands}
    assert verbs <= {b"CAPABILITY", b"LOGIN", b"ID", b"LIST", b"STATUS", b"NOOP", b"EXAMINE", b"SEARCH", b"FETCH"}
    with user.client() as client:
        client.select_folder("INBOX", readonly=True)
        assert client.get_flags([1]) == {1: (b"\\Recent",)}


async def test_a_folder_that_will_not_open_is_named_and_the_others_are_searched(bare_reader, user, relay):
    user.deliver(mail("Here"))
    user.deliver(mail("Here too"), folder="Locked")
    relay.change_command = lambda command: command.replace(b'EXAMINE "Locked"', b'EXAMINE "Missing"')
    result = await bare_reader.search("here")
    assert result.startswith("1 mail with here") and "COULD NOT SEARCH the folder Locked" in result


async def test_a_mail_whose_structure_the_server_chokes_on_is_still_found(bare_reader, user, relay):
    user.deliver(mail("One"), mail("Two", "Marmot", files={"m.pdf": b"x"}), mail("Three"))
    spoilt = re.compile(rb"(FETCH (?:\d+,)*2\b.*)BODYSTRUCTURE")
    relay.change_command = lambda command: spoilt.sub(rb"\1NONSENSE", command)
    assert await bare_reader.subjects("") == ["Three", "Two", "One"]
    assert await bare_reader.subjects("marmot filename:m.pdf") == ["Two"]


async def test_of_gmails_folders_only_all_mail_spam_and_trash_are_read(bare_reader, user, relay):
    for folder in ("INBOX", "Everything", "Rubbish"):
        user.deliver(mail(folder), folder=folder)

    def like_gmail(answer):
        answer = answer.replace(b"IMAP4rev1", b"IMAP4rev1 X-GM-EXT-1")
        return answer.replace(b') "." Everything', b' \\All) "." Everything').replace(b') "." Rub', b' \\Junk) "." Rub')

    relay.change_answer = like_gmail
    assert sorted(await bare_reader.subjects("")) == ["Everything", "Rubbish"]


@pytest.mark.parametrize(
    ("settings", "archive"),
    [
        ("imap_capability = IMAP4rev1\nmailbox_list_index = no\nmail_location = mbox:~/mail", "Old/2015"),
        ("mail_location = mdbox:~/m\nnamespace {\n inbox = yes\n prefix = INBOX/\n separator = /\n}", "INBOX/Old/2015"),
    ],
    ids=["bare mbox", "mdbox under a prefix"],
)
async def test_servers_that_are_set_up_otherwise_work_too(bare_reader, few_bodies, monkeypatch, settings, archive):
    monkeypatch.setattr(index, "_LARGE", 2)
    with dovecot(extra=settings) as server:
        await bare_reader.add(user := server.user())
        user.deliver(*RECENT)
        user.deliver(mail("Old", "京都 heron", files={"t.pdf": pdf("Seat 4")}, day="2015-01-01"), folder=archive)
        assert "Seat 4" in await bare_reader.read("京都")
        for count in (4, 5):
            user.deliver(mail("Lunch"))
            result = await bare_reader.search("lunch")
            assert result.startswith(f"{count} mails") and "COULD NOT" not in result


async def test_the_index_holds_no_secret_and_goes_with_its_mailbox(reader, user, home):
    await home.vault.add("bank", "bank.example", "tr0ub4dor-99")
    user.deliver(mail("Reset to tr0ub4dor-99", "Kumquat: tr0ub4dor-99"))
    assert await reader.subjects("kumquat") == ["Reset to {{secret:bank}}"]

    def stored():
        return b"".join(file.read_bytes() for file in home.path.glob("gofer.db*"))

    assert b"Kumquat" in stored() and b"tr0ub4dor" not in stored() and user.password.encode() not in stored()
    await reader.mailboxes.remove("home")
    assert b"umquat" not in stored()


async def test_the_index_keeps_a_bounded_number_of_texts(reader, user, few_bodies, monkeypatch):
    monkeypatch.setattr(index, "EXTRA_BODIES", 1)
    for day in range(1, 7):
        user.deliver(mail(f"Day {day}", f"Text{day}", day=f"2026-01-0{day}"))
        await reader.search("nothing")
    [mailbox] = await reader.mailboxes.all()
    assert await mailbox.index.counts() == (6, 3)
    assert await reader.subjects("text1") == ["Day 1"]


def test_the_tools_cost_at_most_1500_characters_of_every_prompt(bare_reader):
    described = [
        {"name": t.name, "description": t.description, "parameters": t.schema()} for t in bare_reader.tools.values()
    ]
    assert len(json.dumps(described)) <= 1500


def announcing(capability):
    return lambda data: data.replace(b"IMAP4rev1 ", b"IMAP4rev1 %s " % capability)


async def test_a_server_with_a_limit_is_asked_within_it_and_said_to_hide_mail(bare_reader, relay, user, few_bodies):
    relay.change_answer = announcing(b"MESSAGELIMIT=3")
    user.deliver(*(mail(f"Note {n}", "walrus" * (n == 1), day=f"2026-01-0{n}") for n in range(1, 9)))
    found = await bare_reader.search("walrus")
    assert "| Note 1 |" in found and "older mail in INBOX may NOT have been searched" in found
    spans = re.findall(rb"SEARCH (?:UID )?(\d+):(\d+)", b"".join(relay.commands))
    assert max(int(last) - int(first) for first, last in spans) == 2


async def test_a_server_that_finds_whole_words_only_is_said_to(bare_reader, relay, user, few_bodies):
    relay.change_answer = announcing(b"X-GM-EXT-1")
    user.deliver(*(mail(f"Note {n}", day=f"2026-01-0{n}") for n in range(1, 5)))
    assert "finds whole words only" in await bare_reader.search("walrus")
