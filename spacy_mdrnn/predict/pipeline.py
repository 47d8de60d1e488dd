"""The pipeline of a job, which each process loads once."""

from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from thinc.api import Model

from ..annotations.outputs import output_layers, set_threshold, thresholded_pipes
from ..components.loading import load_pipeline, pipeline_checksum
from ..components.teachers import is_from_hub, load_teacher, title_of
from ..errors import InputError
from ..files.jobs import checksum

_loaded: dict["SharedPipeline", Language] = {}  # the last one only


class SharedPipeline(NamedTuple):
    name: str  # an installed package's, or an absolute path
    checksum: str
    floor: float | None  # replaces the thresholds of its components
    bfloat16: bool  # for our transformers in it
    gpu_id: int
    # For a teacher from outside spaCy: its text's language, and what GLiNER is to find.
    lang: str | None
    labels: tuple[str, ...]

    @classmethod
    def open(
        cls,
        name: str,
        floor: float | None = None,
        bfloat16: bool = False,
        gpu_id: int = -1,
        lang: str | None = None,
        labels: tuple[str, ...] = (),
    ) -> "SharedPipeline":
        nlp = (
            load_teacher(name, lang, labels, gpu_id)
            if lang
            else load_pipeline(name, gpu_id)
        )
        output_layers(nlp)  # refuses a pipeline that would write nothing
        place = str(Path(name).resolve()) if Path(name).exists() else name
        weights = (
            checksum(nlp.meta["checksum"])
            if lang and is_from_hub(name)
            else pipeline_checksum(name)
        )
        model = cls(place, weights, floor, bfloat16, gpu_id, lang, labels)
        if floor is not None:
            for pipe in thresholded_pipes(nlp).values():
                set_threshold(pipe, floor)
        if bfloat16:
            _predict_in_bfloat16(nlp)
        _loaded.clear()
        _loaded[model] = nlp
        return model

    def load(self) -> Language:
        settings = self.floor, self.bfloat16, self.gpu_id, self.lang, self.labels
        if self not in _loaded and SharedPipeline.open(self.name, *settings) != self:
            raise InputError(f"{self.name}: a worker has another pipeline by that name.")
        return _loaded[self]

    def title(self) -> str:
        return f"{title_of(self.load())} {self.checksum[:12]}"

    def unload(self) -> None:
        _loaded.pop(self, None)


def _predict_in_bfloat16(nlp: Language) -> None:
    """Holds for the pipeline's transformers, as long as it is loaded."""
    models = (getattr(pipe, "model", None) for _, pipe in nlp.pipeline)
    nodes = (node for model in models if isinstance(model, Model) for node in model.walk())
    taggers: list[Any] = [getattr(pipe, "tagger", None) for _, pipe in nlp.pipeline]
    for shim in (*taggers, *(shim for node in nodes for shim in node.shims)):
        if hasattr(shim, "predicts_in_bfloat16"):  # its class needs the extra installed
            shim.predicts_in_bfloat16 = True
