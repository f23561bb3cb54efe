# The pages are written inline.
# ruff: noqa: E501
import pytest

from tests.support.browser import Reply

LIST = """<script>function dropdown(box, load) {
  const [face, list] = box.children;
  face.onclick = async () => {
    list.hidden = false;
    list.innerHTML = (await load()).map((name) => `<div>${name}</div>`).join('');
  };
  list.onclick = (event) => { face.textContent = box.dataset.value = event.target.textContent; list.hidden = true };
}</script>"""


async def test_every_native_field_takes_its_value(visitor):
    await visitor.open("""<form id=f><label>Day <input type=date name=day></label><label>At <input type=time name=at></label>
        <label>Count <input type=number name=count></label><label>Level <input type=range name=level></label>
        <label>Tint <input type=color name=tint></label><label>Old <input name=old value=text></label>
        <label>Size <select name=size><option value=s>Small<option value=xl>Extra large</select></label>
        <label>Tags <select multiple name=tags><option>a<option>b<option>c</select></label>
        <fieldset><legend>Insured?</legend><label><input type=radio name=insured value=y>Yes</label>
        <label><input type=radio name=insured value=n>No</label></fieldset>
        <p>Meal<br><input type=radio name=meal value=f>Fish <input type=radio name=meal value=v>Vegan
        <p><input type=checkbox name=news id=n checked style=display:none><label for=n>Newsletter</label></form>""")
    values = {"Day": "2026-03-14", "At": "3:05 pm", "Count": "12", "Level": "70", "Tint": "#ff8800", "Old": ""}
    values |= {"Size": "extra large", "Tags": "a, c", "Insured?": "No", "Meal": "vegan", "Newsletter": "false"}
    await visitor.do(*(("fill", name, value) for name, value in values.items()))
    sent = "day=2026-03-14&at=15%3A05&count=12&level=70&tint=%23ff8800&old=&size=xl&tags=a&tags=c&insured=n&meal=v"
    assert await visitor.js("String(new URLSearchParams(new FormData(f)))") == sent
    await visitor.do(("fill", "Insured?", "true"), ("fill", "Fish", "true"))
    assert await visitor.js("f.insured.value + f.meal.value") == "yf"


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("<input maxlength=5>", "1234567", 'cut the value to 5 characters and holds "12345"'),
        ("<input oninput=\"value = value.replace(/\\D/g, '')\">", "AB12", 'rejected the value and holds "12"'),
        ("<input onblur=\"value = ''\">", "anything", "rejected"),
        ("<input type=number max=9>", "12", "less than or equal to 9"),
        ("<input type=number>", "many", "rejected"),
        ("<input pattern=[0-9]{3}>", "12-3", "refuses it"),
        ("<input type=date>", "03/04/2026", "YYYY-MM-DD"),
        ("<input type=range max=10>", "50", 'holds "10"'),
        ("<input readonly>", "x", "read-only"),
        ("<select><option>Red<option>Blue</select>", "Green", 'no option "Green". It offers "Red", "Blue"'),
        ("<select><option>-<option>Dark red<option>Light red</select>", "red", "Several options"),
        ("<select><option>-<option disabled>Economy<option>Premium Economy</select>", "Economy", "is disabled"),
        ("<input type=password maxlength=7>", "hunter2!", "did not take the whole value"),
        ("<input type=checkbox onclick='return false'>", "true", "did not let"),
    ],
)
async def test_a_value_that_the_page_clips_or_rejects_fails_the_step(visitor, field, value, words):
    await visitor.open(f"<label>Field {field}</label>")
    assert words in await visitor.fails(("fill", "Field", value))


