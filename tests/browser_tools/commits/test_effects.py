"""A click that a site saves without a word is confirmed by what the page shows when it is loaded again."""

# The pages are written inline.
# ruff: noqa: E501
import pytest

from gofer.browser_tools.host import Finding, Stakes
from tests.support.browser import Reply

ROW = "<li>Water the ferns {} <button onclick=save()>Gør</button></li>"
OTHERS = "<li>Call the plumber Open <button>Gør</button><li>Book the van Open <button>Gør</button>"
TASK = "<h1>Water the ferns</h1><p>Those on the landing need it twice a week in summer, and the others once.</p>"
MENU = "<div role=menu><div role=menuitem onclick=save()>Urgent</div></div>"

# The page before, the page after, the click, and the evidence.
CHANGES = {
    "row": (f"<ul>{ROW.format('Open')}{OTHERS}</ul>", f"<ul>{ROW.format('Done')}{OTHERS}</ul>", "Gør in ferns", "Water the ferns Done"),
    "archived": (f"<ul>{ROW.format('Open')}{OTHERS}</ul>", f"<ul>{OTHERS}</ul>", "Gør in ferns", ""),
    "switched": (f"{TASK}<button aria-pressed=false onclick=save()>Star</button>", f"{TASK}<button aria-pressed=true>Star</button>", "Star", "[Star: on]"),
    "replaced": (f"{TASK}<button onclick=save()>Følg</button>", f"{TASK}<button>Følger</button>", "Følg", "[Følger]"),
    "chosen": (f"{TASK}<p>Priority: Low</p>{MENU}", f"{TASK}<p>Priority: Urgent</p>", "Urgent", "Priority: Urgent"),
}  # fmt: skip


async def click(visitor, site, before, after, target, keeps, level="change", script=""):
    def front(_):
        save = f"const save = async () => {{ await fetch('/api', {{method: 'POST'}}); m.innerHTML = `{after}` }}"
        return f"<meta charset=utf-8><main id=m>{after if keeps and site.writes else before}</main><script>{save}; {script}</script>"

    site.routes |= {"/": front, "/api": Reply("{}")}
    visitor.host.judge = lambda _: Stakes(level, True)
    visitor.host.reader = lambda *_: Finding("unclear", "")
    await visitor.do(("goto", site.url), ("click", target))
    [receipt] = visitor.host.receipts
    return receipt


@pytest.mark.parametrize("keeps", [True, False])
@pytest.mark.parametrize("kind", CHANGES)
async def test_it_is_confirmed_only_if_the_site_has_kept_it(visitor, site, kind, keeps):
    *change, evidence = CHANGES[kind]
    receipt = await click(visitor, site, *change, keeps)
    assert receipt.confirmed == keeps
    assert not keeps or receipt.text.startswith(evidence)
    assert len(site.writes) == 1


async def test_a_menu_that_closes_is_no_evidence(visitor, site):
    row = "<ul><li>Water the ferns Open {}</li><li>Call the plumber Open</ul>"
    assert not (await click(visitor, site, row.format(MENU), row.format(""), "Urgent", keeps=True)).confirmed


async def test_a_like_row_is_no_evidence(visitor, site):
    row = "<li>Water the ferns {} <button onclick=save()>Gør</button>"
    before, after, like = (
        f"<ul>{row.format(each)}{OTHERS}</ul>" for each in ("upstairs Open", "upstairs Done", "outside Done")
    )
    swap = f"if (localStorage.seen) m.innerHTML = `{like}`; localStorage.seen = 1"
    assert not (await click(visitor, site, before, after, "Gør in ferns", keeps=False, script=swap)).confirmed


async def test_a_final_is_not_confirmed_so(visitor, site):
    assert not (await click(visitor, site, *CHANGES["replaced"][:3], keeps=True, level="final")).confirmed


@pytest.mark.parametrize("keeps", [True, False])
@pytest.mark.parametrize(("value", "spelled"), [("75", "€75.00"), ("2027-05-17", "17 May 2027")])
async def test_a_value_is_read_back_in_the_sites_own_spelling(visitor, site, value, spelled, keeps):
    def front(_):
        save = "fetch('/api', {method: 'POST', body: v.value})"
        shown = spelled if keeps and site.writes else "none"
        return f'<meta charset=utf-8>{TASK}<p>Now: {shown}</p><label>New <input id=v></label><button onclick="{save}">Gem</button>'

    site.routes |= {"/": front, "/api": Reply("{}")}
    visitor.host.judge = lambda _: Stakes("change", True)
    await visitor.do(("goto", site.url))
    await visitor.do(("fill", "New", value), ("click", "Gem"))
    assert [each.text for each in visitor.host.receipts if each.confirmed] == [f"Now: {spelled}"] * keeps


