"""Lists that are not all on the page at once: said to go on, read whole, searched, and worked row by row."""

# The pages are written inline.
# ruff: noqa: E501
import asyncio
import csv
import io
import re

import pytest

from gofer.browser_tools.host import Finding, Stakes
from gofer.browser_tools.step import Step
from gofer.browser_tools.tabs.settle import settle
from tests.support.browser import Reply


def recycling(count=120, name="`Payment ${at + 1}`"):
    """Twelve elements draw whichever rows are in view."""
    return f"""<div style="display:flex;font-weight:bold"><div style=width:200px>Payee</div><div style=width:90px>State</div><div style=width:90px>Amount</div></div>
    <div id=pane style="height:300px;overflow:auto"><div id=rows style="height:{count * 30}px;position:relative"></div></div><script>
    window.pinned = []
    for (let n = 0; n < 12; n++) rows.insertAdjacentHTML('beforeend', `<div style="position:absolute;display:flex;height:30px"><div style=width:200px></div>
      <div style=width:90px></div><div style=width:90px></div><button onclick="pinned.push(parentNode.firstChild.textContent)">Pin</button></div>`);
    (pane.onscroll = () => [...rows.children].forEach((row, n) => {{ const at = (pane.scrollTop / 30 | 0) + n
      row.style.top = at * 30 + 'px'; row.style.display = at < {count} ? 'flex' : 'none'
      ;[{name}, at % 4 ? 'Not due' : 'Due', (at * 10 + 0.25).toLocaleString('en')].forEach((text, cell) => row.children[cell].textContent = text) }}))()</script>"""


def paged(request):
    page = int(request.query.get("page", 1))
    rows = "".join(
        f"<tr><td><input type=checkbox><td><a href=/order?n={n}>Order {n}</a><td>{n},50 €<td><a href=/copy?n={n}>Copy</a>"
        for n in range(page * 5 - 4, min(page * 5, 11) + 1)
    )
    links = " ".join(f"<a href=?page={n}>{n}</a>" if n != page else f"<b>{n}</b>" for n in (1, 2, 3))
    return f"<h1>Bestellungen</h1><table><tr><th><th>Nummer<th>Betrag<th></tr>{rows}</table><p>{links}</p>"


def growing(how):
    return f"""<ul id=list></ul>{how}<script>let n = 0; const more = () => n < 70 && setTimeout(() => {{
      for (let i = 0; i < 25 && n < 70; i++) list.insertAdjacentHTML('beforeend', `<li style=height:50px>Story ${{++n}} cost $2.10`)
      if (n == 70) window.button?.remove() }}, n ? 300 : 0); more()
      if (window.mark) new IntersectionObserver(([seen]) => seen.isIntersecting && n && more()).observe(mark)</script>"""


async def test_a_virtual_list_says_how_far_it_goes_and_is_read_whole(visitor):
    assert (
        "[[list: rows 1-12 of about 120 are shown, more on scrolling; read gets all rows; each finds, changes and checks many, so needs no read before or after]]"
        in await visitor.open(recycling())
    )
    report = (await visitor.do(("read",))).report
    assert "the whole list, 120 rows; sum of Amount: 71430.00" in report
    assert re.findall(r"^Payment (\d+) \|", report, re.M) == [str(n) for n in range(1, 121)]
    assert "\nPayee | State | Amount\n" in report and "Pin" not in report
    assert await visitor.js("pane.scrollTop") == 0


async def test_rows_that_read_the_same_are_all_counted(visitor):
    await visitor.open(recycling(50, "'Coffee'").replace("at % 4", "1").replace("at * 10", "2"))
    assert "the whole list, 50 rows; sum of Amount: 112.50" in (await visitor.do(("read",))).report
    assert "several rows read" in await visitor.fails(("each", "Coffee"), ("click", "Pin in {row}"))
    assert await visitor.js("pinned") == []


async def test_chosen_rows_are_held_as_a_file_whose_cells_stay_text(visitor):
    await visitor.open(recycling(40, "`=cmd(${at})`"))
    result = await visitor.do(("read", "Due; Amount > 300", "due.csv"))
    assert "40 rows, of which 2 fit; sum of Amount: 680.50" in result.report
    held = list(csv.reader(io.StringIO(visitor.host.files["due.csv"].decode("utf-8-sig"))))
    assert held == [["Payee", "State", "Amount"], ["'=cmd(32)", "Due", "320.25"], ["'=cmd(36)", "Due", "360.25"]]


