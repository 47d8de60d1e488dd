"""The pipeline of a job, which each process loads once."""

from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ..annotations.outputs import output_layers
from ..components.loading import load_pipeline, pipeline_checksum
from ..errors import InputError

_loaded: dict["SharedPipeline", Language] = {}  # the last one only


class SharedPipeline(NamedTuple):
    name: str  # an installed package's, or an absolute path
    checksum: str
    gpu_id: int

    @classmethod
    def open(cls, name: str, gpu_id: int = -1) -> "SharedPipeline":
        nlp = load_pipeline(name, gpu_id)
        output_layers(nlp)  # refuses a pipeline that would write nothing
        place = str(Path(name).resolve()) if Path(name).exists() else name
        shared = cls(place, pipeline_checksum(name), gpu_id)
        _loaded.clear()
        _loaded[shared] = nlp
        return shared

    def load(self) -> Language:
        if self not in _loaded and SharedPipeline.open(self.name, self.gpu_id) != self:
            raise InputError(f"{self.name}: a worker has another pipeline by that name.")
        return _loaded[self]
