"""What a person reads from position, colour and shape, and what a page draws only after a while."""

# The pages are written inline.
# ruff: noqa: E501
import re

import pytest

from tests.support.browser import Reply

TICK = '<path d="M4 12l5 6L20 6" fill="none" stroke="currentColor" stroke-width="3"/>'
STAR = '<polygon points="12,2 15,9 22,9 17,14 19,22 12,17 5,22 7,14 2,9 9,9" %s />'
CROSS = '<path d="M5 5L19 19M19 5L5 19" stroke="currentColor" stroke-width="2"/>'


def icon(drawing, colour="black"):
    return f'<svg width=20 height=20 viewBox="0 0 24 24" style="color:{colour}">{drawing}</svg>'


async def shown(visitor, html):
    return re.sub(r"@\d+", "@", await visitor.open(html)).splitlines()[1:]


@pytest.mark.parametrize(
    ("style", "inside"),
    [
        (".a1>div{width:20px;height:20px;background:#fff}.b2>div{margin-left:20px}", "<div></div>"),
        (".a1::after{content:'';position:absolute;left:1px;width:18px;height:18px;background:#fff}.b2::after{transform:translateX(20px)}", ""),
    ],
)  # fmt: skip
async def test_a_switch_of_plain_boxes_is_read_from_where_its_knob_is(visitor, style, inside):
    row = f"""<div style=display:flex>%s <div class="a1 %s" onclick="classList.toggle('b2')">{inside}</div></div>"""
    track = ".a1{position:relative;width:40px;height:20px;background:#888;cursor:pointer}"
    lines = await shown(visitor, f"<style>{track}{style}</style>" + row % ("Digest", "b2") + row % ("Offers", ""))
    assert lines == ['[@ checkbox "Digest" checked]', '[@ checkbox "Offers"]']
    await visitor.do(("fill", "Digest", "false"), ("fill", "Offers", "true"), ("fill", "Offers", "true"))
    assert await visitor.js("[...document.querySelectorAll('.a1')].map(each => each.classList.length)") == [1, 2]


async def test_a_drawn_tick_shows_which_rows_are_ticked(visitor):
    box = "<td><div class=css-1p1oehi onclick=0 style='width:20px;height:20px;border:1px solid;cursor:pointer'>%s</div>"
    lines = await shown(visitor, f"<table><tr>{box % icon(TICK)}<td>Rent<tr>{box % ''}<td>Water</table>")
    assert ["checked" in line for line in lines] == [True, False]
    assert "css" not in str(lines) and "1p1oehi" not in str(lines)


async def test_icons_show_their_shape_and_the_colour_that_tells_them_apart(visitor):
    full, hollow = icon(STAR % "fill=gold"), icon(STAR % "fill=none stroke=grey stroke-width=2")
    lines = await shown(
        visitor,
        f"""<p>Lisbon <button class=sc-bdVaJa>{full}</button><p>Porto <button class=sc-bdVaJa>{hollow}</button>
        <p>Filter <button id=e178 class="KitButton-root KitButton-sizeSmall">{icon(CROSS)}</button> <button data-tooltip="Export all">{icon(TICK)}</button>""",
    )
    assert lines == [
        "Lisbon [@ button star icon (yellow filled star)]",
        "Porto [@ button star icon (grey empty star)]",
        "Filter [@ button cross icon] [@ button Export all]",
    ]


async def test_stars_are_named_by_their_titles_and_near_colours_differ(visitor):
    stars = "".join(f"<input type=radio name=r id=s{n}><label for=s{n} title='{n} stars'>★</label>" for n in (2, 3))
    swatches = "".join(
        f"<button style='background:{each};width:30px;height:30px'></button>" for each in ("teal", "cyan")
    )
    page = await visitor.open(f"<p>{stars}<p>{swatches}")
    assert all(name in page for name in ("2 stars", "3 stars", "button teal", "button cyan")), page
    await visitor.do(("click", "3 stars"))
    assert await visitor.js("s3.checked")


async def test_struck_out_text_is_marked_however_it_is_struck(visitor):
    lines = await shown(
        visitor,
        """<p>Leaves <s>09:10</s> 11:45<p>With <span style=text-decoration:line-through>a <b>bag</b></span>
        <p><a href=/done style=text-decoration:line-through>Buy milk</a><p><del style=text-decoration:none>Kept</del>""",
    )
    assert lines == ["Leaves ~~09:10~~ 11:45", "With ~~a bag~~", "[Buy milk (struck out)]", "Kept"]


