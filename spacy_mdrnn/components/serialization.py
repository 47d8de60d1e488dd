"""What all our components share: settings that users can change, and their files."""

import zlib
from collections.abc import Callable, Collection
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.util import load_config
from spacy.vocab import Vocab
from thinc.api import Model

from ..defaults import default_settings
from ..errors import InputError
from ..model.saving import VECTORS, WEIGHTS
from .host import Host
from .settings import Settings, changed_settings, restored_settings

PipeT = TypeVar("PipeT", bound="SerializablePipe")
Files = dict[str, bytes]  # the content of each file, by its name

TOK2VEC = "tok2vec"
_SETTINGS, _DESCRIPTION = "cfg", "model.json"
_FILES = (_SETTINGS, _DESCRIPTION, WEIGHTS, VECTORS, TOK2VEC)


class SerializablePipe(TrainablePipe):
    factory: ClassVar[str]
    schema: ClassVar[type[Settings]]

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        scorer: Callable[..., dict[str, Any]] | None,
        settings: dict[str, Any],
    ) -> None:
        """A setting that is not given has its default."""
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.host = Host()
        defaults = default_settings(self.factory)
        own = {key: defaults[key] for key in self.schema.model_fields}
        self.cfg = self.schema.check(own | settings)
        self._configured = deepcopy(self.cfg)

    @classmethod
    def for_pipeline(cls: type[PipeT], nlp: Language, **arguments: Any) -> PipeT:
        """Gives a component that keeps the config of `nlp` true to its settings."""
        pipe = cls(nlp.vocab, **arguments)
        pipe.host = Host(nlp)
        return pipe

    def change_settings(self, changes: dict[str, Any]) -> None:
        """Check and take new values, and pass them on to the pipeline's config."""
        checked = self.schema.check(self.cfg | changes)
        changes = {name: checked[name] for name in changes}
        self.cfg.update(changes)
        self.host.update_config(self, changes)

    def _save_model(self) -> tuple[dict[str, Any], Files]:
        """Gives the model's description, and its other files."""
        raise NotImplementedError

    def _load_model(self, description: dict[str, Any], files: Files) -> dict[str, Any]:
        """Gives the changes of settings that the weights imply, as the file `cfg` has them."""
        raise NotImplementedError

    def to_bytes(self, *, exclude: Collection[str] = ()) -> bytes:
        files = self._save(exclude, self._configured)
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
        files = self._save(exclude, self._configured | _section_beside(path))
        if WEIGHTS in files and VECTORS not in files:
            # A model that was saved here before may have had vectors.
            (path / VECTORS).unlink(missing_ok=True)
        for name, content in files.items():
            (path / name).write_bytes(content)
        if "vocab" not in exclude:
            self.vocab.to_disk(path / "vocab", exclude=exclude)

    def from_disk(self: PipeT, path: str | Path, *, exclude: Collection[str] = ()) -> PipeT:
        path = Path(path)
        if (path / "vocab").exists() and "vocab" not in exclude:
            self.vocab.from_disk(path / "vocab", exclude=exclude)
        names = [name for name in _FILES if (path / name).exists()]
        self._load({n: (path / n).read_bytes() for n in names}, exclude, source=str(path))
        return self

    def _save(self, exclude: Collection[str], configured: dict[str, Any]) -> Files:
        """Gives all its files. `cfg` has only the settings that differ from those configured."""
        files: Files = {}
        if "model" not in exclude:
            description, files = self._save_model()
            checksums = {name: zlib.crc32(content) for name, content in files.items()}
            files[_DESCRIPTION] = srsly.json_dumps(
                description | {"checksums": checksums}
            ).encode()
        if "cfg" not in exclude:
            files[_SETTINGS] = srsly.json_dumps(
                changed_settings(configured, self.cfg)
            ).encode()
        return files

    def _load(self, files: Files, exclude: Collection[str], *, source: str) -> None:
        try:
            changed = (
                {} if "model" in exclude else self._load_model(_description(files), files)
            )
            if "cfg" not in exclude:
                changed |= srsly.json_loads(files[_SETTINGS])
        except KeyError as error:
            raise InputError(f"Cannot load {source}: {error} is missing.") from None
        except ValueError as error:
            raise InputError(f"Cannot load {source}: {error}") from None
        self.change_settings(restored_settings(self._configured, changed))


def _description(files: Files) -> dict[str, Any]:
    """Gives the model's description, once the other files have matched its checksums."""
    description = srsly.json_loads(files[_DESCRIPTION])
    for name, checksum in description.pop("checksums", {}).items():
        if zlib.crc32(files[name]) != checksum:
            raise InputError(
                f"the weights are damaged: {name} does not match the checksum in "
                f"{_DESCRIPTION}. Copy or install the pipeline again."
            )
    return description


def _section_beside(folder: Path) -> dict[str, Any]:
    """Gives a component's section of the saved config, if its folder lies in a pipeline's."""
    path = folder.parent / "config.cfg"
    if not (path.is_file() and path.with_name("meta.json").is_file()):
        return {}
    return load_config(path, interpolate=True)["components"].get(folder.name, {})
