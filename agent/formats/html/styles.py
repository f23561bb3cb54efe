"""As much of CSS as it takes to tell whether a person, on a wide screen, can see an element's text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from PIL.ImageColor import getrgb
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

Colour = tuple[int, ...]
Style = dict[str, str]

_RULES = 2000
_STRIKING = ("s", "del", "strike")
_MATTERS = re.compile(
    r"display|visib|opacity|color|background|font|height|width|left|top|indent|clip|transform|white|decoration"
)
_PIXELS = {"": 1, "px": 1, "pt": 1.33, "rem": 16, "cm": 38, "mm": 3.8, "in": 96, "vw": 10, "vh": 10}


@dataclass(frozen=True)
class Visibility:
    """What an element passes on to its children, any of which may override it. A colour of None is unknown."""

    size: float = 16
    colour: Colour | None = (0, 0, 0)
    background: Colour | None = (255, 255, 255)
    visible: bool = True
    keeps_lines: bool = False
    struck: bool = False

    @property
    def readable(self) -> bool:
        if not self.visible or self.size < 3 or (self.colour and self.colour[3:] == (0,)):
            return False
        if not self.colour or not self.background:
            return True
        return max(abs(ink - paper) for ink, paper in zip(self.colour[:3], self.background, strict=False)) > 16


class Styles:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._from_sheets: dict[int, list[str]] = defaultdict(list)
        rules = [rule for sheet in tree.css("style") for rule in _rules(sheet.text())][:_RULES]
        for selector, declarations in sorted(rules, key=lambda rule: (rule[0].count("#"), rule[0].count("."))):
            with suppress(SelectolaxError):
                for node in tree.css(selector):
                    self._from_sheets[node.mem_id].append(declarations)

    def of(self, node: LexborNode, attributes: dict[str, str | None]) -> Style:
        older = {"background-color": "bgcolor", "background-image": "background"}
        older |= {"font": {"color": "color"}, "body": {"color": "text"}}.get(node.tag or "", {})
        style = {name: value.lower() for name, old in older.items() if (value := attributes.get(old))}
        text = _uncommented(";".join([*self._from_sheets.get(node.mem_id, ()), attributes.get("style") or ""]))
        declarations = [item.partition(":") for item in text.lower().split(";") if ":" in item]
        for name, _, value in sorted(declarations, key=lambda item: "!" in item[2]):
            style |= _longhands(name.strip(), value.partition("!")[0].strip())
        return style


def _longhands(name: str, value: str) -> Style:
    """A shorthand sets all of its parts, so whichever of the two comes later in the cascade wins."""
    if name == "background":
        pictured = re.search(r"(?:url|gradient|var|image-set)\(", value)
        return {"background-color": "none" if pictured else value, "background-image": value if pictured else "none"}
    if name == "text-decoration":
        return {"text-decoration-line": value}
    if name == "font":
        size = re.search(r"(?<!\S)(0|[\d.]+[a-z%]+)(?=[/ ])", value)
        return {"font-size": size[1] if size else "inherit" if value == "inherit" else "medium"}
    if name in ("margin", "overflow") and (parts := value.split()):
        if name == "overflow":
            return {"overflow-x": parts[0], "overflow-y": parts[-1]}
        return {"margin-top": parts[0], "margin-left": parts[1] if len(parts) == 3 else parts[-1]}
    return {name: value}


def is_gone(style: Style) -> bool:
    """Whether nothing inside can be seen, whatever its own style says."""

    def at_most(limit: float, *names: str) -> bool:
        return any((size := _length(style.get(name), 16)) is not None and size <= limit for name in names)

    clips = any(style.get(name) in ("hidden", "clip") for name in ("overflow-x", "overflow-y"))
    return (
        style.get("display") == "none"
        or at_most(0.05, "opacity")
        or (clips and at_most(1, "height", "max-height", "width", "max-width"))
        or at_most(-900, "text-indent", "margin-left", "margin-top")
        or (style.get("position", "static") != "static" and at_most(-900, "left", "top", "right"))
        or style.get("content-visibility") == "hidden"
        or bool(re.match(r"inset\((?:50|100)%\)|circle\(0(?:px)?\)", style.get("clip-path", "")))
        or bool(re.fullmatch(r"rect\((?:[01](?:px)?[ ,]*){4}\)", style.get("clip", "")))
        or "scale(0)" in style.get("transform", "")
    )


def visibility_of(tag: str, style: Style, parent: Visibility) -> Visibility:
    if not style and tag not in ("pre", "a", *_STRIKING):
        return parent
    size = parent.size
    if (written := style.get("font-size")) and written != "inherit":
        size = 16 if (length := _length(written, parent.size)) is None else length
    colour = (0, 0, 238) if tag == "a" else parent.colour
    if "color" in style:
        colour = parent.colour if style["color"] == "inherit" else _colour(style["color"])
    background = parent.background
    for name in ("background-color", "background-image"):
        if (value := style.get(name, "none")) not in ("none", "inherit", "initial", "unset", ""):
            paint = _colour(value)
            background = paint if not paint or len(paint) == 3 else background if paint[3] == 0 else None
    visible = {"hidden": False, "collapse": False, "visible": True}.get(style.get("visibility", ""), parent.visible)
    keeps_lines = parent.keeps_lines or tag == "pre" or style.get("white-space", "").startswith("pre")
    lines = style.get("text-decoration-line", "line-through" * (tag in _STRIKING))
    return Visibility(size, colour, background, visible, keeps_lines, parent.struck or "line-through" in lines)


def _length(value: str | None, em: float) -> float | None:
    if value and (match := re.fullmatch(r"(-?(?:\d+(?:\.\d*)?|\.\d+))\s*([a-z%]*)", value)):
        unit = (_PIXELS | {"em": em, "%": em / 100}).get(match[2])
        return None if unit is None else float(match[1]) * unit
    return None


def _colour(value: str) -> Colour | None:
    """Three numbers, and a fourth if it is not opaque."""
    if value == "transparent":
        return (0, 0, 0, 0)
    with suppress(ValueError):
        if numbers := re.fullmatch(r"rgba?\(([\d\s.,/]+)\)", value):
            red, green, blue, alpha, *_ = *map(float, re.findall(r"[\d.]+", numbers[1])), 1
            colour = (int(red), int(green), int(blue), int(alpha * 255) if alpha > 0.05 else 0)
        else:
            colour = (*getrgb(f"#{value}" if re.fullmatch("[0-9a-f]{6}", value) else value), 255)[:4]  # type: ignore[assignment]
        return colour[:3] if colour[3] >= 255 else colour
    return None


def _uncommented(css: str) -> str:
    return re.sub(r"/\*.*?(?:\*/|$)|<!--|-->", "", css, flags=re.DOTALL)


def _rules(css: str) -> Iterator[tuple[str, str]]:
    """Each selector with its declarations, but for those meant for print, narrow screens or dark mode."""
    opened: list[str] = []
    pieces = re.split(r"([{}])", _uncommented(css))
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif opened and not (selectors := opened.pop()).startswith("@") and _MATTERS.search(text.lower()):
            wide = r"@media(?:\s|only|screen|all|and|\(\s*min-width[^)]*\))*"
            if all(re.fullmatch(wide, outer.lower()) for outer in opened[:3]):
                yield from ((selector, text) for selector in selectors.split(",") if selector.strip())
