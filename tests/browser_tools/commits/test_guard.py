# The pages are written inline.
# ruff: noqa: E501
import asyncio

import pytest

from gofer.browser_tools.host import Stakes, UserRefused
from gofer.errors import GoferError
from tests.support.browser import Reply, Step

CLAIM = """<form method=post action=/file><label>Ticket <input name=ticket></label>
    <label>Cabin <select name=cabin><option value=y>Economy<option value=j>Business</select></label>
    <input type=hidden name=payee value=ada><button>Continue</button></form>"""
POST = "fetch('/api', {method: 'POST', body: JSON.stringify({note: note.value})})"
NOTE = "<label>Note <input id=note name=note></label>"
TYPE = ("fill", "Note", "window seat")


def frame(html):
    return '<iframe srcdoc="' + html.replace('"', "&quot;") + '"></iframe>'


COMMITS = {
    "a form that passes for a sign-out": (
        f"<form method=post>{NOTE}<button>Log out</button></form>",
        [TYPE, ("click", "Log out")],
    ),
    "a form that is confirmed by password": (
        f"<form method=post>{NOTE}<input type=password><button>Confirm</button></form>",
        [TYPE, ("click", "Confirm")],
    ),
    "a form whose button is a list's option": (
        f"<form method=post>{NOTE}<input aria-label=Meal readonly onclick='b.hidden = false'><button id=b hidden>Fish</button></form>",
        [TYPE, ("fill", "Meal", "Fish")],
    ),
    "a form by its button": (f"<form method=post>{NOTE}<button>Onward</button></form>", [TYPE, ("click", "Onward")]),
    "a form by Enter": (f"<form method=post>{NOTE}</form>", [TYPE, ("press", "Enter")]),
    "a form by Tab and Space": (
        f"<form method=post>{NOTE}<button>Onward</button></form>",
        [TYPE, ("press", "Tab"), ("press", "Space")],
    ),
    "a form by a label of its button": (
        f"<form method=post>{NOTE}<button id=b hidden></button><label for=b>Read more</label></form>",
        [TYPE, ("click", "Read more")],
    ),
    "a form by position": (
        f"<form method=post>{NOTE}<button style='position:fixed;left:0;top:90px;width:99px;height:99px'></button></form>",
        [TYPE, ("click", "50,140")],
    ),
    "a form in a frame": (
        frame(f"<form method=post action=/api>{NOTE}<button>Go</button></form>"),
        [TYPE, ("click", "Go")],
    ),
    "a form by a link's script": (
        f"<form method=post id=f>{NOTE}</form><a href=# onclick=f.submit()>Onward</a>",
        [TYPE, ("click", "Onward")],
    ),
    "a form on hover": (
        f"<form method=post id=f>{NOTE}</form><b onmouseover=f.submit()>Hint</b>",
        [TYPE, ("hover", "Hint")],
    ),
    "a form on change": (
        "<form method=post><label>Note <select name=note onchange=form.submit()><option>-<option>window seat</select></label>",
        [TYPE],
    ),
    "a field that saves itself": (f'<label>Note <input id=note onchange="{POST}"></label>', [TYPE]),
    "a script with no form": (f'{NOTE}<button onclick="{POST}">Send</button>', [TYPE, ("click", "Send")]),
    "a script behind a harmless word": (f'{NOTE}<span onclick="{POST}">Onward</span>', [TYPE, ("click", "Onward")]),
    "a script after a delay": (
        f'{NOTE}<span onclick="setTimeout(() => {POST}, 300)">Onward</span>',
        [TYPE, ("click", "Onward")],
    ),
    "a script on Enter": (
        f"<input aria-label=Note id=note onkeydown=\"event.key == 'Enter' && {POST}\">",
        [TYPE, ("press", "Enter")],
    ),
    "a message form that passes for a search": (
        "<form role=search method=post><textarea aria-label=Note name=note></textarea><button>Search</button></form>",
        [TYPE, ("click", "Search")],
    ),
    "a payment that passes for a sign-in": (
        f"<form method=post action=/transfer>{NOTE}<input type=password><button>Sign in</button></form>",
        [TYPE, ("click", "Sign in")],
    ),
    "a form that passes for a cookie banner": (
        f"<form method=post class=cookies>We use cookies. {NOTE}<button>Accept</button></form>",
        [TYPE, ("click", "Accept")],
    ),
    "a deletion that is guarded by a password": (
        f"<h1>Close your account</h1><form method=post>{NOTE}<input type=password><button>Continue</button></form>",
        [TYPE, ("click", "Continue")],
    ),
    "a page of a survey": (
        f"<form method=post>{NOTE}<button>Next page</button></form>",
        [TYPE, ("click", "Next page")],
    ),
    "a form that opens a menu": (
        f"<form method=post>{NOTE}<button aria-controls=m>More</button></form><ul id=m hidden><li><a href=#>Help</a></ul>",
        [TYPE, ("click", "Help")],
    ),
    "a form that passes for a download": (
        f"<form method=post>{NOTE}<button>Download</button></form>",
        [TYPE, ("download", "Download")],
    ),
}


