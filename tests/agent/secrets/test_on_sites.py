"""Passwords, sign-ins and payment cards, through the real server and browser."""

import base64
import json
import re
from urllib.parse import parse_qs

import pytest

from tests.support.browsers import WHOLE
from tests.support.model import act, call
from tests.support.stage import html, reads_marks, says

SETTINGS = WHOLE
THANKS = "<p>✔ It was saved.</p>"
NUMBER, CODE = "4111111111111111", "7391"


def field(label, attributes=""):
    return f"<label>{label} <input name={label.split()[0].lower()} {attributes}></label>"


def form(button, *fields, to="/done"):
    return f"<form method=post action={to}>{''.join(fields)}<button>{button}</button></form>"


def sent(site, at=-1):
    return {name: values[0] for name, values in parse_qs(site.writes[at][1]).items()}


def stored(stage, site):
    return {each["name"]: each for each in stage.gofer.api.get("/api/secrets").json() if each["origin"] == site.url}


def add(stage, name, site, value, **more):
    given = {"name": name, "site": site.url, "value": value}
    stage.gofer.api.post("/api/secrets", json=given | more).raise_for_status()


def exports(stage, thread):
    api = stage.gofer.api
    texts = [api.get(f"/api/threads/{thread.id}/export?form={each}").text for each in ("md", "jsonl")]
    return "".join([*texts, api.get("/api/memory/export").text])


def everything(stage, thread):
    prompts = [*stage.model.prompts, *stage.model.judging_prompts, *stage.model.background_prompts]
    return "".join([*prompts, json.dumps(thread.events), exports(stage, thread), stage.gofer.output])


def enter(stage, thread, *values, keep=False):
    question = thread.until("question")
    given = {"question": question["seq"], "values": values, "keep": keep}
    stage.gofer.api.post(f"/api/threads/{thread.id}/sign-in", json=given).raise_for_status()
    return question


@pytest.fixture(autouse=True)
def empty_vault(stage):
    stage.judge(stakes=says("none"), outcome=reads_marks)
    yield
    for kind in ("secrets", "payment-cards"):
        for each in stage.gofer.api.get(f"/api/{kind}").json():
            stage.gofer.api.delete(f"/api/{kind}/{each['name']}")


def test_a_common_secret_changes_neither_the_users_words_and_files_nor_another_sites_page(stage):
    bank = stage.site(form("Sign in", field("PIN", "type=password")), done="<p>You typed 2027</p>")
    other = stage.site("<p>Room 2027</p>")
    add(stage, "pin", bank, "2027")
    thread, words, sheet = stage.thread(), f"Book 2027 at {other.url} after {bank.url}", b"year\n2027\n"
    stage.gofer.api.post(f"/api/threads/{thread.id}/files?name=a.csv", content=sheet)
    signing_in = act(("goto", bank.url), ("fill", "PIN", "{{secret:pin}}"), ("click", "Sign in"))
    stage.script(signing_in, act(("goto", other.url)))
    thread.run(words)
    echo, elsewhere = (each["text"] for each in thread.all("tool_result"))
    assert "You typed {{secret:pin}}" in echo
    assert "Room 2027" in elsewhere
    assert words == thread.all("said")[0]["text"]
    assert words in stage.model.prompts[-1]
    assert stage.gofer.api.get(f"/api/threads/{thread.id}/files/a.csv").content == sheet


RULES = r"""type=password maxlength=12 pattern='(?=.*\d)(?=.*_)\w{10,}'"""
CHANGE = form("Change", field("New", RULES), field("Again", "type=password"), field("Old", "type=password"))
CHANGING = [
    *(("fill", name, "{{new-secret:shop}}") for name in ("New", "Again")),
    ("fill", "Old", "{{secret:shop}}"),
    ("click", "Change"),
]


def test_a_new_password_fits_the_field_and_replaces_the_old_one_only_if_the_site_takes_it(stage):
    def done(request):
        names.append(set(stored(stage, site)))
        html("<p role=alert>✘ Too weak.</p>" if len(names) == 1 else THANKS)(request)

    names, site = [], stage.site(CHANGE, done=done)
    add(stage, "shop", site, "the-0ld-one")
    stage.begin(site, *CHANGING).finish(approve=False)
    assert (set(stored(stage, site)), site.writes) == ({"shop", "shop.unsent"}, [])
    stage.begin(site, *CHANGING).finish()
    assert set(stored(stage, site)) == {"shop", "shop.refused"}
    thread = stage.begin(site, *CHANGING)
    assert thread.finish()["filed"]
    refused, taken = sent(site, 0), sent(site, 1)
    assert refused["old"] == taken["old"] == "the-0ld-one"
    assert refused["new"] != taken["new"] == taken["again"]
    assert re.fullmatch(r"\w{12}", taken["new"])
    assert "shop.previous" in names[0]
    shown = [stage.gofer.command("secret", "show", name).stdout.strip() for name in ("shop", "shop.previous")]
    assert shown == [taken["new"], "the-0ld-one"]
    assert not stage.gofer.api.post("/api/secrets/shop/show").is_success
    assert not re.search(f"{taken['new']}|{refused['new']}|the-0ld-one", everything(stage, thread))


