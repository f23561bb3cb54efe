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


async def test_an_icon_is_named_by_what_its_author_meant_and_not_by_its_styling(visitor):
    box = "style=display:block;width:14px;height:14px"
    lines = await shown(
        visitor,
        f"""<div id=app-view><button class="p-2 rounded"><i class="lucide lucide-trash-2 h-4 w-4 text-red-500" {box}></i></button>
        <button class="flex items-center ng-star-inserted" id=mui-12>{icon(CROSS)}</button> <button class=Toolbar_archive__3xK9a>{icon(TICK)}</button>
        <button id=app-view-zoom-out><i class="fa fa-minus" {box}></i></button> <button><ion-icon name=flag {box}></ion-icon></button>
        <x-button label=Print><template shadowrootmode=open><button>{icon(TICK)}</button></template></x-button></div>""",
    )
    names = ["trash", "cross icon", "archive", "zoom out", "flag", "Print"]
    assert lines == [" ".join(f"[@ button {name}]" for name in names)]
    await visitor.do(("click", "app-view-zoom-out"))


async def test_a_toggle_keeps_its_name_and_says_which_icon_it_shows(visitor):
    row = """<div class=flow-item-controls>%s <button class=flow-item-control-disable onclick="for (const each of children) each.hidden ^= 1">
        <i class="fa fa-circle-thin"></i><i class="fa fa-ban" hidden></i></button> <button aria-label=Star>%s</button></div>"""
    await visitor.open(row % ("Lawn", "★") + row % ("Beds", "☆"))
    page = (await visitor.do(("click", "disable in Beds"))).page.text
    assert re.sub(r"@\d+", "@", page).splitlines()[1:] == [
        "Lawn [@ button disable (shows circle thin)] [@ button Star (shows ★)]",
        "Beds [@ button disable (shows ban)] [@ button Star (shows ☆)]",
    ]


async def test_cells_without_words_keep_their_place_and_say_what_they_show(visitor):
    dot = "<div style=width:9px;height:9px;border-radius:50%;background:red></div>"
    lines = await shown(
        visitor,
        f"""<table><tr><th>Day<th>Debit<th>Credit<th>State<tr><td>Mon<td><td>5.00<td>{icon(TICK, "green")}
        <tr><td>Tue<td>7.00<td><td>{dot}<tr><td>Wed<td>1.00<td><td><progress value=2 max=5></progress></table>""",
    )
    assert lines[1:] == ["Mon | | 5.00 | (green tick)", "Tue | 7.00 | | (red dot)", "Wed | 1.00 | | (40%)"]
    assert "Tue | 7.00 |  | (red dot)\n" in (await visitor.do(("read",))).report


async def test_a_grid_of_style_rules_is_read_as_a_table(visitor):
    cells = "<b>Item</b><b>Count</b><b>Price</b><p>Nut<p>2<p>0.10<p>Bolt<p><p>0.30"
    lines = await shown(visitor, f"<div style='display:grid;grid-template-columns:90px 90px 90px'>{cells}</div>")
    assert lines == ["Item | Count | Price", "Nut | 2 | 0.10", "Bolt | | 0.30"]
    assert "2 rows; sum of Count: 2; sum of Price: 0.40" in (await visitor.do(("read",))).report


async def test_fields_in_a_row_of_boxes_are_named_by_the_headings_over_them(visitor):
    row = "<div style=display:flex><div style=width:200px>%s</div><div style=width:200px>%s</div><div style=width:200px>%s</div></div>"
    entries = row % ("Rent", "9.00", "<div onclick=0 style=height:18px></div>") * 3
    lines = await shown(
        visitor, row % ("Notes", "Payment", "Deposit") + row % (("<input>",) * 3) + f"<section>{entries}</section>"
    )
    assert lines[2] == "Rent | 9.00 | [@ Deposit (empty)]"
    assert lines[1] == '[@ text "Notes"] [@ text "Payment"] [@ text "Deposit"]'


