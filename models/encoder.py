"""A sentence encoder in ONNX form: finding its files, and turning text into a unit vector."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gofer.models.runtime import open_session

MINILM = "Xenova/all-MiniLM-L6-v2"
"""The encoder that the classifiers were trained with."""

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENS = 256

OnProgress = Callable[[float], None]


class Encoder:
    def __init__(self, name: str, progress: OnProgress = lambda _: None) -> None:
        """`name` is a folder or a repository on the hub. Blocks, for as long as a download takes."""
        from tokenizers import Tokenizer

        tokenizer, weights = _in_folder(name) or _in_cache(name) or _download(name, progress)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_truncation(_TOKENS)
        self._tokenizer.no_padding()
        self._session = open_session(weights)
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.width = len(self.encode("ready"))

    def encode(self, text: str) -> NDArray[np.float32]:
        """One text at a time: a quantised model's result depends on what else is in the batch."""
        ids = np.array([self._tokenizer.encode(plain(text)).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [states] = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        vector = np.atleast_2d(states).mean(axis=0)
        return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)


def plain(text: str) -> str:
    """Users say "my" where notes say "the user's", and the encoder would take that for a difference in meaning."""
    text = re.sub(r"https?://([^\s/]+)\S*", r"\1", text[: _TOKENS * 8].encode(errors="replace").decode())
    return re.sub(r"(?i)(?:\bthe |^)user(['’]s)?\b(?! ?name)", lambda match: "my" if match[1] else "I", text)


def _in_folder(name: str) -> tuple[Path, Path] | None:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return None
    weights = next((folder / file for file in _WEIGHTS if (folder / file).is_file()), None)
    if not weights or not (folder / "tokenizer.json").is_file():
        raise FileNotFoundError(f"{folder} needs tokenizer.json and one of {', '.join(_WEIGHTS)}")
    return folder / "tokenizer.json", weights


def _hub() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Read at the import.
    import huggingface_hub

    return huggingface_hub


def _in_cache(name: str) -> tuple[Path, Path] | None:
    """Opens no connection."""
    tokenizer, *weights = (_hub().try_to_load_from_cache(name, file) for file in ("tokenizer.json", *_WEIGHTS))
    cached = [file for file in weights if isinstance(file, str)]
    return (Path(tokenizer), Path(cached[0])) if cached and isinstance(tokenizer, str) else None


def _download(name: str, progress: OnProgress) -> tuple[Path, Path]:
    hub = _hub()
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils.tqdm import tqdm

    class Reporting(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(min(1.0, self.n / self.total) if self.total else 0.0)

    progress(0.0)
    for file in _WEIGHTS:
        with suppress(RemoteEntryNotFoundError):
            weights = hub.hf_hub_download(name, file, tqdm_class=Reporting)
            return Path(hub.hf_hub_download(name, "tokenizer.json", tqdm_class=Reporting)), Path(weights)
    raise FileNotFoundError(f"{name} has no tokenizer.json with one of {', '.join(_WEIGHTS)}")
