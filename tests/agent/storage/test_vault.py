import html
from urllib.parse import quote, quote_plus

import pyotp
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.agent.secrets.detect import typed_passwords
from gofer.agent.secrets.mask import masker
from gofer.errors import GoferError


async def test_a_secret_is_revealed_to_its_own_origin_only(home):
    await home.vault.add("bank", "Bank.example/login", "s3cret-value")
    assert await home.vault.reveal("{{secret:bank}}", "https://bank.example:443") == "s3cret-value"
    for origin in ("http://bank.example", "https://bank.example:8443", "https://bank.example.evil.test", "null"):
        with pytest.raises(GoferError, match=r"is for https://bank\.example only"):
            await home.vault.reveal("{{secret:bank}}", origin)


async def test_a_totp_seed_gives_the_current_code_and_is_itself_masked(home):
    seed = "JBSWY3DPEHPK3PXP"
    await home.vault.add("code", "bank.example", f"otpauth://totp/Bank?secret={seed}")
    assert pyotp.TOTP(seed).verify(await home.vault.reveal("{{secret:code}}", "https://bank.example"), valid_window=2)
    assert home.vault.mask(f"key {seed}") == "key {{secret:code}}"


@pytest.mark.parametrize(
    ("said", "found"),
    [
        ("(ana@example.test, password ana-mail-pw). Then go", ["ana-mail-pw"]),
        ("my password is hunter2, the PW: 'two words'", ["hunter2", "two words"]),
        ("fill Password with swordfish; click Login", ["Password with swordfish"]),
        ("The password is attached.", ["password is attached"]),
        ("Find the password e-mail from Delta", ["password e-mail"]),
        ("Reset my password ASAP", ["password ASAP"]),
        ("the password for the bank is Xy7!q", ["Xy7!q"]),
        ("비밀번호는 abc12345 입니다", ["abc12345"]),
        ("please reset my password today", []),
        ("the password is wrong.", []),
        ("fill Password with {{secret:bank}}", []),
    ],
)
def test_passwords_are_found_as_people_type_them(said, found):
    assert typed_passwords(said) == found


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.characters(min_codepoint=33, max_codepoint=255, categories=["L", "N", "P", "S"]), min_size=6))
def test_no_spelling_of_a_value_survives_masking_and_masking_twice_changes_nothing(value):
    mask = masker({value: "☐"})
    for spelling in (value, quote(value, safe=""), quote_plus(value), html.escape(value)):
        assert mask(f"→{spelling}←") == mask(mask(f"→{spelling}←")) == "→☐←"


async def test_a_secret_for_an_international_domain_goes_to_that_domain_and_not_to_its_ascii_lookalike(home):
    assert (await home.vault.add("shop", "straße.example", "s3cret-value")).origin == "https://xn--strae-oqa.example"
    assert await home.vault.reveal("{{secret:shop}}", "https://xn--strae-oqa.example") == "s3cret-value"
    for other in ("https://strasse.example", "null", "about:blank"):
        with pytest.raises(GoferError, match="only"):
            await home.vault.reveal("{{secret:shop}}", other)


@pytest.mark.parametrize(
    ("stored", "page", "matches"),
    [
        ("https://shop.example.", "https://shop.example.", True),
        ("http://[0:0:0:0:0:0:0:1]:81", "http://[::1]:81", True),
        ("https://airline.co.uk", "https://airline.co.uk", True),
        ("https://airline.co.uk", "https://tracker.co.uk", False),
        ("https://airline.co.uk", "http://airline.co.uk", False),
    ],
)
async def test_an_origin_matches_as_an_older_version_spelled_it(home, stored, page, matches):
    await home.database.execute("INSERT INTO standing_approvals VALUES (?, '')", [stored])
    assert await home.trust.is_always_approved(f"{page}/pay") is matches
