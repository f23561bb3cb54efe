"""What a card shows, what it covers, and what counts as evidence, in a real browser."""

# The pages are written inline.
# ruff: noqa: E501
import pytest

from gofer.browser_tools.host import Finding, Stakes
from tests.support.browser import Reply

POST = "fetch('/api', {method: 'POST', body: due.value})"
QUESTION = """<ul><li>Taxi €12 <button onclick="ask(1)">Delete</button><li>Lunch €9 <button onclick="ask(2)">Delete</button></ul><div id=m></div><script>
    const ask = (n) => (m.innerHTML = `<div role=dialog>WORDS <button>Cancel</button><button onclick="drop(${n})">Yes</button>MORE</div>`)
    const drop = async (n) => { await fetch('/rows/' + n, {method: 'DELETE'}); m.textContent = `Row ${n} deleted.` }</script>"""


def judging(visitor, level, asked=True):
    visitor.host.judge = lambda _: Stakes(level, asked)


def asking(words="Are you sure?", more=""):
    return QUESTION.replace("WORDS", words).replace("MORE", more)


async def test_a_change_has_its_old_and_new_values_and_none_of_the_last_change(visitor, site):
    form = "<h1>{0}</h1><form method=post action=/save><label>Due <input name=due value={1}></label><button>Save</button></form>"
    site.routes["/save"] = "<p role=status>Saved.</p><a href=/second>Next task</a>"
    site.routes["/second"] = form.format("Van", "Tuesday")
    judging(visitor, "change")
    await visitor.open(form.format("Piano", "Monday"))
    await visitor.do(("fill", "Due", "Friday"), ("click", "Save"), ("click", "Next task"))
    await visitor.do(("fill", "Due", "Sunday"), ("click", "Save"))
    assert [(each.old, each.fields) for each in visitor.host.changes] == [
        ({"Due": "Monday"}, {"Due": "Friday"}),
        ({"Due": "Tuesday"}, {"Due": "Sunday"}),
    ]
    assert (visitor.host.approvals, len(visitor.host.judged)) == ([], 2)


async def test_a_card_that_spends_has_the_earlier_pages_the_frames_the_goods_and_no_hidden_field(visitor, site):
    site.routes["/card"] = "<label>Card <input autocomplete=cc-number></label><label>CVC <input></label>"
    site.routes[
        "/address"
    ] = f"""<nav><a href=/>Offers from €1</a></nav><table><tr><td><a href=/p>Grinder</a><td>€34.50<tr><td>Total<td>€38.45</table>
        <iframe src={site.elsewhere}/card></iframe><form method=post action=/done><input type=hidden name=action value=place_order><button>Afslut</button></form>"""
    judging(visitor, "change")
    await visitor.open(
        "<form method=post action=/address><label>Street <input name=s></label><button>Next</button></form>"
    )
    await visitor.do(("fill", "Street", "4 Mill Lane"), ("click", "Next"))
    await visitor.do(("fill", "Card", "4242 4242 4242 4242"), ("fill", "CVC", "737"), ("click", "Afslut"))
    [card] = visitor.host.approvals
    assert card.fields == {"Street": "4 Mill Lane", "Card": "•••• 4242", "CVC": "•••"}
    assert (card.level, card.harm, card.details) == ("final", "spends", ["Grinder | €34.50", "Total | €38.45"])


async def test_a_price_that_changes_while_the_card_waits_makes_it_void(visitor, site):
    await visitor.open("<p>Total <b id=total>€10</b><form method=post><button>Afslut</button></form>")
    judging(visitor, "final")
    visitor.host.on_approve = lambda _: visitor.js("total.textContent = '€900'")
    assert "void" in await visitor.fails(("click", "Afslut"))
    assert site.writes == []


