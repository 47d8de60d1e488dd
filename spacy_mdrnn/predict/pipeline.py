"""The pipeline of a job, which each process loads once."""

from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from thinc.api import Model

from ..components.loading import load_pipeline, pipeline_checksum
from ..errors import InputError
from ..spans.outputs import output_layers, set_threshold, thresholded_pipes

_loaded: dict["SharedPipeline", Language] = {}  # the last one only


class SharedPipeline(NamedTuple):
    name: str  # an installed package's, or an absolute path
    checksum: str
    floor: float | None  # replaces the thresholds of its components
    bfloat16: bool  # for our transformers in it
    gpu_id: int

    @classmethod
    def open(
        cls, name: str, floor: float | None = None, bfloat16: bool = False, gpu_id: int = -1
    ) -> "SharedPipeline":
        nlp = load_pipeline(name, gpu_id)
        output_layers(nlp)  # refuses a pipeline that would write nothing
        model = cls(
            str(Path(name).resolve()) if Path(name).exists() else name,
            pipeline_checksum(name),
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
        if self not in _loaded and SharedPipeline.open(self.name, *settings) != self:
            raise InputError(f"{self.name}: a worker has another pipeline by that name.")
        return _loaded[self]

    def title(self) -> str:
        return "{lang}_{name}".format(**self.load().meta) + f" {self.checksum[:12]}"

    def unload(self) -> None:
        _loaded.pop(self, None)


def _predict_in_bfloat16(nlp: Language) -> None:
    """Holds for the pipeline's transformers, as long as it is loaded."""
    models = (getattr(pipe, "model", None) for _, pipe in nlp.pipeline)
    nodes = (node for model in models if isinstance(model, Model) for node in model.walk())
    for shim in (shim for node in nodes for shim in node.shims):
        if hasattr(shim, "predicts_in_bfloat16"):  # its class needs the extra installed
            shim.predicts_in_bfloat16 = True