@pytest.mark.parametrize(
    "rule",
    [
        "tr span{visibility:hidden}tr:hover span{visibility:visible}",
        "tr span{display:none}tr:hover span{display:inline}",
    ],
)
async def test_controls_that_the_pointer_brings_up_are_told_once_and_reached(visitor, rule):
    rows = "".join(
        f"""<tr><td>{name}<td><span><button onclick="window.edited = '{name}'">Edit</button></span>"""
        for name in ("Compost", "Watering")
    )
    assert (await visitor.open(f"<style>{rule}</style><table>{rows}</table>")).count("Edit") == 1
    await visitor.do(("click", "Edit in Watering"))
    assert await visitor.js("edited") == "Watering"


async def test_a_board_says_which_column_holds_a_card(visitor):
    card = "<div style=height:80px><a href=/%s>%s</a><p>Due soon</div>"
    cards = [card % (name, name) for name in ("Paint", "Sand", "Wax")]
    page = await visitor.open(f"""<table width=900><tr><th>To do<th>Doing<th>Done
        <tr><td width=300>{cards[0]}{cards[1]}<td width=300><td>{cards[2]}</table>""")
    assert re.findall(r"column: [\w ]+|Paint|Sand|Wax", page) == [
        "column: To do",
        "Paint",
        "Sand",
        "column: Done",
        "Wax",
    ]


async def test_a_link_beside_a_box_is_not_its_label(visitor):
    await visitor.open(
        """<p><input type=checkbox id=box> <a onclick="window.opened = true" style=cursor:pointer>Spring invoice</a>"""
    )
    await visitor.do(("click", "Spring invoice"))
    assert await visitor.js("[window.opened, box.checked]") == [True, False]
    await visitor.do(("fill", "Spring invoice", "true"))
    assert await visitor.js("box.checked")


async def test_the_page_behind_a_dialog_is_cut_short_and_gives_way(visitor):
    rows = "".join(f"<p>Entry number {n} of the ledger" for n in range(80))
    page = await visitor.open(f"""<h1>Ledger</h1><button onclick="window.hit = 'page'">Save</button>{rows}
        <dialog id=box>Rename it <button onclick="window.hit = 'dialog'">Save changes</button></dialog><script>box.showModal()</script>""")
    assert "Ledger" in page and "Rename it" in page and "number 79" not in page and "behind the dialog" in page
    assert "number 79" in await visitor.look(find="number 79")
    await visitor.do(("click", "Save"))
    assert await visitor.js("hit") == "dialog"


async def test_a_painted_page_is_read_from_its_transparent_layer(visitor):
    layer = """<div style="position:absolute;left:0;top:0;filter:opacity(0%);color:transparent"><div role=heading><span>Your trips</span></div>
        <div role=button tabindex=0 aria-label="Add a trip" style="width:90px;height:30px" onclick="window.added = true"></div></div>"""
    page = await visitor.open(f"<canvas style='position:fixed;inset:0;width:100%;height:100%'></canvas>{layer}")
    assert "Your trips" in page
    await visitor.do(("click", "Add a trip"))
    assert await visitor.js("added")
    assert "trip" not in await visitor.open(f"<p>An ordinary page</p>{layer}")


@pytest.mark.parametrize(
    ("made", "script"),
    [("new Worker('/w.js')", "onmessage = answer(self)"), ("new SharedWorker('/w.js').port", "onconnect = ({ports}) => ports[0].onmessage = answer(ports[0])")],
)  # fmt: skip
async def test_the_snapshot_waits_for_what_a_worker_answers(visitor, made, script):
    answer = "const answer = port => ({data}) => { port.postMessage({type: 'busy'}); setTimeout(() => port.postMessage({id: data.id, sum: data.id * 10}), 500) };"
    visitor.site.routes["/w.js"] = Reply(answer + script, headers={"Content-Type": "text/javascript"})
    page = await visitor.open(f"""<p id=sum>Balance 0</p><a href=# onclick="store.postMessage({{id: 2}})">Refresh</a><script>const store = {made}
        store.onmessage = ({{data}}) => data.sum && (sum.textContent = `Balance ${{data.sum}}`); store.postMessage({{id: 1}})</script>""")
    assert "Balance 10" in page
    assert "Balance 20" in (await visitor.do(("click", "Refresh"))).page.text
