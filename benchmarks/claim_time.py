"""Time in tools for the mileage claim in real Roundcube and Redmine: python -m benchmarks.claim_time

All three do the same steps with no model, each in a browser that is already running. Gofer and Playwright MCP also
return the page wherever a model would have to see it. Every run's claim is checked in Redmine, and then removed.
"""

import asyncio
import re
import sys
import time
from statistics import median

import httpx2

from benchmarks import peers
from tests.support.browser import Visitor, running_browser
from tests.support.realapps import real_apps

REPEATS = 5
CARDS, MAIN = "bob@example.test", "alice@example.test"
TICKET = "e-ticket.pdf"


async def by_gofer(visitor, apps):
    mail, claims, job = apps.roundcube, apps.redmine, apps.claim

    def sign_in(name, password, field="Username"):
        return [("fill", field, name), ("fill", "Password", password), ("click", "Login")]

    await visitor.do(("goto", mail["url"]), *sign_in(CARDS, mail["users"][CARDS]))
    await visitor.do(("click", "Card payment"))
    search = [("fill", "Search terms", job["agency"]), ("press", "Enter")]
    await visitor.do(("click", "Logout"), *sign_in(MAIN, mail["users"][MAIN]), *search)
    await visitor.do(("click", "Your order"), ("download", TICKET))
    to_form = [("click", "Projects"), ("click", "Mileage claims"), ("click", "New issue")]
    await visitor.do(("goto", claims["url"]), *sign_in(*claims["user"].values(), field="Login"), *to_form)
    fills = [("fill", *pair) for pair in {"Subject": "Missing miles", **job["fields"]}.items()]
    await visitor.do(*fills, ("upload", "Files", TICKET), ("click", "Create"))


async def by_script(page, apps):
    mail, claims, job = apps.roundcube, apps.redmine, apps.claim
    preview = page.frame_locator("#messagecontframe")

    async def sign_in(name, password):
        await page.locator("#rcmloginuser, #username").fill(name)
        await page.locator("[type=password]").fill(password)
        await page.get_by_role("button", name="Login").click()

    await page.goto(mail["url"])
    await sign_in(CARDS, mail["users"][CARDS])
    await page.get_by_text("Card payment").click()
    await preview.get_by_text("Merchant").inner_text()
    await page.get_by_role("button", name="Logout").click()
    await sign_in(MAIN, mail["users"][MAIN])
    await page.get_by_text("Weekly digest").first.wait_for()
    await page.locator("#mailsearchform").fill(job["agency"])
    await page.keyboard.press("Enter")
    await page.get_by_text("1 messages found").wait_for()
    await page.get_by_text("Your order").click()
    await preview.locator("#attachment-list .dropdown").click()
    async with page.expect_download() as started:
        await preview.locator("#attachmenudownload").click()
    ticket = (await (await started.value).path()).read_bytes()
    await page.goto(claims["url"])
    await sign_in(*claims["user"].values())
    await page.get_by_role("link", name="Projects", exact=True).click()
    await page.locator("#content").get_by_role("link", name="Mileage claims").click()
    await page.locator("#new-object").click()
    await page.get_by_role("link", name="New issue").click()
    for label, value in {"Subject": "Missing miles", **job["fields"]}.items():
        field = page.get_by_label(label)
        await (field.select_option if label == "Cabin" else field.fill)(value)
    await page.locator("[type=file]").set_input_files({"name": TICKET, "mimeType": "application/pdf", "buffer": ticket})
    await page.wait_for_function("document.querySelector('input.token')?.value")
    await page.get_by_role("button", name="Create", exact=True).click()
    await page.locator("#flash_notice").inner_text()


async def by_mcp(tool, apps):
    mail, claims, job = apps.roundcube, apps.redmine, apps.claim
    page = ""

    async def ref(pattern):
        """Its refs die with the page, so it looks again whenever the last look lacks the control."""
        nonlocal page
        pattern = pattern.replace(' "', r' "[^\w"]*')  # Its names start with their icon's glyph.
        for _ in range(12):
            if found := re.search(rf"{pattern}[^\n]*?\[ref=(\w+)\]", page):
                return found[1]
            page = await tool("browser_snapshot")
        raise AssertionError(f"{pattern} is not in {page}")

    async def act(name, **arguments):
        nonlocal page
        result, page = await tool(name, **arguments), ""
        return result

    async def click(pattern):
        return await act("browser_click", target=await ref(pattern))

    async def fill(values):
        kinds = {label: "combobox" if label == "Cabin" else "textbox" for label in values}
        fields = [
            {"name": label, "type": kind, "target": await ref(f'{kind} "{label}'), "value": values[label]}
            for label, kind in kinds.items()
        ]
        await tool("browser_fill_form", fields=fields)

    async def sign_in(name, password, field="Username"):
        await fill({field: name, "Password": password})
        await click('button "Login"')

    await act("browser_navigate", url=mail["url"])
    await sign_in(CARDS, mail["users"][CARDS])
    await click('link "Card payment')
    await click('button "Logout"')
    await sign_in(MAIN, mail["users"][MAIN])
    await act("browser_type", target=await ref('textbox "Search terms"'), text=job["agency"], submit=True)
    await click('link "Your order')
    await click(rf'(?s:link "{TICKET}.*?link "")')
    await click('(?:link|button|menuitem) "[^"]*Download"')
    while not (saved := list(tool.folder.rglob(TICKET))):
        await asyncio.sleep(0.01)
    await act("browser_navigate", url=claims["url"])
    await sign_in(*claims["user"].values(), field="Login")
    for pattern in ('link "Projects"', 'link "Mileage claims"', r'link "\+"', 'link "New issue"'):
        await click(pattern)
    await fill({"Subject": "Missing miles", **job["fields"]})
    await click('button "Choose File')
    await act("browser_file_upload", paths=[str(saved[0])])
    await click('button "Create"')
    await tool("browser_snapshot")
    saved[0].unlink()


async def measure():
    with real_apps() as apps:
        apps.set_claim(1)
        headers = {"X-Redmine-API-Key": apps.redmine["api_key"]}
        api = httpx2.Client(base_url=apps.redmine["url"], headers=headers, trust_env=False, timeout=60)
        times = {"Gofer": [], "Playwright MCP": [], "a plain script": []}

        async def run(name, work):
            start = time.perf_counter()
            await work
            times[name].append(time.perf_counter() - start)
            print(f"  {name}: {times[name][-1]:.1f} s", file=sys.stderr)
            apps.check_claim()
            api.delete(f"issues/{api.get('issues.json').json()['issues'][0]['id']}.json").raise_for_status()

        # The first round only warms the applications up.
        for _ in range(REPEATS + 1):
            async with peers.plain_page() as page:
                await run("a plain script", by_script(page, apps))
            async with running_browser() as browser:
                visitor = Visitor(browser.session("claim"), None)
                await visitor.look()
                await run("Gofer", by_gofer(visitor, apps))
            async with peers.playwright_mcp() as tool:
                await tool("browser_navigate", url="about:blank")
                await run("Playwright MCP", by_mcp(tool, apps))
    ours, *others = (median(each[1:]) for each in times.values())
    for name, theirs in zip(list(times)[1:], others, strict=True):
        print(f"time in tools for the claim: {ours:.1f} s against {theirs:.1f} s for {name} = {ours / theirs:.2f}")


if __name__ == "__main__":
    asyncio.run(measure())
