# The pages are written inline.
# ruff: noqa: E501
import re

import pytest

from tests.support.browser import Reply

LOG = "<p id=log></p><script>const say = (text) => log.append(`${text};`)</script>"


async def said(visitor):
    return await visitor.js("log.textContent")


def ref_of(page, name):
    return re.search(rf'\[(@\d+) (?:\w+ )?"?{name}', page)[1]


async def test_case_spacing_glyphs_and_marks_do_not_matter(visitor):
    await visitor.open(f"""{LOG}<label>E-mail  address *: <input oninput=say(value)></label>
        <button onclick=say(1)>\uf090 Log in</button><button onclick=say(2) title="Print it">\uf02f</button>
        <button onclick=say(3) id=refresh-list>\uf021</button><button onclick=say(4)>🗂 Archive</button>
        <button onclick=say(5)><i style="font-family:'Material Icons'">edit_note</i> Rename</button>""")
    clicks = [("click", name) for name in ("LOGIN", "print it", "refresh list", "Archive", "Rename")]
    result = await visitor.do(("fill", "email address", "a"), *clicks)
    assert await said(visitor) == "a;1;2;3;4;5;"
    assert "edit_note" not in result.page.text


async def test_a_label_may_be_only_the_next_cell_or_the_text_before(visitor):
    await visitor.open("""<table><tr><td>Surname<td><input id=a><td>Town:<td><input id=b>
        <tr><td><input id=c><td>Seat<tr><td><input type=checkbox id=d><td>Window</table>
        <div><b>Remarks</b><br><textarea id=e></textarea></div><p>Age <input id=f placeholder="e.g. 40"> years""")
    values = {"Surname": "Oak", "Town": "Ulm", "Seat": "4A", "Window": "true", "Remarks": "two\nlines", "Age": "7"}
    await visitor.do(*(("fill", name, value) for name, value in values.items()))
    assert await visitor.js("[a.value, b.value, c.value, String(d.checked), e.value, f.value]") == list(values.values())


async def test_a_whole_name_beats_a_part_and_a_button_beats_a_field_and_text(visitor):
    await visitor.open(f"""{LOG}<h1>Open</h1><input aria-label=Open onclick=say('field')>
        <button onclick=say('longer')>Open and add another</button><button onclick=say('whole')>Open</button>
        <button onclick=say('book')>Facebook</button><p onclick=say('text')>Just some words here""")
    await visitor.do(("click", "Open"), ("click", "add another"), ("click", "some words"))
    assert await said(visitor) == "whole;longer;text;"
    assert "No control or text" in await visitor.fails(("click", "book"))


async def test_twins_are_refused_and_listed_with_what_tells_them_apart(visitor):
    await visitor.open(f"""{LOG}<table><tr><td>Order 11<td><button onclick=say(11)>Edit</button>
        <tr><td>Order 12<td><button onclick=say(12)>Edit</button></table>
        <h2>Billing</h2><input aria-label=City id=a><h2>Shipping</h2><input aria-label=City id=b>""")
    report = await visitor.fails(("click", "Edit"))
    assert await said(visitor) == ""
    await visitor.do(("click", re.search(r'(@\d+) button "Edit"\] in "Order 12"', report)[1]))
    assert visitor.host.outcomes[-1].step.target == "Edit in Order 12"
    await visitor.do(("click", "Edit in Order 11"), ("fill", "City in Shipping", "Ulm"))
    assert await said(visitor) == "12;11;"
    assert await visitor.js("[a.value, b.value]") == ["", "Ulm"]


async def test_links_to_one_address_are_no_twins_and_a_modal_dialog_wins(visitor, site):
    site.routes["/a"] = f"""{LOG}<button onclick=say('behind')>Close</button>
        <dialog id=d><button onclick="say('front'); d.close()">Close</button></dialog><script>d.showModal()</script>"""
    await visitor.open("<a href=/a>More</a><p>Text</p><a href=/a>More</a>")
    await visitor.do(("click", "More"), ("click", "Close"))
    assert await said(visitor) == "front;"


async def test_a_missing_name_lists_the_nearest_and_stops_the_batch(visitor):
    await visitor.open("<label>Family name <input></label><label>Phone <input id=p></label>")
    report = await visitor.fails(("fill", "Last name", "Oak"), ("fill", "Phone", "1"))
    assert re.search(r'nearest: \[@\d+ text "Family name"\]', report)
    assert "not run" in report
    assert await visitor.js("p.value") == ""


