"""What the model is told of sites that were visited before, so that one batch can cross their pages."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from urllib.parse import unquote, urlsplit

from gofer.browser_tools.commits.request import Outgoing
from gofer.browser_tools.host import Outline
from gofer.text import clip, fold, words
from gofer.urls import host_of, hosts_in, origin_of, site_of

_FIELD_CHARS, _CONTROL_CHARS = 400, 160
_SHORTEST_NAME, _STEM = 4, 5


def at_hand(origins: Collection[str], said: str, url: str | None) -> list[str]:
    """The site that is open, and those that the user's words name, by address or by the name in it."""
    hosts, spoken = hosts_in(said), set(re.findall(r"[\w-]+", said.lower()))

    def is_named(origin: str) -> bool:
        name = (site_of(origin) or "").partition(".")[0]
        by_name = len(name) >= _SHORTEST_NAME and name in spoken
        return by_name or host_of(origin) in hosts or site_of(origin) in hosts

    return [each for each in origins if each == origin_of(url or "") or is_named(each)]


def lines(pages: Sequence[Outline], said: str, showing: str, room: int) -> list[str]:
    """The pages that the user's words need, within `room` characters. What the open page shows is left out."""
    topic = _stems(re.sub(r"\S+://\S+|\{\{.*?\}\}", "", said))
    pages = [each for each in pages if _is_wanted(each, topic, showing)]
    worth = _worth(pages, topic, showing)
    chosen: dict[int, str] = {}
    told: dict[str | None, set[str]] = {}
    for at in sorted(range(len(pages)), key=lambda at: (worth[at], at), reverse=True):
        page, origin = pages[at], origin_of(pages[at].url)
        head = 0 if origin in told else len(_head(origin))
        line, names = _line(page, told.get(origin, set()), showing, topic)
        if worth[at] and line and len(line) + head < room:
            chosen[at], room = line, room - len(line) - head - 2
            told.setdefault(origin, set()).update(names)
    return [
        text
        for origin in told
        for text in (_head(origin), *(chosen[at] for at in sorted(chosen) if origin_of(pages[at].url) == origin))
    ]


def _is_wanted(page: Outline, topic: set[str], showing: str) -> bool:
    """A model that is told of the sign-in tries it, also when it is signed in."""
    is_known = page.at_address or _address(page.start)
    passwords = _stems(" ".join(page.passwords))
    return bool(is_known and (not passwords or not showing or passwords & topic or _begins_here(page, showing)))


def _worth(pages: Sequence[Outline], topic: set[str], showing: str) -> list[float]:
    """By the rare words shared with the user's, then by leading to or from such a page, then by being close."""
    own = [topic & _stems(_about(each)) for each in pages]
    offered = [topic & _stems(" ".join(each.controls)) - found for each, found in zip(pages, own, strict=True)]
    having = Counter(word for each in [*own, *offered] for word in each)

    def weight(found: set[str]) -> float:
        return sum(len(word) / _STEM / having[word] for word in found if having[word] <= max(3, len(pages) * 2 / 3))

    fit = [weight(a) + weight(b) / 3 for a, b in zip(own, offered, strict=True)]
    has_fit = any(fit)
    for _ in range(2):
        onward = [max((fit[at] for at, each in enumerate(pages) if _leads(each, page)), default=0) for page in pages]
        fit = [max(a, b / 2 * bool(page.fields)) for a, b, page in zip(fit, onward, pages, strict=True)]
    return [
        (own_fit + 0.2 * _begins_here(page, showing) + 0.01 * (not has_fit)) * (2 if page.fields else 1)
        for own_fit, page in zip(fit, pages, strict=True)
    ]


def _about(page: Outline) -> str:
    clicked = re.findall(r'"(.*)"', "\n".join(page.way))
    return " ".join([page.title, unquote(_address(page.url)).replace("_", " "), *clicked, *page.fields])


def _leads(page: Outline, to: Outline) -> bool:
    steps = () if page.at_address else page.way
    return to is not page and to.start == page.url and to.way[: len(steps)] == steps


def _begins_here(page: Outline, showing: str) -> bool:
    first = re.search(r'"(.*)"', "\n".join(page.way))
    return bool(first and _is_shown(first[1], showing))


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in words(fold(text))}


def _head(origin: str | None) -> str:
    return f"Pages of {origin} as seen before (the site's words; name these controls ahead in one act):"


def _is_shown(name: str, showing: str) -> bool:
    label = re.escape(re.split(r" [\[(]", name)[0])
    return bool(re.search(rf'(\[(@\d+ )?(button )?|"|\||menu: ){label}([\]"|]| \()', showing, re.IGNORECASE))


def _line(page: Outline, told: Collection[str], showing: str, topic: set[str]) -> tuple[str, list[str]]:
    """The line, and the controls in it that other lines need not name again."""
    unseen = [name for name in page.controls if not _is_shown(name, showing)]
    is_form = not all(_is_shown(name, showing) for name in page.fields)
    if not (is_form or unseen):
        return "", []
    whole = is_form or page.in_dialog
    new = [name for name in page.controls if (whole and name in page.buttons) or (name in unseen and name not in told)]
    room, names = _CONTROL_CHARS, list[str]()
    for name in sorted(new, key=lambda name: (not (whole and name in page.buttons), not _stems(name) & topic)):
        if len(name) < room:
            names, room = [*names, name], room - len(name) - 2
    asks = [f"asks {clip('; '.join(page.fields), _FIELD_CHARS)}"] * is_form
    has = [f"has {'; '.join(name for name in new if name in names)}"] * bool(names)
    if not (where := _where(page)) or not (asks or has or page.way):
        return "", []
    return f"- {where}: {'. '.join([*asks, *has])}".removesuffix(": "), [] if whole else names


def _where(page: Outline) -> str:
    """An address stands alone, or after the arrow, only if it was seen to show this."""
    start, address = _address(page.start), _address(page.url) if page.at_address else ""
    there = " with ".join(filter(None, [address, "a dialog" * page.in_dialog]))
    if not (page.way and start):
        return address and there
    return f"on {start} {', '.join(page.way)}" + f" → {there}" * bool(there)


def _address(url: str) -> str:
    """None with a token in it: opening that again might act."""
    address = urlsplit(url)._replace(scheme="", netloc="").geturl()
    return address if len(address) <= 100 and not Outgoing("GET", url).is_write else ""