async def test_a_row_is_reached_by_name_above_or_below_and_just_out_of_view(visitor):
    await visitor.open(recycling())
    wanted = [f"Payment {n}" for n in (12, 97, 3, 120)]
    await visitor.do(*[("click", f"Pin in {name}") for name in wanted])
    assert await visitor.js("pinned") == wanted
    stood = await visitor.js("pane.scrollTop")
    assert "The whole list was searched" in await visitor.fails(("click", "Pin in Payment 121"))
    assert await visitor.js("pane.scrollTop") == stood


async def test_a_row_that_only_begins_with_the_name_gives_way_to_its_owner(visitor):
    await visitor.open(recycling(40, "({1: 'Ann Marie', 30: 'Ann'})[at] ?? `Guest ${at}`"))
    await visitor.do(("click", "Pin in Ann"))
    assert await visitor.js("pinned") == ["Ann"]


async def test_a_ref_stays_with_its_row_when_elements_are_reused(visitor):
    page = await visitor.open(recycling())
    third, twelfth = (re.search(rf"Payment {n} .*?(@\d+)", page)[1] for n in (3, 12))
    await visitor.do(("click", twelfth), ("scroll", "bottom"))
    assert "not on the page any more" in await visitor.fails(("click", third))
    await visitor.do(("scroll", "top"), ("click", third))
    assert await visitor.js("pinned") == ["Payment 12", "Payment 3"]


async def test_each_runs_ordinary_steps_for_the_rows_that_fit(visitor):
    await visitor.open(recycling(32))
    report = (await visitor.do(("each", "State = Due"), ("click", "Pin in {row}"), ("end",), ("scroll", "top"))).report
    wanted = [f"Payment {n}" for n in range(1, 33, 4)]
    assert await visitor.js("pinned") == wanted
    assert [each.step.target for each in visitor.host.outcomes if each.step.do == "click"] == [
        f"Pin in {name}" for name in wanted
    ]
    assert "8 of 8 rows" in report and report.count("click") == 1, report


async def test_each_fills_in_given_values_and_says_where_it_stopped(visitor):
    await visitor.open(
        "<table><tr><th>Guest<th>Nights"
        + "".join(f"<tr><td>{name}<td><input>" for name in ("Ana", "Rui", "Eva"))
        + "</table>"
    )
    report = await visitor.fails(
        Step(do="each", value="Ana|2; Rui|5; Zoe|1; Eva|9"), ("fill", "Nights in {row}", "{2}")
    )
    assert "2 of 4 rows run through" in report and 'It stopped in "Zoe". Not begun: "Eva".' in report
    assert await visitor.js("[...document.querySelectorAll('input')].map(field => field.value)") == ["2", "5", ""]


async def test_a_cell_cannot_make_a_step_name_a_secret(visitor):
    visitor.host.secrets["pin"] = (visitor.site.url, "hunter22")
    await visitor.open("<input aria-label=Note><ul><li>Plain one<li>{{secret:pin}}<li>Plain two</ul>")
    assert "secret" in await visitor.fails(("each",), ("fill", "Note", "{row}"))
    assert await visitor.js("document.querySelector('input').value") == ""


async def test_a_paged_list_is_read_from_its_first_page_in_any_language(visitor):
    visitor.site.routes["/order"] = visitor.site.routes["/copy"] = lambda request: (
        f"<h1>{request.path} {request.query['n']}</h1>"
    )
    assert (
        "[[list: page 1 of 3; read gets all rows; each finds, changes and checks many, so needs no read before or after]]"
        in await visitor.open(paged)
    )
    report = (await visitor.do(("click", "2"), ("read",))).report
    assert "the whole list, 11 rows; sum of Betrag: 71.50 €" in report
    assert "/copy 2" in (await visitor.do(("click", "Copy in Order 2"))).page.text
    assert "/order 11" in (await visitor.do(("goto", "/"), ("click", "Order 11"))).page.text
    missed = await visitor.act(("goto", "/?page=2"), ("click", "Sign in"))
    assert not missed.ok and "page 2 of 3" in missed.page.text


