"""How a component is saved: JSON, safetensors, and a tok2vec in Thinc's own format."""

from collections.abc import Collection
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

import srsly
from spacy.pipeline import TrainablePipe
from spacy.vocab import Vocab
from thinc.api import Model

from ..errors import InputError
from ..models.shim import get_shim
from .settings import changed_settings, check_settings, restored_settings

PipeT = TypeVar("PipeT", bound="StoredPipe")

_DESCRIPTION, _WEIGHTS, _TOK2VEC = "model.json", "model.safetensors", "tok2vec"


class StoredPipe(TrainablePipe):
    def __init__(self, vocab: Vocab, model: Model, name: str, **settings: Any) -> None:
        check_settings(settings)
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg = settings
        self._configured = deepcopy(settings)

    def to_bytes(self, *, exclude: Collection[str] = ()) -> bytes:
        parts = self._to_parts(exclude)
        if "vocab" not in exclude:
            parts["vocab"] = self.vocab.to_bytes(exclude=exclude)
        return srsly.msgpack_dumps(parts)

    def from_bytes(
        self: PipeT, bytes_data: bytes, *, exclude: Collection[str] = ()
    ) -> PipeT:
        parts = srsly.msgpack_loads(bytes_data)
        if "vocab" in parts and "vocab" not in exclude:
            self.vocab.from_bytes(parts["vocab"], exclude=exclude)
        self._from_parts(parts, exclude, source=self.name)
        return self

    def to_disk(self, path: str | Path, *, exclude: Collection[str] = ()) -> None:
        path = Path(path)
        path.mkdir(parents=True, exist_ok=True)
        for name, content in self._to_parts(exclude).items():
            (path / name).write_bytes(content)
        if "vocab" not in exclude:
            self.vocab.to_disk(path / "vocab", exclude=exclude)

    def from_disk(self: PipeT, path: str | Path, *, exclude: Collection[str] = ()) -> PipeT:
        path = Path(path)
        if (path / "vocab").exists() and "vocab" not in exclude:
            self.vocab.from_disk(path / "vocab", exclude=exclude)
        files = [path / name for name in ("cfg", _DESCRIPTION, _WEIGHTS, _TOK2VEC)]
        parts = {file.name: file.read_bytes() for file in files if file.exists()}
        self._from_parts(parts, exclude, source=str(path))
        return self

    def saved_settings(self) -> bytes:
        """The content of the file `cfg`."""
        return srsly.json_dumps(changed_settings(self._configured, self.cfg)).encode()

    def _to_parts(self, exclude: Collection[str]) -> dict[str, bytes]:
        parts = {}
        if "cfg" not in exclude:
            parts["cfg"] = self.saved_settings()
        if "model" not in exclude:
            shim = get_shim(self.model)
            parts[_DESCRIPTION] = srsly.json_dumps(shim.describe()).encode()
            parts[_WEIGHTS] = shim.weights()
            if self.model.has_ref("tok2vec"):
                parts[_TOK2VEC] = self.model.get_ref("tok2vec").to_bytes()
        return parts

    def _from_parts(
        self, parts: dict[str, bytes], exclude: Collection[str], *, source: str
    ) -> None:
        try:
            if "model" not in exclude:
                description = srsly.json_loads(parts[_DESCRIPTION])
                get_shim(self.model).restore(description, parts[_WEIGHTS])
                if self.model.has_ref("tok2vec"):
                    self.model.get_ref("tok2vec").from_bytes(parts[_TOK2VEC])
            if "cfg" not in exclude:
                changed = srsly.json_loads(parts["cfg"])
                self.cfg.update(restored_settings(self._configured, changed))
        except KeyError as error:
            raise InputError(f"Cannot load {source}: {error} is missing.") from None
        except ValueError as error:
            raise InputError(f"Cannot load {source}: {error}") from None
        shim = get_shim(self.model)
        for label in shim.spec.labels:
            self.vocab.strings.add(label)
        if shim.embedder is not None:
            shim.embedder.note_vectors(self.vocab)
