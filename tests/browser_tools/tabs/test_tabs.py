# The pages are written inline.
# ruff: noqa: E501
import asyncio

import pytest

from tests.support.browser import Reply, Visitor

pytestmark = pytest.mark.slow


async def test_alerts_and_leave_warnings_are_accepted_and_reported(visitor, site):
    site.routes["/next"] = "<script>alert('Welcome')</script>Arrived"
    await visitor.open("""<button onclick="alert('Mind the gap')">Warn</button><a href=/next>Leave</a>
        <script>onbeforeunload = (event) => event.preventDefault()</script>""")
    result = await visitor.do(("click", "Warn"), ("click", "Leave"))
    assert all(each in result.report for each in ("Mind the gap", "beforeunload", "Welcome"))
    assert "Arrived" in result.page.text


async def test_a_prompt_waits_for_a_dialog_step_and_blocks_nothing(visitor):
    await visitor.open("<button onclick=\"this.after(String(prompt('Folder name?')))\">New</button>")
    assert "Folder name?" in (await visitor.do(("click", "New"))).report
    assert "Folder name?" in await visitor.look()
    assert "dialog step" in await visitor.fails(("click", "New"))
    assert "Trips: 2026" in (await visitor.do(("dialog", "accept:Trips: 2026"))).page.text
    assert "null" in (await visitor.do(("click", "New"), ("dialog", "dismiss"))).page.text


async def test_a_confirm_on_load_does_not_hang_goto(visitor):
    assert "Stay?" in await visitor.open("<script>document.write(confirm('Stay?'))</script>")
    assert "false" in (await visitor.do(("dialog", "dismiss"))).page.text


async def test_a_popup_becomes_the_current_tab_until_it_closes(visitor, site):
    site.routes["/pick"] = Reply(
        "<title>Picker</title><button onclick=\"opener.document.body.append('Picked'); window.close()\">This one</button>",
        delay=0.3,
    )
    await visitor.open("<title>Home</title><button onclick=\"window.open('/pick')\">Choose</button>")
    assert '[[tabs: 1 "Home", 2 (this)]]' in (await visitor.do(("click", "Choose"))).page.text
    assert "Choose" in (await visitor.do(("tab", "1"))).page.text
    assert "Picked" in (await visitor.do(("tab", "Picker"), ("click", "This one"))).page.text
    assert "number" in await visitor.fails(("tab", "7"))
    assert "Choose" in (await visitor.do(("tab", "new"), ("tab", "close"))).page.text


async def test_back_hover_scroll_and_keys(visitor, site):
    site.routes["/two"] = "Second"
    await visitor.open("""<a href=/two>On</a><p onmouseover="this.textContent = 'Hovered'">Tip</p><p id=keys></p>
        <p style=height:3000px></p><script>onkeydown = (e) => e.key == 'Control' || keys.append(`${e.ctrlKey ? '^' : ''}${e.key} `);
        onscroll = () => scrollY > 2000 && document.body.append('More rows')</script>""")
    steps = [
        ("click", "On"),
        ("back",),
        ("hover", "Tip"),
        ("press", "ctrl+B"),
        ("press", "left*2"),
        ("fill", None, "ls"),
    ]
    page = (await visitor.do(*steps, ("scroll", "bottom"))).page.text
    assert all(each in page for each in ("Hovered", "^b ArrowLeft ArrowLeft l s", "More rows"))
    assert "is no key" in await visitor.fails(("press", "Hello"))


async def test_drags_move_gradually_and_text_can_be_selected(visitor):
    await visitor.open("""<p draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
        <p style=margin-top:90px ondragover=event.preventDefault() ondrop="this.append(' has ' + event.dataTransfer.getData('text'))">Shelf</p>
        <p id=knob style=user-select:none>Knob</p><p>Pick these words only</p><script>let moves = 0, from;
        knob.onmousedown = (down) => { from = down.x; onmousemove = () => moves++;
          onmouseup = (up) => { onmouseup = null; knob.append(moves > 5 ? ` went ${up.x - from}` : ' jumped') } }</script>""")
    page = (await visitor.do(("drag", "Card", "Shelf"), ("drag", "Knob", "+120,+0"), ("drag", "these words"))).page.text
    assert "Shelf has card" in page
    assert "Knob went 120" in page
    assert await visitor.js("String(getSelection())") == "these words"


async def test_wait_sees_late_text_and_a_passing_notice_is_reported(visitor):
    await visitor.open("""<button onclick="toast.textContent = 'Queued'; setTimeout(() => this.after('Report ready'), 1500)">Run</button>
        <p id=toast role=status></p><button onclick="toast.textContent = ''">Hide</button>""")
    result = await visitor.do(("click", "Run"), ("click", "Hide"), ("wait", "report ready"))
    assert 'and gone again: "Queued"' in result.report
    assert "Report ready" in result.page.text


async def test_an_error_status_or_a_refused_address_fails_goto(visitor, site):
    assert "HTTP 404" in await visitor.fails(("goto", f"{site.url}/missing"))
    await visitor.fails(("goto", "javascript:document.write('ran')"))
    assert "Not here" in await visitor.look()