async def test_rows_and_buttons_that_stand_out_say_so(visitor):
    lines = await shown(
        visitor,
        """<div style=display:flex><button>List</button><button style=background:#06f>Grid</button><button>Map</button></div>
        <p><a href=/in aria-current=page>Inbox</a> <a href=/out>Sent</a><table><tr style=font-weight:700><td>Ana<td>9:12
        <tr><td>Rui<td>8:02<tr style=background:#cde><td>Eva<td>7:40<tr><td>Zoe<td>7:15</table>""",
    )
    assert lines == [
        "[@ button List] [@ button Grid (highlighted)] [@ button Map]",
        "[Inbox (current)] [Sent]",
        *("Ana | 9:12 (bold)", "Rui | 8:02", "Eva | 7:40 (highlighted)", "Zoe | 7:15"),
    ]


async def test_boards_of_plain_boxes_say_which_column_holds_a_card(visitor):
    row = "<div style=display:flex><div style=width:200px>%s</div><div style=width:200px>%s</div></div>"
    page = await visitor.open(f"""<div>{row % ("New", "Won")}{row % ("", "<div draggable=true>Paint</div>")}</div>
        <div style='display:grid;grid-template-columns:200px 200px'><b>Open</b><b>Shut</b><div><p>Sand<p>Wax</div><div><p>Oil</div></div>""")
    told = ["column: Won", "Paint", "column: Open", "Sand", "Wax", "column: Shut", "Oil"]
    assert re.findall(r"column: [\w ]+|Paint|Sand|Wax|Oil", page) == told


@pytest.mark.parametrize(
    "layer",
    [
        "<div style=position:fixed;inset:0;background:#0006></div><div style='position:fixed;inset:0 0 0 70%%;background:#fff'>%s</div>",
        "<x-box id=box><template shadowrootmode=open><dialog><slot></slot></dialog></template>%s</x-box><script>box.shadowRoot.firstChild.showModal()</script>",
    ],
    ids=["drawer", "component"],
)
async def test_a_dialog_is_known_without_a_role_and_in_a_shadow_root(visitor, layer):
    rows = "".join(f"<p>Entry number {n} of the ledger" for n in range(80))
    page = await visitor.open(f"<main>{rows}</main>" + layer % "Rename it <button>Save</button>")
    assert "Rename it" in page and "number 79" not in page and "behind the dialog" in page


async def test_a_page_that_shows_only_a_spinner_says_that_it_is_loading(visitor, monkeypatch):
    spinner = "<div style='width:20px;height:20px;border:2px solid;animation:turn 1s infinite'></div>"
    style = "<style>@keyframes turn{to{rotate:360deg}}</style><h1>Builds</h1>"
    assert "still loading" in await visitor.open(style + spinner)
    monkeypatch.setattr("gofer.browser_tools.steps.navigation._WAIT_IDLE_S", 0.1)
    await visitor.js("document.querySelector('h1').animate({}, 800).onfinish = () => document.body.append('Build 12')")
    await visitor.do(("wait", "Build 12"))
    assert "still loading" not in await visitor.open(f"{style}<ul><li>Build 12 {spinner}</ul>")


async def test_a_first_page_is_not_shown_before_its_worker_has_synced(visitor):
    script = "setTimeout(() => fetch('/sum').then(got => got.text()).then(postMessage), 700)"
    visitor.site.routes |= {"/w.js": Reply(script, headers={"Content-Type": "text/javascript"}), "/sum": Reply("44.10")}
    visitor.site.routes["/"] = """<button>Help</button><p id=sum>38.00<p id=state>Connecting…</p>
        <script>new Worker('/w.js').onmessage = ({data}) => { sum.textContent = data; state.remove() }</script>"""
    first = (await visitor.do(("goto", visitor.site.url))).page
    assert "44.10" in (await visitor.driver.once_started(visitor.host, first)).text
