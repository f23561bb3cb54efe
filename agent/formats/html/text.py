"""HTML as the text that a person would see, with its links and the booking data that it carries."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, count

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gofer.agent.formats.cleanup import clean, joined_strikes, struck_out
from gofer.agent.formats.html.styles import Styles, Visibility, is_gone, visibility_of
from gofer.errors import GoferError

_UNSHOWN = {"head", "script", "style", "template", "title", "svg", "iframe", "object", "select", "noembed", "xml"}
_LINES = "address article aside blockquote br caption center dd div dl dt figure footer form h1 h2 h3 h4 h5 h6 header"
_BLOCKS = {*_LINES.split(), "hr", "li", "main", "nav", "ol", "p", "pre", "section", "table", "tr", "ul"}
_CELL, _CELL_END = "\x1f", "\x1e"
_FACTS, _DEPTH = 80, 4000
_CONTAINER = re.compile(r"<(/)?(?:div|table|blockquote|center|section|[uod]l)\b", re.IGNORECASE)
_DECORATION = {"image", "logo", "publisher"}


@dataclass(frozen=True)
class Page:
    text: str
    links: dict[str, str] = field(default_factory=dict)
    """Address to label."""
    booking: list[str] = field(default_factory=list)
    hidden: str = ""


def read_html(html: str) -> Page:
    # The parser's time grows with the square of the depth.
    depths = accumulate(-1 if tag[1] else 1 for tag in _CONTAINER.finditer(html))
    if any(depth > _DEPTH for depth in depths):
        raise GoferError(f"Its HTML is nested more than {_DEPTH:,} deep, so it is not read.")
    tree = LexborHTMLParser(html)
    styles = Styles(tree)
    shown: list[str] = []
    hidden: list[str] = []
    links: dict[str, str] = {}
    # A style sheet elsewhere may paint any background.
    page = Visibility(background=None) if tree.css_first('link[rel="stylesheet"]') else Visibility()
    # A stack of its own, because mail nests tables deeper than Python recurses. A string closes an element.
    stack: list[tuple[LexborNode | str, Visibility]] = [(tree.root, page)] if tree.root else []
    opened_links: list[int] = []
    numbers: dict[int, Iterator[int]] = {}
    while stack:
        node, visibility = stack.pop()
        if isinstance(node, str):
            if node[0] in ("\n", _CELL_END):
                shown.append(node)
            elif label := " ".join("".join(shown[opened_links.pop() :]).split()):
                links.setdefault(node, label[:80])
        elif node.is_text_node:
            text = node.text_content or ""
            seen = visibility.readable or text.isspace()
            text = text if visibility.keeps_lines else re.sub(r"\s+", " ", text)
            (shown if seen else hidden).append(struck_out(text) if visibility.struck else text)
        elif node.is_element_node and (tag := node.tag or "") not in _UNSHOWN:
            attributes = node.attributes
            style = styles.of(node, attributes)
            if is_gone(style) or ("hidden" in attributes and "display" not in style):
                hidden.append(node.text())
                continue
            visibility = visibility_of(tag, style, visibility)
            if tag in ("td", "th"):
                span = re.fullmatch(r"[1-9]\d?", attributes.get("colspan") or "")
                shown.append(_CELL)
                stack.append((_CELL_END + _CELL * (int(span[0]) - 1 if span else 0), visibility))
            elif tag in _BLOCKS or style.get("display") == "block":
                shown.append("\n")
                stack.append(("\n", visibility))
            if tag == "a" and re.match(r"https?://\S+$", address := (attributes.get("href") or "").strip()):
                opened_links.append(len(shown))
                stack.append((address, visibility))
            if tag == "ol":
                start = re.fullmatch(r"\d{1,9}", attributes.get("start") or "")
                numbers[node.mem_id] = count(int(start[0]) if start else 1)
            if tag == "li" and node.parent and (counter := numbers.get(node.parent.mem_id)):
                shown.append(f"{next(counter)}. " * visibility.readable)
            elif visibility.readable:
                shown.append(_placeholder(tag, attributes))
            stack += [(child, visibility) for child in reversed(list(node.iter(include_text=True)))]
    scripts = (node for node in tree.css("script[type]") if "ld+json" in (node.attrs.get("type") or "").lower())
    booking = [line for script in scripts for line in _booking(script.text())]
    booking += _microdata(tree)
    return Page(_lines(joined_strikes("".join(shown))), links, booking[:_FACTS], " ".join(hidden))


def _placeholder(tag: str, attributes: dict[str, str | None]) -> str:
    if tag == "img" and (alt := (attributes.get("alt") or "").strip()):
        tiny = any(attributes.get(side) in ("0", "1", "0px", "1px") for side in ("width", "height"))
        return "" if tiny else f" [{' '.join(alt.split())[:60]}] "
    if tag == "input" and (attributes.get("type") or "text").lower() in ("text", "date", "email", "number", "tel"):
        return f" {attributes.get('value') or ''} "
    return "- " if tag == "li" else ""


def _lines(text: str) -> str:
    """An empty cell keeps its place, so that a value stays under its heading."""
    lines, widths = [], set()
    for line in _CELL.join(map(_unwrapped, text.split(_CELL))).split("\n"):
        before, *cells = (" ".join(clean(cell).split()) for cell in line.split(_CELL))
        cells = [before, *cells] if before else cells
        filled = [index for index, cell in enumerate(cells) if cell]
        if len(filled) > 1:
            widths.add(len(cells))
        if filled:
            # With no row of that width above it, what precedes a lone value is only the layout's spacers.
            lines.append(" | ".join(cells[0 if len(cells) in widths else filled[0] : filled[-1] + 1]))
    return "\n".join(lines)


def _unwrapped(cell: str) -> str:
    """Outlook puts each cell's text in a paragraph, which must not break the row."""
    inside, end, after = cell.partition(_CELL_END)
    return (inside.strip() if end and "\n" not in inside.strip() else inside) + after


