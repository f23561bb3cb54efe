"""What can be read from a request that is about to leave."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from gofer.browser_tools.commits import words
from gofer.urls import origin_of

_TOKEN = re.compile("csrf|xsrf|nonce|token", re.IGNORECASE)
# The parameters in which a site with one address for everything names what it is asked to do.
_OPERATION = re.compile(r"_?(action|method|task|controller)|do|op|cmd|operationName")
_GRAPHQL_WRITE = re.compile(r"(?:^|[\s}])(?:mutation|subscription)\b\s*(\w*)[^{]*\{\s*(\w*)")
_MESSAGE_KIND = re.compile(r'(?:"(?:type|event|op|action|method)"\s*:\s*"?|^\d*\["|^(?=\w{1,9}$))([\w.:/-]{1,40})')
_SHORTEST_VALUE = 4


@dataclass(frozen=True)
class Outgoing:
    method: str
    url: str
    navigates: bool = False
    body: str | None = ""
    """None if the browser does not show it, as with files."""
    beacon: bool = False

    @property
    def gets(self) -> bool:
        return self.method in ("GET", "HEAD", "OPTIONS")

    @property
    def is_write(self) -> bool:
        if not self.gets:
            return True
        return self.method != "OPTIONS" and (has_token(self.url) or acts_by_address(self.url))

    @cached_property
    def _messages(self) -> list[dict[str, Any]]:
        """The body as JSON objects, of which a batch has several, or as a form."""
        try:
            parsed = json.loads(self.body or "")
        except (ValueError, RecursionError):
            multipart = re.findall(r'name="([^"]+)"\r\n\r\n([^\r]*)', self.body or "")
            return [dict(multipart or parse_qsl(self.body or ""))]
        return [each for each in (parsed if isinstance(parsed, list) else [parsed]) if isinstance(each, dict)]

    @cached_property
    def _graphql(self) -> list[str]:
        texts = [each.get("query") for each in self._messages]
        documents = [re.sub(r"#.*", "", text).strip() for text in texts if isinstance(text, str) and "{" in text]
        return documents if len(documents) == len(texts) else []

    @cached_property
    def mutations(self) -> list[str]:
        return [
            " ".join(found).strip() or "mutation" for each in self._graphql for found in _GRAPHQL_WRITE.findall(each)
        ]

    @property
    def is_graphql_query(self) -> bool:
        reads = all(re.match(r"\{|query\b|fragment\b", each) for each in self._graphql)
        return bool(self._graphql) and reads and not self.mutations

    @cached_property
    def operation(self) -> str:
        if self.method == "SOCKET":
            # Only the message's kind is kept: the rest may hold a key.
            kind = _MESSAGE_KIND.search(self.body or "")
            return kind[1] if kind else ""
        pairs = [*parse_qsl(urlsplit(self.url).query), *(pair for each in self._messages for pair in each.items())]
        named = [value for name, value in pairs if _OPERATION.fullmatch(name) and isinstance(value, str)]
        return " ".join(dict.fromkeys([*named, *self.mutations]))[:200].strip()

    @property
    def path(self) -> str:
        return urlsplit(self.url).path or "/"

    @property
    def route(self) -> str:
        """The words that say what is asked for."""
        return f"{self.path} {self.operation}".strip()

    @property
    def endpoint(self) -> str:
        """The same whichever record it is about."""
        shape = "/".join("#" if re.search(r"^\d|\d.*\d", part) else part for part in self.path.split("/"))
        return f"{self.method} {origin_of(self.url)}{shape} {self.operation}".strip()

    @property
    def family(self) -> str:
        """The same for the procedures at one address that are named with one verb for reading. Else empty."""
        method, address = self.endpoint.split(" ")[:2]
        if self.operation:
            name = re.split(r"[ .]", self.operation)[-1]
        else:
            address, _, name = address.rstrip("/").rpartition("/")
        verb = words.reading_verb(name)
        return f"{method} {address} *{verb}*" if verb and not self.is_suspect else ""

    @property
    def overwrites(self) -> bool:
        """By its method, also one that is named in a parameter, or as a GraphQL mutation."""
        methods = {self.method, *self.operation.upper().split()}
        return bool(methods & {"PUT", "PATCH", "DELETE"} or self.mutations)

    @property
    def is_grave(self) -> bool:
        return self.method == "DELETE" or (acts_by_address(self.url) if self.gets else words.is_grave(self.route))

    @property
    def is_suspect(self) -> bool:
        return self.overwrites or self.is_grave or words.sends(self.route.replace("post", ""))

    @property
    def is_named_reading(self) -> bool:
        """Whether the whole last word of its route is one for reading."""
        last = self.operation.rpartition(" ")[2] or self.path.rstrip("/").rpartition("/")[2].partition(".")[0]
        return words.is_reading(last) and not self.is_suspect

    @cached_property
    def _spellings(self) -> str:
        sent = f"{urlsplit(self.url).path}?{urlsplit(self.url).query} {self.body or ''}"
        return f"{sent} {unquote_plus(sent)}".casefold()

    def carries(self, value: str) -> bool:
        """Very short values are found in any request, so they never count."""
        start = value.strip().partition("\n")[0][:40]
        forms = {start, json.dumps(start)[1:-1], json.dumps(start, ensure_ascii=False)[1:-1], start.replace(" ", "")}
        return len(start) >= _SHORTEST_VALUE and any(form.casefold() in self._spellings for form in forms)

    def may_hold_file(self, size: int) -> bool:
        # The browser shows a small file as text, which may have a quarter as many characters as it has bytes.
        return not self.gets and (self.body is None or "filename=" in self.body or len(self.body) >= max(size // 4, 1))


def has_token(url: str) -> bool:
    return any(_TOKEN.search(name) for name, _ in parse_qsl(urlsplit(url).query))


def acts_by_address(url: str) -> bool:
    """Whether merely loading `url` looks like deleting or paying: its last word says so, and it says of what."""
    parts = urlsplit(url)
    segments = [each for each in parts.path.split("/") if each]
    numbered = any(each.isdigit() for each in segments[-2:])
    last = next((each.partition(".")[0] for each in reversed(segments) if not each.isdigit()), "")
    operations = [value for name, value in parse_qsl(parts.query) if _OPERATION.fullmatch(name)]
    # /purchase/12 is more likely the page of a purchase than the making of one.
    pointed = last.isalpha() and (words.is_grave(last) if parts.query else numbered and words.destroys(last))
    return pointed or any(map(words.is_grave, operations))
