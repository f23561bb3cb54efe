"""Secrets, whose values no route returns."""

from fastapi import APIRouter
from pydantic import BaseModel

from gofer.agent.storage.vault import Secret
from gofer.server.routes.dependencies import HomeDep

router = APIRouter(prefix="/api")


class NewSecret(BaseModel):
    name: str
    site: str
    value: str
    totp: bool = False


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
    return await home.vault.add(secret.name, secret.site, secret.value, secret.totp)


@router.post("/secrets/typed")
async def keep_typed(home: HomeDep, typed: TypedSecret) -> Secret:
    """Moves a password that was typed in chat into the vault. `id` is that of a `password_typed` event."""
    return await home.vault.keep_typed(typed.id, typed.name, typed.site)


@router.delete("/secrets/{name}", status_code=204)
async def remove_secret(home: HomeDep, name: str) -> None:
    """Deletes a secret."""
    await home.vault.remove(name)