@pytest.mark.parametrize("saved", ["Espresso 2", "Espresso 3"])
async def test_a_cell_is_read_back_in_its_own_row(visitor, site, saved):
    """Another row has the value already, and the site may put it into a third."""
    script = """function edit(cell) { if (cell.firstElementChild) return; cell.innerHTML = '<input>'; cell.firstChild.focus()
        cell.firstChild.onkeydown = ({key, target}) => { if (key != 'Enter') return
          fetch('/api', {method: 'POST', body: target.value}); cell.textContent = target.value } }"""

    def front(_):
        coffee = ["Espresso 1", *[saved] * bool(site.writes)]
        names = [f"Espresso {at}" for at in (1, 2, 3)]
        rows = (f"<tr><td>{name}<td onclick=edit(this)>{'Coffee' if name in coffee else 'Other'}" for name in names)
        return f"<table><tr><th>Note<th>Category{''.join(rows)}</table><script>{script}</script>"

    site.routes |= {"/": front, "/api": Reply("{}")}
    visitor.host.judge = lambda _: Stakes("change", True)
    await visitor.do(("goto", site.url))
    await visitor.act(("fill", "Category in Espresso 2", "Coffee"), ("press", "Enter"))
    confirmed = [each.text for each in visitor.host.receipts if each.confirmed]
    assert len(site.writes) == 1 and [text.replace(" |", "") for text in confirmed] == ["Espresso 2 Coffee"] * (
        saved == "Espresso 2"
    )


@pytest.mark.parametrize(("kept", "confirmed"), [("Gate", True), ("Gate 13", False), ("Hall", False), ("Other", False)])
async def test_a_choice_is_read_back_without_the_figure_that_its_list_adds(visitor, site, kept, confirmed):
    script = """const edit = cell => { menu.hidden = false; menu.onclick = () => { menu.hidden = true
        fetch('/api', {method: 'POST', body: 'Gate'}); cell.textContent = 'Gate' } }"""

    def front(_):
        rows = f"<tr><td>Ana<td>Gate<tr><td>Rui<td><span style=cursor:pointer onclick=edit(this)>{kept if site.writes else 'Other'}</span>"
        menu = (
            "<div id=menu role=listbox hidden><div role=option>Gate 12.50</div><div role=option>Hall 3.00</div></div>"
        )
        return f"<table><tr><th>Guest<th>Place{rows}</table>{menu}<script>{script}</script>"

    site.routes |= {"/": front, "/api": Reply("{}")}
    visitor.host.judge = lambda _: Stakes("change", True)
    await visitor.do(("goto", site.url))
    await visitor.act(("fill", "Place in Rui", "Gate"))
    assert [each.confirmed for each in visitor.host.receipts] == [confirmed]
    assert [(each.old, each.fields) for each in visitor.host.sendings] == [
        ({"Place in Rui": "Other"}, {"Place in Rui": "Gate 12.50"})
    ]


@pytest.mark.parametrize("keeps", [True, False])
async def test_a_row_is_read_back_wherever_a_long_list_has_it_once_its_filter_is_gone(visitor, site, keeps):
    def front(_):
        return f"""<input aria-label=Search id=q oninput=draw()><div id=pane style="height:400px;overflow:auto">
        <div id=rows style="position:relative"></div></div><script>const kinds = {{1: 'Coffee', 90: '{"Coffee" if keeps and site.writes else "Other"}'}}
        function draw() {{ const all = Array.from({{length: 120}}, (_, at) => at + 1).filter(at => `${{at}}`.includes(q.value)), first = pane.scrollTop / 30 | 0
          rows.style.height = all.length * 30 + 'px'; rows.innerHTML = all.slice(first, first + 16).map((at, n) =>
          `<div style="position:absolute;display:flex;gap:9px;top:${{(first + n) * 30}}px"><span>Payment ${{at}}</span><span onclick=edit(this,${{at}})>${{kinds[at] ?? 'Other'}}</span></div>`).join('') }}
        function edit(cell, at) {{ if (cell.firstElementChild) return; cell.innerHTML = '<input>'; cell.firstChild.focus()
          cell.firstChild.onkeydown = ({{key, target}}) => {{ if (key == 'Enter') {{ fetch('/api', {{method: 'POST', body: kinds[at] = target.value}}); draw() }} }} }}
        (pane.onscroll = draw)()</script>"""

    site.routes |= {"/": front, "/api": Reply("{}")}
    visitor.host.judge = lambda _: Stakes("change", True)
    await visitor.do(("goto", site.url))
    await visitor.do(("fill", "Search", "90"))
    await visitor.act(("fill", "Other in Payment 90", "Coffee"), ("press", "Enter"))
    confirmed = [each.text for each in visitor.host.receipts if each.confirmed]
    assert len(site.writes) == 1 and confirmed == ["Payment 90 | Coffee"] * keeps


async def test_a_row_that_goes_after_a_bare_yes_is_confirmed_as_gone(visitor, site):
    def front(_):
        row = "<li id=row>Water the ferns Open <button onclick=ask.showModal()>Delete</button>" * (not site.writes)
        yes = "fetch('/api', {method: 'POST'}); row.remove(); ask.close()"
        return f'<ul>{row}{OTHERS}</ul><dialog id=ask>Are you sure? <button onclick="{yes}">Yes</button><button>No</button></dialog>'

    site.routes |= {"/": front, "/api": Reply("{}")}
    await visitor.do(("goto", site.url), ("click", "Delete"), ("click", "Yes"))
    assert (len(site.writes), visitor.host.receipts[-1].evidence) == (1, "gone")