def _booking(source: str) -> list[str]:
    """JSON-LD as a line for each object."""
    try:
        return list(_facts(json.loads(source.strip().rstrip(";"), strict=False), ""))
    except (ValueError, RecursionError):
        return [f"(not valid JSON) {' '.join(source.split())[:1500]}"] if source.strip() else []


def _microdata(tree: LexborHTMLParser) -> list[str]:
    """The other way to write the same data."""
    facts: dict[tuple[int, str], list[str]] = {}
    for node in tree.css('[itemtype*="Reservation"] meta[itemprop][content]'):
        if parent := node.parent:
            role = parent.attrs.get("itemprop") or parent.attrs.get("itemtype") or "item"
            fact = f"{_plain(node.attrs['itemprop'])}: {_plain(node.attrs['content'])}"
            facts.setdefault((parent.mem_id, _plain(role)), []).append(fact)
    return [f"{role} - {'; '.join(some)}" for (_, role), some in facts.items()]


def _facts(value: object, role: str) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _facts(item, role)
    elif isinstance(value, dict):
        own = {key: item for key, item in value.items() if key not in _DECORATION and key[:1] != "@"}
        plain = [f"{key}: {_plain(item)}" for key, item in own.items() if not isinstance(item, dict | list) and item]
        if plain:
            yield f"{role or _plain(value.get('@type', 'item'))} - {'; '.join(plain)}"
        for key, item in (own | {"": value.get("@graph")}).items():
            if isinstance(item, dict | list):
                yield from _facts(item, key)
    elif value:
        yield f"{role}: {_plain(value)}"


def _plain(value: object) -> str:
    text = re.sub(r"^https?://schema\.org/", "", " ".join(str(value).split()))[:200]
    return text.encode(errors="replace").decode()
