"""Settings: each is a `GOFER_` variable and a key of `config.toml` in the home folder. The variable wins."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import tomli_w
from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from gofer.agent.formats.charsets import encoding_of
from gofer.agent.storage.home import make_private_folder
from gofer.errors import GoferError


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


_WINDOWS_PATH = "put a path with backslashes in single quotes, as in 'C:\\Tools\\chrome.exe'"
# What a line that is no TOML contains, and what to do about it. The line is never shown, as it may hold a key.
_ADVICE = {
    r"^\{\\rtf": "it was saved as rich text; save it as plain text",
    r"^\s*```": "delete the lines that start with ```",
    "[“”„‘’«»]": 'replace the curly quotes with straight ones (")',
    r'".*\\': _WINDOWS_PATH,
    "": 'write each setting once, as name = "value", with text in straight quotes',
}

Words = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GOFER_", env_ignore_empty=True, frozen=True, extra="forbid")

    home: Path = Field(default_factory=lambda: user_data_path("gofer", appauthor=False))
    token: str | None = Field(None, repr=False)
    public_url: str | None = None

    model: str | None = None
    model_url: str | None = None
    model_key: str | None = Field(None, repr=False)
    model_sees: bool | None = None
    reflecting_model: str | None = None
    judging_model: str | None = None
    model_timeout_s: float = Field(600, gt=0)
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"

    browser: str | None = None
    browser_url: str | None = None
    browser_gate: str | None = None
    allow_hosts: Words = []
    idle_s: float = Field(900, gt=0)

    quiet_s: float = Field(5, ge=0)
    max_rounds: int = Field(100, gt=0)
    max_minutes: float = Field(30, gt=0)
    max_usd: float = Field(2, gt=0)
    max_turns: int = Field(20, gt=0)
    mcp_wait_s: float = Field(45, gt=0)
    disk_budget_mb: int = Field(2000, ge=0)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def home_folder() -> Path:
    return Path(os.environ.get("GOFER_HOME") or user_data_path("gofer", appauthor=False)).expanduser().absolute()


def load_settings(home: Path | None = None) -> Settings:
    return with_changes(home or home_folder(), {})


def with_changes(home: Path, changes: dict[str, Any]) -> Settings:
    """The settings as they would be with `changes` saved. None removes a key."""
    try:
        return Settings(**_changed(home, changes)).model_copy(update={"home": home.absolute()})
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name = str(error["loc"][0])
        place = f"GOFER_{name.upper()}" if f"GOFER_{name.upper()}" in os.environ else f"{name} in {home}/config.toml"
        problem = f"is no setting; there are: {', '.join(Settings.model_fields)}"
        if error["type"] != "extra_forbidden":
            problem = f"is wrong: {error['msg'][0].lower()}{error['msg'][1:]}"
        raise GoferError(f"{place} {problem}.") from None


def save_settings(home: Path, changes: dict[str, Any]) -> Settings:
    settings = with_changes(home, changes)
    make_private_folder(home)
    draft = home / "config.toml.new"
    draft.touch(mode=0o600)
    draft.write_text(tomli_w.dumps(_changed(home, changes)), encoding="utf-8")
    draft.replace(home / "config.toml")
    return settings


def _changed(home: Path, changes: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in (_stored(home / "config.toml") | changes).items() if value is not None}


def _stored(file: Path) -> dict[str, Any]:
    text = _text_of(file)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1]
        advice = next(advice for sign, advice in _ADVICE.items() if re.search(sign, line))
        raise GoferError(f"{file} cannot be read. {error}: {advice}.") from None
    for key, value in table.items():
        if isinstance(value, dict):
            raise GoferError(f"Delete the line [{key}] from {file}: it has no sections.")
        if isinstance(value, str) and re.search(r"[\b\t\n\f\r]", value) and re.match(r"[A-Za-z]:[\\\0-\x1f]", value):
            raise GoferError(f"{key} in {file} is wrong: {_WINDOWS_PATH}.")
    # An empty value is unset, as an empty variable is.
    return {key.lower().replace("-", "_").removeprefix("gofer_"): value for key, value in table.items() if value != ""}


def _text_of(file: Path) -> str:
    try:
        data = file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise GoferError(f"{file} cannot be read: {error.strerror}.") from None
    # A legacy encoding could only be guessed, and a wrong guess would change a path or a key unnoticed.
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding if encoding.startswith("utf") else "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise GoferError(f"{file} cannot be read: line {line} is not UTF-8; save the file as UTF-8.") from None
    # Text copied from a web page has no-break spaces.
    return re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")
