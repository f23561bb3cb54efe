"""The data folder of each released version opens whole."""

import asyncio
import json
import zipfile

import httpx2
import pytest

from gofer import __version__
from gofer.agent.mail.accounts import Accounts
from gofer.agent.storage import sites
from gofer.agent.storage.home import open_home
from gofer.agent.turns.repeats import earlier_sending
from gofer.browser_tools.host import Commit
from tests.ops.old_home import CARD, FILM, HOMES, SECRET, TICKET, TYPED, shown
from tests.support.counter import Counter
from tests.support.server import serving
from tests.support.stage import form, says, staged


def missing(old, new, place=""):
    """The places of `old` that `new` lacks or has changed. A later version may add fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [each for key in old for each in missing(old[key], new.get(key, ...), f"{place} {key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [each for at, part in enumerate(old) for each in missing(part, new[at], f"{place} {at}")]
    return [] if old == new else [place]


def test_this_version_has_left_a_folder_for_later_ones():
    assert (HOMES / f"{__version__}.zip").exists(), "run: python -m tests.ops.old_home"


@pytest.mark.parametrize("backup", sorted(HOMES.glob("*.zip")), ids=lambda path: path.stem)
def test_an_old_folder_opens_whole(backup, tmp_path):
    facts = json.loads(backup.with_suffix(".json").read_text(encoding="utf-8"))
    with zipfile.ZipFile(backup) as archive:
        archive.extractall(tmp_path / "home")
    with Counter() as site, serving(tmp_path / "home") as gofer:
        assert missing(facts["shown"], shown(gofer)) == []
        with httpx2.Client(base_url=gofer.url, cookies=facts["cookies"], trust_env=False, timeout=120) as phone:
            assert phone.get("/api/threads/errand/files/ticket.txt").text == TICKET
            events = {event["type"]: event for event in facts["shown"]["threads/errand/events"]}
            assert events["receipt"]["confirmed"]
            assert phone.get(f"/api/threads/errand/pictures/{events['receipt']['picture']}").content[:2] == b"\xff\xd8"
            assert "bracket" in phone.get(f"/api/threads/errand/prompts/{events['model_call']['seq']}").text
        site.pages = {"/who": "<body><script>document.write(document.cookie)</script>"}
        thread = gofer.thread("errand", after=events["turn_ended"]["seq"])
        thread.run(f"go to {site.url}/who; recall bicycle frame; recall Tromsø appointment; show reminders")
        results = " ".join(result["text"] for result in thread.all("tool_result"))
        if backup.stem != "0.1.0":
            check_what_came_with_0_2_0(gofer, facts)
    assert [word in results for word in ("member=ana", "KX-4471", "passport", "clinic")] == [True, True, True, False]
    assert "Traceback" not in gofer.output

    async def hidden():
        async with open_home(gofer.home) as home:
            [(mailbox,)] = await home.database.rows("SELECT encrypted FROM mailboxes")
            assert facts["mail_password"] in home.cipher.decrypt(mailbox)
            assert await home.vault.reveal("{{secret:shop}}", facts["site"]) == SECRET
            assert home.vault.mask_all(TYPED) == "[password]"

    asyncio.run(hidden())


def check_what_came_with_0_2_0(gofer, facts):
    api, then = gofer.api, facts["shown"]
    assert [watch["state"] for watch in then["watches"]["watches"]] == ["paused"]
    assert [(case["recipients"], case["state"] == "closed") for case in then["cases"]["cases"]] == [
        (["desk@example.test"], False),
        ([], True),
    ]
    assert then["reading-endpoints"] and [device["name"] for device in then["devices"]] == ["Ana's phone"]
    assert api.get("/api/threads/errand/files/film.mov").content == FILM
    assert "ochre" not in api.get("/api/memory/export").text

    async def stored():
        async with open_home(gofer.home) as home:
            [account] = await Accounts(home).all()
            [(card,)] = await home.database.rows("SELECT encrypted FROM payment_cards")
            assert account.smtp.sender == account.address.user and CARD in home.cipher.decrypt(card)
            assert any("Part" in str(page.fields) for page in await sites.pages(home.database, [facts["site"]], None))

    asyncio.run(stored())


def first_home(folder):
    with zipfile.ZipFile(HOMES / "0.1.0.zip") as archive:
        archive.extractall(folder / "home")
    return json.loads((HOMES / "0.1.0.json").read_text(encoding="utf-8"))


def test_a_home_of_0_1_0_asks_about_every_change_until_its_owner_switches(tmp_path):
    first_home(tmp_path)
    with staged(tmp_path) as stage:
        stage.judge(stakes=says("change"))
        site = stage.site(form("Save"), done="<p>It was saved.</p>")
        thread = stage.begin(site, ("click", "Save"))
        thread.finish(approve=False)
        assert ([card["level"] for card in thread.cards], site.writes) == (["change"], [])
        stage.gofer.api.put("/api/settings/ask", json={"ask": "final"}).raise_for_status()
        thread = stage.begin(site, ("click", "Save"))
        assert (thread.finish(approve=False)["result"], thread.cards) == ("changed", [])


def test_what_0_1_0_sent_is_known_as_a_repeat(tmp_path):
    url = f"{first_home(tmp_path)['site']}/form?to=/order"

    async def is_repeat(part):
        values = {"Part": part}
        commit = Commit(url, 'click "Place order"', values, [], control="Place order", form=values, level="final")
        async with open_home(tmp_path / "home") as home:
            return await earlier_sending(home, commit) is not None

    assert [asyncio.run(is_repeat(part)) for part in ("bracket", "hinge")] == [True, False]