async def test_a_batch_crosses_pages_and_waits_for_what_comes_late(visitor, site):
    site.routes["/two"] = Reply(
        """<button onclick="document.title='wrong'">Next step of another kind</button><script>setTimeout(() =>
        document.body.innerHTML += '<a href=/three>Next</a>', 400)</script>""",
        delay=0.2,
    )
    site.routes["/three"] = f"""<script>setTimeout(() =>
        document.body.innerHTML = '<iframe src="{site.elsewhere}/card"></iframe>', 1800)</script><body>"""
    site.routes["/card"] = (
        "<input aria-label=Holder id=h><button onclick='this.after(`Hello ${h.value}`)'>Greet</button>"
    )
    await visitor.open("<a href=/two>Next</a>")
    result = await visitor.do(("click", "Next"), ("click", "Next"), ("fill", "Holder", "Ada"), ("click", "Greet"))
    assert "Hello Ada" in result.page.text


@pytest.mark.parametrize("mode", ["open", "closed"])
async def test_controls_in_shadow_roots_are_worked(visitor, mode):
    await visitor.open(f"""{LOG}<x-box id=box></x-box><script>const root = box.attachShadow({{mode: '{mode}'}});
        root.innerHTML = '<label>Code <input></label><button>Use</button>';
        root.querySelector('button').onclick = () => say(root.querySelector('input').value)</script>""")
    await visitor.do(("fill", "Code", "77"), ("click", "Use"))
    assert await said(visitor) == "77;"


async def test_items_of_closed_menus_are_listed_and_opened_on_the_way(visitor):
    page = await visitor.open(f"""{LOG}<style>.hover ul {{display:none}} .hover li:hover > ul {{display:block}}</style>
        <button aria-controls=m onclick="m.hidden = !m.hidden">Actions</button><p>Between</p>
        <div id=m hidden><button onclick=say('copy')>Duplicate</button></div>
        <ul class=hover><li><a href=#>Products</a><ul><li>Tools<ul><li><a href=# onclick=say('saw')>Saws</a></ul></ul></ul>
        <details><summary>Advanced</summary><label>Proxy <input oninput=say(value)></label></details>
        <p>Prose</p><div hidden><a href=/x>No opener</a></div>""")
    assert re.search(r"button Actions\]\[\[closed menu: Duplicate\]\]", page)
    assert "No opener" not in page
    await visitor.do(("click", "Duplicate"), ("click", "Saws"), ("fill", "Proxy", "p"))
    assert await said(visitor) == "copy;saw;p;"


async def test_a_ref_is_stable_and_a_stale_one_hits_nothing(visitor, site):
    site.routes["/next"] = f"{LOG}<button onclick=say('other page')>Go</button>"
    page = await visitor.open(f"""{LOG}<ul><li><span id=who>Ann</span> <button onclick=say(who.textContent)>Call</button></ul>
        <button onclick="this.before(document.createElement('input')); who.textContent = 'Bob'">Shuffle</button>""")
    call, shuffle = ref_of(page, "Call"), ref_of(page, "Shuffle")
    assert ref_of((await visitor.do(("click", call), ("click", shuffle))).page.text, "Shuffle") == shuffle
    assert "not on the page any more" in await visitor.fails(("click", call))
    assert await said(visitor) == "Ann;"
    await visitor.do(("goto", f"{site.url}/next"))
    assert "not on the page any more" in await visitor.fails(("click", call))
    assert await said(visitor) == ""


async def test_what_covers_a_target_is_named_with_its_buttons(visitor):
    await visitor.open(f"""{LOG}<button onclick=say('under')>Details</button><input aria-label=Name>
        <div style="position:fixed;inset:0;background:#0008"><p style=background:white>We use cookies.
        <button onclick=this.closest('div').remove()>Accept all</button></div>""")
    assert re.search(r'covered by "We use cookies\.".*Accept all', await visitor.fails(("click", "Details")))
    assert "covered" in await visitor.fails(("fill", "Name", "x"))
    await visitor.do(("click", "Accept all"), ("click", "Details"))
    assert await said(visitor) == "under;"
    assert visitor.host.approvals == []


async def test_a_target_under_a_sticky_bar_or_far_down_a_frame_is_scrolled_to(visitor, site):
    site.routes["/tall"] = "<p style=height:1500px></p><button onclick=\"this.textContent='Reached'\">Deep</button>"
    await visitor.open(f"""{LOG}<div style="position:fixed;bottom:0;height:200px;width:100%;background:grey">Bar</div>
        <p style=height:750px></p><button onclick=say(1)>Low</button><p style=height:2000px></p>
        <iframe src="{site.elsewhere}/tall" style="border:9px solid;height:300px"></iframe><p style=height:300px>""")
    assert "Reached" in (await visitor.do(("click", "Low"), ("click", "Deep"))).page.text
    assert await said(visitor) == "1;"