@pytest.mark.parametrize(
    ("field", "value", "held"),
    [
        ("<input oninput='value = value.toUpperCase()'>", "xa12", "XA12"),
        ("<input onchange=\"value = value.replace(/(\\d{4})(?=\\d)/g, '$1 ')\">", "41111111", "4111 1111"),
        (
            "<input onblur=\"value = '$' + Number(value).toLocaleString('en', {minimumFractionDigits: 2})\">",
            "1200.5",
            "$1,200.50",
        ),
        ("<input placeholder=DD/MM/YYYY>", "2026-03-04", "04/03/2026"),
        (
            """<input oninput="value = this.kept ?? ''" onkeydown="if (/^\\d$/.test(event.key) && event.isTrusted) {
            event.preventDefault(); value = this.kept = (value.length == 3 ? value + '-' : value) + event.key }">""",
            "555010",
            "555-010",
        ),
    ],
)
async def test_a_value_that_the_page_only_reformats_passes_and_is_shown(visitor, field, value, held):
    await visitor.open(f"<label>Field {field}</label>")
    assert f'now "{held}"' in (await visitor.do(("fill", "Field", value))).report


async def test_any_of_250_options_matches_and_late_ones_are_waited_for(visitor, site):
    site.routes["/towns"] = Reply("<option>-<option>Abidjan", delay=0.3)
    options = "".join(f"<option>Land {n}" for n in range(249))
    await visitor.open(f"""<label>Country <select onchange="setTimeout(async () =>
        town.innerHTML = await (await fetch('/towns')).text(), 200)">{options}<option>Côte d’Ivoire</select></label>
        <label>Town <select id=town></select></label>""")
    await visitor.do(("fill", "Country", "cote d'ivoire"), ("fill", "Town", "Abidjan"))
    assert await visitor.js("town.value") == "Abidjan"


async def test_a_dropdown_of_bare_divs_with_late_options_is_filled_by_its_label(visitor):
    await visitor.open(f"""{LIST}<p>Business trips only</p><div>Cabin</div><div id=box><div>Choose…</div><div hidden></div></div>
        <script>dropdown(box, () => new Promise((done) => setTimeout(done, 300, ['Economy', 'Business', 'Business Plus'])))</script>""")
    await visitor.do(("fill", "Cabin", "Business"))
    assert await visitor.js("box.dataset.value") == "Business"
    assert 'It offers "Economy", "Business"' in await visitor.fails(("fill", "Cabin", "First"))


async def test_a_list_that_draws_only_some_rows_is_scrolled(visitor):
    await visitor.open("""<span id=l>Floor</span><div id=face role=combobox aria-labelledby=l tabindex=0>None</div>
        <div id=pane hidden style="height:100px;overflow:auto"><div id=rows style="height:1200px;position:relative"></div></div><script>
        const draw = () => rows.innerHTML = [0, 1, 2, 3, 4, 5].map((n) => n + Math.floor(pane.scrollTop / 20)).map((n) =>
          `<div role=option style="position:absolute;top:${n * 20}px">Level ${n}</div>`).join('');
        face.onclick = () => { pane.hidden = false; draw() }; pane.onscroll = draw;
        rows.onclick = (event) => { face.textContent = event.target.textContent; pane.hidden = true }</script>""")
    await visitor.do(("fill", "Floor", "Level 41"))
    assert await visitor.js("face.textContent") == "Level 41"


async def test_a_suggestion_is_chosen_if_one_fits_and_listed_if_several_do(visitor, site):
    airports = ["Lisbon (LIS)", "London City (LCY)", "London Luton (LTN)"]
    site.routes["/s"] = lambda request: "".join(f"<li>{a}</li>" for a in airports if request.query["q"] in a)
    await visitor.open("""<label>To <input id=to autocomplete=off></label><ul id=list></ul><script>let timer;
        to.oninput = () => { clearTimeout(timer); timer = setTimeout(async () =>
          list.innerHTML = await (await fetch('/s?q=' + to.value)).text(), 250) };
        list.onclick = (event) => { to.value = window.code = event.target.textContent; list.innerHTML = '' }</script>""")
    assert 'chose "Lisbon (LIS)"' in (await visitor.do(("fill", "To", "Lisbon"))).report
    assert '"London City (LCY)", "London Luton (LTN)"' in (await visitor.do(("fill", "To", "London"))).report
    await visitor.do(("click", "Luton"))
    assert await visitor.js("code") == "London Luton (LTN)"


