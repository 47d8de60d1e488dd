"""A frozen transformer's layers on disk, so that later epochs need not run it."""

import hashlib
import os
import shutil
import tempfile
import warnings
import weakref
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

FORMAT_VERSION = 1
_SUFFIX = ".layers"


class LayerCache:
    """One float16 file for each passage. Without a folder, it ends with the process."""

    def __init__(self, folder: Path | None, max_bytes: int, identity: str) -> None:
        """`identity` names all that decides the layers, but for the words."""
        if folder is None:
            folder = Path(tempfile.mkdtemp(prefix="spacy-mdrnn-"))
            weakref.finalize(self, _remove, folder, os.getpid())
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._identity = f"{FORMAT_VERSION} {identity}"
        self._room = max_bytes - sum(f.stat().st_size for f in folder.glob(f"*{_SUFFIX}"))
        self._is_full = False

    def get(self, words: list[str]) -> Tensor | None:
        try:
            return safetensors.torch.load(self._path(words).read_bytes())["layers"]
        except (FileNotFoundError, safetensors.SafetensorError):
            return None

    def put(self, words: list[str], layers: Tensor) -> Tensor:
        """Gives the layers as `get` would, so that no result depends on what is cached."""
        layers = layers.to("cpu", torch.float16)
        if not self._is_full:
            self._write(self._path(words), safetensors.torch.save({"layers": layers}))
        return layers

    def _write(self, path: Path, content: bytes) -> None:
        if len(content) > self._room:
            return self._stop("has reached its max_gb")
        partial = path.with_suffix(f".{os.getpid()}.partial")
        try:
            partial.write_bytes(content)
            partial.replace(path)
        except OSError as error:
            partial.unlink(missing_ok=True)
            return self._stop(f"cannot grow ({error.strerror})")
        self._room -= len(content)

    def _stop(self, reason: str) -> None:
        self._is_full = True
        warnings.warn(
            f"The transformer's cache in {self._folder} {reason}. The transformer will run "
            "on the remaining text in every epoch.",
            stacklevel=1,
        )

    def _path(self, words: list[str]) -> Path:
        key = hashlib.sha256(repr((self._identity, words)).encode()).hexdigest()
        return self._folder / f"{key[:32]}{_SUFFIX}"


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not a fork of it
        shutil.rmtree(folder, ignore_errors=True)
