import csv
import io
from datetime import date

import pyotp
import pytest

from gofer.agent.events import Heard, Said
from gofer.agent.password_import import import_logins
from gofer.agent.secret_names import secret_lines
from gofer.agent.secrets.cards import checked_card
from gofer.agent.storage.home import open_home
from gofer.agent.threads.state import State
from gofer.errors import GoferError
from tests.support.server import command

SEED, PASSWORD, SITE = "JBSWY3DPEHPK3PXP" * 2, ' Grüße,"für";1 ', "https://shop.example"
LINK = f"otpauth://totp/Shop:ana?secret={SEED}&issuer=Shop%20Inc&algorithm=sha1"
URL = f"{SITE}/login?a=1,2"
EXPORTS = {
    "Chrome": ("name,url,username,password,note", ["Shop", URL, "ana", PASSWORD, "two\nlines"]),
    "Firefox": (
        "url,username,password,httpRealm,formActionOrigin,guid,timeCreated,timeLastUsed,timePasswordChanged",
        [SITE, "ana", PASSWORD, "", SITE, "{1}", "1.7E+12", "2", "3"],
    ),
    "Apple": ("Title,URL,Username,Password,Notes,OTPAuth", ["Shop (ana)", URL, "ana", PASSWORD, "", LINK]),
    "Bitwarden": (
        "folder,favorite,type,name,notes,fields,reprompt,login_uri,login_username,login_password,login_totp",
        ["", "", "login", "Shop", "", "", "0", "androidapp://shop,shop.example", "ana", PASSWORD, SEED],
    ),
    "1Password": (
        "Title,Url,Username,Password,OTPAuth,Favorite,Archived,Tags,Notes",
        ["Shop", URL, "ana", PASSWORD, LINK, "false", "false", "a;b", ""],
    ),
}
SAVED = [(",", "\n", "utf-8"), (";", "\r\n", "cp1252"), ("\t", "\r\n", "utf-16"), (",", "\r", "utf-8-sig")]


def saved(rows, separator=",", line_end="\n", encoding="utf-8"):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\r\n").writerows(rows)
    return text.getvalue().replace("\r\n", line_end).encode(encoding)


@pytest.mark.parametrize("manager", EXPORTS)
async def test_an_export_gives_the_same_logins_however_it_was_saved(home, manager):
    header, row = EXPORTS[manager]
    rows, seeds = [header.split(","), [], row, [""] * len(row)], int("otp" in header.lower())
    results = [await import_logins(home.vault, saved(rows, *way)) for way in SAVED]
    assert [(each.passwords, each.seeds, each.known, each.unusable) for each in results] == [
        (1, seeds, 0, []),
        *[(0, 0, 1 + seeds, [])] * 3,
    ]
    assert ["guessed" in each.warning and "line 3." in each.warning for each in results] == [False, True, False, False]
    assert await home.vault.reveal("{{secret:shop.example}}", SITE) == PASSWORD
    assert {each.user for each in home.vault.secrets} == {"ana"}
    if seeds:
        assert pyotp.TOTP(SEED).verify(await home.vault.reveal("{{secret:shop.example-code}}", SITE), valid_window=2)


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ('url, username, password\nhttps://a.example, ana, "pw, 1"', ["a.example"]),
        ('url,password\n"https://a.example/in?back=x,https://b.example,c.example","pw, 1"', ["a.example"]),
        ('url,password\n"https://a.example, b.example","pw, 1"', ["a.example", "b.example"]),
        ('login_uri,password\n"https://a.example/@48.1,11.5,https://b.example","pw, 1"', ["a.example", "b.example"]),
        ('archivedDate,login_uri,password\n2026-01-02T03:04:05Z,a.example,old\n,b.example,"pw, 1"', ["b.example"]),
    ],
)
async def test_a_password_is_stored_as_meant_and_only_for_its_own_sites(home, text, hosts):
    await import_logins(home.vault, text.encode())
    stored = {each.origin: home.vault.value_of(each) for each in home.vault.secrets}
    assert stored == {f"https://{host}": "pw, 1" for host in hosts}