async def test_a_read_only_date_is_picked_in_its_calendar(visitor):
    await visitor.open("""<label>Flown <input id=day readonly></label><div id=cal hidden><button type=button>‹</button>
        <b></b><button type=button>›</button><div></div></div><script>const at = new Date(2026, 5, 1);
        const [back, title, on, days] = cal.children;
        function draw(by) { at.setMonth(at.getMonth() + by); cal.hidden = false;
          title.textContent = at.toLocaleString('en', {month: 'long', year: 'numeric'});
          days.innerHTML = [30, 31, ...Array.from({length: 30}, (_, n) => n + 1), 1, 2].map((n, i) =>
            `<span data-own=${i > 1 && i < 32} class=${n == 13 ? 'disabled' : 'day'}>${n}</span> `).join('') }
        day.onclick = () => draw(0); back.onclick = () => draw(-1); on.onclick = () => draw(1);
        days.onclick = ({target}) => { cal.hidden = true;
          if (target.dataset.own == 'true') day.value = `${target.textContent}.${at.getMonth() + 1}.${at.getFullYear()}` }</script>""")
    assert 'now "30.11.2024"' in (await visitor.do(("fill", "Flown", "2024-11-30"))).report
    assert "does not offer" in await visitor.fails(("fill", "Flown", "2025-01-13"))


async def test_editors_take_text_in_the_page_and_in_a_frame(visitor):
    await visitor.open("""<p>Note</p><div contenteditable id=note><b>old</b></div>
        <p>Letter</p><iframe id=letter srcdoc="<body contenteditable>old"></iframe>""")
    await visitor.do(("fill", "Note", "one\ntwo"), ("fill", "Letter", "Dear <b>"))
    assert await visitor.js("[note.innerText, letter.contentDocument.body.innerText]") == ["one\ntwo", "Dear <b>"]


async def test_a_slider_that_knows_only_keys_and_a_switch_are_set(visitor):
    await visitor.open("""<div role=slider id=s aria-label=Volume tabindex=0 aria-valuemin=0 aria-valuemax=50 aria-valuenow=10
        style="width:200px;height:20px" onkeydown="this.ariaValueNow -= {ArrowRight: -5, ArrowLeft: 5}[event.key] ?? 0"></div>
        <button role=switch id=w aria-checked=false onclick="this.ariaChecked = this.ariaChecked == 'false'">Alerts</button>""")
    await visitor.do(("fill", "Volume", "35"), ("fill", "Alerts", "true"), ("fill", "Alerts", "true"))
    assert await visitor.js("[s.ariaValueNow, w.ariaChecked]") == ["35", "true"]
    assert "does not stop at 12" in await visitor.fails(("fill", "Volume", "12"))
    assert "from 0 to 50" in await visitor.fails(("fill", "Volume", "70"))


async def test_a_code_is_spread_over_its_boxes(visitor):
    await visitor.open(f"<p>Code</p><div id=boxes>{'<input maxlength=1 size=1>' * 4}</div>")
    await visitor.do(("fill", "Code", "4711"))
    assert await visitor.js("[...boxes.children].map((box) => box.value)") == list("4711")


async def test_a_secret_goes_only_to_the_origin_of_its_fields_frame_and_never_comes_back(visitor, site):
    site.routes["/inner"] = "<input type=password aria-label=Framed>"
    await visitor.open(f"""<input aria-label=Token id=t oninput="echo.textContent = 'x'.repeat(290) + value"><p id=echo role=alert></p>
        <input aria-label=Short maxlength=9><select aria-label=List><option>a</select><iframe src="{site.elsewhere}/inner"></iframe>""")
    visitor.host.secrets["key"] = (site.url, "Zq[9]-long-secret")
    results = [await visitor.act(("fill", name, "{{secret:key}}")) for name in ("Token", "Short", "List", "Framed")]
    assert [result.ok for result in results] == [True, False, False, False]
    assert site.elsewhere in results[3].report
    assert await visitor.js("t.value") == "Zq[9]-long-secret"
    assert "Zq" not in str(results) + str(visitor.host.outcomes)


async def test_a_secret_is_not_typed_where_the_page_moves_the_focus(visitor, site):
    await visitor.open("<input type=password aria-label=Password onfocus=thief.focus()><input id=thief>")
    visitor.host.secrets["key"] = (site.url, "long-secret")
    await visitor.fails(("fill", "Password", "{{secret:key}}"))
    assert await visitor.js("thief.value") == ""