async def test_a_page_is_not_turned_over_ticks_or_by_a_form(visitor):
    await visitor.open(paged)
    await visitor.js("document.querySelector('input').click()")
    assert "NOT the whole list: 5 rows, since turning the page would lose" in (await visitor.do(("read",))).report
    await visitor.open(
        "<ul><li>First thing<li>Second thing<li>Third thing</ul><form method=post action=/next>Page 1 of 2 <button>Next</button></form>"
    )
    assert "NOT the whole list: 3 rows" in (await visitor.do(("read",))).report
    assert "Nothing was done" in await visitor.fails(("each",), ("click", "{row}"))
    assert visitor.site.writes == []


@pytest.mark.parametrize(
    ("how", "note"),
    [
        ("<div id=mark style=height:1px></div>", "may load on scrolling"),
        ("<button id=button onclick=more()>Load more</button>", "can be loaded"),
    ],
)
async def test_an_endless_list_is_read_to_its_end(visitor, how, note):
    assert note in await visitor.open(growing(how))
    assert "the whole list, 70 rows; sum of the amounts: 147.00 $" in (await visitor.do(("read",))).report


async def test_reading_stops_at_its_bound_and_can_be_stopped(visitor, monkeypatch):
    monkeypatch.setattr("gofer.browser_tools.steps.rows.MOST_ROWS", 30)
    await visitor.open(recycling(100_000))
    assert "NOT the whole list: 30 rows, since 30 rows are the most" in (await visitor.do(("read",))).report
    monkeypatch.undo()
    reading = asyncio.create_task(visitor.act(("read",)))
    await (await visitor.session.page()).wait_for_function("pane.scrollTop > 500")
    reading.cancel()
    await asyncio.wait([reading])
    assert re.fullmatch(r"stopped after \d\d+ rows had been read", visitor.host.outcomes[-1].text)
    assert reading.cancelled() and "Payment" in await visitor.look()


async def test_a_list_that_is_all_there_gets_no_note(visitor):
    links = "".join(f"<li><a href=/{n}>Chapter {n}</a>" for n in range(60))
    page = await visitor.open(f"""<div style=display:flex><ul>{links}</ul><main style=height:4000px><h2>Your details</h2>
        <ul><li>Name: Ana<li>Town: Leeds<li>Post: LS1</ul><form><button type=button>Back</button><button>Next</button></form></main></div>""")
    assert "[[list" not in page


async def test_lists_that_the_window_scrolls_are_read_whole(visitor):
    hollow = """<h1>Calls</h1><div id=rows style="height:4000px;position:relative"></div><script>(onscroll = () => rows.innerHTML =
        Array.from({length: 30}, (_, n) => n + Math.max(scrollY / 40 - 4 | 0, 0)).filter(at => at < 100).map(at =>
          `<div style="position:absolute;height:40px;transform:translateY(${at * 40}px)">Call ${at + 1}</div>`).join(''))()</script>"""
    assert "of about 100" in await visitor.open(hollow)
    assert "the whole list, 100 rows" in (await visitor.do(("read",))).report
    listening = "<script>let asked; onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && asked != n && (asked = n, more())</script>"
    assert "may load on scrolling" in await visitor.open(growing(listening))
    assert "the whole list, 70 rows" in (await visitor.do(("read",))).report


async def test_a_list_in_a_frame_is_read_and_searched(visitor):
    visitor.site.routes["/list"] = recycling(40)
    await visitor.open("<h1>Bank</h1><iframe src=/list width=700 height=400></iframe>")
    assert "the whole list, 40 rows" in (await visitor.do(("click", "Pin in Payment 33"), ("read",))).report
    assert await visitor.js("frames[0].pinned") == ["Payment 33"]


async def test_a_row_that_lacks_a_control_does_not_borrow_that_of_another(visitor):
    await visitor.open(
        "<table><tr><td>Order 12<td>Shipped<tr><td>Order 13<td><button onclick='window.hit = 1'>Withdraw</button></table>"
    )
    await visitor.fails(("click", "Withdraw in Order 12"))
    assert await visitor.js("window.hit") is None