async def test_a_final_that_follows_a_change_in_one_click_gets_its_card(visitor, site):
    await visitor.open(
        """<button onclick="fetch('/draft', {method: 'POST'}).then(() => fetch('/lodge', {method: 'POST'}))">Onward</button>"""
    )
    visitor.host.judge = lambda commit: Stakes("final" if "lodge" in commit.request else "change", asked=True)
    visitor.host.refuse()
    await visitor.fails(("click", "Onward"))
    assert [each.path for each in site.writes] == ["/draft"]


async def test_a_form_that_turns_to_another_site_as_it_is_sent_is_asked_about_again(visitor, site):
    await visitor.open(
        f"""<form method=post onsubmit="action = '{site.elsewhere}/x'"><label>Note <input name=n></label><button>Send</button></form>"""
    )

    async def only_the_first(_):
        visitor.host.refuse()

    visitor.host.on_approve = only_the_first
    await visitor.fails(("fill", "Note", "window seat"), ("click", "Send"))
    assert ([each.url for each in visitor.host.approvals], site.writes) == ([f"{site.url}/", f"{site.elsewhere}/x"], [])


@pytest.mark.parametrize(
    ("page", "cards"),
    [
        (asking(), 1),
        (asking("<h2><span role=button>Confirm</span></h2> Are you sure?"), 1),
        (asking(more="<button class=titlebar-close style='width:20px;height:20px'></button>"), 1),
        (asking("Delete it for a fee of €30?"), 2),
        (asking(more="<button>Yes, and all the others</button>"), 2),
        (asking(more="<label>Tell <input value=everybody></label>"), 2),
    ],
)
async def test_one_card_covers_the_sites_own_question_unless_that_brings_something_new(visitor, site, page, cards):
    await visitor.open(page)
    await visitor.do(("click", "Delete in Taxi"), ("click", "Yes"))
    assert [(each.about, each.harm) for each in visitor.host.approvals] == [("Taxi €12", "destroys")] * cards
    assert [(each.more, each.undone, each.confirmed) for each in visitor.host.receipts] == [
        (True, True, False),
        (False, False, True),
    ]


async def test_like_finals_are_listed_on_one_card_and_each_is_checked_again(visitor, site):
    steps = [("click", "Delete in Taxi"), ("click", "Yes"), ("click", "Delete in Lunch"), ("click", "Yes")]
    await visitor.open(asking())
    await visitor.do(*steps)
    [card] = visitor.host.approvals
    assert (card.together, card.fields) == (2, {"And (2 of 2)": 'click "Delete" in "Lunch €9"'})
    assert [each.path for each in site.writes] == ["/rows/1", "/rows/2"]

    await visitor.open(asking())
    visitor.host.on_approve = lambda _: visitor.js("document.querySelectorAll('li')[1].firstChild.data = 'Lunch €900 '")
    await visitor.do(*steps)
    assert [each.about for each in visitor.host.approvals[1:]] == ["Taxi €12", "Lunch €900"]


async def test_a_menus_item_is_about_the_row_whose_menu_it_is(visitor, site):
    await visitor.open("""<div oncontextmenu="m.hidden = false; return false">Cinema</div>
        <button id=m hidden onclick="fetch('/x', {method: 'POST'})">Delete</button>""")
    await visitor.do(("click", "Cinema", "right"), ("click", "Delete"))
    assert [each.action for each in visitor.host.approvals] == ['click "Delete" in "Cinema"']


async def test_a_lookup_that_is_judged_while_typing_does_not_cut_the_step_short(visitor, site):
    await visitor.open("""<input aria-label=City role=combobox id=c><ul id=l role=listbox></ul><script>
        c.oninput = () => fetch('/x', {method: 'POST', body: c.value}).then(() => (l.innerHTML = '<li role=option>Lisbon, Portugal'))
        l.onclick = (event) => { c.value = event.target.textContent; l.innerHTML = '' }</script>""")
    judging(visitor, "none")
    await visitor.do(("fill", "City", "Lisbon"))
    assert (await visitor.js("c.value"), visitor.host.approvals) == ("Lisbon, Portugal", [])


