import html
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.agent.secrets.codes import mask_of_doubts, without_passwords
from gofer.agent.secrets.detect import typed_card_details, typed_passwords
from gofer.agent.secrets.mask import Hidden, Masker, is_common, masker
from gofer.agent.secrets.search import Search

SHOP, NEWS = "https://www.shop.example", "https://news.example"


@pytest.mark.parametrize(
    ("said", "found"),
    [
        ("(ana@example.test, password ana-mail-pw). Then go", ["ana-mail-pw"]),
        ("my password is hunter2, the PW: 'two words'", ["hunter2", "two words"]),
        ("fill Password with swordfish; click Login", ["swordfish"]),
        ("my password is swordfish", ["swordfish"]),
        ("user ana, password swordfish", ["swordfish"]),
        ("password: swordfish user: ana", ["swordfish"]),
        ("Password: swordfish please be quick", ["swordfish"]),
        ("password: purple monkey dishwasher", ["purple monkey dishwasher"]),
        ("The password is flying purple monkey and then pay the bill", ["flying purple monkey"]),
        ("password:\ncorrect horse battery staple\nThanks", ["correct horse battery staple"]),
        ("the password for the bank is Xy7!q", ["Xy7!q"]),
        ("my password at https://shop.example/login is Xy7!q", ["Xy7!q"]),
        ("change my password to N3w-one", ["N3w-one"]),
        ("password: amazing", ["amazing"]),
        ("user ana, password butterfly", ["butterfly"]),
        ("fill Password with secure; click Login", ["secure"]),
        ("password=s3cret&x", ["s3cret&x"]),
        ("Mein Passwort lautet Sommer2024.", ["Sommer2024"]),
        ("mot de passe : tournesol", ["tournesol"]),
        ("пароль: подсолнух", ["подсолнух"]),
        ("비밀번호는 abc12345입니다", ["abc12345"]),
        ("我的密码是abc12345，请登录", ["abc12345"]),
        ("密码abc12345", ["abc12345"]),
        ("パスワードはhunter2です", ["hunter2"]),
    ],
)
def test_passwords_are_found_as_people_type_them(said, found):
    assert typed_passwords(said) == found


@pytest.mark.parametrize(
    "said",
    [
        "The password is attached.",
        "Find the password e-mail from Delta",
        "Reset my password ASAP",
        "please reset my password today",
        "the password is wrong.",
        "My password is too short",
        "My password is no longer valid, get a new one",
        "the password is getting old",
        "About my password: can you reset it?",
        "Password: see the attached file",
        "Change my password at https://shop.example/account",
        "Reset my password at http://127.0.0.1:8000",
        "Reset my password at localhost:8000",
        "Reset my password: https://shop.example/reset",
        "forgot my password shop.example.com",
        "Reset the password for ana@example.test",
        "Reset the password for GitHub at 10:30",
        "Send the password to ana@example.test",
        "Update my password with care",
        "I changed my password 2024-03-01",
        "fill Password with {{secret:bank}}",
        "fill New password with {{new-secret:bank}}",
        "Mein Passwort ist abgelaufen",
        "Mein Passwort ist nicht mehr gültig.",
        "Ich habe mein Passwort vergessen. Bitte zurücksetzen",
        "Mon mot de passe est expiré",
        "J'ai oublié mon mot de passe Gmail",
        "Mi contraseña es incorrecta",
        "Olvidé mi contraseña, ¿puedes cambiarla?",
        "Я забыл пароль, помоги",
        "Мой пароль не работает",
        "我忘记密码了，请帮我预订明天去上海的机票",
        "密码是什么？",
        "パスワードを忘れました。再設定してください",
        "パスワードはGmailに届いています",
        "비밀번호는 어떻게 바꾸나요?",
        "密码" * 50_000,
    ],
    ids=lambda said: said[:40],
)
def test_a_sentence_about_a_password_has_none(said):
    assert typed_passwords(said) == []


def test_a_label_inside_a_value_counts_but_not_without_end():
    assert typed_passwords("password:ab12;password:cd34") == ["ab12;password:cd34", "cd34"]
    assert len(set(typed_passwords("пароль:" * 1000))) <= 3


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("My password is wicked. Wicked, no?", "My password is [password]. Wicked, no?"),
        ("My password is wrong, so the wrong page came", "My password is [password], so the wrong page came"),
        ("the password is let me in please", "the password is [password]"),
        ("Change my password to sunshine and sign in", "Change my password to [password] and sign in"),
        ("パスワードはsakuraです", "パスワードは[password]です"),
        ("Reset my password at https://shop.example", None),
        ("Reset my password: https://shop.example/reset", None),
        ("My password is what again?", None),
        ("fill Password with {{secret:bank}}", None),
    ],
)
def test_no_word_gets_a_possible_password_into_memory(said, kept):
    assert without_passwords(said) == without_passwords(without_passwords(said)) == (kept or said)


