"""Settings: each is a `GOFER_` variable and a key of `config.toml` in the home folder. The variable wins."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli_w
from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from gofer.agent.invalid import what_is_wrong
from gofer.agent.storage.home import make_private_folder
from gofer.errors import GoferError


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Words = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Urls = Annotated[list[str], NoDecode, BeforeValidator(lambda value: value.split() if isinstance(value, str) else value)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="GOFER_", env_ignore_empty=True, frozen=True, extra="forbid", use_attribute_docstrings=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("gofer", appauthor=False))
    """The folder that holds all data; by default `gofer` in the user's data folder. Only the variable sets it."""
    token: str | None = Field(None, repr=False)
    """A bearer token for scripts. Make it long and random."""
    public_url: str | None = None
    """The address that phones use, where Gofer is behind a proxy or in a container."""

    model: str | None = None
    """The acting model: `provider:name`, or a bare name with `model_url`. Unset, only plain commands work."""
    model_url: str | None = None
    """The address of an OpenAI-compatible server."""
    model_key: str | None = Field(None, repr=False)
    """The key for the acting model's provider, in place of that provider's own variable."""
    model_sees: bool | None = None
    """Whether the model takes pictures. Unset, Gofer sends them until one is refused."""
    reflecting_model: str | None = None
    """The model that draws facts and lessons from finished turns. Unset, the acting model."""
    judging_model: str | None = None
    """The model for short verdicts, such as what a step puts at stake or how it went. Unset, the acting model."""
    model_timeout_s: float = Field(600, gt=0)
    """Seconds for which a model may stay silent."""
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """The model for search by meaning: a repository on the Hugging Face hub, a folder, or `none`."""

    browser: str | None = None
    """The path of Chrome, Chromium, Edge or Brave. Unset: `PATH`, the usual places, then Playwright's download."""
    window: Literal["auto", "on", "off"] = "auto"
    """Whether a local browser has a window. With `auto` it has one wherever there is Xvfb or a desktop."""
    browser_url: str | None = None
    """A remote browser instead: `ws://` for a Playwright server, `http://` for a CDP endpoint."""
    browser_gate: str | None = None
    """The `host:port` at which a remote browser reaches Gofer, or `off`."""
    allow_hosts: Words = []
    """Private hosts that may be opened without being typed, separated by commas. A bare host means every port."""
    idle_s: float = Field(900, gt=0)
    """Seconds after which an unused tab closes. The browser closes after its last tab."""

    ask: Literal["final", "every"] | None = None
    """Which commits get a card: `final` ones, or `every` change too. Unset, it is `every` only in a home from 0.1.0."""
    judge_timeout_s: float = Field(15, gt=0)
    """How long the judge may take. After that there is no verdict, and Gofer asks."""

    watch_floor_s: float = Field(300, gt=0)
    """The fewest seconds between two checks of a watch."""
    notify: Urls = Field([], repr=False)
    """Apprise URLs to which notifications also go, separated by spaces."""
    notify_text: bool = False
    """Whether those notifications say what they are about. Otherwise they carry only their kind and a link."""

    quiet_s: float = Field(5, ge=0)
    """Seconds after an answer in which a new message continues the same turn."""
    max_rounds: int = Field(100, gt=0)
    """The most calls to the acting model in one turn."""
    max_minutes: float = Field(30, gt=0)
    """The most minutes of work in one turn. Waiting for the user does not count."""
    max_usd: float = Field(2, gt=0)
    """The most that one turn may cost, where the model's price is known."""
    max_turns: int = Field(20, gt=0)
    """The most turns at once, counting those that wait for the user. The rest queue."""
    mcp_wait_s: float = Field(45, gt=0)
    """Seconds for which an MCP call waits for the user. Many clients give up at 60."""
    disk_budget_mb: int = Field(2000, ge=0)
    """Room for old prompts, screenshots and long tool results. Past it, those used longest ago are dropped."""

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
            problem = f"is wrong: it {what_is_wrong(error)}"
        raise GoferError(f"{place} {problem}.") from None


def save_settings(home: Path, changes: dict[str, Any]) -> Settings:
    settings = with_changes(home, changes)
    make_private_folder(home)
    draft = home / "config.toml.new"
    try:
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            tomli_w.dump(_changed(home, changes), file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(home / "config.toml")
    except OSError as error:
        raise GoferError(f"The settings were not saved in {home}: {error.strerror}.", "storage") from None
    return settings


def _changed(home: Path, changes: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in (_stored(home / "config.toml") | changes).items() if value is not None}


def _stored(file: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))  # Notepad may start the file with a BOM.
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise GoferError(f"{file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise GoferError(f"{file} is not UTF-8; save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:  # It gives the line's number but not the line, which may hold a key.
        raise GoferError(f'{file} is not valid TOML: {error}. Write each setting as name = "value".') from None
    # An empty value is unset, as an empty variable is.
    return {key.lower().replace("-", "_").removeprefix("gofer_"): value for key, value in table.items() if value != ""}
