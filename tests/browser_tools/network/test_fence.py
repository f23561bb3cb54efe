"""The rule alone: nothing here opens a connection."""

import ipaddress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.browser_tools.network.fence import Fence, hosts_in
from gofer.errors import GoferError
from gofer.urls import Endpoint, endpoint_of

PUBLIC = "93.184.215.14"


def fence_with(dns=None, named="", **options):
    async def resolver(host):
        return [ipaddress.ip_address(text) for text in ({"localhost": ["127.0.0.1"]} | (dns or {})).get(host, [])]

    fence = Fence(resolver=resolver, **options)
    fence.named = hosts_in(named)
    return fence


@pytest.mark.parametrize(
    "url",
    [
        "file:///etc/passwd", " FILE:///etc/passwd", "chrome://settings", "about:version", "devtools://devtools/",
        "view-source:https://shop.example/", "javascript:alert(1)", "data:text/html,hi", "blob:https://shop.example/1",
        "ftp://shop.example/", "chrome-extension://abc/page.html", "", "http://", "http://shop.example:99999/",
    ],
)  # fmt: skip
async def test_only_web_addresses_are_opened(url):
    assert "only http:// and https://" in await fence_with().refusal(url)


@pytest.mark.parametrize(
    "host",
    [
        "169.254.169.254", "0xa9fea9fe", "2852039166", "0251.0376.0251.0376", "[::ffff:169.254.169.254]", "[fe80::1]",
        "[64:ff9b::a9fe:a9fe]", "[2002:a9fe:a9fe::1]", "[fd00:ec2::254]", "100.100.100.200", "224.0.0.251",
        "255.255.255.255", "metadata.example",
    ],
)  # fmt: skip
async def test_link_local_addresses_stay_shut_even_when_named_and_allowed(host):
    fence = fence_with({"metadata.example": ["169.254.169.254"]}, named=f"http://{host}/", allowed=[host])
    assert "never opens" in await fence.refusal(f"http://{host}/")


@pytest.mark.parametrize(
    "host",
    [
        "localhost", "LocalHost.", "127.1", "0x7f.1", "2130706433", "0177.0.0.1", "0", "0.0.0.0", "[::1]", "10.0.0.1",
        "[::ffff:7f00:1]", "[0:0:0:0:0:ffff:10.0.0.1]", "172.16.0.1", "192.168.1.1.", "100.64.0.1", "[fc00::1]",
        "[fec0::1]", "[64:ff9b::a00:1]", "%31%32%37.0.0.1", "①②⑦。0。0。1", "shop.example@10.0.0.1", "1\t0.0.0.1",
        "10.0.0.1\\@shop.example", "10.0.0.1#@shop.example", "inside.example",
    ],
)  # fmt: skip
async def test_a_private_host_is_refused_however_it_is_spelled(host):
    fence = fence_with({"inside.example": ["192.168.1.1"], "shop.example": [PUBLIC]}, named="shop.example")
    assert "GOFER_ALLOW_HOSTS" in await fence.refusal(f"http://{host}/")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.ip_addresses(v=4), st.lists(st.sampled_from(["{:d}", "0x{:x}", "0{:o}"]), min_size=1, max_size=4))
def test_every_spelling_of_an_address_is_the_same_place(address, forms):
    first = len(forms) - 1
    numbers = [*address.packed[:first], int.from_bytes(address.packed[first:])]
    host = ".".join(form.format(number) for form, number in zip(forms, numbers, strict=True))
    assert endpoint_of(f"http://{host}/") == endpoint_of(f"http://[::ffff:{address}]/") == Endpoint(str(address), 80)


async def test_public_hosts_need_no_naming():
    fence = fence_with({"shop.example": [PUBLIC]})
    for url in ("https://shop.example/a?b=http://10.0.0.1", f"http://{PUBLIC}:8080", "http://[2606:4700::1]/"):
        assert await fence.refusal(url) is None


async def test_a_host_typed_with_a_port_names_that_port_only():
    fence = fence_with(named="Look at localhost:3000, then 10.0.0.5.")
    assert await fence.refusal("http://localhost:3000/admin") is None
    assert await fence.refusal("https://10.0.0.5:8443/") is None
    assert "typing localhost:3001" in await fence.refusal("http://localhost:3001/")
    assert await fence.refusal("http://localhost/")