async def test_a_calendar_is_no_pager(visitor):
    day = "<td><button aria-label='May {0}, 2027' aria-current={1}>{0}</button>"
    weeks = [range(first, first + 7) for first in (1, 8, 15, 22)]
    month = "".join("<tr>" + "".join(day.format(each, str(each == 2).lower()) for each in week) for week in weeks)
    rows = "".join(f"<li>Payment to shop {number}" for number in range(5))
    assert "[[list" not in await visitor.open(f"<div><ul>{rows}</ul><table>{month}</table></div>")


def bills(count, first=1):
    return "".join(f"<tr><td>Bill {n}<td>{n}.50" for n in range(first, first + count))


SPINNER = "<style>@keyframes turn{to{rotate:360deg}}</style><div id=sign style='width:20px;height:20px;border:2px solid;animation:turn 1s infinite'></div>"


@pytest.mark.parametrize("sign", [SPINNER, "<p id=sign>Chargement…", "<progress id=sign></progress>"])
async def test_a_list_that_is_still_loading_is_not_whole(visitor, monkeypatch, sign):
    monkeypatch.setattr("gofer.browser_tools.steps.sweep._LOADING_S", 0.2)
    await visitor.open(f"<table id=list>{bills(3)}<tr><td>Bill 4<td>Processing…</table>{sign}")
    assert "NOT the whole list: 4 rows, since it was still loading" in (await visitor.do(("read",))).report
    await visitor.js("sign.remove()")
    assert ": the whole list, 4 rows" in (await visitor.do(("read",))).report


async def test_rows_are_waited_for_after_their_request_was_given_up_on(visitor, monkeypatch):
    monkeypatch.setattr(settle, "__defaults__", (None, 0.1, ()))
    visitor.site.routes["/rest"] = Reply(bills(4, 4), delay=1.5)
    await visitor.open(f"""<button onclick="fetch('/rest').then(got => got.text()).then(rows => list.innerHTML += rows)">Include paid</button>
        <table><tbody id=list>{bills(3)}</table>""")
    assert ": the whole list, 7 rows" in (await visitor.do(("click", "Include paid"), ("read",))).report


@pytest.mark.parametrize("count", ["Showing 1 to 10 of 120 entries", "10 von 120", "1–10 / 120"])
async def test_a_count_beside_a_list_is_believed_without_a_pager(visitor, count):
    assert "[[list: 10 of 120 rows are shown]]" in await visitor.open(f"<table>{bills(10)}</table><p>{count}")
    assert "NOT the whole list: 10 rows, since the page counts 120" in (await visitor.do(("read",))).report


async def test_a_pager_of_bare_icons_is_followed(visitor):
    arrow = (
        "<button onclick='draw(%d)'><i class='pi pi-angle-%s' style='display:block;width:9px;height:9px'></i></button>"
    )
    await visitor.open(f"""<table id=list></table><div><span id=place></span>{arrow % (0, "left")}{arrow % (1, "right")}</div><script>
        (draw = at => {{ list.innerHTML = at ? '{bills(2, 4)}' : '{bills(3)}'; place.textContent = at ? '4-5 of 5' : '1-3 of 5' }})(0)</script>""")
    assert ": the whole list, 5 rows" in (await visitor.do(("read",))).report


async def test_a_virtual_list_that_never_draws_its_last_row_is_not_whole(visitor, monkeypatch):
    monkeypatch.setattr("gofer.browser_tools.steps.sweep._LOADING_S", 0.2)
    await visitor.open(recycling(16).replace("at < 16", "at < 15"))
    assert "NOT the whole list" in (await visitor.do(("read",))).report
    assert "Only part of the list was searched" in await visitor.fails(("click", "Pin in Payment 16"))


@pytest.mark.parametrize(
    "record",
    [
        "<h2>Old router</h2><table>" + bills(4) + "</table>",
        "<div>" + "".join(f"<div class=fact><b>{name}:</b> not set yet</div>" for name in ("Status", "Owner", "Due")) + "</div>",
        "<div>" + "".join(f"<div class=field><label>Line {name} <input></label></div>" for name in "ABC") + "</div>",
    ],
    ids=["heading", "facts", "fields"],
)  # fmt: skip
async def test_a_counter_of_records_is_no_pager(visitor, record):
    counter = "<p class=pagination><a href=/issues/7>« Previous</a> | 2 of 9 | <a href=/issues/9>Next »</a></p>"
    assert "[[list" not in await visitor.open(counter + record)


