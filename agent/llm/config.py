"""The settings in force and the models that they pin. Another process may change `config.toml` at any time."""

from contextlib import suppress
from typing import Any

from gofer.agent.llm.configured import pinned_models, try_models
from gofer.agent.settings import Settings, load_settings, save_settings, with_changes


class Config:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.models = settings, pinned_models(settings)
        self._changed_at = self._file_time()

    def reload(self) -> None:
        if (changed_at := self._file_time()) != self._changed_at:
            self.settings = load_settings(self.settings.home)
            self.models, self._changed_at = pinned_models(self.settings), changed_at

    def save(self, changes: dict[str, Any]) -> None:
        save_settings(self.settings.home, changes)
        self.reload()

    async def pin_models(self, changes: dict[str, Any]) -> None:
        """Saved only if every pinned model answers. Open turns keep theirs."""
        await try_models(with_changes(self.settings.home, changes))
        self.save(changes)

    def _file_time(self) -> int | None:
        with suppress(OSError):
            return (self.settings.home / "config.toml").stat().st_mtime_ns
        return None