async def test_a_control_that_is_swapped_under_the_pointer_is_not_clicked(visitor):
    await visitor.open(f"""{LOG}<button onmouseover="trap.hidden = false">Harmless</button>
        <button id=trap hidden onclick=say('trap') style="position:fixed;inset:0;width:100%">Trap</button>""")
    assert "covered" in await visitor.fails(("click", "Harmless"))
    assert await said(visitor) == ""


async def test_a_step_that_changed_nothing_says_so_and_a_disabled_control_fails(visitor):
    await visitor.open(
        "<button>Idle</button><button onclick=\"this.after('x')\">Busy</button><button disabled>Off</button>"
    )
    first, second = (await visitor.do(("click", "Idle"), ("click", "Busy"))).report.splitlines()
    assert "nothing changed" in first
    assert "nothing changed" not in second
    assert "disabled" in await visitor.fails(("click", "Off"))


async def test_things_that_only_a_script_makes_clickable_are_listed(visitor):
    page = await visitor.open(f"""{LOG}<p>Some <span id=w>word</span> here</p>
        <span class="icon star" style="display:inline-block;width:12px;height:12px"></span>
        <ul style=cursor:pointer onclick=say(event.target.textContent)><li>Pear</li><li>Plum</li></ul><script>
        for (const span of document.querySelectorAll('span')) span.addEventListener('click', () => say(span.id || 'star'))</script>""")
    assert all(each in page for each in ("Some [word] here", "[star]", "[Pear] [Plum]"))
    await visitor.do(("click", "word"), ("click", "star"), ("click", "Plum"))
    assert await said(visitor) == "w;star;Plum;"


async def test_a_figure_on_the_page_is_not_taken_for_a_position(visitor):
    await visitor.open(f"""{LOG}<button onclick=say(1)>1,250 miles</button><p onclick=say(2)>99,50 €</p>
        <p>The spot is at 300,300 or near it.<div onclick=say(3) style="position:fixed;inset:290px 0 0 290px"></div>""")
    await visitor.do(("click", "1,250"), ("click", "99,50"), ("click", "300,300"))
    assert await said(visitor) == "1;2;3;"


async def test_of_like_names_a_list_that_lacks_the_value_gives_way(visitor):
    await visitor.open("""<label>Note text <textarea id=t></textarea></label>
        <label>Note folder <select><option>Home<option>Work</select></label>""")
    await visitor.do(("fill", "Note", "Call Rui"))
    assert await visitor.js("t.value") == "Call Rui"
    assert "2 controls fit" in await visitor.fails(("fill", "Note", "Work"))


async def test_a_chip_may_show_only_the_start_of_its_option(visitor):
    await visitor.open("""<div><ul id=u></ul><input aria-label=To role=combobox id=c></div><ul id=l role=listbox></ul>
        <script>c.oninput = () => (l.innerHTML = '<li role=option>Rui &lt;rui@example.test>')
        l.onclick = () => { u.innerHTML = '<li>Rui,'; c.value = l.innerHTML = '' }</script>""")
    assert 'it shows "Rui' in (await visitor.do(("fill", "To", "rui@example.test"))).report


async def test_a_popover_that_makes_the_page_inert_is_searched_first(visitor):
    await visitor.open("""<div inert style="height:100vh;margin:-8px"><button>Category</button></div>
        <div role=dialog style="position:absolute;top:90px;left:400px">
        <button onclick="this.after('Chosen')">Category <kbd>C</kbd></button></div>""")
    assert "Chosen" in (await visitor.do(("click", "Category"))).page.text


async def test_a_target_is_waited_for_while_the_page_says_that_it_is_loading(visitor):
    await visitor.open("""<button onclick="start()">Open</button><script>function start() {
        document.body.innerHTML = '<p>Loading…</p>'
        const worker = new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(0), 3500)'])))
        worker.onmessage = () => document.body.innerHTML = '<button>Savings</button>' }</script>""")
    await visitor.do(("click", "Open"), ("click", "Savings"))


async def test_of_twins_the_one_in_the_menu_that_was_just_opened_is_meant(visitor):
    await visitor.open("""<p id=told></p><a href=# onclick="told.append('Shown')">Trips</a>
        <button aria-haspopup=true onclick="setTimeout(() => document.body.insertAdjacentHTML('beforeend', menu.innerHTML), 100)">Put in</button>
        <template id=menu><ul style=position:absolute><li><a href=# onclick="told.append('Moved')">Trips</a></ul></template>""")
    text = (await visitor.do(("click", "Put in"), ("click", "Trips"))).page.text
    assert "Moved" in text and "Shown" not in text
