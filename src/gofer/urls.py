"""Hosts, origins and sites, as people type them and as browsers read them."""

import functools
import ipaddress
import mimetypes
import re
import socket
from typing import NamedTuple
from urllib.parse import unquote

import idna
from publicsuffixlist import PublicSuffixList

IPAddress = ipaddress.IPv4Address | ipaddress.IPv6Address

PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}

_URL = re.compile(r"([a-z]+):[/\\]*(?:[^/\\?#]*@)?(\[[^\]]*\]|[^/\\?#:]*)(?::([0-9]{0,9}))?(?:[/\\?#]|$)", re.I)
_NUMBERS = re.compile(r"(?:(?:0x[0-9a-f]*|[0-9]+)\.){0,3}(?:0x[0-9a-f]*|[0-9]+)")

_LABEL = r"[a-z0-9_\u00df-\u00f6\u00f8-\u024f-]{1,63}"
_IPV6 = r"\[[0-9a-f:.]{2,45}\]"
_TYPED = re.compile(
    rf"""
      (?:https?|wss?)://(?:[^\s/@]{{1,200}}@)?
      (?P<linked>{_IPV6}|{_LABEL}(?:\.{_LABEL})*|[\w.-]+)\.?(?::(?P<linked_port>[0-9]{{1,5}}))?
      (?:[/?\#][^\s,;"'<>]*)?
    | (?<![a-z0-9_.@/\\-])
      (?P<bare>{_IPV6}|{_LABEL}(?:\.{_LABEL}){{0,20}})(?::(?P<bare_port>[0-9]{{1,5}}))?
      (?![a-z0-9_@-]|\.[a-z0-9]|:[0-9])
      (?:/[^\s,;"'<>]*)?
    """,
    re.X,
)


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{bracketed(self.host)}:{self.port}"


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


@functools.lru_cache(256)
def address_of(host: str) -> IPAddress | None:
    """The address that `host` is, in any spelling that a browser takes: 0x7f.1, 2130706433, ::ffff:7f00:1."""
    try:
        if _NUMBERS.fullmatch(host):
            return ipaddress.IPv4Address(socket.inet_aton(re.sub(r"0x(?=\.|$)", "0", host)))
        address = ipaddress.IPv6Address(host.strip("[]").partition("%")[0])
    except (OSError, ValueError):
        return None
    return address.ipv4_mapped or address


@functools.lru_cache(256)
def canonical(host: str) -> str:
    """One spelling for each host."""
    host = host.lower() if ":" in host else unquote(host).lower()
    if not host.isascii():
        try:
            host = idna.encode(host, uts46=True).decode()
        except idna.IDNAError:
            return ""
    host = host.removesuffix(".")
    return str(address_of(host) or host)


@functools.lru_cache(16)
def endpoint_of(url: str) -> Endpoint | None:
    """Where a web address leads; None for any other scheme. Unlike urllib, a browser ends the host at a backslash."""
    match = _URL.match(re.sub(r"[\t\r\n]", "", url.strip()))
    if not match or match[1].lower() not in PORTS:
        return None
    host, port = canonical(match[2]), int(match[3] or PORTS[match[1].lower()])
    return Endpoint(host, port) if host and port < 65536 else None


def origin_of(url: str) -> str | None:
    """Such as `https://mail.example.com`. A port is named only if it is not the scheme's own."""
    if not (endpoint := endpoint_of(url)):
        return None
    scheme = "".join(url.partition(":")[0].lower().split())
    return f"{scheme}://{bracketed(endpoint.host) if endpoint.port == PORTS[scheme] else endpoint}"


def is_mail_server(url: str) -> bool:
    """Where a mail or a draft goes, in the place of a commit's page."""
    return url.startswith(("smtp://", "smtps://", "imap://", "imaps://"))


def host_of(url: str) -> str | None:
    """The origin as a person would name it: without its scheme or `www.`."""
    origin = origin_of(url)
    return origin and origin.partition("://")[2].removeprefix("www.")


def site_of(url: str) -> str | None:
    """The domain that one owner registers, such as `example.co.uk`. A host that has none counts with its port."""
    if not (endpoint := endpoint_of(url)):
        return None
    domain = None if address_of(endpoint.host) else _suffixes().privatesuffix(endpoint.host)
    return domain or host_of(url)


@functools.cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


def entry(host: str, port: str | None) -> str:
    """`host` for every port, `host:port` for one."""
    return bracketed(canonical(host)) + (f":{int(port)}" if port else "")


def hosts_in(text: str) -> set[str]:
    """The hosts that `text` names. One inside a mail address, a path or a query is not named."""
    found = set()
    for match in _TYPED.finditer(text.lower()):
        if match["linked"]:
            found.add(entry(match["linked"], match["linked_port"]))
        elif _looks_like_host(match["bare"], match["bare_port"]):
            found.add(entry(match["bare"], match["bare_port"]))
    return found - {""}


def front_address(text: str) -> str | None:
    """The first address in `text`, if it is a site's front page: no path, query or login. It may lack its scheme."""
    for match in _TYPED.finditer(text.lower()):
        host, port = match["linked"] or match["bare"], match["linked_port"] or match["bare_port"]
        if match["linked"] or _is_surely_host(host, port, text):
            scheme, _, rest = match[0].rpartition("://") if match["linked"] else ("", "", match[0])
            address = f"{host}:{port}" if port else host
            is_front = rest.rstrip(".!?:)]").removesuffix("/") == address and scheme in ("", "http", "https")
            return f"{scheme}{'://' * bool(scheme)}{address}" if is_front and match[0].count("://") < 2 else None
    return None


def _is_surely_host(word: str, port: str | None, text: str) -> bool:
    """Not a file such as `photos.zip`, nor two sentences without a space, as in "done.It works"."""
    if not _looks_like_host(word, port):
        return False
    if port or address_of(word) or word.startswith("www."):
        return True
    ending = f".{word.rpartition('.')[2]}"
    is_file = ending in mimetypes.MimeTypes().types_map[True] or ending == ".md"
    return ending in text and not is_file and bool(_suffixes().privatesuffix(word, accept_unknown=False))


def _looks_like_host(word: str, port: str | None) -> bool:
    if _NUMBERS.fullmatch(word):
        # "10.5" and "10:30" spell addresses too, but nobody means them so.
        return word.count(".") == 3 and address_of(word) is not None
    if word.startswith("["):
        return address_of(word) is not None
    *parents, last = word.split(".")
    return word == "localhost" or (last[0].isalpha() and len(last) > 1 and bool(parents or port))


def with_scheme(url: str, here: str) -> str:
    """An address as it was typed, made whole. A bare path is on the site of `here`."""
    if url.startswith("/") and not url.startswith("//") and here.startswith("http"):
        return "/".join(here.split("/", 3)[:3]) + url
    if re.match(r"[a-z][a-z0-9+.-]*:(?!\d)", url, re.IGNORECASE):
        return url
    local = re.match(r"(localhost|[\d.]+|\[[\d:a-f]+\])(:\d+)?([/?#]|$)", url)
    return f"{'http' if local else 'https'}://{url.lstrip('/')}"


def without_fragment(url: str) -> str:
    """What the server is asked for. `urldefrag` would also drop an empty query's question mark."""
    return url.partition("#")[0]
