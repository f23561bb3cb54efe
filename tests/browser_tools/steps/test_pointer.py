"""A click, a drag and a scroll do what was meant, or say that they did not."""
# The pages are written inline.
# ruff: noqa: E501

import pytest

from tests.support.packages import from_npm

COLUMNS = {"Backlog": ["Paint the fence", "Order seeds"], "Doing": ["Mend the gate"], "Review": [], "Done": []}
BOARD_STYLE = "<style>th,td,section{min-width:420px;vertical-align:top;text-align:left}ul{min-height:60px;margin:30px 0;padding:0}li{padding:9px;list-style:none}</style>"


def cards(name):
    return f"<ul id={name} class=cards>{''.join(f'<li class=card>{card}' for card in COLUMNS[name])}</ul>"


BOARDS = {
    "table": f"<table><tr>{''.join(f'<th>{name}' for name in COLUMNS)}<tr>{''.join(f'<td class=column-{at}>{cards(name)}' for at, name in enumerate(COLUMNS))}</table>",
    "boxes": f"<div style=display:flex;overflow:auto>{''.join(f'<section><h2>{name}</h2>{cards(name)}</section>' for name in COLUMNS)}</div>",
}
LIBRARIES = {
    "jquery-ui": """<script src=/npm/jquery/dist/jquery.min.js></script><script src=/npm/jquery-ui-dist/jquery-ui.min.js></script>
        <script>$('ul').sortable({connectWith: 'ul'})</script>""",
    "sortable": "<script src=/npm/sortablejs/Sortable.min.js></script><script>for (const list of document.querySelectorAll('ul')) Sortable.create(list, {group: 'all'})</script>",
}


@pytest.fixture(scope="module")
def packages():
    return from_npm("boards", "jquery@3", "jquery-ui-dist@1", "sortablejs@1")


@pytest.mark.parametrize(("board", "library"), [("table", "jquery-ui"), ("boxes", "sortable")])
async def test_a_card_dragged_to_a_heading_lands_in_that_column(visitor, site, packages, board, library):
    site.folders["/npm/"] = packages
    await visitor.open(BOARD_STYLE + BOARDS[board] + LIBRARIES[library])
    await visitor.do(("drag", "Order seeds", "Done"), ("drag", "Paint the fence", "Doing"))
    assert await visitor.js("[Done.innerText, Doing.children.length]") == ["Order seeds", 2]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("onmouseup = () => Review.append(Backlog.firstChild)", 'landed in the column "Review", not at "Doing"'),
        ("onmouseup = () => document.body.append('The column is full')", "still where it was"),
    ],
)
async def test_a_card_that_ends_up_elsewhere_fails_the_drag(visitor, script, words):
    await visitor.open(f"{BOARD_STYLE}{BOARDS['table']}<script>{script}</script>")
    assert words in await visitor.fails(("drag", "Paint the fence", "Doing"))


async def test_a_drag_that_the_page_ignores_fails(visitor):
    await visitor.open("<p>Invoice</p><p>Archive</p>")
    assert "still where it was" in await visitor.fails(("drag", "Invoice", "Archive"))


@pytest.mark.parametrize("hidden", ["opacity:0", "display:none"])
async def test_a_click_does_not_land_on_what_lurks_inside_its_target(visitor, hidden):
    await visitor.open(f"""<style>#row b {{position:absolute;left:30%;width:40%;height:100%;top:0;{hidden}}} #row:hover b {{display:block;opacity:1}}</style>
        <div id=row style="position:relative;width:400px;cursor:pointer" onclick="window.did ??= 'opened'">Savings account
        <b onclick="window.did = 'disconnected'">Disconnect</b></div>""")
    await visitor.do(("click", "Savings account"))
    assert await visitor.js("did") == "opened"


async def test_a_click_on_a_loose_fit_names_what_it_hit(visitor):
    await visitor.open("<button onclick=remove()>Archive all messages</button>")
    assert 'on "Archive all messages"' in (await visitor.do(("click", "Archive"))).report


