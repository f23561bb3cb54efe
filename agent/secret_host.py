"""The part of a call's host that deals with secrets: revealing, masking, new passwords, cards and HTTP logins."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from gofer.agent import card_approval
from gofer.agent.entering import ask_to_enter
from gofer.agent.events import PasswordTyped, Said
from gofer.agent.secrets.cards import CardDetails
from gofer.agent.secrets.mask import UNNAMED
from gofer.agent.storage import new_passwords
from gofer.agent.storage.home import Home
from gofer.agent.storage.vault import PLACEHOLDER, Vault
from gofer.agent.threads.state import State
from gofer.agent.tool import Context
from gofer.browser_tools.host import Commit, SignIn, SignInField, SiteReply, StoredCard
from gofer.browser_tools.step import Step
from gofer.browser_tools.tabs.session import Session
from gofer.errors import GoferError
from gofer.urls import host_of, origin_of, site_of

_CARD_PART = re.compile(r"card:(.+)\.(number|code)")
_MOST_STORED_LOGINS = 3


class SecretHost:
    def __init__(self, home: Home, session: Session, context: Context) -> None:
        self._home, self._session, self._context, self._vault = home, session, context, home.vault
        self._typed_on: set[str] = set()
        self._lent: dict[str, tuple[str, str, str]] = {}
        self._replaced: list[new_passwords.Replacement] = []
        self._to_keep: tuple[str, str, str] | None = None

    def mask(self, text: str) -> str:
        return self._vault.mask_all(text, urls=self._pages())

    def lend(self, value: str, origin: str, recorded_as: str = UNNAMED) -> str:
        """A placeholder for a value that is not stored. It holds for this call and that origin."""
        self._lent[placeholder := f"{{{{secret:entered:{len(self._lent)}}}}}"] = value, origin, recorded_as
        return placeholder

    async def reveal(self, value: str, origin: str) -> str:
        self._typed_on.add(origin)
        if value in self._lent and self._lent[value][1] == origin:
            return self._lent[value][0]
        if (name := PLACEHOLDER.fullmatch(value)) and (part := _CARD_PART.fullmatch(name[1])):
            return await self._card_part(part[1], part[2], origin)
        return await self._vault.reveal(value, origin)

    async def typed_password(self, value: str, origin: str) -> None:
        if value == UNNAMED:
            raise GoferError("That is only the mask of a password; the real one is in the user's message.")
        if len(value) < 4:
            return
        thread, record = self._context.thread, self._home.record
        typed = await self._vault.note_typed(thread, value, origin)
        self._typed_on.add(origin)
        said = await record.events(thread, types=["said"], last=200)
        if any(isinstance(message, Said) and value in message.text for message in said):
            await record.append(thread, PasswordTyped(id=typed, origin=origin))
            await self._home.threads.hide_in_title(thread, value)

    async def typed_card_detail(self, value: str, origin: str) -> None:
        await self._vault.note_typed(self._context.thread, value, origin)
        self._typed_on.add(origin)

    async def unsent_password(self, name: str, origin: str) -> str | None:
        secret = await new_passwords.unsent(self._vault, name, origin)
        return self._vault.value_of(secret) if secret and not secret.locked else None

    async def keep_unsent_password(self, name: str, origin: str, password: str) -> str:
        return f"{{{{secret:{await new_passwords.keep_unsent(self._vault, name, origin, password)}}}}}"

    async def payment_card(self, name: str) -> StoredCard:
        card = self._card(name)
        sites = await card_approval.allowed_sites(self._home.record, self._context, name, self._session.url or "")
        return StoredCard(name, card.label, card.month, card.year, card.holder, sites)

    async def http_login(self, origin: str, refused: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
        self._typed_on.add(origin)
        self._to_keep = None
        if login := await stored_login(self._vault, origin, refused):
            return login
        fields = [SignInField(label="User name", kind="user"), SignInField(label="Password", kind="password")]
        text = f"{host_of(origin)} {'did not take that login, and ' * bool(refused)}asks for a user name and password."
        text += f" You can also store them as a secret for {origin}, written as user:password, and then say so."
        if entered := await ask_to_enter(self._context, text, SignIn(origin=origin, fields=fields), take_over=False):
            user, password = entered.values
            self._to_keep = (origin, user, password) if entered.keep else None
        else:
            replies = [said.text.strip() for said in self._context.user.state.unread]
            if not (
                written := next(filter(None, (re.fullmatch(r"([^\s:]+):(?!//)(\S+)", each) for each in replies)), None)
            ):
                return await stored_login(self._vault, origin, refused)
            user, password = written.groups()
        await self._vault.note_all_typed(self._context.thread, [password, f"{user}:{password}"], origin)
        return user, password

    async def _covering(self, commit: Commit) -> Commit:
        covered = commit.harm == "spends" and await card_approval.covers(self._home.record, self._context, commit)
        return replace(commit, covered=True) if covered else commit

    async def _before_sending(self, commit: Commit) -> None:
        self._replaced = await new_passwords.promote(
            self._vault, commit.hidden, _entered_for(self._context.user.state, commit.url)
        )

    async def _after_sending(self, reply: SiteReply) -> None:
        replaced, self._replaced = self._replaced, []
        for each in replaced if reply.undone else ():
            await new_passwords.take_back(self._vault, each, refused=not reply.more)

    async def _after_step(self, step: Step, ok: bool) -> Step:
        """Returns the step as the record is to have it."""
        if step.do == "goto":
            self._typed_on.clear()
        to_keep, self._to_keep = self._to_keep, None
        if to_keep and ok:
            await new_passwords.keep_login(self._vault, *to_keep)
        lent = self._lent.get(step.value or "")
        return step.model_copy(update={"value": lent[2]}) if lent else step

    def _pages(self) -> Iterator[str]:
        """Those that may echo a secret: the open ones, and those that a form may just have passed one on from."""
        yield from self._typed_on
        yield from (frame.url for page in filter(None, [self._session.current]) for frame in page.frames)

    def _card(self, name: str) -> CardDetails:
        if name not in self._vault.cards:
            raise GoferError(f"No card is named {name[:80]!r}. Stored: {', '.join(self._vault.cards) or 'none'}.")
        return self._vault.cards[name]

    async def _card_part(self, name: str, part: str, origin: str) -> str:
        card = self._card(name)
        if site_of(origin) not in (await self.payment_card(name)).sites:
            raise GoferError(f"The user has not let {origin} have that card; fill {{{{card:{name}.{part}}}}} to ask.")
        if part == "number":
            return card.number
        if card.code:
            await self.typed_card_detail(card.code, origin)
            return card.code
        asks = SignIn(origin=origin, fields=[SignInField(label="Security code", kind="code")])
        text = f"{host_of(self._session.url or origin)} needs the security code of {card.label}."
        if not (entered := await ask_to_enter(self._context, text, asks)):
            raise GoferError("The card is stored without its code, and the user has answered in another way.")
        return entered.values[0]


async def stored_login(vault: Vault, origin: str, refused: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
    """Sites lock an account after a few wrong tries, so only a few are made. The newest comes first."""
    logins = list[tuple[str, str, str]]()
    await vault.refresh()
    for secret in reversed(vault.of_origin(origin_of(origin) or "")):
        if not (secret.totp or secret.locked or secret.unsent) and new_passwords.is_current(secret):
            value = vault.value_of(secret)
            user, colon, password = (secret.user, ":", value) if secret.user else value.partition(":")
            logins += [(secret.name, user, password)] * bool(colon)
    for name, user, password in logins[:_MOST_STORED_LOGINS]:
        if (user, password) not in refused:
            await vault.note_used([name])
            return user, password
    return None


def _entered_for(state: State, url: str) -> list[str]:
    """The other values of the form with a new password. With none, those of the form before, unless that signed in."""
    steps = [
        each for exchange in state.exchanges for each in exchange.steps if each.ok and site_of(each.url) == site_of(url)
    ]
    runs = [list(run) for fills, run in groupby(steps, lambda each: each.step.do == "fill") if fills]
    forms = [[value for each in run if "{{new-secret:" not in (value := each.step.value or "")] for run in runs]
    own, before = [[], [], *forms][:-3:-1]
    return own or ([] if any("{{" in value or UNNAMED in value for value in before) else before)