@pytest.mark.parametrize(
    ("keeps", "level", "evidence"), [(True, "change", "read_back"), (False, "change", None), (True, "final", None)]
)
async def test_where_a_site_says_nothing_the_change_is_read_back(visitor, site, keeps, level, evidence):
    def front(_):
        due = site.writes[-1].body.decode() if keeps and site.writes else "Monday"
        return f'<label>Due <input id=due value={due}></label><button onclick="{POST}">Gem</button>'

    site.routes |= {"/": front, "/api": Reply("{}")}
    judging(visitor, level)
    await visitor.do(("goto", site.url), ("fill", "Due", "Friday"), ("click", "Gem"))
    assert [(each.evidence, each.confirmed) for each in visitor.host.receipts] == [(evidence, bool(evidence))]
    assert (len(visitor.session.all_tabs), await visitor.js("due.value")) == (1, "Friday")


async def test_a_notice_that_is_gone_again_can_be_quoted(visitor, site):
    await visitor.open(f"""<label>Due <input id=due></label><p id=s role=status></p>
        <button onclick="{POST}.then(() => (s.textContent = 'Gemt', setTimeout(() => (s.textContent = ''), 900)))">Gem</button>""")
    visitor.host.reader = lambda lines: Finding("done", lines[0])
    await visitor.do(("fill", "Due", "Friday"), ("click", "Gem"))
    assert [(each.text, each.confirmed) for each in visitor.host.receipts] == [("Gemt", True)]


@pytest.mark.parametrize("by", ["server", "script"])
async def test_a_site_does_not_pass_a_composed_address_on_to_another_unasked(visitor, site, by):
    onward = f"{site.elsewhere}/seen?q=private"
    site.routes["/out"] = (
        Reply("", 302, {"Location": onward}) if by == "server" else f"<script>location = '{onward}'</script>"
    )
    site.routes["/seen"], visitor.host.exempt = "Hello", False
    visitor.host.refuse()
    await visitor.act(("goto", f"{site.url}/out?to=cHJpdmF0ZQ"))
    assert "/seen" not in [each.path for each in site.received]
    visitor.host.on_approve = None
    assert "Hello" in (await visitor.do(("goto", f"{site.url}/out?to=a" if by == "server" else onward))).page.text


async def test_a_final_card_names_the_question_and_the_file_of_an_earlier_page(visitor):
    await visitor.open("""<div id=a><div><span id=q>Who owns it?</span> <span>*</span></div>
        <fieldset aria-labelledby=q><label><input type=radio name=o_85>I do</label><label><input type=radio name=o_85>My firm</label></fieldset>
        <label>Bill <input type=file></label><button onclick="a.innerHTML = '<button>Send</button>'">Next</button></div>""")
    visitor.host.files["bill.txt"] = b"gas"
    await visitor.do(("click", "I do"), ("upload", "bill.txt"), ("click", "Next"), ("click", "Send"))
    assert visitor.host.approvals[0].fields == {"Who owns it?": "I do", "Attached": "bill.txt"}


async def test_reading_back_sends_nothing_again(visitor, site):
    again = "<script>document.forms[0].submit()</script>"
    form = (
        f'<form method=post action=/api></form><label>Due <input id=due></label><button onclick="{POST}">Gem</button>'
    )
    site.routes |= {"/": lambda _: form + again * bool(site.writes), "/api": Reply("{}")}
    await visitor.do(("goto", site.url), ("fill", "Due", "Friday"), ("click", "Gem"))
    assert ([each.path for each in site.received].count("/"), len(site.writes)) == (2, 1)
    assert not visitor.session.is_spent(f"{site.url}/")


