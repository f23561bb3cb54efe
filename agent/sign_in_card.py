"""At a login wall, `ask` puts up a card with the page's own fields, and Gofer fills and sends what is entered there."""

import re
from dataclasses import dataclass

from gofer.agent.call_host import CallHost
from gofer.agent.entering import Entered, ask_to_enter
from gofer.agent.secrets.labels import PASSWORD
from gofer.agent.secrets.mask import UNNAMED
from gofer.agent.storage import new_passwords
from gofer.agent.storage.vault import Vault
from gofer.agent.tool import Context
from gofer.browser_tools.commits import words
from gofer.browser_tools.driver import Driver
from gofer.browser_tools.host import SignIn
from gofer.browser_tools.step import Step
from gofer.browser_tools.steps.wall import Wall
from gofer.urls import host_of

_MOST_CARDS = 5
_OF_A_SECRET = re.compile(rf"{PASSWORD}|\b(?:credentials|pin|otp|2fa)\b", re.IGNORECASE)
_OF_A_CODE = re.compile(r"(?<!zip )(?<!post )(?<!postal )\bcode\b", re.IGNORECASE)


async def wall_for(driver: Driver, question: str, take_over: bool) -> Wall | None:
    """A page may have a login form in its corner, so the question has to be about getting in."""
    about_it = bool(_OF_A_SECRET.search(question)) or words.speaks_of_sign_in(question)
    of_a_code = bool(_OF_A_CODE.search(question))
    if not (take_over or about_it or of_a_code) or "captcha" in question.lower() or not (wall := await driver.wall()):
        return None
    # A booking or a voucher has a code too.
    about_it = about_it or (of_a_code and any(each.kind == "code" for each in wall.asks.fields))
    return wall if about_it or (take_over and not wall.answered) else None


@dataclass
class SignInCards:
    driver: Driver
    host: CallHost
    context: Context
    vault: Vault
    user: str = ""
    """As entered on an earlier card, on a site that asks for the password on a second page."""

    async def run(self, question: str, wall: Wall) -> str:
        """Goes on to the next card by itself, such as one for a code. Returns what the model is told."""
        told = list[str]()
        for _ in range(_MOST_CARDS):
            if not (entered := await ask_to_enter(self.context, question, self._masked(wall.asks))):
                return " ".join([*told, "The user has written, or has handed the page back."])
            # The tab may have been closed for being idle, or worked by hand.
            now = await self.driver.wall()
            if not now or not _is_same(now, wall):
                return "The user entered their sign-in, but the page had changed, so it was not used."
            report, after = await self._enter(now, entered)
            labels = " and ".join(each.label for each in wall.asks.fields)
            told = [f"The user entered {labels}, which you cannot see. {report}"]
            if not after or not (question := _next_question(now, after)):
                break
            wall = after
        return told[0]

    async def _enter(self, wall: Wall, entered: Entered) -> tuple[str, Wall | None]:
        origin, given = wall.asks.origin, list(zip(wall.asks.fields, wall.refs, entered.values, strict=True))
        by_kind = {each.kind: value for each, _, value in given if value}
        self.user, password = by_kind.get("user", self.user), by_kind.get("password") if entered.keep else None
        # Of a login that is kept, the record has what a routine needs to do the same.
        name = new_passwords.login_name(self.vault, origin, self.user)
        recorded = {"user": self.user, "password": f"{{{{secret:{name}}}}}"} if password else {}
        fills = [
            Step(do="fill", target=ref, value=self.host.lend(value, origin, recorded.get(each.kind, UNNAMED)))
            for each, ref, value in given
            if value
        ]
        batch, after = await self.driver.act(fills, self.host), await self.driver.wall()
        # A page may send a code by itself as soon as it is whole.
        if batch.ok and after and after.refs == wall.refs and after.answered:
            batch, after = await self.driver.act([after.send], self.host), await self.driver.wall()
        if password and not (after and _is_refusal(wall, after)):
            await new_passwords.keep_login(self.vault, origin, self.user, password)
        return f"Gofer typed it in:\n{batch.report}", after

    def _masked(self, asks: SignIn) -> SignIn:
        fields = [each.model_copy(update={"label": self.host.mask(each.label)}) for each in asks.fields]
        return asks.model_copy(update={"fields": fields})


def _is_same(one: Wall, other: Wall) -> bool:
    shapes = [[(each.label, each.kind) for each in wall.asks.fields] for wall in (one, other)]
    return one.asks.origin == other.asks.origin and shapes[0] == shapes[1]


def _is_refusal(before: Wall, after: Wall) -> bool:
    return _is_same(before, after) and (bool(after.complaint) or not after.answered)


def _next_question(before: Wall, after: Wall) -> str:
    """Empty if `after` is no part of this sign-in. The site's words are quoted as plain text."""
    site, kinds = host_of(after.asks.origin), [{each.kind for each in wall.asks.fields} for wall in (before, after)]
    if _is_refusal(before, after):
        said = re.sub(r"[`\[\]*_<>]|https?://", "", after.complaint)
        return f"{site} asks again." + f' It says: "{said}"' * bool(said)
    if not after.answered and (kinds[1] == {"code"} or (kinds[0] == {"user"} and "password" in kinds[1])):
        return f"{site} now asks for {'a code' if kinds[1] == {'code'} else 'your password'}."
    return ""