@pytest.mark.parametrize(
    ("value", "answer", "names"),
    [
        ("{{secret:shop}}", THANKS, {"fresh", "shop.previous"}),
        ("ana@example.test", THANKS, {"fresh", "shop.previous"}),
        ("ana@example.test", "<p role=alert>✘ Too weak.</p>", {"fresh.refused", "shop"}),
        ("rui@example.test", THANKS, {"fresh", "shop"}),
    ],
)
def test_a_reset_under_a_new_name_sets_the_same_logins_password_aside(stage, value, answer, names):
    first = field("First", "type=password" * ("{{" in value))
    site = stage.site(form("Change", first, field("New", "type=password")), done=answer)
    add(stage, "shop", site, "the-0ld-one", user="ana@example.test")
    steps = [("fill", "First", value), ("fill", "New", "{{new-secret:fresh}}"), ("click", "Change")]
    stage.begin(site, *steps, words=f"Do it for {value}").finish()
    assert set(stored(stage, site)) == names
    assert ("fresh is newer" in stage.model.prompts[-1]) == (names == {"fresh", "shop"})


def test_a_new_password_is_final_in_any_field_and_takes_no_other_sites_name(stage):
    site, other = stage.site(form("Next", field("User"), field("Key")), done=THANKS), stage.site("")
    add(stage, "bank", other, "the-banks-0wn")
    steps = [("fill", "User", "ana"), ("fill", "Key", "{{new-secret:club}}"), ("click", "Next")]
    thread = stage.begin(site, ("fill", "Key", "{{new-secret:bank}}"), then=[act(*steps)])
    thread.finish()
    assert "choose a new name" in thread.all("tool_result")[0]["text"]
    assert [card["level"] for card in thread.cards] == ["final"]
    assert (len(sent(site)["key"]), stored(stage, site)["club"]["unsent"]) == (20, False)


def behind_basic(login):
    def page(request):
        if request.headers["Authorization"] == "Basic " + base64.b64encode(login.encode()).decode():
            return html(f"<p>Inside as {request.headers['Authorization']}</p><a href=/more>More</a>")(request)
        return request.answer("Who?", status=401, WWW_Authenticate='Basic realm="Office"')

    return page


def test_http_basic_uses_a_secret_of_its_own_origin(stage):
    site, other = stage.site(page := behind_basic("ana:s3cret:one"), more=page), stage.site("")
    add(stage, "office", site, "ana:s3cret:one")
    add(stage, "stale", site, "ana:0ut-of-date")
    add(stage, "other", other, "ana:an0ther-sites")
    thread = stage.begin(site, ("click", "More"))
    thread.finish()
    assert "Inside as Basic {{secret:office}}" in thread.all("tool_result")[0]["text"]
    assert thread.all("tool_result")[0]["ok"]
    assert "s3cret" not in everything(stage, thread)


def test_http_basic_asks_for_a_login_and_keeps_only_the_right_one(stage):
    site = stage.site(behind_basic("ana:r1ght-one"))
    thread = stage.begin(site)
    enter(stage, thread, "ana", "wr0ng-one", keep=True)
    assert "did not take" in enter(stage, thread, "ana", "r1ght-one", keep=True)["text"]
    thread.finish()
    assert "Inside" in thread.all("tool_result")[0]["text"]
    assert [each["user"] for each in stored(stage, site).values()] == ["ana"]
    assert "r1ght" not in everything(stage, thread)


def test_a_link_to_a_page_behind_http_basic_signs_in_but_a_form_is_not_sent_again(stage):
    office = behind_basic("ana:r1ght-one")
    site = stage.site(f"<a href=/office>Office</a>{form('Look', to='/office')}", office=office)
    thread = stage.begin(site, ("click", "Look"), then=[act(("goto", site.url), ("click", "Office"))])
    thread.until("question")
    thread.say("ana:r1ght-one")
    thread.finish()
    turned_back, inside = thread.all("tool_result")
    assert "a goto there signs in" in turned_back["text"]
    assert len(site.writes) == 1
    assert inside["ok"] and re.search(r"Inside as Basic \W+password", inside["text"])


