"""The vault. Only a paired phone is ever shown a value, and only one that Gofer made or replaced."""

from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from gofer.agent.entering import Entered, hand_in
from gofer.agent.password_import import Imported, check_size, import_logins
from gofer.agent.secrets.cards import checked_card
from gofer.agent.storage import wallet
from gofer.agent.storage.vault import Secret
from gofer.errors import GoferError
from gofer.server.routes.dependencies import DeviceId, EngineDep, HomeDep, ThreadId

router = APIRouter(prefix="/api")


class NewSecret(BaseModel):
    name: str
    site: str
    value: str
    totp: bool = False
    user: str = ""


class NewPaymentCard(BaseModel):
    number: str
    expiry: str
    holder: str = ""
    code: str = ""
    """Without it, the user is asked at each payment."""
    name: str = ""


class SignInValues(BaseModel):
    question: int
    """The seq of a `question` event that has `sign_in`."""
    values: list[str]
    """One for each of its fields."""
    keep: bool = False


class ShownSecret(BaseModel):
    value: str


class TypedSecret(BaseModel):
    id: str
    """Of a `password_typed` event."""
    name: str
    site: str


@router.get("/secrets")
async def secrets(home: HomeDep) -> list[Secret]:
    """The names and sites of the secrets, never their values."""
    return sorted(home.vault.secrets, key=lambda secret: secret.name.casefold())


@router.post("/secrets")
async def add_secret(home: HomeDep, secret: NewSecret) -> Secret:
    """Stores a secret for one origin."""
    return await home.vault.add(secret.name, secret.site, secret.value, secret.totp, secret.user)


@router.post("/secrets/typed")
async def keep_typed(home: HomeDep, typed: TypedSecret) -> Secret:
    """Moves a password that was typed in chat into the vault. `id` is that of a `password_typed` event."""
    return await home.vault.keep_typed(typed.id, typed.name, typed.site)


@router.delete("/secrets/{name}", status_code=204)
async def remove_secret(home: HomeDep, name: str) -> None:
    """Deletes a secret."""
    await home.vault.remove(name)


@router.post("/secrets/import")
async def import_secrets(home: HomeDep, request: Request) -> Imported:
    """Stores the logins of a password manager's CSV, which is the request's body."""
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        check_size(len(data))
    return await import_logins(home.vault, bytes(data))


@router.post("/secrets/{name}/show")
async def show_secret(home: HomeDep, device: DeviceId, name: str, response: Response) -> ShownSecret:
    """A password that Gofer made or replaced. For a paired phone only, since other agents may hold the token."""
    if not device:
        raise GoferError("Only a paired phone is shown a password; on the server, use `gofer secret show`.")
    response.headers["Cache-Control"] = "no-store"
    return ShownSecret(value=home.vault.shown(name))


@router.post("/threads/{thread}/sign-in", status_code=204)
async def enter_sign_in(engine: EngineDep, thread: ThreadId, given: SignInValues) -> None:
    """Answers a sign-in card. The values go into the page, and with `keep` the password goes into the vault."""
    await hand_in(await engine.thread(thread), given.question, Entered(given.values, given.keep))


@router.get("/payment-cards")
async def payment_cards(home: HomeDep) -> list[wallet.PaymentCard]:
    """The payment cards, as brand and last four digits."""
    return await wallet.payment_cards(home.vault)


@router.post("/payment-cards")
async def add_payment_card(home: HomeDep, card: NewPaymentCard) -> wallet.PaymentCard:
    """Stores a payment card."""
    details = checked_card(card.number, card.expiry, card.holder, card.code, datetime.now(UTC).date())
    return await wallet.add_card(home.vault, details, card.name)


@router.delete("/payment-cards/{name}", status_code=204)
async def remove_payment_card(home: HomeDep, name: str) -> None:
    """Deletes a payment card."""
    await wallet.remove_card(home.vault, name)