@pytest.mark.parametrize(
    "twins",
    [
        "<a href=/basket?utm_source=top>View basket</a> <a href=/basket>View basket</a>",
        "<form action=/basket><button>View basket</button></form>" * 2,
        "<p><button onclick=\"location = '/basket'\">View basket</button>" * 2,
    ],
)
async def test_twins_that_do_the_same_count_as_one(visitor, site, twins):
    site.routes["/basket"] = "Two books"
    await visitor.open(twins)
    assert "Two books" in (await visitor.do(("click", "View basket"))).page.text


@pytest.mark.parametrize("sending", [("click", "Go"), ("press", "Search", "Enter")])
async def test_of_two_like_search_boxes_one_is_filled_and_sent(visitor, site, sending):
    site.routes["/find"] = lambda request: f"Results for {request.query['q']}"
    await visitor.open("<form action=/find><input name=q aria-label=Search><button>Go</button></form>" * 2)
    assert "Results for lamp" in (await visitor.do(("fill", "Search", "lamp"), sending)).page.text


@pytest.mark.parametrize(
    "twin",
    [
        "<form method=post action=/remove><input type=hidden name=id value={}><button>Remove</button></form>",
        "<form method=post action=/remove><button name=id value={}>Remove</button></form>",
        "<div>Book {} <button onclick=drop(this)>Remove</button></div>",
        "<div>Book {} <button onclick=drop()>Remove</button></div>",
        "<div>Book {} <button>Remove</button></div>",
    ],
)
async def test_twins_that_may_differ_are_not_guessed_between(visitor, twin):
    await visitor.open(twin.format(1) + twin.format(2))
    assert "2 controls fit" in await visitor.fails(("click", "Remove"))


@pytest.mark.parametrize("framed", [False, True])
async def test_terms_that_listen_to_the_wheel_unlock_at_their_end(visitor, site, framed):
    site.routes["/terms"] = (
        terms
    ) = """<div id=t style="height:120px;overflow:auto"><p>Terms of use<p style=height:900px>Long</div><button id=b disabled onclick="top.agreed = true">Agree</button>
        <script>t.onwheel = (event) => b.disabled &&= !(event.isTrusted && t.scrollTop + t.clientHeight >= t.scrollHeight - 2)</script>"""
    await visitor.open("<iframe src=/terms height=300></iframe>" if framed else terms)
    await visitor.do(("scroll", "Terms of use", "bottom"), ("click", "Agree"))
    assert await visitor.js("agreed")


async def test_a_pane_that_a_script_moves_is_scrolled_by_the_wheel(visitor):
    await visitor.open("""<div id=pane style="height:200px;overflow:hidden"><div id=inner style=height:700px>Notes</div></div><script>at = 0;
        pane.onwheel = (event) => { event.preventDefault(); at = Math.min(500, at + event.deltaY); inner.style.translate = `0 ${-at}px` }</script>""")
    assert "nothing moved" not in (await visitor.do(("scroll", "Notes", "bottom"))).report
    assert await visitor.js("at") == 500


async def test_a_menu_that_only_the_resting_pointer_keeps_open_is_no_cover(visitor):
    await visitor.open("""<style>nav ul {display: none; position: absolute; background: #fff; margin: 0; height: 200px; width: 400px}
        nav:hover ul {display: block}</style><nav><button onclick="m.hidden = false">Products</button><ul><li><a href=#a>Tea</a></ul></nav>
        <div id=m hidden><button onclick="this.textContent = 'Shown'">Details</button></div>""")
    assert "Shown" in (await visitor.do(("click", "Products"), ("click", "Details"))).page.text


async def test_the_pointer_does_not_rest_on_the_next_page(visitor, site):
    menu = "<style>nav p {display: none} nav:hover p {display: block}</style><nav><a href=/next>Products</a><p>Tea and mugs</nav>"
    site.routes["/next"] = f"{menu}<h1>Our range</h1>"
    await visitor.open(menu)
    text = (await visitor.do(("click", "Products"))).page.text
    assert "Our range" in text and await (await visitor.session.page()).locator("nav:hover").count() == 0
