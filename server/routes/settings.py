"""The settings that daily use needs: the models, a turn's limits, and which commits get a card."""

import os
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from gofer.agent.llm.configured import route
from gofer.agent.model_trial import try_models
from gofer.agent.settings import Settings, with_changes
from gofer.errors import GoferError
from gofer.server.routes.dependencies import ConfigDep, HomeDep

router = APIRouter(prefix="/api")


class Models(BaseModel):
    """Only the fields that are given change. Null removes a setting."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    model: str | None = None
    model_url: str | None = None
    model_key: str | None = None
    reflecting_model: str | None = None
    judging_model: str | None = None


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid")

    max_rounds: int | None = Field(None, gt=0)
    max_minutes: float | None = Field(None, gt=0)
    max_usd: float | None = Field(None, gt=0)


class Asking(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ask: Literal["final", "every"]


_NAMES = {*Models.model_fields, *Limits.model_fields, *Asking.model_fields}


@router.get("/settings")
async def settings(config: ConfigDep, home: HomeDep) -> dict[str, object]:
    """The models, a turn's limits, and `ask` as it is in force. `fixed` names those that a variable sets."""
    config.reload()
    shown = config.settings.model_dump(include=_NAMES - {"model_key"})
    ask = "every" if await home.trust.asks_every_change(config.settings.ask) else "final"
    return shown | {"ask": ask, "has_key": bool(config.settings.model_key), "fixed": _fixed(), "doubt": config.doubt}


@router.put("/settings/models", status_code=204)
async def pin_models(config: ConfigDep, models: Models) -> None:
    """Changes the given settings, if every model then answers. Null removes one."""
    config.reload()
    changes = {name: value or None for name, value in _changes(models).items()}
    # A stored key must not follow the model to a server that it was not given for.
    before, after = _server(config.settings), _server(config.settings.model_copy(update=changes))
    if before != after:
        if before and after and "model_key" in _fixed():
            raise GoferError("GOFER_MODEL_KEY is set where Gofer runs, so its provider can be changed only there.")
        changes.setdefault("model_key", None)
    config.doubt = await try_models(with_changes(config.settings.home, changes))
    config.save(changes)


@router.put("/settings/limits", status_code=204)
async def set_limits(config: ConfigDep, limits: Limits) -> None:
    """Changes the given limits of a turn."""
    config.save(_changes(limits))


@router.put("/settings/ask", status_code=204)
async def set_asking(config: ConfigDep, asking: Asking) -> None:
    """Chooses whether only final commits get a card, or every change too."""
    config.save(_changes(asking))


def _fixed() -> list[str]:
    """A variable wins over the file, which is all that a phone can change."""
    return sorted(name for name in _NAMES if os.environ.get(f"GOFER_{name.upper()}"))


def _changes(given: BaseModel) -> dict[str, object]:
    for name in given.model_fields_set.intersection(_fixed()):
        raise GoferError(f"GOFER_{name.upper()} is set where Gofer runs, and can be changed only there.")
    return given.model_dump(exclude_unset=True)


def _server(settings: Settings) -> tuple[str, str | None] | None:
    try:
        provider, _, url = route(settings.model or "", settings.model_url)
    except GoferError:  # No model, or a misspelt one, which must not stand in the way of its correction.
        return None
    return provider, url
