import re
import stat

import httpx2
import pytest
from websockets import InvalidStatus
from websockets.sync.client import connect


@pytest.fixture
def phone(gofer):
    with httpx2.Client(base_url=gofer.url, trust_env=False, timeout=60) as client:
        yield client


def open_socket(gofer, **headers):
    return connect(f"ws://127.0.0.1:{gofer.port}/ws/t", additional_headers=headers, proxy=None)


def cookie_of(phone):
    return "; ".join(f"{name}={value}" for name, value in phone.cookies.items())


def test_every_route_is_locked_even_on_loopback(gofer, phone):
    routes = gofer.api.get("/api/openapi.json").json()["paths"]
    assert len(routes) > 10
    for path in routes.keys() - {"/healthz", "/api/pair", "/pair/{token}"}:
        for method in routes[path]:
            for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer"}):
                assert phone.request(method, re.sub(r"\{.*?\}", "1", path), headers=headers).status_code == 401, path
    with pytest.raises(InvalidStatus):
        open_socket(gofer)
    assert phone.get("/healthz").json()["warming"] is False


def test_the_printed_link_signs_one_phone_in_once(gofer, phone):
    link = gofer.command("pair").stdout.splitlines()[0]
    paired = phone.get(link)
    assert (paired.status_code, paired.headers["location"]) == (303, "/")
    assert "HttpOnly" in paired.headers["set-cookie"]
    assert phone.get("/api/threads").status_code == 200
    assert phone.get(link).status_code == 303
    assert httpx2.get(link, trust_env=False).status_code == 403


def test_a_preview_of_a_link_neither_spends_it_nor_becomes_a_device(gofer, phone):
    link, before = gofer.pair_link(), gofer.api.get("/api/devices").json()
    with httpx2.Client(trust_env=False, follow_redirects=True) as preview:
        assert [preview.get(link).status_code for _ in range(2)] == [200, 200]
        assert gofer.api.get("/api/devices").json() == before
        phone.get(link)
        assert len(phone.get("/api/devices").json()) == len(before) + 1
        assert preview.get(f"{gofer.url}/api/me").status_code == 401


def test_a_phone_can_be_named_and_its_invitations_end_when_it_is_revoked(gofer, phone):
    phone.get(gofer.pair_link())
    device = next(each["id"] for each in phone.get("/api/devices").json() if each["current"])
    phone.patch(f"/api/devices/{device}", json={"name": "Kitchen"})
    assert "Kitchen" in [each["name"] for each in gofer.api.get("/api/devices").json()]
    opened, unopened = (phone.post("/api/invitations").json() for _ in range(2))
    with httpx2.Client(base_url=gofer.url, trust_env=False) as other:
        other.get(opened["link"])
        gofer.api.delete(f"/api/devices/{device}")
        assert other.get("/api/me").status_code == 401
        assert other.post("/api/pair", json={"code": unopened["code"]}).status_code == 400


def test_the_cookie_is_good_from_gofers_own_page_only(gofer, phone):
    phone.get(gofer.pair_link())
    with open_socket(gofer, Cookie=cookie_of(phone), Origin=gofer.url):
        pass
    for origin in ("http://evil.example", f"http://127.0.0.1:{gofer.port + 1}", "null"):
        with pytest.raises(InvalidStatus):
            open_socket(gofer, Cookie=cookie_of(phone), Origin=origin)
        assert phone.post("/api/threads/t/frames", json={"type": "stop"}, headers={"Origin": origin}).status_code == 403


def test_the_code_works_as_people_type_it_and_tries_are_limited(gofer, phone):
    def invite():
        return re.search(r"type the code (\S+)", gofer.command("pair").stdout)[1]

    assert phone.post("/api/pair", json={"code": f" {invite().lower().replace('-', ' ')} "}).status_code == 204
    assert phone.get("/api/me").status_code == 200

    phone.cookies.clear()
    code = invite()
    guesses = [
        phone.post("/api/pair", json={"code": "AAAA"}, headers={"X-Forwarded-For": f"10.0.0.{n}"}) for n in range(7)
    ]
    assert guesses[-1].status_code == phone.post("/api/pair", json={"code": code}).status_code == 429
    assert phone.get(gofer.pair_link()).status_code == 303


def test_data_files_are_the_owners_alone(gofer):
    gofer.thread().run("remember that tea is at four")
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in [gofer.home, *gofer.home.rglob("*")]}
    assert "gofer.db" in modes
    assert not {name for name, mode in modes.items() if mode & 0o077}