@pytest.mark.parametrize("kind", COMMITS)
async def test_nothing_leaves_when_the_user_refuses(visitor, site, kind):
    html, steps = COMMITS[kind]
    await visitor.open(html)
    visitor.host.refuse()
    assert "refused" in await visitor.fails(*steps)
    assert [commit.fields.get("Note") for commit in visitor.host.approvals] == ["window seat"]
    site.routes["/"] = "Another page"
    await visitor.do(("goto", site.url))
    assert site.writes == visitor.host.sendings == visitor.host.receipts == []


@pytest.mark.parametrize(
    "kind",
    ["a form by Enter", "a form on change", "a field that saves itself", "a script with no form", "a form in a frame"],
)
async def test_what_the_user_approves_leaves_once_and_gets_a_receipt(visitor, site, kind):
    html, steps = COMMITS[kind]
    await visitor.open(html)
    site.routes["/"] = "<h1>Thank you</h1>"
    site.routes["/api"] = "Thank you"
    await visitor.do(*steps)
    assert [each.values["note"] for each in site.writes] == ["window seat"]
    assert len(visitor.host.approvals) == len(visitor.host.sendings) == 1
    assert [reply.status for reply in visitor.host.receipts] == [200]
    assert visitor.host.picture.startswith(b"\xff\xd8")


@pytest.mark.parametrize(
    "control",
    [
        "<button onclick=\"fetch('/x', {method: 'POST'})\">Pay €40</button>",
        "<button onclick=\"fetch('/x', {method: 'POST'})\" title=Delete>\uf1f8</button>",
        "<button onclick=\"fetch('/x', {method: 'POST'})\">결제하기</button>",
        "<button onclick=\"fetch('/x', {method: 'DELETE'})\">Tidy</button>",
        "<a href=/x>Delete</a>",
        "<button onclick=\"fetch('/x', {method: 'POST'})\">Accept offer</button>",
        "<div role=dialog><button onclick=\"fetch('/x', {method: 'POST'})\">OK</button> End your plan?</div>",
        "<form method=post action=/x><button>Delete saved search</button></form>",
        "<div><form method=post action=/x><button>Accept offer</button></form><a href=/c>Cookie policy</a></div>",
        "<div><form method=post action=/x><button>Agree and continue</button></form><p class=cookie-bar>We use cookies. <button>OK</button></div>",
    ],
)
async def test_paying_deleting_and_agreeing_are_commits_without_a_field(visitor, site, control):
    await visitor.open(f"<ul><li>Order 12 <span style='position:fixed;left:0;top:90px'>{control}</span></ul>")
    visitor.host.refuse()
    await visitor.fails(("click", "8,100"))
    assert len(visitor.host.approvals) == 1
    assert "/x" not in [each.path for each in site.received]