def test_a_login_wall_points_the_model_to_the_card_until_a_login_is_stored(stage):
    site = stage.site(form("Log in", field("Email"), field("Password", "type=password")))
    thread = stage.begin(site, then=[call("ask", question="What is your booking code?")])
    assert thread.until("question")["sign_in"] is None
    assert all("no login is stored for this site" in prompt for prompt in stage.model.prompts)
    thread.say("Never mind")
    thread.finish()
    add(stage, "club", site, "the-clubs-0wn")
    stage.begin(site).finish()
    assert "Password" in stage.model.prompts[-1] and "no login is stored" not in stage.model.prompts[-1]


def test_the_sign_in_card_takes_a_login_and_a_code_in_one_round(stage):
    login = form("Log in", field("Email", "type=email"), field("Password", "type=password"), to="/login")
    sign_up = form("Register", field("Mail"), field("Choose", "type=password"), field("Repeat", "type=password"))
    boxes = form("Verify", *(f"<input name=d{at} maxlength=1 aria-label='Digit {at}'>" for at in range(6)))

    def check(request):
        html(boxes if sent(site)["password"] == "sunshine" else f"<p role=alert>No such login.</p>{login}")(request)

    site = stage.site(sign_up + login, login=check, done="<p>Welcome. You used sunshine and 482913.</p>")
    thread = stage.begin(site, then=[call("ask", question="Please sign in.", take_over=True)])
    first = enter(stage, thread, "ana@example.test", "wr0ng-one", keep=True)
    assert first["take_over"]
    assert [(each["label"], each["kind"]) for each in first["sign_in"]["fields"]] == [
        ("Email", "user"),
        ("Password", "password"),
    ]
    assert "No such login" in enter(stage, thread, "ana@example.test", "sunshine", keep=True)["text"]
    enter(stage, thread, "482913")
    thread.finish()
    assert "".join(sent(site).values()) == "482913"
    assert (len(stage.model.prompts), thread.cards) == (3, [])
    assert "Welcome" in stage.model.prompts[-1]
    assert [each["user"] for each in stored(stage, site).values()] == ["ana@example.test"]
    assert not re.search("sunshine|482913|wr0ng", everything(stage, thread))
    late = {"question": first["seq"], "values": ["a", "b"]}
    assert "no longer waits" in stage.gofer.api.post(f"/api/threads/{thread.id}/sign-in", json=late).text


def test_a_sign_in_over_two_pages_that_is_not_kept_and_a_question_about_something_else(stage):
    password = "<label>Password <input type=password id=p></label><button onclick=\"location='/in?'+p.value.length\">Go"
    site = stage.site(
        form("Next", field("Login", "autocomplete=username"), to="/second"), second=password, **{"in": ""}
    )
    asking = [call("ask", question="Which size?"), call("ask", question="What is your password?")]
    thread = stage.begin(site, then=asking)
    assert thread.until("question")["sign_in"] is None
    thread.say("Large")
    enter(stage, thread, "ana-the-user")
    enter(stage, thread, "s3cret one")
    thread.finish()
    assert (sent(site), "/in?10" in site.asked, stored(stage, site)) == ({"login": "ana-the-user"}, True, {})
    assert not re.search("s3cret|ana-the-user", everything(stage, thread))


def card_steps(**parts):
    return [("fill", label, f"{{{{card:visa-1111.{part}}}}}") for part, label in parts.items()]


def add_card(stage, code=CODE):
    card = {"number": NUMBER, "expiry": "8/61", "holder": "Ana Lind", "code": code}
    assert stage.gofer.api.post("/api/payment-cards", json=card).json()["label"] == "Visa •••• 1111"


def select(label, options):
    return (
        f"<label>{label} <select name={label.lower()}>{''.join(f'<option>{each}' for each in options)}</select></label>"
    )


