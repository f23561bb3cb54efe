"""The settings in force and the models that they pin. Another process may change `config.toml` at any time."""

from contextlib import suppress
from typing import Any

from gofer.agent.llm.configured import pinned_models
from gofer.agent.settings import Settings, load_settings, save_settings


class Config:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.models = settings, pinned_models(settings)
        self._changed_at = self._file_time()
        self.doubt: str | None = None
        """What the last trial of a model left in doubt."""

    def reload(self) -> None:
        if (changed_at := self._file_time()) != self._changed_at:
            self.settings = load_settings(self.settings.home)
            self.models, self._changed_at = pinned_models(self.settings), changed_at

    def save(self, changes: dict[str, Any]) -> None:
        save_settings(self.settings.home, changes)
        self.reload()

    def _file_time(self) -> int | None:
        with suppress(OSError):
            return (self.settings.home / "config.toml").stat().st_mtime_ns
        return None