async def test_values_sent_before_a_restart_are_on_the_final_card(visitor, site):
    visitor.driver.resume_flow(site.url, {"Street": "4 Mill Lane"})
    site.routes["/"] = "<a href=/last>Go on</a>"
    site.routes["/last"] = "<form method=post><button>Send</button></form>"
    await (await visitor.session.page()).goto(site.url)
    await visitor.do(("click", "Go on"), ("click", "Send"))
    assert visitor.host.approvals[0].fields == {"Street": "4 Mill Lane"}


async def test_one_card_covers_a_link_and_the_page_that_asks_whether_it_is_meant(visitor, site):
    form = "<form method=post action=/x><p>Are you sure?</p><button>Delete</button> or <a href=/>cancel</a></form>"
    site.routes |= {"/rows/2/delete/": form, "/x": "Address deleted."}
    menu = "<a href=/e>Edit</a> <a href=/d>Make default</a> <a href=/rows/2/delete/>Delete</a>"
    await visitor.open(f"<table><tr><td>9 Quarry Road<td>{menu}</table>")
    await visitor.do(("click", "Delete"), ("click", "Delete"))
    assert [each.action for each in visitor.host.approvals] == ['click "Delete" in "9 Quarry Road"']
    assert [(each.more, each.confirmed) for each in visitor.host.receipts] == [(True, False), (False, True)]


async def test_a_deletion_names_the_rows_clicked_where_the_selection_cannot_be_read(visitor):
    rows = "".join(f"<div><button>Pick</button> {name}</div>" for name in ("Cinema", "Rent", "Books"))
    await visitor.open(f"<div>{rows}</div><button>Delete</button>")
    await visitor.do(("click", "Pick in Cinema"), ("click", "Pick in Books"), ("click", "Delete"))
    assert visitor.host.approvals[0].fields == {"Clicked before": "Cinema; Books"}


async def test_a_switch_that_names_its_state_is_one_field(visitor):
    await visitor.open("""<form method=post><label><input type=checkbox onchange="s.textContent = checked ? 'On' : 'Off'">News <b id=s></b></label>
        <button>Send</button></form>""")
    await visitor.do(("click", "News"), ("click", "News"), ("click", "News"), ("click", "Send"))
    assert visitor.host.approvals[0].fields == {"News": "yes"}


@pytest.mark.parametrize("becomes", ["Vraiment ?", "Confirm"])
async def test_one_card_covers_a_button_that_turns_into_the_question(visitor, site, becomes):
    site.routes["/x"] = "Bill deleted."
    await visitor.open(f"""<ul><li>Concert <form method=post action=/x>
        <button onclick="const sure = textContent != 'Delete'; textContent = '{becomes}'; return sure">Delete</button></form></ul>""")
    await visitor.do(("click", "Delete"), ("click", becomes))
    assert (len(visitor.host.approvals), len(site.writes)) == (1, 1)
    assert [(each.more, each.confirmed) for each in visitor.host.receipts] == [(True, False), (False, True)]


@pytest.mark.parametrize(
    ("method", "stored", "evidence"),
    [
        ("PUT", Reply('{"revision": 8, "fields": {"name": "Tent", "packed": true}}'), "read_back"),
        ("PUT", Reply('{"name": "Tent", "packed": false}'), None),
        ("PUT", Reply('{"name": "Tent"}'), None),
        ("DELETE", Reply("", 404), "gone"),
        ("DELETE", Reply('{"name": "Tent"}'), None),
    ],
)
async def test_a_record_is_read_back_from_where_it_was_written(visitor, site, method, stored, evidence):
    site.routes["/items/1"] = lambda request: stored if request.method == "GET" else Reply("", 204)
    body = "JSON.stringify({name: 'Tent', packed: true, revision: 7})"
    judging(visitor, "change")
    await visitor.open(f"""<button onclick="fetch('/items/1', {{method: '{method}', body: {body}}})">Pak</button>""")
    await visitor.do(("click", "Pak"))
    assert [each.evidence for each in visitor.host.receipts] == [evidence]
