"""A step is ok only if the page took it, however the field is made."""
# The pages are written inline.
# ruff: noqa: E501

import pytest

OPTIONS = "<div role=option>Economy</div><div role=option>Business</div>"
ARIA_LIST = f"""<span id=l>Cabin</span><div id=face role=combobox aria-labelledby=l tabindex=0 onclick="list.hidden = false">Economy</div>
    <div id=list role=listbox hidden onclick="hidden = true; %s">{OPTIONS}</div>"""
BARE_LIST = """<div>Cabin</div><div id=face style=cursor:pointer onclick="list.hidden = false">Economy</div>
    <div id=list hidden style=cursor:pointer onclick="hidden = true; %s"><div>Economy</div><div>Business</div></div>"""
BUTTON_LIST = BARE_LIST.replace("<div id=face", "<button id=face").replace("Economy</div>\n", "Economy</button>\n")
INPUT_LIST = f"""<label>Cabin <input id=face role=combobox value=Economy onfocus="menu.hidden = false" onblur="value = 'Economy'"></label>
    <div id=menu role=listbox hidden onclick="hidden = true; %s">{OPTIONS}</div>"""
TAKE = "face.textContent = event.target.textContent"
REFUSED = {
    "a list that ignores the click": ARIA_LIST % "",
    "a list that goes back after a moment": ARIA_LIST % f"{TAKE}; setTimeout(() => face.textContent = 'Economy', 300)",
    "a list that goes back when the site has answered": ARIA_LIST % f"{TAKE}; fetch('/seats').then(() => face.textContent = 'Economy')",
    "a list that says why not": ARIA_LIST % "document.body.append('Business is sold out')",
    "bare boxes": BARE_LIST % "",
    "bare boxes that say why not": BARE_LIST % "document.body.append('Business is sold out')",
    "a button": BUTTON_LIST % "fetch('/count')",
    "a search box": INPUT_LIST % "",
    "a native list that goes back": "<label>Cabin <select onchange='setTimeout(() => selectedIndex = 0, 200)'><option>Economy<option>Business</select></label>",
    "a text that goes back": "<label>Cabin <input value=Economy onchange=\"setTimeout(() => value = 'Economy', 400)\"></label>",
    "a text that is drawn anew": "<div id=box><label>Cabin <input value=Economy onchange='box.innerHTML += ``'></label></div>",
    "a radio button that goes back": """<fieldset><legend>Cabin</legend><label><input type=radio name=c id=first checked>Economy</label>
        <label><input type=radio name=c onchange="setTimeout(() => first.checked = true, 200)">Business</label></fieldset>""",
    "a cell that forgets": """<table><tr><td>Cabin<td id=c tabindex=0 style=cursor:pointer>Economy</table><script>
        c.onclick = () => { if (c.children.length) return; c.innerHTML = '<input value=Economy>'; c.firstChild.select(); c.firstChild.onblur = () => setTimeout(() => c.textContent = 'Economy') }</script>""",
}  # fmt: skip


@pytest.mark.parametrize("kind", REFUSED)
async def test_a_field_that_keeps_its_old_value_fails_the_step(visitor, kind):
    await visitor.open(REFUSED[kind])
    report = await visitor.fails(("fill", "Cabin", "Business"))
    assert "Economy" in report.partition("FAILED")[2]


@pytest.mark.parametrize("html", [ARIA_LIST, BARE_LIST, BUTTON_LIST])
async def test_the_same_lists_pass_when_they_take_the_value(visitor, html):
    await visitor.open(html % TAKE)
    assert (await visitor.do(("fill", "Cabin", "Business"))).report.endswith(": ok")
    assert await visitor.js("face.textContent") == "Business"


@pytest.mark.parametrize(
    "undo",
    ["setTimeout(() => checked = false, 200)", "fetch('/plan').then(() => checked = false)", "box.innerHTML += ''"],
)
async def test_a_switch_that_springs_back_fails_the_step(visitor, undo):
    await visitor.open(f'<div id=box><label><input type=checkbox onchange="{undo}">Alerts</label></div>')
    assert "Alerts" in (await visitor.fails(("fill", "Alerts", "true"))).partition("FAILED")[2]