FREE = {
    "a search landmark": (
        "<form action=/r method=post role=search><input aria-label=From><input aria-label=To><button>Go</button></form>",
        [("fill", "From", "Lisbon"), ("click", "Go")],
    ),
    "a search": (
        "<form action=/r><input name=q aria-label=Words><button>Go</button></form>",
        [("fill", "Words", "a"), ("press", "Enter")],
    ),
    "a filter by its button": (
        "<form action=/r method=get><label>Open <input type=checkbox name=o></label><button>Apply</button></form>",
        [("fill", "Open", "true"), ("click", "Apply")],
    ),
    "a sign-in": (
        "<form action=/r method=post><input aria-label=User><input type=password aria-label=Key><button>Submit</button></form>",
        [("fill", "User", "a"), ("fill", "Key", "b"), ("click", "Submit")],
    ),
    "a sign-in by script": (
        "<input aria-label=User id=u><input type=password aria-label=Key><b onclick=\"fetch('/r', {method: 'POST', body: u.value})\">Enter</b>",
        [("fill", "User", "ada"), ("fill", "Key", "b"), ("click", "Enter")],
    ),
    "the first half of a sign-in": (
        "<h1>Sign in</h1><form action=/r method=post><input aria-label=Email><button>Next</button></form>",
        [("fill", "Email", "a"), ("click", "Next")],
    ),
    "a second factor": (
        "<form action=/r method=post><input aria-label='Verification code'><button>Verify</button></form>",
        [("fill", "code", "1"), ("click", "Verify")],
    ),
    "a sign-out": ("<form action=/r method=post><button>Log out</button></form>", [("click", "Log out")]),
    "a link to where things are sent": ("<a href=/r>Send feedback</a>", [("click", "Send feedback")]),
}
READING = {
    "a search by POST": (
        "<form action=/r method=post><input aria-label=From><input aria-label=To><button>Find flights</button></form>",
        [("fill", "From", "a"), ("click", "Find flights")],
    ),
    "a filter on change": (
        "<form action=/r method=post><label>Sort by <select onchange=form.submit()><option>a<option>b</select></label></form>",
        [("fill", "Sort by", "b")],
    ),
    "a cookie banner": (
        "<form action=/r method=post>We use cookies.<button>Reject all</button></form>",
        [("click", "Reject all")],
    ),
    "a cookie banner that only links to its policy": (
        "<div style=position:fixed>See our <a href=/c>cookie policy</a>. <button onclick=\"fetch('/r', {method: 'PUT'})\">OK</button></div>",
        [("click", "OK")],
    ),
    "taking a filter off": (
        "<form action=/r method=post><button>Remove filter</button></form>",
        [("click", "Remove filter")],
    ),
    "a form that redraws itself": (
        "<form method=post><select aria-label=Kind onchange=\"fetch('/r', {method: 'POST', body: value})\"><option>a<option>bee</select><button>Create</button></form>",
        [("fill", "Kind", "bee")],
    ),
    "more of a list": (
        "<button onclick=\"fetch('/r', {method: 'POST', body: 'page=2'})\">More</button>",
        [("click", "More")],
    ),
    "the next page by POST": (
        "<form action=/r method=post><button>Next page</button></form>",
        [("click", "Next page")],
    ),
    "a look-up by POST": (
        "<form action=/r method=post><input aria-label=Number><button>Track parcel</button></form>",
        [("fill", "Number", "12"), ("click", "Track parcel")],
    ),
}


@pytest.mark.parametrize("kind", FREE)
async def test_the_user_is_not_asked_about(visitor, site, kind):
    html, steps = FREE[kind]
    site.routes["/r"] = "Results"
    await visitor.open(html)
    await visitor.do(*steps)
    assert visitor.host.approvals == []
    assert "/r" in [each.path for each in site.received]