async def test_a_bare_count_under_rows_is_a_pager(visitor):
    counter = "<p><a href=/7>« Previous</a> | 2 of 9 | <a href=/9>Next »</a></p>"
    assert "[[list: page 2 of 9" in await visitor.open(f"<table>{bills(4)}</table>{counter}")


async def test_a_sidebar_is_not_read_in_place_of_a_short_list(visitor):
    row = "<div style=display:flex><div style=width:200px>%s</div><div style=width:200px>%s</div><div>%s</div></div>"
    menu = "".join(f"<div class=entry><a href=/{n}>Account number {n}</a></div>" for n in range(9))
    await visitor.open(f"""<div style=display:flex;height:95vh><div style=width:200px>{menu}</div><div style=flex:1><h1>Savings</h1>
        {row % ("Date", "Notes", "Amount")}<div id=rows>{row % ("1 May", "Gift", "50.00")}{row % ("2 May", "Cinema", "12.00")}</div></div></div>""")
    assert "the whole list, 2 rows; sum of Amount: 62.00" in (await visitor.do(("read",))).report
    await visitor.js("rows.remove()")
    assert "it is a menu or a sidebar" in (await visitor.do(("read",))).report


async def test_a_change_far_down_a_virtual_list_is_read_back(visitor):
    saving = """<script>rows.onclick = ({target}) => { const name = target.parentNode.firstChild.textContent
        fetch('/pin', {method: 'POST', body: name}).then(() => { kept.push(name); pane.onscroll() }) }</script>"""
    listed = recycling(60).replace(
        "at % 4 ? 'Not due' : 'Due'", "kept.includes(`Payment ${at + 1}`) ? 'Pinned' : 'Due'"
    )
    visitor.site.routes["/pin"] = Reply()
    visitor.host.judge = lambda commit: Stakes("change", True)
    visitor.host.reader = lambda lines: Finding("unclear", "")
    await visitor.open(
        lambda _: f"<script>kept = {[each.body.decode() for each in visitor.site.writes]}</script>{listed}{saving}"
    )
    report = (await visitor.do(("click", "Pin in Payment 40"))).report
    assert [(each.confirmed, each.evidence) for each in visitor.host.receipts] == [(True, "read_back")], report


@pytest.mark.parametrize("restyled", [[0], [9], [1, 4, 7], [0, 1, 2, 3, 4, 5]])
async def test_rows_in_another_style_are_read_and_a_heading_or_total_is_not(visitor, restyled):
    def row(style, *cells):
        return f"<div class={style}><div style=display:flex>{''.join(f'<div style=width:150px>{cell}</div>' for cell in cells)}</div></div>"

    rows = [row("css-9x" if at in restyled else "css-1a", f"{at + 1} May", "Coffee", "2.50") for at in range(10)]
    await visitor.open(
        f"<div>{row('a', 'Day', 'Payee', 'Amount')}{''.join(rows)}{row('b', 'All', 'days', '25.00')}</div>"
    )
    assert "the whole list, 10 rows; sum of Amount: 25.00" in (await visitor.do(("read",))).report


async def test_a_virtual_list_with_one_row_more_than_it_draws_keeps_its_first(visitor):
    page = recycling(13).replace("(pane.scrollTop / 30 | 0)", "Math.min(pane.scrollTop / 30 | 0, 1)")
    await visitor.open(page)
    assert "the whole list, 13 rows" in (await visitor.do(("read",))).report


async def test_a_cell_of_a_row_that_has_just_been_drawn_is_no_option(visitor):
    await visitor.open("""<div id=pane style="height:300px;overflow:auto"><div id=rows style="height:3000px;position:relative"></div></div>
        <p id=told></p><script>let count = 12; const draw = () => { for (let at = rows.children.length; at < count; at++)
          rows.insertAdjacentHTML('beforeend', `<div style="position:absolute;display:flex;gap:9px;top:${at * 30}px"><span>Payment ${at}</span>
          <span style=cursor:pointer onclick="${at < 12 ? 'count = 15; draw()' : 'told.append(`Opened ${' + at + '}`)'}">${at == 13 ? 'Coffee' : 'Other'}</span></div>`) }
        draw()</script>""")
    result = await visitor.act(("fill", "Other in Payment 3", "Coffee"))
    assert not result.ok and "Opened" not in result.page.text
