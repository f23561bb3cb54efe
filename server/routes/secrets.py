"""What the user has entrusted to Gofer: secrets, which never come back out, and standing approvals."""

from fastapi import APIRouter
from pydantic import BaseModel

from gofer.agent.storage.vault import Secret
from gofer.server.routes.dependencies import Running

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
async def secrets(engine: Running) -> list[Secret]:
    await engine.home.vault.refresh()
    return sorted(engine.home.vault.secrets, key=lambda secret: secret.name.casefold())


@router.post("/secrets")
async def add_secret(engine: Running, secret: NewSecret) -> Secret:
    return await engine.home.vault.add(secret.name, secret.site, secret.value, secret.totp)


@router.post("/secrets/typed")
async def keep_typed(engine: Running, typed: TypedSecret) -> Secret:
    return await engine.home.vault.keep_typed(typed.id, typed.name, typed.site)


@router.delete("/secrets/{name}", status_code=204)
async def remove_secret(engine: Running, name: str) -> None:
    await engine.home.vault.remove(name)


@router.get("/standing-approvals")
async def standing_approvals(engine: Running) -> list[dict[str, str]]:
    rows = await engine.home.database.rows("SELECT origin, at FROM standing_approvals ORDER BY origin")
    return [dict(row) for row in rows]


@router.delete("/standing-approvals", status_code=204)
async def revoke_standing_approval(engine: Running, origin: str) -> None:
    await engine.home.database.execute("DELETE FROM standing_approvals WHERE origin = ?", [origin])