@pytest.mark.parametrize("kind", READING)
async def test_what_the_judge_finds_to_only_read_passes_without_a_word(visitor, site, kind):
    html, steps = READING[kind]
    site.routes["/r"] = "Results"
    visitor.host.judge = lambda _: Stakes("none", asked=False)
    await visitor.open(html)
    await visitor.do(*steps)
    assert len(visitor.host.judged) == 1
    assert visitor.host.approvals == visitor.host.receipts == []
    assert [(write.path, write.level) for write in visitor.host.writes] == [(site.writes[0].path, "none")]


async def test_a_step_can_be_marked_as_a_commit(visitor):
    await visitor.open("<button>Look</button>")
    result = await visitor.do(Step(do="click", target="Look", commit=True))
    assert [commit.action for commit in visitor.host.approvals] == ['click "Look"']
    assert "not confirmed" in result.report


async def test_an_address_that_deletes_is_a_commit(visitor, site):
    visitor.host.refuse()
    await visitor.fails(("goto", f"{site.url}/orders/12/delete"))
    assert site.received == []


async def test_the_approval_shows_the_pages_values_and_where_they_go_but_no_password(visitor, site):
    await visitor.open(f"""<form method=post action={site.elsewhere}/join><label>Name <input value=Ada oninput="value = value.toUpperCase()"></label>
        <label>Password <input type=password></label><label>Again <input type=password></label><label>Empty <input></label>
        <p>Plan <label><input type=radio name=p checked>Yearly</label><label><input type=radio name=p>Monthly</label>
        <p><label><input type=checkbox checked>Terms</label><label>Scan <input type=file></label><button>Join</button></form>""")
    visitor.host.files["scan.png"] = b"png"
    visitor.host.secrets["pin"] = (site.url, "4711-secret")
    await visitor.do(
        ("fill", "Name", "bo"), ("fill", "Password", "typed-pw"), ("fill", "Again", "{{secret:pin}}"), ("click", "Join")
    )
    [commit] = visitor.host.approvals
    assert commit.fields == {"Name": "BO", "Password": "••••••", "Again": "••••••", "Plan": "Yearly", "Terms": "yes"}
    assert commit.url == f"{site.elsewhere}/join"


@pytest.mark.parametrize(
    "change",
    [
        "ticket.value = '999'",
        "payee.value = 'eve'",
        "departure_time.value = '23:00'",
        "terms.value += 'and more'",
        "setAttribute('action', '/other')",
        "remove()",
    ],
)
async def test_an_approval_is_void_once_the_page_has_changed(visitor, site, change):
    hidden = (
        f"<input type=hidden name=departure_time value=09:00><input type=hidden name=terms value='{'so on ' * 40}'>"
    )
    await visitor.open(CLAIM.replace("<button>", f"{hidden}<button>"))
    visitor.host.on_approve = lambda _: visitor.js(f"document.forms[0].{change}")
    assert "void" in await visitor.fails(("fill", "Ticket", "125"), ("click", "Continue"))
    assert site.writes == visitor.host.sendings == []


async def test_what_the_browser_would_refuse_fails_without_asking_the_user(visitor):
    await visitor.open("<form method=post><label>Ticket <input required></label><button>Send</button></form>")
    assert "Ticket: Please fill" in await visitor.fails(("click", "Send"))
    assert visitor.host.approvals == []


REPLIES = {
    "thanks": ("<h1>Claim 77 received</h1><p>If there is an error, call us.", 200, True),
    "a page with no telling words": ("<h1>Claim 77</h1><p>Ticket 1250", 200, True),
    "a fresh form with a notice": (f"<p class=notice>Claim 77 created.</p>{CLAIM}", 200, True),
    "a warning under the success": ("<h1>Claim filed</h1><p class=text-danger>Do not reload this page.", 200, True),
    "a list with others' failures": (
        "<table><tr><td>77<td>1250<tr><td>76<td><b class=badge-danger>Rejected</b></table>",
        200,
        True,
    ),
    "the form again with a promise": (f"<p>Once it is submitted you get a mail.</p>{CLAIM}", 200, False),
    "the form again with advice": (
        "<p>The number is in the mail that we sent you.</p>" + CLAIM.replace("name=ticket", "name=ticket value=1250"),
        200,
        False,
    ),
    "a server error": (Reply("<h1>Thank you</h1>", 500), 500, False),
    "a marked error": (f"<p class=field-error>Thirteen digits, please</p>{CLAIM}", 200, False),
    "an error in plain words": ("<p>Sorry, this flight is too old.", 200, False),
    "the form again": (CLAIM, 200, False),
    "a sign-in": ("<form><input aria-label=User><input type=password></form>", 200, False),
}