async def test_a_value_that_a_later_field_wiped_is_named(visitor):
    await visitor.open("""<label>Town <input id=town></label>
        <label>Country <select onchange="town.value = ''"><option>Chile<option>Peru</select></label>""")
    assert 'put "Town" back to ""' in await visitor.fails(("fill", "Town", "Cusco"), ("fill", "Country", "Peru"))


@pytest.mark.parametrize(
    ("html", "steps"),
    [
        (
            "<label><input type=checkbox id=every onchange='one.checked = checked'>All</label><label><input type=checkbox id=one onchange='every.checked = false'>Spam</label>",
            [("fill", "All", "true"), ("fill", "Spam", "false")],
        ),
        (
            "<h2 id=q>Do you cycle?</h2><label><input type=radio onchange=\"setTimeout(() => { q.textContent = 'Do you swim?'; checked = false }, 100)\">Yes</label>",
            [("fill", "Yes", "true")],
        ),
        (
            "<label>Tag <input onchange=\"setTimeout(() => { document.body.append(value); value = '' }, 400)\"></label>",
            [("fill", "Tag", "garden")],
        ),
    ],
)
async def test_a_field_may_rightly_be_empty_again(visitor, html, steps):
    await visitor.open(html)
    assert (await visitor.do(*steps)).report.endswith(": ok")


async def test_nothing_is_sent_after_a_value_has_sprung_back(visitor, site):
    await visitor.open(f"<form method=post>{REFUSED['a native list that goes back']}<button>Book</button></form>")
    await visitor.fails(("fill", "Cabin", "Business"), ("click", "Book"))
    assert site.writes == []


async def test_a_suggestion_in_plain_boxes_is_chosen_before_the_field_is_left(visitor):
    await visitor.open("""<label>Street <input id=street autocomplete=off></label><div id=hints hidden style="position:absolute;background:#ddd"></div><script>
        street.oninput = () => setTimeout(() => { hints.hidden = false; hints.innerHTML = '<div><b>4 Quay</b> <i>Bergen</i></div><div><b>4 Quay</b> <i>Molde</i></div>' }, 250);
        street.onblur = () => hints.hidden = true;
        hints.onmousedown = ({target}) => street.value = window.place = target.closest('div').textContent</script>""")
    await visitor.do(("fill", "Street", "4 Quay, Molde"))
    assert await visitor.js("place") == "4 Quay Molde"


async def test_several_suggestions_are_chosen_in_a_field_that_would_keep_them_as_text(visitor):
    await visitor.open("""<ul role=listbox id=chosen><li><input role=combobox aria-label=Stops id=box></ul><div id=menu></div><script>
        box.oninput = () => menu.innerHTML = ['Lima', 'Cusco'].filter((town) => town.startsWith(box.value)).map((town) => `<div role=option>${town}</div>`).join('');
        menu.onclick = ({target}) => { chosen.insertAdjacentHTML('afterbegin', `<li>${target.textContent}`); menu.innerHTML = box.value = ''; box.focus() }</script>""")
    await visitor.do(("fill", "Stops", "Lima, Cusco"))
    assert await visitor.js("chosen.textContent") == "CuscoLima"


@pytest.mark.parametrize("opening", ["onclick", "ondblclick"])
async def test_text_that_turns_into_a_field_is_filled_and_its_edit_ended(visitor, opening):
    await visitor.open(f"""<table><tr><td>Rent<td id=c tabindex=0>700.00</table><script>c.{opening} = () => {{
        if (c.children.length) return; c.innerHTML = '<input value=700.00>'; const box = c.firstChild; box.select();
        box.onkeydown = ({{key}}) => {{ if (key == 'Enter') c.textContent = window.saved = Number(box.value).toFixed(2) }} }}</script>""")
    await visitor.do(("fill", "700.00", "725"))
    assert await visitor.js("saved") == "725.00"
