"""A site that turns Gofer away."""

import pytest

from tests.support.browser import Reply

MENU = "<nav><a href=/a>Startseite</a> <a href=/b>Kontakt</a></nav>"


@pytest.mark.parametrize(
    ("status", "headers", "how"),
    [(403, {}, "HTTP 403"), (429, {}, "HTTP 429"), (202, {"x-amzn-waf-action": "challenge"}, "a challenge, HTTP 202")],
)
async def test_it_is_told_in_the_sites_words_with_the_way_on(visitor, site, monkeypatch, status, headers, how):
    monkeypatch.setattr("gofer.browser_tools.steps.arrival._CHALLENGE_S", 0.1)
    site.routes["/in"] = Reply(f"{MENU}<h1>Kein Zutritt</h1><p>Vorgang 7f3</p>", status=status, headers=headers)
    await visitor.open("<a href=/in>Enter</a>")
    report = await visitor.fails(("click", "Enter"))
    assert f'turned Gofer away ({how}) and says "Kein Zutritt Vorgang 7f3"' in report and "take over" in report


async def test_words_alone_turn_nobody_away(visitor):
    assert "Access denied" in await visitor.open("<h1>Access denied: how to solve a CAPTCHA</h1>")


@pytest.mark.parametrize("headers", [{"cf-mitigated": "challenge"}, {}])
async def test_a_challenge_that_passes_by_itself_is_waited_for(visitor, site, headers):
    waiting = "<p>One moment</p><script>setTimeout(() => location.replace('/shop'), 2500)</script>"
    site.routes |= {"/in": Reply(waiting, status=403, headers=headers), "/shop": "<h1>The shop</h1>"}
    assert "The shop" in (await visitor.do(("goto", f"{site.url}/in"))).page.text


async def test_a_page_that_writes_itself_anew_is_not_taken_to_be_loading_for_ever(visitor, site):
    await visitor.open("<button onclick=\"document.write('Ready')\">Start</button>")
    assert "Ready" in (await visitor.do(("click", "Start"))).page.text
    page = await (await visitor.session.tab()).top()
    assert not (await page.call("calm", 0, 0))["parsing"]