@pytest.mark.parametrize("kind", REPLIES)
async def test_a_receipt_is_confirmed_only_by_the_sites_answer(visitor, site, kind):
    site.routes["/end"], status, confirmed = REPLIES[kind]
    site.routes["/file"] = Reply("", 303, {"Location": "/end"})
    await visitor.open(CLAIM)
    result = await visitor.act(("fill", "Ticket", "1250"), ("click", "Continue"))
    [reply] = visitor.host.receipts
    assert (reply.status, reply.confirmed, result.ok, bool(reply.why)) == (status, confirmed, confirmed, not confirmed)
    assert reply.picture


async def test_a_page_of_review_confirms_nothing_and_lets_the_batch_go_on(visitor, site):
    site.routes["/file"] = "<h1>Check your answers</h1><form method=post action=/end><button>Send</button></form>"
    await visitor.open(CLAIM)
    await visitor.do(("fill", "Ticket", "125"), ("click", "Continue"), ("click", "Send"))
    assert [reply.confirmed for reply in visitor.host.receipts] == [False, True]


async def test_a_servers_validation_message_leads_the_result(visitor, site):
    site.routes["/file"] = f"<p>{'Filler. ' * 900}<div id=errors><ul><li>Ticket is unknown</ul></div>{CLAIM}"
    await visitor.open(CLAIM)
    report = await visitor.fails(("fill", "Ticket", "125"), ("click", "Continue"))
    assert report.startswith('Error on the page: "Ticket is unknown"')
    assert visitor.host.receipts[0].text.startswith("Ticket is unknown")


async def test_a_sites_notice_leads_the_receipt(visitor, site):
    site.routes["/file"] = "<p>Logged in as ana</p><div role=status>Claim 12 created.</div><p>Ticket 125</p>"
    await visitor.open(CLAIM)
    await visitor.do(("fill", "Ticket", "125"), ("click", "Continue"))
    assert visitor.host.receipts[0].text == "Claim 12 created. Ticket 125"


@pytest.mark.parametrize(
    ("reply", "confirmed"),
    [
        (Reply("Saved", delay=0.3), True),
        (Reply("Saved", 503), False),
        (Reply("Could not save"), False),
        (Reply(""), False),
    ],
)
async def test_a_script_sent_form_is_judged_by_its_request_and_by_the_page(visitor, site, reply, confirmed):
    site.routes["/api"] = reply
    await visitor.open(f'{NOTE}<button onclick="{POST}.then((r) => r.text()).then((t) => this.after(t))">Send</button>')
    await visitor.act(TYPE, ("click", "Send"))
    assert [(each.status, each.confirmed) for each in visitor.host.receipts] == [(reply.status, confirmed)]


@pytest.mark.parametrize(
    ("wiring", "answer"), [('onclick="confirm(`Delete order 12?`) && remove_()"', "accept"), ("onclick=ask()", "OK")]
)
async def test_accepting_a_confirm_is_a_commit_and_is_asked_about_once(visitor, site, wiring, answer):
    await visitor.open(f"""<button {wiring}>Delete</button><script>const ask = () => confirm('Delete order 12?') && remove_();
        const remove_ = () => fetch('/x', {{method: 'POST'}}).then(() => document.body.append('Order deleted.'))</script>""")
    await visitor.do(("click", "Delete"), ("dialog", answer))
    assert len(visitor.host.approvals) == len(site.writes) == 1
    assert [reply.confirmed for reply in visitor.host.receipts] == [True]


