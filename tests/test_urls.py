import pytest

from gofer.urls import front_address, host_of, origin_of, site_of


@pytest.mark.parametrize(
    ("url", "origin", "host", "site"),
    [
        ("https://www.Airline.co.uk/a?b", "https://www.airline.co.uk", "airline.co.uk", "airline.co.uk"),
        ("https://api.tracker.co.uk:443", "https://api.tracker.co.uk", "api.tracker.co.uk", "tracker.co.uk"),
        ("http://ana.github.io:81/", "http://ana.github.io:81", "ana.github.io:81", "ana.github.io"),
        ("https://straße.example/", "https://xn--strae-oqa.example", "xn--strae-oqa.example", "xn--strae-oqa.example"),
        ("https://bank.example@shop.example/", "https://shop.example", "shop.example", "shop.example"),
        ("https://shop.example\\@bank.example/", "https://shop.example", "shop.example", "shop.example"),
        ("http://127.0.0.1:8080/x", "http://127.0.0.1:8080", "127.0.0.1:8080", "127.0.0.1:8080"),
        ("ws://localhost:9/", "ws://localhost:9", "localhost:9", "localhost:9"),
        ("http://[::1]/", "http://[::1]", "[::1]", "[::1]"),
        ("about:blank", None, None, None),
        ("", None, None, None),
    ],
)
def test_an_address_has_one_origin_host_and_site(url, origin, host, site):
    assert (origin_of(url), host_of(url), site_of(url)) == (origin, host, site)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Pay the bill at https://Water.example.com/.", "https://water.example.com"),
        ("(see http://127.0.0.1:8000), then", "http://127.0.0.1:8000"),
        ("is it on Amazon.co.uk?", "amazon.co.uk"),
        ("www.allegro.pl", "www.allegro.pl"),
        ("send report.pdf and photos.zip to ana@shop.com, then open shop.com", "shop.com"),
        ("That is done.It works", None),
        ("https://shop.com/unsubscribe then https://shop.com", None),
        ("https://shop.com?stop=1", None),
        ("shop.com/basket", None),
        ("https://ana:secret@shop.com", None),
        ("https://shop.com/?to=https://shop.com", None),
        ("it cost 10.50 at 10:30", None),
    ],
)
def test_the_front_address_of_a_message(text, address):
    assert front_address(text) == address
