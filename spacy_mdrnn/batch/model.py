"""The pipeline of a job, which each process loads once."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import IO, NamedTuple

from spacy.language import Language
from thinc.api import Model as ThincModel

from ..corpus.loading import load_on
from ..errors import InputError
from ..spans.outputs import output_layers, set_threshold, thresholded_pipes

_loaded: dict["Model", Language] = {}  # the last one only


class Model(NamedTuple):
    name: str  # an installed package's, or an absolute path
    checksum: str
    floor: float | None  # replaces the thresholds of its components
    bfloat16: bool  # for our transformers in it
    gpu_id: int

    @classmethod
    def open(
        cls, name: str, floor: float | None = None, bfloat16: bool = False, gpu_id: int = -1
    ) -> "Model":
        nlp = load_on(gpu_id, name)
        output_layers(nlp)  # refuses a pipeline that would write nothing
        model = cls(
            str(Path(name).resolve()) if Path(name).exists() else name,
            _checksum(nlp),
            floor,
            bfloat16,
            gpu_id,
        )
        if floor is not None:
            for pipe in thresholded_pipes(nlp).values():
                set_threshold(pipe, floor)
        if bfloat16:
            _predict_in_bfloat16(nlp)
        _loaded.clear()
        _loaded[model] = nlp
        return model

    def load(self) -> Language:
        settings = self.floor, self.bfloat16, self.gpu_id
        if self not in _loaded and Model.open(self.name, *settings) != self:
            raise InputError(f"{self.name}: a worker has another pipeline by that name.")
        return _loaded[self]

    def unload(self) -> None:
        _loaded.pop(self, None)


def add_stream(digest: "hashlib._Hash", name: str, stream: IO[bytes]) -> None:
    digest.update(repr(name).encode())
    for block in iter(lambda: stream.read(1 << 20), b""):
        digest.update(block)


def _predict_in_bfloat16(nlp: Language) -> None:
    """Holds for the pipeline's transformers, as long as it is loaded."""
    models = (getattr(pipe, "model", None) for _, pipe in nlp.pipeline)
    nodes = (
        node for model in models if isinstance(model, ThincModel) for node in model.walk()
    )
    for shim in (shim for node in nodes for shim in node.shims):
        if hasattr(shim, "predicts_in_bfloat16"):  # its class needs the extra installed
            shim.predicts_in_bfloat16 = True


def _checksum(nlp: Language) -> str:
    digest = hashlib.sha256(nlp.config.to_str().encode())
    for file in _files(nlp):
        with file.open("rb") as stream:
            add_stream(digest, file.name, stream)
    return digest.hexdigest()


def _files(nlp: Language) -> Iterable[Path]:
    """Only the pipeline's own: a user may keep other files in its folder."""
    for name in ("tokenizer", "vocab", *nlp.component_names) if nlp.path else ():
        assert nlp.path
        paths = [nlp.path / name, *sorted((nlp.path / name).rglob("*"))]
        yield from (path for path in paths if path.is_file())