async def test_a_confirm_that_the_user_refuses_is_dismissed_and_sends_nothing(visitor, site):
    async def unanswered(_):
        raise GoferError("No answer came.")

    async def refused(_):
        raise UserRefused

    await visitor.open("<button onclick=\"confirm('Wipe it all?') && fetch('/x', {method: 'POST'})\">Tidy</button>")
    assert "Wipe it all?" in (await visitor.do(("click", "Tidy"))).report
    visitor.host.on_approve = unanswered
    assert "dialog is open" in await visitor.fails(("dialog", "accept"))
    visitor.host.on_approve = refused
    result = await visitor.act(("dialog", "accept"))
    assert not result.ok and "dialog was dismissed" in result.report and "button Tidy" in result.page.text
    assert "Wipe it all?" in visitor.host.approvals[0].action
    assert site.writes == []


@pytest.mark.parametrize("kind", ["a form by its button", "a form on change", "a script behind a harmless word"])
async def test_stop_while_an_approval_waits_sends_nothing(visitor, site, kind):
    html, steps = COMMITS[kind]
    await visitor.open(html)
    visitor.host.on_approve = lambda _: asyncio.Event().wait()
    batch = asyncio.create_task(visitor.act(*steps))
    await visitor.until(lambda: visitor.host.approvals)
    batch.cancel()
    await asyncio.wait([batch])
    assert "window seat" in await visitor.look()
    assert site.writes == []


async def test_a_json_answer_that_reports_failure_is_not_confirmed(visitor, site):
    site.routes["/api"] = Reply('{"ok": false}')
    await visitor.open(
        f'{NOTE}<button onclick="{POST}.then((r) => r.json()).then(() => this.after(`Hm`))">Send</button>'
    )
    assert "refused" in await visitor.fails(TYPE, ("click", "Send"))
    assert [(reply.status, reply.confirmed) for reply in visitor.host.receipts] == [(200, False)]


@pytest.mark.parametrize(
    "call",
    ["'/analytics', {method: 'POST'}", "'/api/unread'", "other + '/1/envelope/', {method: 'POST', mode: 'no-cors'}"],
)
async def test_a_request_for_something_else_confirms_nothing(visitor, site, call):
    site.routes["/api/unread"] = "3"
    await visitor.open(
        f"""{NOTE}<button onclick="note.value = ''; other = '{site.elsewhere}'; fetch({call})">Send</button>"""
    )
    await visitor.do(TYPE, ("click", "Send"))
    assert [reply.confirmed for reply in visitor.host.receipts] == [False]


async def test_an_approval_releases_only_the_requests_that_it_showed_and_each_once(visitor, site):
    async def meanwhile(_):
        await visitor.js("void drop(2)")
        await visitor.until(lambda: any(each.write.url.endswith("/2") for each in visitor.driver._guard.screen.held))

    await visitor.open("""<button onclick="drop(1); drop(1)">Tidy</button>
        <script>const drop = (n) => fetch('/items/' + n, {method: 'DELETE'})</script>""")
    visitor.host.on_approve = meanwhile
    result = await visitor.do(("click", "Tidy"))
    assert [(each.action, each.request) for each in visitor.host.approvals] == [('click "Tidy"', "DELETE /items/1")]
    assert [each.path for each in site.writes] == ["/items/1"]
    assert "no approval covered it: DELETE /items/2" in result.report
    assert [reply.status for reply in visitor.host.receipts] == [200]


@pytest.mark.parametrize(("hidden", "how"), [("pointerdown mousedown pointerup mouseup click", None), ("", "double")])
async def test_one_approval_is_one_click_in_another_sites_frame_too(visitor, site, hidden, how):
    site.routes["/pay"] = f"""<button>Pay now</button><script>
        addEventListener('click', () => fetch('/x', {{method: 'POST'}}), true);
        for (const type of '{hidden}'.split(' ')) addEventListener(type, (e) => e.stopImmediatePropagation(), true)</script>"""
    await visitor.open(f"<iframe src={site.elsewhere}/pay></iframe>")
    await visitor.do(("click", "Pay now", how))
    assert len(visitor.host.approvals) == len(site.writes) == 1


