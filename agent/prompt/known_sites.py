"""What the model is told of sites that were visited before, so that one batch can cross their pages."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from gofer.browser_tools.commits.request import Outgoing
from gofer.browser_tools.host import Outline
from gofer.text import clip, words
from gofer.urls import host_of, hosts_in, origin_of, site_of

_LINE = 520
_SHORTEST_NAME = 4


def at_hand(origins: Collection[str], said: str, url: str | None) -> list[str]:
    """The site that is open, and those that the user's words name, by address or by the name in it."""
    hosts, spoken = hosts_in(said), set(re.findall(r"[\w-]+", said.lower()))

    def is_named(origin: str) -> bool:
        name = (site_of(origin) or "").partition(".")[0]
        by_name = len(name) >= _SHORTEST_NAME and name in spoken
        return by_name or host_of(origin) in hosts or site_of(origin) in hosts

    return [each for each in origins if each == origin_of(url or "") or is_named(each)]


def lines(pages: Sequence[Outline], said: str, showing: str, room: int) -> list[str]:
    """The pages nearest the user's words, within `room` characters. What the open page shows is left out."""
    topic = {word[:5] for word in words(said)}
    own = [{word[:5] for word in words(" ".join([each.title, each.way, *each.fields]))} for each in pages]
    having = Counter(word for each in own for word in each & topic)

    def worth(at: int) -> tuple[float, int]:
        page = pages[at]
        offered = {word[:5] for word in words(" ".join(page.controls))} & topic
        return sum(1 / having[word] for word in own[at] & topic) + 0.2 * len(offered) + 0.3 * bool(page.fields), at

    chosen: dict[int, str] = {}
    told: dict[str | None, set[str]] = {}
    for at in sorted(range(len(pages)), key=worth, reverse=True):
        page, origin = pages[at], origin_of(pages[at].url)
        head = 0 if origin in told else len(_head(origin))
        line, names = _line(page, told.get(origin, set()), showing, topic)
        if line and len(line) + head < room:
            chosen[at], room = line, room - len(line) - head - 2
            told.setdefault(origin, set()).update(names)
    return [
        text
        for origin in told
        for text in (_head(origin), *(chosen[at] for at in sorted(chosen) if origin_of(pages[at].url) == origin))
    ]


def _head(origin: str | None) -> str:
    return f"Pages of {origin} as seen before (the site's words; name these controls ahead in one act):"


def _line(page: Outline, told: Collection[str], showing: str, topic: Collection[str]) -> tuple[str, list[str]]:
    def is_shown(name: str) -> bool:
        label = re.escape(re.split(r" [\[(]", name)[0])
        return bool(re.search(rf'[\["]{label}[\]"]', showing))

    fields = page.fields if not all(map(is_shown, page.fields)) else ()
    new = [name for name in page.controls if page.in_dialog or not (name in told or is_shown(name))]
    if not fields and not (new and not all(map(is_shown, new))):
        return "", []
    way = f'click "{page.way}" → ' * bool(page.way)
    line = f"- {way}{'a dialog' if page.in_dialog else _address(page.url) or page.title}:"
    line += f" asks {clip('; '.join(fields), _LINE - 120)}." * bool(fields)
    # A form's own buttons stand last on its page.
    wanted = sorted(new[::-1] if fields else new, key=lambda name: not any(word[:5] in topic for word in words(name)))
    room, kept = _LINE - len(line), set[str]()
    for name in wanted:
        if (room := room - len(name) - 2) > 0:
            kept.add(name)
    names = [name for name in new if name in kept]
    return line + f" has {'; '.join(names)}" * bool(names), names * (not page.in_dialog)


def _address(url: str) -> str:
    """None with a token in it: opening that again might act."""
    address = urlsplit(url)._replace(scheme="", netloc="").geturl()
    return address if len(address) <= 100 and not Outgoing("GET", url).is_write else ""