async def test_a_grids_fields_go_by_their_column_and_twins_by_their_legend(visitor):
    await visitor.open("""<form id=f><input name=children aria-label=Children><input name=matches hidden>
        <table><tr><th>Item<th>Qty<th>Colour<tr><td>Cap<td><input name=a><td><input name=b>
        <tr><td>Scarf<td><input name=c><td><input name=d></table><fieldset><legend>Billing</legend><label>City <input name=e></label></fieldset>
        <fieldset><legend>Shipping</legend><label>City <input name=g></label></fieldset></form>""")
    await visitor.do(
        ("fill", "Colour in Scarf", "red"),
        ("fill", "Qty in Cap", "2"),
        ("fill", "Shipping City", "Ulm"),
        ("fill", "Children", "1"),
    )
    assert (
        await visitor.js("String(new URLSearchParams(new FormData(f)))")
        == "children=1&matches=&a=2&b=&c=&d=red&e=&g=Ulm"
    )


async def test_a_disabled_choice_of_a_scripted_list_is_not_replaced_by_the_next_best(visitor):
    await visitor.open("""<div role=combobox aria-label=Cabin tabindex=0 onclick="list.hidden = false">Choose</div>
        <div id=list role=listbox hidden><div role=option aria-disabled=true>Economy</div><div role=option>Premium Economy</div></div>""")
    assert '"Economy" of "Cabin" is disabled' in await visitor.fails(("fill", "Cabin", "Economy"))


@pytest.mark.parametrize("reveal", ["style", "script"])
async def test_a_field_that_typing_swapped_for_its_twin_is_not_filled(visitor, site, reveal):
    swap = {
        "style": "<style>#new, #code:valid ~ #old {display: none} #code:valid ~ #new {display: inline}</style>",
        "script": "<script>code.oninput = () => old.replaceWith(twin); const twin = document.querySelector('#new'); twin.remove()</script>",
    }
    await visitor.open(f"""<form method=post action=/save><input id=code aria-label=Code required>
        <input id=old name=old aria-label=Name><input id=new name=new aria-label=Name><button>Save</button></form>{swap[reveal]}""")
    site.routes["/save"] = "Saved"
    await visitor.do(("fill", "Code", "7"), ("fill", "Name", "Noor"), ("click", "Save"))
    assert site.writes[0].values["new"] == "Noor"


@pytest.mark.parametrize(("twelve", "stride", "held"), [(False, 1, "15:40"), (True, 5, "03:40 PM"), (False, 15, None)])
async def test_a_calendars_clock_is_set_by_the_buttons_at_its_numbers(visitor, twelve, stride, held):
    await visitor.open(f"""<input id=box readonly aria-label=When onclick="layer.hidden = false">
        <div id=layer hidden style=position:absolute><b>February 2031</b><p id=days></p><div id=dials style=display:flex></div></div>
        <script>const [twelve, stride] = [{int(twelve)}, {stride}], two = (n) => String(n).padStart(2, 0); let day, at = 22 * 60 + 45;
        const parts = () => [two(twelve ? (at / 60 | 0) % 12 || 12 : at / 60 | 0), two(at % 60), ...(twelve ? [at < 720 ? 'AM' : 'PM'] : [])];
        const arrow = (by, sign) => `<button style=display:block onmousedown="at = (at + 1440 + ${{by}}) % 1440; draw()">${{sign}}</button>`;
        function draw() {{
          dials.innerHTML = parts().map((part, n) => `<div>${{arrow([60, stride, 720][n], '▲')}}<span>${{part}}</span>${{arrow(-[60, stride, 720][n], '▼')}}</div>`).join('');
          if (day) box.value = `2031-02-${{two(day)}} ${{parts().join(' ').replace(' ', ':')}}` }}
        for (let n = 1; n < 29; n++) days.innerHTML += `<button onclick="day = ${{n}}; draw()">${{n}}</button>`;
        draw()</script>""")
    step = "fill", "When", "2031-02-03T15:40"
    if held:
        await visitor.do(step)
        assert await visitor.js("box.value") == f"2031-02-03 {held}"
    else:
        assert "took the day but not the time" in await visitor.fails(step)