@pytest.mark.parametrize(
    ("said", "found"),
    [
        ("Card 4111 1111 1111 1111, expires 08/2031, code 737. Thanks", ["4111 1111 1111 1111", "737"]),
        ("4111111111111111 08/31 737", ["4111111111111111", "737"]),
        ("the CVV of my Visa is 9871", ["9871"]),
        ("Prüfnummer: 123", ["123"]),
        ("Pay by card, postal code 1010", []),
        ("The phone's IMEI is 490154203237518", []),
        ("The door code is 4417", []),
    ],
)
def test_card_details_are_found_as_people_type_them(said, found):
    assert typed_card_details(said) == found


@pytest.mark.parametrize(
    ("value", "text", "on_its_site", "elsewhere"),
    [
        ("sunshine", "Enjoy the sunshine.", "Enjoy the #.", None),
        ("sunshine", "Sunshine Coast", None, None),
        ("sunshine", "Your password is now sunshine", "Your password is now #", "Your password is now #"),
        ("sunshine", "c3Vuc2hpbmU", "#", "#"),
        ("admin", "/admin/login?pw=admin admin@shop.example", *["/admin/login?pw=# admin@shop.example"] * 2),
        ("2027", "You typed 2027", "You typed #", None),
        ("2027", "March 2027, 2027-03-01, 1.3.2027, $2027, 120271", None, None),
        ("March 2027", "Leave in March 2027", "Leave in #", None),
        ("482913", "DE89370400482913013000", None, None),
        ("123", "123 Main St, CVV: 123", "123 Main St, CVV: #", "123 Main St, CVV: #"),
        ("Xy7!q", "is Xy7!q it", "is # it", "is # it"),
        ("hunter2", "xxHUNTER2xx", "xx#xx", "xx#xx"),
        ("hunter2", "{{secret:hunter2}}", "{{secret:#}}", "{{secret:#}}"),
        ("4111111111111111", "4111 1111 1111 1111 or 4111-1111-1111-1111", "# or #", "# or #"),
    ],
)
def test_a_common_secret_is_masked_only_where_it_could_be_an_echo(value, text, on_its_site, elsewhere):
    mask = Masker([Hidden(value, "#", SHOP)]).mask
    assert mask(text, urls=["https://pay.shop.example/done"]) == (on_its_site or text)
    assert mask(text, urls=[NEWS]) == mask(text) == (elsewhere or text)


def test_a_common_password_from_the_chat_is_masked_in_its_own_thread_only():
    mask = Masker([Hidden("swordfish", "#", thread="one")]).mask
    assert [mask("grilled swordfish", thread=each) for each in ("one", "two")] == ["grilled #", "grilled swordfish"]


def test_a_password_of_several_sites_is_named_after_the_site_at_hand():
    mask = Masker([Hidden("s3cret-value", "news", NEWS), Hidden("s3cret-value", "shop", SHOP)]).mask
    assert [mask("s3cret-value", urls=[url]) for url in (SHOP, NEWS)] == ["shop", "news"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.characters(min_codepoint=33, max_codepoint=400, categories=["L", "N", "P", "S"]), min_size=6))
def test_no_spelling_of_a_value_survives_masking_and_masking_twice_changes_nothing(value):
    mask = masker({value: "[password]"})
    for spelling in (value, quote(value, safe=""), quote_plus(value), html.escape(value)):
        assert mask(f"→{spelling}←") == mask(mask(f"→{spelling}←")) == "→[password]←"
    assert is_common(value) or Masker([Hidden(value, "#")]).mask(f"→{value}←") == "→#←"


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.randoms(use_true_random=False).map(lambda each: each.random()), st.text("abc", max_size=80))
def test_among_many_strings_the_search_finds_just_what_a_plain_one_does(share, text):
    strings = {format(int(share * 1000) + n * 7, "b").translate({48: "a", 49: "b"}) for n in range(150)} | {"c"}
    plain = {(at, at + len(each), each) for each in strings for at in range(len(text)) if text.startswith(each, at)}
    assert set(Search(strings).spans(text)) == plain


@pytest.mark.parametrize("word", ["wicked", "wrong", "lovely", "sunshine", "gewonnen", "let me in"])
def test_what_leaves_a_thread_has_no_possible_password_whichever_word_it_is(word):
    mask = mask_of_doubts(["Hello", f"My password is {word} so hurry. Pay the bill"])
    assert mask(f"I typed {word}, and paid the bill.") == "I typed [password], and paid the bill."