def test_rows_that_cannot_be_used_are_listed_with_the_reason_and_no_password(tmp_path):
    rows = [
        "type,name,login_uri,login_username,login_password,login_totp",
        "note,Memo,,,,",
        "login,App,android://abc@com.app/,ana,pw-0ne,",
        "login,Bare,,ana,pw-tw0,",
        "login,Passkey,https://a.example,ana,,",
        "login,Long,https://b.example,ana,1.23457E+15,",
        "login,Steam,https://c.example,ana,pw-thr3e,steam://ABC",
        "login,Second,https://c.example,tom,pw-f0ur,",
        "login,Split,https://d.example,ana,pw,f1ve,more",
    ]
    (file := tmp_path / "logins.csv").write_text("\n".join(rows))
    done = command(tmp_path / "home", "secret", "import", file)
    first, *unused, _ = done.stdout.splitlines()
    assert first == "Imported 2 passwords and 0 TOTP seeds."
    reasons = {
        2: "no login",
        3: "an app",
        4: "no address",
        5: "no password",
        6: "spreadsheet",
        7: "no TOTP",
        9: "cells",
    }
    for said, (line, reason) in zip(unused, reasons.items(), strict=True):
        assert f"line {line}" in said
        assert reason in said
    assert "pw-" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "no password manager's"),
        (b"PK\x03\x04\x00\x00\xff", "ZIP archive"),
        (b'url,password\na.example,one\nb.example,"tw', "Line 3"),
    ],
)
async def test_another_kind_of_file_is_refused_whole(home, data, words):
    with pytest.raises(GoferError, match=words):
        await import_logins(home.vault, data)
    assert home.vault.secrets == []


async def test_of_many_logins_all_are_masked_and_only_those_at_hand_are_named(home):
    rows = [[f"https://www.site{at}.example", f"user{at}", f"Pass-w0rd-{at:04}"] for at in range(2000)]
    await import_logins(home.vault, saved([["url", "username", "password"], *rows]))
    state = State(url="https://login.site7.example/start")
    state.apply(Said(seq=1, id="1", text="Compare site12.example/offers with Site300, for example"))
    state.apply(Heard(seq=2, message=1, mode="new_goal"))
    *named, _ = secret_lines(home.vault, state)
    assert named == [
        f"{{{{secret:site{at}.example}}}} (password for https://www.site{at}.example, user user{at})"
        for at in (7, 12, 300)
    ]
    assert home.vault.mask("xPass-w0rd-1999 Pass-w0rd-") == "x{{secret:site1999.example}} Pass-w0rd-"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (("4111 1111 1111 1112", "08/31", ""), "mistyped"),
        (("4111", "08/31", ""), "12 to 19"),
        (("4111 1111 1111 1111", "13/31", ""), "month and year"),
        (("4111 1111 1111 1111", "12/2029", ""), "expired"),
        (("4111 1111 1111 1111", "0831", "12"), "3 or 4"),
    ],
)
def test_a_mistyped_card_is_refused(given, words):
    with pytest.raises(GoferError, match=words):
        checked_card(given[0], given[1], "", given[2], date(2030, 1, 15))


async def test_half_a_character_is_refused(home):
    for site, value in (("shop.example", "a\ud800"), ("\ud800", "value")):
        with pytest.raises(GoferError, match="broken character"):
            await home.vault.add("shop", site, value)


@pytest.mark.parametrize("fault", ["missing", "damaged"])
async def test_without_its_key_a_home_opens_and_with_the_key_back_nothing_is_lost(tmp_path, fault):
    async with open_home(tmp_path) as home:
        await home.vault.add("old", SITE, "fr0m-before")
    (tmp_path / "key").rename(tmp_path / "away")
    if fault == "damaged":
        (tmp_path / "key").touch()
    async with open_home(tmp_path) as home:
        with pytest.raises(GoferError, match=f"key is {fault}"):
            await home.vault.reveal("{{secret:old}}", SITE)
        await home.vault.add("new", SITE, "fr0m-meanwhile")
    assert (tmp_path / "key").exists() == (fault == "damaged")
    (tmp_path / "away").rename(tmp_path / "key")
    async with open_home(tmp_path) as home:
        assert await home.vault.reveal("{{secret:old}} {{secret:new}}", SITE) == "fr0m-before fr0m-meanwhile"
