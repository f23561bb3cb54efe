"""The one step type behind the model's batches, routines, MCP and typed commands."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, field_validator

Verb = Literal[
    "goto", "click", "fill", "press", "upload", "download", "wait", "dialog",
    "hover", "drag", "scroll", "back", "tab", "profile", "read", "each", "end",
]  # fmt: skip


class Step(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    do: Verb
    target: str | None = None
    value: str | None = None
    commit: bool = False

    @field_validator("value", mode="before")
    @classmethod
    def _spell_booleans(cls, value: object) -> object:
        return str(value).lower() if isinstance(value, bool) else value
