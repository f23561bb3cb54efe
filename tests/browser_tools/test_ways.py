"""What is remembered of a site's pages says only what was seen."""

from gofer.agent.prompt.known_sites import lines
from gofer.browser_tools.host import Outline, Stakes

MENU = "<nav><a href=/>Home</a> <a href=/permits>Permits</a></nav>"
APPLICATION = """<nav><span onclick="show(bills)">Bills</span> <span onclick="show(people)">People</span>
<a href="#/reports">Reports</a></nav><main id=main><h1>Start</h1><input aria-label=Search></main>
<dialog id=box><label>Amount <input></label><button onclick="box.close()">Close</button></dialog>
<script>
const bills = `<h1>Bills</h1><button onclick="box.showModal()">New</button>
  <button onclick="fetch('/archive', {method: 'POST'}); show(archived)">Archive</button>`;
const people = `<h1>People</h1><span style="cursor: pointer" onclick="show(person)">New</span>`;
const person = `<h1>Person</h1><label>Name <input></label><button onclick="show(street)">Next</button>`;
const street = `<h1>Address</h1><label>Street <input></label><button>Finish</button> <a href="#/terms">Terms</a>`;
const archived = `<h1>Archived</h1><button>Restore</button>`;
const show = (html) => (main.innerHTML = html);
const reports = `<h1>Reports</h1><span onclick="show(year)">Yearly</span>`;
onhashchange = () => location.hash == "#/reports" && show(reports);
const year = `<h1>Yearly</h1><label>Year <input></label><button>Draw</button>`;
</script><style>span { cursor: pointer }</style>"""


async def told(visitor, *batches):
    """The lines for the pages that the batches reach."""
    visitor.driver.take_outlines(str)
    for steps in batches:
        await visitor.do(*steps)
    return lines(visitor.driver.take_outlines(str), "", "", 5000)[1:]


async def test_a_page_is_not_credited_to_a_click_that_only_led_towards_it(visitor, site):
    site.routes["/permits"] = f"""{MENU}<a href=/new>New permit</a>
        <select aria-label=Jump onchange="location = '/fees'"><option>Choose<option>Fees</select>"""
    site.routes["/new"] = f"{MENU}<form><label>Plate <input></label><button type=button>Check</button></form>"
    site.routes["/fees"] = f"{MENU}<a href=/old>Old fees</a>"
    await visitor.open(MENU)
    found = await told(visitor, [("click", "Permits"), ("click", "New permit"), ("fill", "Plate", "AB-12")])
    assert found[-1] == '- on /permits click "New permit" → /new: asks Plate. has Check; Home; Permits'
    found = await told(visitor, [("click", "Permits"), ("fill", "Jump", "Fees")])
    assert found[-1].startswith('- on /new click "Permits", fill in → /fees: ')
    assert (await told(visitor, [("click", "Home"), ("goto", f"{site.url}/new")]))[-1].startswith("- /new: ")


async def test_screens_at_one_address_come_with_every_step_to_them(visitor):
    await visitor.open(APPLICATION)
    found = await told(visitor, [("click", "Bills"), ("click", "New"), ("fill", "Amount", "12")], [("click", "Close")])
    assert '- on / click "Bills", click "New" → a dialog: asks Amount. has Close' in found
    found = await told(visitor, [("click", "People"), ("click", "New")], [("fill", "Name", "Rui"), ("click", "Next")])
    assert '- on / click "People", click "New": asks Name. has Next' in found
    assert found[-1] == '- on / click "People", click "New", fill in, click "Next": asks Street. has Finish; Terms'
    assert (await told(visitor, [("click", "Terms")]))[-1].startswith("- /#/terms: "), "a filled form is no way to it"
    found = await told(visitor, [("click", "Reports"), ("click", "Yearly")])
    assert found[-1] == '- on /#/reports click "Yearly": asks Year. has Draw'


async def test_a_change_or_a_step_by_hand_is_no_way_to_a_page(visitor):
    visitor.host.judge = lambda commit: Stakes("change", asked=True)
    await visitor.open(APPLICATION)
    found = await told(visitor, [("click", "Bills"), ("click", "Archive")])
    assert found[1:] == ['- on / click "Bills": has New; Archive']
    await visitor.open(APPLICATION)
    await visitor.js("show(person)")
    visitor.session.by_hand = True
    assert await told(visitor, [("fill", "Name", "Rui"), ("click", "Next")]) == []


def page(path, start, click, *fields, **more):
    return Outline(
        f"https://a.test{path}", "Town", False, fields, ("OK",), ("OK",), start=f"https://a.test{start}",
        way=(f'click "{click}"',), **more,
    )  # fmt: skip


def test_the_pages_are_those_that_the_message_needs():
    pages = [
        page("/login", "/", "Log in", "Password [password]", passwords=("Password",)),
        page("/bins", "/", "Bins", "Street"),
        page("/dogs/new", "/dogs", "Register", "Breed"),
        page("/parking/new", "/parking", "Apply", "Plate"),
        page("/step2", "/parking/new", "Onward", "Zone"),
    ]

    def paths(said, showing="[Bins] [Dogs] [Parking]", room=2400):
        return [line.partition("→ ")[2].partition(":")[0] for line in lines(pages, said, showing, room)[1:]]

    assert paths("Get me a parking permit. My login is ana") == ["/bins", "/parking/new", "/step2"]
    assert paths("Get me a parking permit", room=180) == ["/parking/new"]
    assert paths("Get me a parking permit", "[Log in]") == ["/login", "/parking/new", "/step2"]
    assert paths("Hol mir einen Ausweis") == ["/bins", "/dogs/new", "/parking/new", "/step2"]
