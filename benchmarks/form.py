"""A twelve-field form from a blank page to its confirmation, by each tool: python -m benchmarks.form"""

import asyncio
import re
import sys
import time
from statistics import median

from benchmarks import peers
from tests.support.browser import Visitor, running_browser, serving_site

REPEATS = 21
THANKS = "Booking received"
FIELDS = {
    "Given name": ("text", "Noor"),
    "Surname": ("text", "Haddad"),
    "Mail address": ("email", "noor@example.test"),
    "Mobile": ("tel", "0123456789"),
    "Road": ("text", "4 Quay Lane"),
    "Town": ("text", "Bergen"),
    "Zip": ("text", "5003"),
    "Cabin": ("select", "Business"),
    "Meal": ("select", "Vegan"),
    "Departure": ("date", "2027-05-17"),
    "Window": ("radio", "on"),
    "Insurance": ("checkbox", "on"),
}
ROLES = {"select": "combobox", "radio": "radio", "checkbox": "checkbox"}


def form():
    def field(label, kind, value):
        if kind == "select":
            return f'<select id="{label}" name="{label}"><option>None<option>{value}</select>'
        return f'<input id="{label}" name="{label}" type={kind} required>'

    rows = "".join(f'<p><label for="{label}">{label}</label> {field(label, *rest)}' for label, rest in FIELDS.items())
    return f"<title>Booking</title><form method=post action=/booked>{rows}<p><button>Book</button></form>"


async def by_gofer(visitor, url):
    """One call to see the form and one to send it, with every value read back, an approval and a receipt."""
    await visitor.do(("goto", url))
    fills = [("fill", label, value) for label, (_, value) in FIELDS.items()]
    return (await visitor.do(*fills, ("click", "Book"))).page.text


async def by_script(page, url):
    await page.goto(url)
    for label, (kind, value) in FIELDS.items():
        field = page.get_by_label(label)
        if value == "on":
            await field.check()
        else:
            await (field.select_option if kind == "select" else field.fill)(value)
    await page.get_by_role("button", name="Book").click()
    return await page.locator("h1").inner_text()


async def by_agent_browser(tool, url):
    listing = await tool(["open", url], ["snapshot", "-i"])

    def ref(role, name):
        return "@" + re.search(rf'{role} "{name}[^"]*".*?ref=(\w+)', listing)[1]

    commands = []
    for label, (kind, value) in FIELDS.items():
        if kind == "date":  # It lists a date's three parts, and not the field.
            commands += [
                ["focus", ref("spinbutton", "Month")],
                *(["press", key] for key in value[5:7] + value[8:] + value[:4]),
            ]
        elif value == "on":
            commands.append(["check", ref(ROLES[kind], label)])
        else:
            commands.append(["select" if kind == "select" else "fill", ref(ROLES.get(kind, "textbox"), label), value])
    return await tool(*commands, ["click", ref("button", "Book")], ["wait", "--text", THANKS], ["snapshot"])


async def measure():
    with serving_site() as site:
        site.routes |= {"/": form(), "/booked": f"<h1>{THANKS}</h1>"}
        async with running_browser() as browser, peers.plain_page() as page, peers.agent_browser() as batch:
            visitor = Visitor(browser.session("form"), site)
            await visitor.look()
            ways = {
                "Gofer": (by_gofer, visitor, (await visitor.session.page()).goto),
                "a plain Playwright script": (by_script, page, page.goto),
                "agent-browser's batch": (by_agent_browser, batch, lambda url: batch(["open", url])),
            }
            times = {name: [] for name in ways}
            for _ in range(REPEATS + 1):
                for name, (way, tool, goto) in ways.items():
                    await goto("about:blank")
                    await asyncio.sleep(0.5)  # Leaving a site ends a process, and two cores would still be at it.
                    site.received.clear()
                    start = time.perf_counter()
                    assert THANKS in await way(tool, site.url), name
                    times[name].append(1000 * (time.perf_counter() - start))
                    print(f"  {name}: {times[name][-1]:.0f} ms", file=sys.stderr)
                    assert [each.values for each in site.writes] == [
                        {label: value for label, (_, value) in FIELDS.items()}
                    ]
    ours, *others = (median(each[1:]) for each in times.values())
    for name, theirs in zip(list(ways)[1:], others, strict=True):
        print(f"twelve-field form in 2 calls: {ours:.0f} ms against {theirs:.0f} ms for {name} = {ours / theirs:.2f}")


if __name__ == "__main__":
    asyncio.run(measure())
