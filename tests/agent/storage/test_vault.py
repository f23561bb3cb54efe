import pyotp
import pytest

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