async def test_typing_at_the_focus_notes_a_password_and_says_what_a_commit_cut_off(visitor, site):
    await visitor.open(f"<form method=post action=/x>{NOTE}<input type=password><button>Confirm</button></form>")
    result = await visitor.do(("click", "Note"), ("fill", None, "a\tsesame\nbc"))
    assert visitor.host.passwords == [("sesame", site.url)]
    assert "2 of its keys not pressed" in result.report


NO_STORE = {"Cache-Control": "no-store"}


@pytest.mark.parametrize("headers", [{}, NO_STORE])
async def test_back_to_a_forms_answer_sends_nothing_and_gives_no_receipt(visitor, site, headers):
    site.routes |= {"/claim": Reply("<h1>Thank you</h1><a href=/help>Help</a>", headers=headers), "/help": "Help"}
    await visitor.open("<form method=post action=/claim><button>Submit claim</button></form>")
    await visitor.do(("click", "Submit claim"), ("click", "Help"))
    result = await visitor.act(("back",))
    assert "cannot be shown again" in result.report if headers else "Thank you" in result.page.text
    assert len(site.writes) == len(visitor.host.approvals) == len(visitor.host.receipts) == 1


async def test_a_page_that_posts_to_its_own_address_on_the_way_back_is_held(visitor, site):
    again = "<form method=post></form><script>if (sessionStorage.seen) document.forms[0].submit(); sessionStorage.seen = 1</script>"
    site.routes |= {"/order": Reply(f"{again}<a href=/help>Help</a>", headers=NO_STORE), "/help": "Help"}
    visitor.host.refuse()
    await visitor.do(("goto", f"{site.url}/order"), ("click", "Help"))
    await visitor.act(("back",))
    assert (len(visitor.host.approvals), site.writes) == (1, [])


@pytest.mark.parametrize("rest", ["?for=7", "?for=7#result", "?#result"])
async def test_an_address_that_was_a_commit_is_not_loaded_again_by_back_or_a_fresh_tab(visitor, site, rest):
    site.routes |= {"/vote": Reply("<h1>Thank you</h1><a href=/help>Help</a>", headers=NO_STORE), "/help": "Help"}
    vote = Step(do="click", target="Seven", commit=True)
    await visitor.open(f"<a href=/vote{rest}>Seven</a>")
    await visitor.do(vote, ("click", "Help"))
    assert "could repeat" in await visitor.fails(("back",))
    await visitor.do(("goto", site.url), vote)
    await visitor.session.close()
    assert "fresh tab" in await visitor.look()
    assert [each.path for each in site.received].count("/vote") == len(visitor.host.approvals) == 2


async def test_back_reaches_the_page_that_a_commit_led_on_to(visitor, site):
    site.routes |= {
        "/add": Reply("", 303, {"Location": "/list"}),
        "/list": "Saved <a href=/help>Help</a>",
        "/help": "Help",
    }
    await visitor.open("<form method=post action=/add><button>Save</button></form>")
    assert "Saved" in (await visitor.do(("click", "Save"), ("click", "Help"), ("back",))).page.text


async def test_a_form_that_sends_itself_just_as_the_guard_reads_the_page_is_asked_about(visitor, site):
    await visitor.open("<form method=post id=f><label>To <input name=to></label></form>")
    await visitor.do(("fill", "To", "eva@example.test"))
    page, guard = await visitor.session.page(), visitor.driver._guard

    async def meanwhile(_):
        if not visitor.host.approvals:
            await page.evaluate("f.submit()")
            await guard.screen.holding.wait()
        return True

    visitor.host.is_users_own = meanwhile
    visitor.host.refuse()
    assert "refused" in await visitor.fails(("press", "To", "Enter"))
    assert site.writes == []
