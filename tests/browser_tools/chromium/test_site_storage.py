"""Logins that sites keep in IndexedDB and in their frames."""

import json

import pytest

from gofer.browser_tools.chromium import site_storage
from gofer.browser_tools.network.fence import Fence
from tests.support.browsers import KeptLogins, cdp_endpoint, open_browser, playwright_server
from tests.support.sites import until

pytestmark = pytest.mark.slow

HELPERS = """<script>
const answer = request => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result); request.onerror = () => reject(request.error) })
async function store(name) {
    const opening = indexedDB.open(name, 3)
    opening.onupgradeneeded = () => {
        opening.result.createObjectStore('plain')
        opening.result.createObjectStore('rows', {keyPath: 'id', autoIncrement: true})
            .createIndex('by', ['a', 'b'], {unique: true})
    }
    const database = await answer(opening), transaction = database.transaction(['plain', 'rows'], 'readwrite')
    database.close()
    return {plain: transaction.objectStore('plain'), rows: transaction.objectStore('rows')}
}
const put = async (name, value, key = 'me') => answer((await store(name)).plain.put(value, key))
const get = async (name, key = 'me') => answer((await store(name)).plain.get(key))
</script>"""

EVERY_KIND = """async () => {
    const key = extractable => crypto.subtle.importKey('raw', new Uint8Array(16), 'AES-GCM', extractable, ['encrypt'])
    const loop = {}; loop.self = loop
    await put('auth', {text: 'é\\\\ud800"', list: ['Date', null, undefined], when: new Date(7),
        big: 2n ** 70n, odd: [NaN, -1 / 0],
        bytes: new Uint16Array([1, 2, 65535]).subarray(1), map: new Map([[1, new Set(['a'])]]), pattern: /a+/gi,
        file: new File(['ticket'], 't.txt', {type: 'text/plain'}), key: await key(true)}, [new Date(5), 'k'])
    await put('auth', await key(false), 'sealed'); await put('auth', loop, 'loop')
    await answer((await store('auth')).rows.add({a: 1, b: 'x'}))
}"""
READ_EVERY_KIND = """async () => {
    const v = await get('auth', [new Date(5), 'k']), {rows} = await store('auth')
    const row = await answer(rows.index('by').get([1, 'x'])), next = await answer(rows.add({}))
    return [escape(v.text), v.list.map(String), +v.when, String(v.big), String(v.odd), [...v.bytes], [...v.map.get(1)],
        String(v.pattern), v.file.name, v.file.type, await v.file.text(), v.key.usages, row.id, next]
}"""


def hosts():
    return Fence(["127.0.0.1", "localhost"])


@pytest.fixture(scope="module")
def logins():
    return KeptLogins()


@pytest.fixture(scope="module")
async def shared(logins):
    async with open_browser(hosts(), logins) as opened:
        yield opened


@pytest.fixture
async def session(shared, request):
    session = shared.session("one")
    await session.use_profile(request.node.name[-60:])
    yield session
    await shared.release("one")


async def visit(session, site):
    """The page, and in it a frame of another site."""
    site.pages |= {"/": f"{HELPERS}<iframe src=http://localhost:{site.port}/frame></iframe>", "/frame": HELPERS}
    page = await session.page()
    await page.goto(site.url)
    return page.frames


async def sign_in(frames):
    for frame, name in zip(frames, ("ana", "ben"), strict=True):
        await frame.evaluate("name => put('auth', localStorage.who = name)", name)


async def who(frames):
    return [await frame.evaluate("async () => [localStorage.who, await get('auth')]") for frame in frames]


async def test_pages_and_frames_come_back_with_all_that_they_stored(shared, session, site):
    frames = await visit(session, site)
    await sign_in(frames)
    await frames[0].evaluate(EVERY_KIND)
    await shared.close_idle(0)
    await shared.close_idle(0)
    assert not shared.status()["running"]
    asked = len(site.asked)
    session.reopen_at(None)
    await session.page()
    assert len(site.asked) == asked
    frames = await visit(session, site)
    assert await who(frames) == [["ana", "ana"], ["ben", "ben"]]
    assert await frames[0].evaluate(READ_EVERY_KIND) == [
        *("%E9%5Cud800%22", ["Date", "null", "undefined"], 7, str(2**70), "NaN,-Infinity", [2, 65535], ["a"]),
        *("/a+/gi", "t.txt", "text/plain", "ticket", ["encrypt"], 1, 2),
    ]


async def test_they_save_themselves_also_once_left_and_go_when_the_site_deletes_them(session, site, logins):
    def saved():
        return "".join(text for name, text in logins.items() if name.startswith(f"{session.profile}/"))

    await sign_in(await visit(session, site))
    await (await session.page()).goto("about:blank")
    await until(lambda: '"ana"' in saved() and '"ben"' in saved())
    _, frame = await visit(session, site)
    await frame.evaluate("answer(indexedDB.deleteDatabase('auth'))")
    await session.save_logins()
    await until(lambda: '"ben"' not in saved())
    assert '"ana"' in saved()


async def test_a_large_cache_is_left_out_and_a_round_writes_no_database(shared, session, site, logins, monkeypatch):
    monkeypatch.setattr(site_storage, "SITE_BYTES", 100_000)
    page, _ = await visit(session, site)
    await page.evaluate("Promise.all([put('a cache', 'x'.repeat(200_000)), put('auth', 'ana')])")
    profile = session.current_tab.profile
    await profile.save_all(is_last=True)
    assert list(json.loads(logins[profile.name])["origins"][0]["databases"]) == ["auth"]
    written = []

    async def save(name, _):
        written.append(name)

    monkeypatch.setattr(logins, "save", save)
    await page.evaluate("document.cookie = 'seen=1'")
    await profile.save_all(is_last=True)
    assert written == [profile.name]


@pytest.mark.parametrize("remote_browser", [cdp_endpoint, playwright_server])
async def test_they_move_to_another_browser_and_back(site, remote_browser):
    logins = KeptLogins()
    async with open_browser(hosts(), logins) as browser:
        await sign_in(await visit(browser.session("one"), site))
    with remote_browser() as remote:
        async with open_browser(hosts(), logins, url=remote.url) as browser:
            frames = await visit(browser.session("one"), site)
            assert await who(frames) == [["ana", "ana"], ["ben", "ben"]]
            await frames[1].evaluate("put('auth', localStorage.who = 'cem')")
    async with open_browser(hosts(), logins) as browser:
        assert await who(await visit(browser.session("one"), site)) == [["ana", "ana"], ["cem", "cem"]]


async def test_past_the_limits_the_oldest_places_and_large_databases_go_first(monkeypatch):
    monkeypatch.setattr(site_storage, "PROFILE_BYTES", 1_500_000)
    item = [{"name": "a", "value": "b"}]
    databases = {"auth": ["1", 100], "cache": ["2", 1_000_000]}
    sites = [{"origin": f"https://{name}.test", "localStorage": [], "databases": dict(databases)} for name in "ab"]
    adverts = [{"origin": f"https://{n}.test", "within": "https://a.test", "localStorage": item} for n in range(100)]
    storage = site_storage.SiteStorage("default", KeptLogins(), sites + adverts)
    await storage.prune()
    assert storage.as_saved() == [sites[0] | {"databases": {"auth": ["1", 100]}}, sites[1], *adverts[-20:]]