async def test_the_remedy_that_a_refusal_gives_works():
    for url in ("http://10.0.0.5/", "https://[fc00::1]:8443/", "http://nas/"):
        refusal = await fence_with({"nas": ["10.0.0.9"]}).refusal(url)
        typed = refusal.partition("typing ")[2].partition(" ")[0]
        assert await fence_with({"nas": ["10.0.0.9"]}, named=f"yes, {typed} is fine").refusal(url) is None


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "127.8.8.8", "[::1]", "0.0.0.0", "alias.example"])
async def test_gofers_own_port_is_never_opened(host):
    fence = fence_with({"alias.example": ["127.0.0.1"]}, named=f"{host}:8765", allowed=[host], own_ports=[8765])
    assert "its own port" in await fence.refusal(f"http://{host}:8765/")
    assert await fence.refusal(f"http://{host}:8766/") is None


async def test_the_same_port_on_another_machine_is_not_gofers():
    assert await fence_with(named="10.255.255.7:8765", own_ports=[8765]).refusal("http://10.255.255.7:8765/") is None


async def test_a_named_public_host_cannot_turn_private(monkeypatch):
    monkeypatch.setattr("gofer.browser_tools.network.fence._REMEMBER_DNS_S", -1)
    dns = {"shop.example": [PUBLIC, "192.168.1.1"]}
    fence = fence_with(dns, named="shop.example")
    assert await fence.addresses(Endpoint("shop.example", 80)) == [ipaddress.ip_address(PUBLIC)]
    dns["shop.example"] = ["192.168.1.1"]
    assert "was a public host" in await fence.refusal("http://shop.example/")


async def test_a_strangers_name_for_a_named_address_is_refused():
    fence = fence_with({"stranger.example": ["10.0.0.5"]}, named="10.0.0.5")
    assert await fence.refusal("http://stranger.example/")


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("go to http://127.0.0.1:8080/a?b=c; click Next", {"127.0.0.1:8080"}),
        ("Try NAS.local. Or (192.168.1.5:5000), or <https://wiki/>!", {"nas.local", "192.168.1.5:5000", "wiki"}),
        ("localhost:3000/admin, 'printer:631' and localhost?", {"localhost:3000", "printer:631", "localhost"}),
        ("http://ana:p4ss@10.0.0.2:81/ and [::1]:9000", {"10.0.0.2:81", "[::1]:9000"}),
        ("http://10.0.0.1:81,http://10.0.0.2/x;10.0.0.3", {"10.0.0.1:81", "10.0.0.2", "10.0.0.3"}),
        ("[the wiki](http://wiki.lan:8080/start) and `nas.lan`: both", {"wiki.lan:8080", "nas.lan"}),
        (
            "localhost:3000에서 찾아줘, 打开192.168.0.7。http://nas.lan에서",
            {"localhost:3000", "192.168.0.7", "nas.lan"},
        ),
        ("bücher.example and https://例え.テスト/", {"xn--bcher-kva.example", "xn--r8jz45g.xn--zckzah"}),
        ("address:10.0.0.4 or url=nas.lan:80", {"10.0.0.4", "nas.lan:80"}),
        ("https://shop.example/go?to=http://10.0.0.1/", {"shop.example"}),
        ("Write to ana.moreau@corp.lan at 10:30, e.g. about 127.1 or version 1.2.3", set()),
        ("localhost:123456", set()),
    ],
)
def test_hosts_are_found_as_people_type_them(text, hosts):
    assert hosts_in(text) == hosts


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["http://", "[", "]", ":", ".", "@", "/", "%", "0x", "9", "a", "é", "字", " ", "-"])))
def test_no_text_breaks_the_reading_of_hosts(pieces):
    for host in hosts_in("".join(pieces)):
        assert host and not host.startswith(":")
    place = endpoint_of("http://" + "".join(pieces))
    assert place is None or place.host


@pytest.mark.parametrize("entry", ["*", "10.0.0.0/8", "nas.local:http"])
def test_an_allowed_host_that_is_no_host_is_refused_with_an_example(entry):
    with pytest.raises(GoferError, match="which is no host; write"):
        Fence([entry])
