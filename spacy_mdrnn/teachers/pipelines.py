"""Any spaCy pipeline as a teacher, by what it writes on a Doc."""

from collections.abc import Iterator

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from ..annotations.extensions import get_mention_head
from ..annotations.outputs import (
    output_layers,
    scored_spans,
    set_threshold,
    thresholded_pipes,
)
from ..components.loading import licence_of
from .readings import Reading, TeacherSpan
from .teacher import Teacher

_TEXTS_AT_ONCE = 32


class PipelineTeacher(Teacher):
    def __init__(
        self, nlp: Language, checksum: str, least_score: float | None, bfloat16: bool
    ) -> None:
        self.nlp, self.checksum = nlp, checksum
        self.title, self.licence = "{lang}_{name}".format(**nlp.meta), licence_of(nlp.meta)
        self._layers = output_layers(nlp)
        self.is_flat = self._layers == [None]
        if least_score is not None:
            for pipe in thresholded_pipes(nlp).values():
                set_threshold(pipe, least_score)
        if bfloat16:
            _predict_in_bfloat16(nlp)

    def read(self, texts: list[str]) -> Iterator[Reading]:
        with self.nlp.memory_zone():
            docs = self.nlp.pipe(texts, batch_size=_TEXTS_AT_ONCE)
            readings = list(map(self._reading, texts, docs))
        return iter(readings)

    def _reading(self, text: str, doc: Doc) -> Reading:
        layers = {key: list(_spans(doc, key)) for key in self._layers}
        if self.is_flat:
            return Reading(text, layers[None])
        names = layers.pop(None, None)
        return Reading(text, [span for group in layers.values() for span in group], names)


def _spans(doc: Doc, key: str | None) -> Iterator[TeacherSpan]:
    for span, score, kind in scored_spans(doc, key):
        head = get_mention_head(span)
        extent = None if head is None else (head.idx, head.idx + len(head))
        yield TeacherSpan(span.start_char, span.end_char, span.label_, score, kind, extent)


def _predict_in_bfloat16(nlp: Language) -> None:
    """Switch our transformers in the pipeline to that type, for as long as it is loaded."""
    models = (getattr(pipe, "model", None) for _, pipe in nlp.pipeline)
    nodes = (node for model in models if isinstance(model, Model) for node in model.walk())
    for shim in (shim for node in nodes for shim in node.shims):
        if hasattr(shim, "predicts_in_bfloat16"):  # Its class needs the extra installed.
            shim.predicts_in_bfloat16 = True
