"""Which secrets a prompt names: all of a few, and of many only those for the sites at hand."""

import functools
import re
from collections.abc import Iterator, Sequence

from gofer.agent.storage.new_passwords import is_current, made_since
from gofer.agent.storage.vault import Secret, Vault
from gofer.agent.threads.state import State
from gofer.text import one_line
from gofer.urls import host_of, hosts_in, site_of

_FEW = 12
_LAST_MESSAGES = 5


def secret_lines(vault: Vault, state: State) -> list[str]:
    many = len(vault.secrets) > _FEW
    named = list(dict.fromkeys(_at_hand(_index(vault, vault.version), state)))[: 2 * _FEW] if many else vault.secrets
    usable = [secret for secret in named if not secret.locked and is_current(secret) and not secret.unsent]
    made = {secret.origin for secret in usable if secret.can_be_shown}
    lines = [_line(secret, made_since(vault, secret) if secret.origin in made else None) for secret in usable]
    lines += ["those of other sites are named once their site is open"] * many
    cards = [f"{{{{card:{name}.PART}}}} ({card.label})" for name, card in vault.cards.items()]
    return [*lines, *cards, *["PART is number, expiry, month, year, code or holder"] * bool(cards)]


def has_login(vault: Vault, url: str) -> bool:
    """For the site, since its form may stand in a frame of another of its hosts."""
    stored = _index(vault, vault.version).get(f"site {site_of(url)}", [])
    return any(not (secret.locked or secret.totp) for secret in stored)


def _line(secret: Secret, newer: Secret | None) -> str:
    user = f", user {one_line(secret.user, 100)}" * bool(secret.user)
    user += f"; {newer.name} is newer, and replaces it if that is the same login" if newer else ""
    return f"{{{{secret:{secret.name}}}}} ({'code' if secret.totp else 'password'} for {secret.origin}{user})"


def _at_hand(index: dict[str, list[Secret]], state: State) -> Iterator[Secret]:
    """Those of the open page, then of the addresses and names in the user's words."""
    messages = [*state.messages[-_LAST_MESSAGES:][::-1], *filter(None, [state.request])]
    text = "\n".join(message.said.text[:2000] for message in messages)
    for url in [state.url or "", *(f"https://{host}" for host in sorted(hosts_in(text)))]:
        yield from index.get(f"host {host_of(url)}") or _if_few(index.get(f"site {site_of(url)}", []))
    for word in re.findall(r"(?<![\w./@-])\w[\w-]{2,}(?![\w@-]|[.:]\S)", text.lower()):
        yield from _if_few(index.get(f"word {word}", []))
    for name in re.findall(r"\{\{secret:([^{}]+)\}\}", text):
        yield from index.get(f"name {name}", [])


def _if_few(secrets: Sequence[Secret]) -> Sequence[Secret]:
    return secrets if len(secrets) <= _FEW // 2 else ()


@functools.lru_cache(maxsize=1)
def _index(vault: Vault, version: int | None) -> dict[str, list[Secret]]:
    index: dict[str, list[Secret]] = {}
    for secret in vault.secrets:
        site = site_of(secret.origin) or ""
        words = {f"word {word}" for word in (site.partition(".")[0], secret.name.lower()) if not word.isdigit()}
        for key in (f"host {host_of(secret.origin)}", f"site {site}", f"name {secret.name}", *words):
            index.setdefault(key, []).append(secret)
    return index
