# The pages are written inline.
# ruff: noqa: E501
import io

import pytest
from pypdf import PdfReader

from tests.support.browser import Reply

RECEIPT = "<link rel=stylesheet href=/print.css><h1>Paid 412.80</h1><p class=screen>Menu</p>"
PAGE = f"<title>Bill 7/2</title><style>.screen {{}}</style><div id=bill>{RECEIPT}</div>"
WAYS = {
    "the page itself": "print()",
    "after a timer": "setTimeout(print, 300)",
    "a page that is put back at once": "const old = document.body.innerHTML; document.body.innerHTML = bill.innerHTML; print(); document.body.innerHTML = old + 'Menu'",
    "a popup that is written and closed": "const w = window.open(); w.document.write(bill.innerHTML); w.document.close(); w.print(); w.close()",
    "a popup that prints itself": "window.open('/sheet')",
    "a hidden frame that is removed": """const f = document.createElement('iframe'); f.hidden = true; f.srcdoc = bill.innerHTML;
        f.onload = () => { f.contentWindow.print(); f.remove() }; document.body.append(f, 'Menu')""",
}


def text_of(visitor):
    [data] = visitor.host.files.values()
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages).split())


@pytest.fixture(autouse=True)
def sheets(site):
    site.routes["/print.css"] = Reply(
        "@media print {.screen, button {display: none}}", headers={"Content-Type": "text/css"}
    )
    site.routes["/sheet"] = f"<body onload='print(); window.close()'>{RECEIPT}"


# A click does not wait for a frame to load, as a download does.
@pytest.mark.parametrize(
    ("verb", "way"), [*(("download", way) for way in WAYS), *(("click", way) for way in WAYS if "frame" not in way)]
)
async def test_what_a_page_prints_is_held_as_a_pdf(visitor, verb, way):
    await visitor.open(f'{PAGE}<button onclick="{WAYS[way]}">Print receipt</button>')
    result = await visitor.do((verb, "Print receipt"))
    assert text_of(visitor) == "Paid 412.80"
    assert result.page.title == "Bill 7/2"
    assert visitor.host.approvals == []


async def test_a_frame_of_another_site_prints_only_itself_with_what_was_typed(visitor, site):
    site.routes["/inner"] = f"{RECEIPT}<input aria-label=Name><button onclick=print()>Print</button>"
    await visitor.open(f"<h1>Around</h1><iframe src={site.elsewhere}/inner height=400></iframe>")
    await visitor.do(("fill", "Name", "Noor"), ("download", "Print"))
    assert text_of(visitor) == "Paid 412.80 Noor"


async def test_download_with_no_target_prints_an_ordinary_page(visitor):
    await visitor.open(f"{PAGE}<img src=/logo width=40 height=40><a class=screen href=/app>Download our app</a>")
    assert "printed the page" in (await visitor.do(("download",))).report
    assert list(visitor.host.files) == ["Bill 7 2.pdf"]
    assert text_of(visitor) == "Paid 412.80"
