"""Widgets that other people wrote, each checked by the value that its page ends up holding."""
# The pages are written inline.
# ruff: noqa: E501

import pytest

from tests.support.browser import Reply
from tests.support.packages import from_npm

PACKAGES = [
    "jquery@3", "select2@4", "choices.js@11", "tom-select@2", "flatpickr@4", "jquery-ui-dist@1", "imask@7",
    "intl-tel-input@29", "dropzone@6", "filepond@4", "quill@2", "@shoelace-style/shoelace@2", "sortablejs@1",
    "nouislider@15", "sweetalert2@11",
]  # fmt: skip
FILES = {
    "select2": "jquery/dist/jquery.min.js select2/dist/js/select2.min.js select2/dist/css/select2.min.css",
    "choices": "choices.js/public/assets/scripts/choices.min.js choices.js/public/assets/styles/choices.min.css",
    "tom-select": "tom-select/dist/js/tom-select.complete.min.js tom-select/dist/css/tom-select.min.css",
    "flatpickr": "flatpickr/dist/flatpickr.min.js flatpickr/dist/flatpickr.min.css",
    "jquery-ui": "jquery/dist/jquery.min.js jquery-ui-dist/jquery-ui.min.js jquery-ui-dist/jquery-ui.min.css",
    "imask": "imask/dist/imask.min.js",
    "intl-tel-input": "intl-tel-input/dist/js/intlTelInputWithUtils.min.js intl-tel-input/dist/css/intlTelInput.min.css",
    "dropzone": "dropzone/dist/dropzone-min.js dropzone/dist/dropzone.css",
    "filepond": "filepond/dist/filepond.min.js filepond/dist/filepond.min.css",
    "quill": "quill/dist/quill.js quill/dist/quill.snow.css",
    "shoelace": "@shoelace-style/shoelace/cdn/themes/light.css",
    "sortable": "sortablejs/Sortable.min.js",
    "nouislider": "nouislider/dist/nouislider.min.js nouislider/dist/nouislider.min.css",
    "sweetalert2": "sweetalert2/dist/sweetalert2.all.min.js",
}
LANDS = (
    "".join(f"<option value=l{n}>Land {n}" for n in range(247))
    + "<option value=gw>Guinea-Bissau<option value=gn>Guinea"
)
LISTS = f"""<label for=a>Country</label><select id=a style=width:300px><option value="">Choose{LANDS}</select>
    <label for=b>Toppings</label><select id=b multiple style=width:300px><option>Ham<option>Olives<option>Onion</select>
    <p>City</p><select id=c style=width:300px></select>"""
LIST_STEPS = [("fill", "Country", "Guinea"), ("fill", "Toppings", "Ham, Onion"), ("fill", "City", "Lisbon")]
LIST_VALUES = "[a.value, [...b.selectedOptions].map((each) => each.value), c.value]", ["gn", ["Ham", "Onion"], "lis"]
CITIES = "fetch('/cities').then((reply) => reply.json())"

