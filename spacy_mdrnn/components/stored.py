"""What all our components share: settings that users can change, and their files."""

from collections.abc import Callable, Collection
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import srsly
from spacy.pipeline import TrainablePipe
from spacy.vocab import Vocab
from thinc.api import Model

from ..defaults import default_settings
from ..errors import InputError
from . import storage
from .settings import changed_settings, check_settings, restored_settings

PipeT = TypeVar("PipeT", bound="StoredPipe")
# The parts of a component's config that do not live in its `cfg`.
_NO_SETTINGS = ("model", "segmenter", "scorer", "max_text_length")


class StoredPipe(TrainablePipe):
    factory: ClassVar[str]

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        scorer: Callable[..., dict[str, Any]] | None,
        settings: dict[str, Any],
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        defaults = default_settings(self.factory).items()
        self.cfg = {k: v for k, v in defaults if k not in _NO_SETTINGS} | settings
        check_settings(self.cfg)
        self._configured = deepcopy(self.cfg)

    def _save_model(self) -> dict[str, bytes]:
        """The content of each of its files, by name."""
        raise NotImplementedError

    def _load_model(self, files: dict[str, bytes]) -> dict[str, Any]:
        """Gives the changes of settings that the weights imply, as the file `cfg` has them."""
        raise NotImplementedError

    def _config_changes(self) -> dict[str, Any]:
        """Where the component differs from the config that it was made from."""
        return {
            name: self.cfg[name] for name in changed_settings(self._configured, self.cfg)
        }

    def to_bytes(self, *, exclude: Collection[str] = ()) -> bytes:
        files = self._save(exclude, in_config=())
        if "vocab" not in exclude:
            files["vocab"] = self.vocab.to_bytes(exclude=exclude)
        return srsly.msgpack_dumps(files)

    def from_bytes(
        self: PipeT, bytes_data: bytes, *, exclude: Collection[str] = ()
    ) -> PipeT:
        files = srsly.msgpack_loads(bytes_data)
        if "vocab" in files and "vocab" not in exclude:
            self.vocab.from_bytes(files["vocab"], exclude=exclude)
        self._load(files, exclude, source=self.name)
        return self

    def to_disk(self, path: str | Path, *, exclude: Collection[str] = ()) -> None:
        path = Path(path)
        path.mkdir(parents=True, exist_ok=True)
        in_config = storage.update_saved_config(path, self._config_changes())
        for name, content in self._save(exclude, in_config).items():
            (path / name).write_bytes(content)
        if "vocab" not in exclude:
            self.vocab.to_disk(path / "vocab", exclude=exclude)

    def from_disk(self: PipeT, path: str | Path, *, exclude: Collection[str] = ()) -> PipeT:
        path = Path(path)
        if (path / "vocab").exists() and "vocab" not in exclude:
            self.vocab.from_disk(path / "vocab", exclude=exclude)
        names = [name for name in storage.FILES if (path / name).exists()]
        self._load({n: (path / n).read_bytes() for n in names}, exclude, source=str(path))
        return self

    def _save(
        self, exclude: Collection[str], in_config: Collection[str]
    ) -> dict[str, bytes]:
        files = {} if "model" in exclude else self._save_model()
        if "cfg" not in exclude:
            changed = changed_settings(self._configured, self.cfg)
            others = {name: changed[name] for name in changed if name not in in_config}
            files[storage.SETTINGS] = srsly.json_dumps(others).encode()
        return files

    def _load(
        self, files: dict[str, bytes], exclude: Collection[str], *, source: str
    ) -> None:
        try:
            changed = {} if "model" in exclude else self._load_model(files)
            if "cfg" not in exclude:
                changed |= srsly.json_loads(files[storage.SETTINGS])
        except KeyError as error:
            raise InputError(f"Cannot load {source}: {error} is missing.") from None
        except ValueError as error:
            raise InputError(f"Cannot load {source}: {error}") from None
        self.cfg.update(restored_settings(self._configured, changed))