def test_a_purchase_over_two_pages_takes_two_cards(stage):
    months = ["Monat", *(f"{letter}mond" for letter in "ABCDEFGHIJKL")]
    lists = select("Month", months), select("Year", range(2058, 2065))
    paying = form("Continue", field("Number"), *lists, field("CVC"), field("Holder"), field("Zip"), to="/review")
    site = stage.site(
        f"<p>Kettle €49.00</p>{paying}", review=f"<p>➜ Total €49.00 on {NUMBER}</p>{form('Place order')}", done=THANKS
    )
    add_card(stage)
    filling = card_steps(number="Number", month="Month", year="Year", code="CVC", holder="Holder")
    steps = [*filling, ("fill", "Zip", "1010"), ("click", "Continue"), ("click", "Place order")]
    refused = stage.begin(site, *steps, then=[act(("fill", "Number", "{{secret:card:visa-1111.number}}"))])
    refused.finish(approve=False)
    assert [each["ok"] for each in refused.all("step")] == [True, False, False]
    thread = stage.begin(site, *steps)
    assert thread.finish()["filed"]
    first, second = thread.cards
    assert (first["harm"], first["details"]) == ("spends", ["Kettle €49.00"])
    assert first["fields"] == {"Zip": "1010", "Card": "Visa •••• 1111"}
    assert first["action"].endswith('and click "Continue"')
    assert (second["control"], second["fields"]["Number"]) == ("Place order", "•••• 1111")
    expected = {"number": NUMBER, "month": "Hmond", "year": "2061", "cvc": CODE, "holder": "Ana Lind", "zip": "1010"}
    assert sent(site, 0) == expected
    assert not re.search(rf"{NUMBER}|(?<![\w.:]){CODE}\b", everything(stage, thread))


def test_a_card_goes_into_another_sites_frames_and_a_code_that_is_not_stored_is_asked_for(stage):
    def box(label, attributes=""):
        return f"<input aria-label='{label}' {attributes} oninput=\"fetch('/saw?' + this.value)\">"

    provider = stage.site("", number=box("Number"), expiry=box("Expiry", "placeholder=MM/YYYY"), code=box("CVC"))
    frames = "".join(f"<iframe src={provider.url}/{page}></iframe>" for page in ("number", "expiry", "code"))
    site = stage.site(f"<p>Total $12.00</p>{form('Pay now', field('Holder'), frames)}", done=THANKS)
    add_card(stage, code="")
    stage.script()
    stage.thread().run(f"I know {provider.url}")  # Else the fence keeps out a frame from this machine.
    steps = card_steps(holder="Holder", number="Number", expiry="Expiry", code="CVC")
    thread = stage.begin(site, *steps, ("click", "Pay now"))
    thread.decide(card := thread.card())
    assert card["card_use"]["sites"] == [each.url.removeprefix("http://") for each in (site, provider)]
    enter(stage, thread, CODE)
    assert thread.finish()["filed"]
    assert [each["control"] for each in thread.cards] == ["", "Pay now"]
    assert {f"/saw?{each}" for each in (NUMBER, "08/2061", CODE)} <= set(provider.asked)


def test_a_number_is_spread_over_boxes_and_trust_in_the_site_gives_away_no_card(stage):
    boxes = [f"<input name=n{at} maxlength=4 aria-label='Part {at}'>" for at in range(4)]
    site = stage.site(form("Pay", *boxes, field("Spare", "maxlength=4")), done=THANKS)
    add_card(stage)
    trusting = stage.begin(site, ("click", "Pay"))
    trusting.decide(trusting.card(), always=True)
    trusting.finish()
    thread = stage.begin(site, *card_steps(number="Part 0"), ("click", "Pay"))
    assert thread.finish()["filed"]
    assert thread.cards[0]["card_use"]["label"] == "Visa •••• 1111"
    assert sent(site) == {"n0": "4111", "n1": "1111", "n2": "1111", "n3": "1111"}
    assert not re.search(r"(?<![\w.:])4111", everything(stage, thread))


def test_a_card_that_the_site_may_have_still_goes_into_no_text_box(stage):
    site = stage.site(form("Pay", field("Number"), "<label>Review <textarea name=review></textarea></label>"))
    add_card(stage)
    ways = [act(("fill", "Review", f"{{{{{start}card:visa-1111.number}}}}")) for start in ("", "secret:")]
    thread = stage.begin(site, *card_steps(number="Number"), then=ways)
    thread.finish()
    assert [each["ok"] for each in thread.all("tool_result")] == [True, False, False]


def test_a_card_typed_in_the_chat_or_by_the_model_is_in_no_export(stage):
    site = stage.site(
        form("Pay", field("Card number"), field("CCV number"), field("Spare", "maxlength=3")), done=THANKS
    )
    steps = [("fill", "Card number", NUMBER), ("fill", "CCV number", CODE), ("fill", "Spare", "864"), ("click", "Pay")]
    thread = stage.begin(
        site,
        *steps,
        then=["I kept wicked."],
        words=f"My password is wicked. Card 4111 1111 1111 1111, code {CODE}. Pay",
    )
    assert thread.finish()["filed"]
    assert sent(site) == {"card": NUMBER, "ccv": CODE, "spare": "864"}
    assert CODE in stage.model.prompts[0]
    assert not re.search(rf'4111 ?1111|(?<![\w.:]){CODE}\b|"864"|wicked', exports(stage, thread))
