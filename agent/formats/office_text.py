"""The text of Office's XML and OpenDocument's, without what is deleted or hidden."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from gofer.agent.formats.cleanup import joined_strikes, struck_out
from gofer.agent.formats.numbering import Numbering, attribute, setting, written

_SKIPPED = ("del", "moveFrom", "Fallback", "pPr", "tracked-changes", "creator", "date")
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "line-break": "\n", "noBreakHyphen": "-", "s": " "}
_OFF = ("0", "false", "off")
_INHERITED = 10
_FIELD_LINK = re.compile(r'HYPERLINK\s+"([^"]+)"')


class OfficeText:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._numbering = Numbering(self._part("word/numbering.xml"))
        styles = self._part("word/styles.xml").iterfind("{*}style")
        self._styles = {attribute(each, "styleId"): each for each in styles}
        self._open_styles: dict[str, Element] = {}
        self._links: dict[str, str] = {}
        self._fields: list[str] = []
        self._slide_count = 0

    def of(self, name: str) -> str:
        root, path = self._part(name), PurePosixPath(name)
        related = self._part(f"{path.parent}/_rels/{path.name}.rels")
        self._links = {each.get("Id", ""): each.get("Target", "") for each in related if each.get("TargetMode")}
        named = (each for part in (self._part("styles.xml"), root) for each in part.iterfind("*/*"))
        self._open_styles = {attribute(each, "name"): each for each in named if each.tag.endswith("style")}
        return joined_strikes(self._text(root))

    def _part(self, name: str) -> Element:
        root: Element = fromstring(self._archive.read(name)) if name in self._archive.NameToInfo else Element("none")
        return root

    def _text(self, element: Element, lists: tuple[str, ...] = ()) -> str:
        """`lists` has the style of each OpenDocument list around it."""
        space, _, tag = element.tag.rpartition("}")
        if tag in _SKIPPED or (tag == "r" and self._is_set(element, "vanish")):
            return ""
        if tag in ("tr", "table-row"):
            cells = (child for child in element if not child.tag.endswith(("Pr", "PrEx")))
            return " | ".join(" ".join(self._text(cell).split()) for cell in cells).rstrip("| ") + "\n"
        if mark := _MARKS.get(tag):
            return mark
        if tag in ("fldChar", "instrText"):
            return self._field(element)
        if tag == "list":
            return self._open_list(element, lists)
        mixed, label = space.endswith("xmlns:text:1.0"), self._label(element) if tag == "p" else ""
        inner = "".join(self._text(child, lists) + (child.tail or "") * mixed for child in element)
        text = (element.text or "") * (mixed or tag == "t") + inner
        if tag in ("annotation", "comment"):
            return f" [Comment: {' '.join(text.split())}] " + "\n" * (tag == "comment")
        if tag in ("r", "span", "p", "h") and self._is_struck(element, tag):
            text = struck_out(text)
        if tag.endswith("noteReference") or (tag.endswith("note") and text.strip() and attribute(element, "id")):
            text = f"[{attribute(element, 'id')}]{text}" if not mixed else f" [{' '.join(text.split())}]"
        address = self._address(element, tag)
        text += f" ({address})" * bool(address and address.removeprefix("mailto:") not in text)
        return label * bool(text.strip()) + text + "\n" * (tag in ("p", "h"))

    def _address(self, element: Element, tag: str) -> str:
        if tag == "a":
            return address if not (address := attribute(element, "href")).startswith("#") else ""
        if tag == "fldSimple":
            return "".join(_FIELD_LINK.findall(attribute(element, "instr")))
        link = element if tag == "hyperlink" else element.find("{*}rPr/{*}hlinkClick") if tag == "r" else None
        return self._links.get(attribute(link, "id"), "")

    def _field(self, element: Element) -> str:
        """A link or a checkbox in Word's older way: marks for its beginning and end, and an instruction between."""
        kind = attribute(element, "fldCharType")
        if kind == "begin":
            self._fields.append("")
            if (box := element.find("{*}ffData/{*}checkBox")) is not None:
                state = next((each for name in ("checked", "default") for each in box.iterfind("{*}" + name)), None)
                return "☒ " if state is not None and attribute(state, "val") not in _OFF else "☐ "
        elif kind == "end" and self._fields:
            return "".join(f" ({address})" for address in _FIELD_LINK.findall(self._fields.pop()))
        elif self._fields:
            self._fields[-1] += element.text or ""
        return ""

    def _with_styles(self, element: Element, style: str) -> Iterator[Element]:
        """It, then the Word styles that it inherits from."""
        yield element
        name = setting(element, style)
        for _ in range(_INHERITED):
            if (found := self._styles.get(name)) is None:
                return
            yield found
            name = setting(found, "{*}basedOn")

    def _is_set(self, run: Element, name: str) -> bool:
        holders = self._with_styles(run, "{*}rPr/{*}rStyle")
        found = next((each for holder in holders for each in holder.iterfind("{*}rPr/{*}" + name)), None)
        return found is not None and attribute(found, "val") not in _OFF

    def _is_struck(self, element: Element, tag: str) -> bool:
        if tag == "r":
            on_a_slide = attribute(element.find("{*}rPr"), "strike") not in ("", "noStrike")
            return on_a_slide or self._is_set(element, "strike") or self._is_set(element, "dstrike")
        style = self._open_styles.get(attribute(element, "style-name"))
        looks = style.find("{*}text-properties") if style is not None else None
        return attribute(looks, "text-line-through-style") not in ("", "none")

    def _label(self, paragraph: Element) -> str:
        if (counted := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
            start = attribute(counted, "startAt")
            self._slide_count = self._slide_count + 1 if self._slide_count else int(start) if start.isdecimal() else 1
            return f"{self._slide_count}. "
        self._slide_count *= attribute(paragraph.find("{*}pPr"), "lvl") not in ("", "0")
        holders = list(self._with_styles(paragraph, "{*}pPr/{*}pStyle"))
        list_id, depth = (
            next(filter(None, (setting(each, "{*}pPr/{*}numPr/{*}" + name) for each in holders)), "")
            for name in ("numId", "ilvl")
        )
        return self._numbering.next(list_id, int(depth[:1]) if depth.isdecimal() else 0)

    def _open_list(self, element: Element, lists: tuple[str, ...]) -> str:
        lists = (*lists, attribute(element, "style-name") or "".join(lists[-1:]))
        levels = self._open_styles.get(lists[-1], Element("none"))
        level = next((each for each in levels if attribute(each, "level") == str(len(lists))), None)
        form, parts, number = attribute(level, "num-format"), [], 0
        for item in element:
            start = attribute(item, "start-value") or attribute(level, "start-value") * (not number)
            number = int(start[:9]) if start.isdecimal() else number + 1
            label = attribute(level, "num-prefix") + written(number, form) + attribute(level, "num-suffix")
            is_item = item.tag.endswith("list-item") and item.find("{*}p") is not None
            parts.append(f"{label if form else '-'} " * is_item + self._text(item, lists))
        return "".join(parts)