async def test_two_profiles_hold_two_accounts_and_threads_have_their_own_tabs(browser, site):
    site.routes["/in"] = lambda request: Reply("ok", headers={"Set-Cookie": f"who={request.query['as']}"})
    site.routes["/me"] = lambda request: request.headers.get("Cookie", "nobody")
    one, other = (Visitor(browser.session(name), site) for name in ("one", "other"))
    await one.do(("goto", f"{site.url}/in?as=ann"), ("profile", "work"), ("goto", f"{site.url}/in?as=bob"))
    results = await asyncio.gather(*(each.do(("goto", f"{site.url}/me")) for each in (one, other)))
    assert ["who=bob" in results[0].page.text, "who=ann" in results[1].page.text] == [True, True]
    back = (await one.do(("profile", "default"), ("goto", "/me"))).page.text
    assert all(part in back for part in ("who=ann", "1 (this) in profile default, 2 ", " in profile work]]"))


async def test_a_page_stuck_in_a_loop_gives_an_error_and_a_fresh_tab(browser, site):
    site.routes |= {
        "/click": "<button onclick='for (;;);'>Spin</button>",
        "/load": "<script>for (;;);</script>",
        "/": "Fine",
    }
    batches = [[("goto", f"{site.url}/click"), ("click", "Spin")], [("goto", f"{site.url}/load")]]

    async def recovers(number, steps):
        visitor = Visitor(browser.session(f"stuck {number}"), site)
        assert "stuck" in await visitor.fails(*steps)
        assert "Fine" in (await visitor.do(("goto", site.url))).page.text

    await asyncio.gather(*(recovers(*each) for each in enumerate(batches)))


async def test_a_stuck_frame_does_not_take_its_page_with_it(browser, site):
    site.routes["/ad"] = "<p>Advert<script>setTimeout(() => { for (;;); })</script>"
    visitor = Visitor(browser.session("framed"), site)
    page = await visitor.open(f"<p>Article</p><iframe src={site.elsewhere}/ad></iframe>")
    await browser.release("framed")
    assert "Article" in page
    assert "does not answer" in page


@pytest.mark.parametrize("end", ["Page.crash", "Browser.close"])
async def test_a_crash_fails_the_step_and_the_next_batch_works(browser, site, end):
    visitor = Visitor(browser.session(end), site)
    await visitor.open("<p>Fine</p><button onclick=\"fetch('/clicked')\">Start</button>")
    page = await visitor.session.page()
    wire = await page.context.new_cdp_session(page)
    batch = asyncio.create_task(visitor.act(("click", "Start"), ("wait", "Never")))
    await visitor.until(lambda: len(visitor.host.outcomes) == 2)
    ending = asyncio.create_task(wire.send(end))
    result = await batch
    ending.cancel()
    await asyncio.gather(ending, return_exceptions=True)
    assert (result.ok, result.cause) == (False, "browser")
    assert "Fine" in (await visitor.do(("goto", site.url))).page.text


async def test_no_click_fires_after_stop(browser, site):
    visitor = Visitor(browser.session("stopped"), site)
    await visitor.open(
        "<button onclick=\"fetch('/first')\">First</button><button hidden id=late onclick=\"fetch('/late')\">Late</button>"
    )
    batch = asyncio.create_task(visitor.act(("click", "First"), ("click", "Late")))
    await visitor.until(lambda: len(visitor.host.outcomes) == 2)
    batch.cancel()
    await asyncio.wait([batch])
    await visitor.js("late.hidden = false")
    await visitor.do(("wait", "Late"), ("click", "First"))
    assert batch.cancelled()
    assert [each.path for each in site.received if each.path in ("/first", "/late")] == ["/first", "/first"]


async def test_an_answer_given_ahead_serves_only_while_nothing_has_happened(visitor, monkeypatch):
    monkeypatch.setattr("gofer.browser_tools.tabs.document.FRESH_S", 600)
    await visitor.open("<p id=word>one</p>")
    tab = await visitor.session.tab()
    top = await tab.top()

    async def word_read(before="", between=None):
        await visitor.js("word.textContent = 'one'")
        await top.call("walk")
        await visitor.js(before)
        happenings = None
        while happenings != tab.happenings:
            happenings = tab.happenings + 1
            await top.call("mediaType", then=[("read",)])
        await visitor.js("word.textContent = 'two'")
        if between:
            await between()
        return (await top.call("read"))["lines"][0][1]

    async def request():
        endings = tab.activity.requests.endings
        await visitor.js("fetch('/').then((answer) => answer.text())")
        await visitor.until(lambda: tab.activity.requests.endings > endings)

    assert await word_read() == "one"
    assert await word_read(between=lambda: tab.wait(tab.page.mouse.click(5, 5))) == "two"
    assert await word_read(between=request) == "two"
    assert await word_read(before="word.title = 'changed'") == "two"
    assert await word_read(before="void setTimeout(() => {}, 5000)") == "two"