CASES = {
    "select2": (
        f"""{LISTS}<script>$('#a,#b').select2();
        $(c).select2({{minimumInputLength: 2, ajax: {{url: '/cities', dataType: 'json', delay: 250, processResults: (results) => ({{results}})}}}})</script>""",
        LIST_STEPS,
        *LIST_VALUES,
    ),
    "choices": (
        f"""{LISTS}<script>new Choices(a); new Choices(b, {{removeItemButton: true}});
        const city = new Choices(c); c.addEventListener('search', () => city.setChoices(() => {CITIES}, 'id', 'text', true), {{once: true}})</script>""",
        LIST_STEPS,
        *LIST_VALUES,
    ),
    "tom-select": (
        f"""{LISTS}<script>new TomSelect(a); new TomSelect(b);
        new TomSelect(c, {{valueField: 'id', load: (_, done) => {CITIES}.then(done)}})</script>""",
        LIST_STEPS,
        *LIST_VALUES,
    ),
    "flatpickr": (
        """<p><label for=a>Out</label><input id=a><p><label for=b>Born</label><input id=b><p><label for=c>Back</label><input id=c>
        <script>flatpickr(a); flatpickr(b, {altInput: true}); flatpickr(c, {allowInput: true, dateFormat: 'd/m/Y'})</script>""",
        [("fill", "Out", "2027-03-01"), ("fill", "Born", "1984-10-31"), ("fill", "Back", "2027-04-05")],
        "[a.value, b.value, c.value]",
        ["2027-03-01", "1984-10-31", "05/04/2027"],
    ),
    "jquery-ui": (
        """<p><label for=a>Day</label><input id=a><p><label for=b>Language</label><input id=b>
        <p><label for=c>Speed</label><select id=c><option>Slow<option>Fast</select>
        <p>Volume</p><div id=d style=width:300px></div><p id=shown>0</p><label>Count <input id=e></label><script>$(a).datepicker();
        $(b).autocomplete({source: ['Java', 'JavaScript'], select: (_, {item}) => { window.picked = item.value }}); $(c).selectmenu();
        $(d).slider({max: 500, slide: (_, {value}) => { shown.textContent = value }}); $(e).spinner()</script>""",
        [("fill", "Day", "2025-02-03"), ("fill", "Language", "Java"), ("fill", "Speed", "Fast"), ("fill", "Volume", "333"), ("fill", "Count", "7")],
        "[a.value, picked, c.value, $(d).slider('value'), $(e).spinner('value')]",
        ["02/03/2025", "Java", "Fast", 333, 7],
    ),
    "imask": (
        """<label>Phone <input id=a></label><label>Sum <input id=b></label><label>Born <input id=c></label><script>
        const masks = [IMask(a, {mask: '+{1} (000) 000-0000', lazy: false}),
          IMask(b, {mask: Number, thousandsSeparator: ' '}), IMask(c, {mask: Date, lazy: false})]</script>""",
        [("fill", "Phone", "5550100123"), ("fill", "Sum", "12345.5"), ("fill", "Born", "04.03.1990")],
        "[masks[0].unmaskedValue, masks[1].typedValue, c.value]",
        ["15550100123", 12345.5, "04.03.1990"],
    ),
    "intl-tel-input": (
        """<p><label for=a>Mobile</label><input id=a type=tel><p><label for=b>Office</label><input id=b type=tel><script>
        const phones = [intlTelInput(a, {initialCountry: 'us'}), intlTelInput(b, {initialCountry: 'us', separateDialCode: true})]</script>""",
        [("fill", "Mobile", "+447400123456"), ("fill", "Office", "+4930123456")],
        "phones.map((each) => each.getNumber())",
        ["+447400123456", "+4930123456"],
    ),
    "dropzone": (
        "<div id=zone class=dropzone></div><script>const drop = new Dropzone(zone, {url: '/store'})</script>",
        [("upload", "Drop files here", "ticket.pdf"), ("upload", "scan.png")],
        "drop.files.map((file) => [file.name, file.status])",
        [["ticket.pdf", "success"], ["scan.png", "success"]],
    ),
    "filepond": (
        "<label for=a>Proof</label><input id=a type=file><script>const pond = FilePond.create(a, {server: '/store'})</script>",
        [("upload", "Proof", "ticket.pdf")],
        "pond.getFiles().map((file) => [file.filename, file.serverId])",
        [["ticket.pdf", "77"]],
    ),
    "quill": (
        "<label>Message</label><div id=a><p>Old <b>text</b></div><script>const quill = new Quill(a, {theme: 'snow'})</script>",
        [("fill", "Message", "Dear team,\nthanks.")],
        "quill.getText()",
        "Dear team,\nthanks.\n",
    ),
    "shoelace": (
        """<script type=module src=/npm/@shoelace-style/shoelace/cdn/shoelace-autoloader.js></script>
        <form id=f onsubmit="event.preventDefault(); window.sent = Object.fromEntries(new FormData(f))">
        <sl-input label=Name name=name required></sl-input><sl-textarea label=Story name=story></sl-textarea>
        <sl-select label=Cabin name=cabin><sl-option value=y>Economy</sl-option><sl-option value=j>Business</sl-option></sl-select>
        <sl-radio-group label=Seat name=seat><sl-radio value=a>Aisle</sl-radio><sl-radio value=w>Window</sl-radio></sl-radio-group>
        <sl-checkbox name=terms>Terms</sl-checkbox><sl-switch name=news>News</sl-switch><sl-range label=Legroom name=room></sl-range>
        <sl-button type=submit>Save</sl-button></form>""",
        [
            *(("fill", *pair) for pair in [("Name", "Ada"), ("Story", "Long"), ("Cabin", "Business"), ("Seat", "Window")]),
            *(("fill", *pair) for pair in [("Terms", "true"), ("News", "true"), ("Legroom", "30")]),
            ("click", "Save"),
        ],
        "sent",
        {"name": "Ada", "story": "Long", "cabin": "j", "seat": "w", "terms": "on", "news": "on", "room": "30"},
    ),
    "sortable": (
        """<style>li {padding:12px}</style><ul id=a><li>One<li>Two<li>Three</ul><ul id=b><li>Red<li>Green<li>Blue</ul>
        <script>Sortable.create(a, {animation: 150}); Sortable.create(b, {forceFallback: true})</script>""",
        [("drag", "One", "Three"), ("drag", "Blue", "Red")],
        "[a.textContent, b.textContent]",
        ["TwoThreeOne", "BlueRedGreen"],
    ),
    "nouislider": (
        """<p>Budget</p><div id=a style=width:400px;margin:20px></div>
        <script>noUiSlider.create(a, {start: 100, step: 5, range: {min: 0, max: 5000}})</script>""",
        [("fill", "Budget", "1235")],
        "a.noUiSlider.get()",
        "1235.00",
    ),
    "sweetalert2": (
        """<button onclick="Swal.fire({title: 'Rename', input: 'text', inputLabel: 'New name', showCancelButton: true})
        .then(({value}) => window.named = value)">Edit</button><button>OK</button>""",
        [("click", "Edit"), ("fill", "New name", "Trips"), ("click", "OK")],
        "named",
        "Trips",
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def packages():
    return from_npm("widgets", *PACKAGES)


@pytest.mark.parametrize("widget", CASES)
async def test_a_real_widget_ends_up_holding_the_value(visitor, site, packages, widget):
    html, steps, reading, expected = CASES[widget]
    files = FILES[widget].split()
    assert all((packages / file).is_file() for file in files)
    tags = [
        f"<script src=/npm/{file}></script>" if file.endswith(".js") else f"<link rel=stylesheet href=/npm/{file}>"
        for file in files
    ]
    site.folders["/npm/"] = packages
    site.routes["/cities"] = Reply('[{"id": "lim", "text": "Lima"}, {"id": "lis", "text": "Lisbon"}]', delay=0.2)
    site.routes["/store"] = Reply("77", delay=0.3)
    visitor.host.files |= {"ticket.pdf": b"%PDF-1.4", "scan.png": b"png"}
    await visitor.open(f"{''.join(tags)}<body>{html}")
    result = await visitor.do(*steps)
    assert await visitor.js(reading) == expected, result.page.text
    assert visitor.host.approvals == []
