"""The teacher: a transformer's states for each word, and its spans if it was fine-tuned."""

import zlib
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words
from torch import Tensor

from ...components.base import MentionPipe
from ...components.loading import licence_of
from ...components.teachers import hub_licence, is_spacy_pipeline
from ...errors import InputError
from ...model import torch_path
from ...model.architecture import Spec
from ...model.request import Request
from ...model.shim import NetworkShim, get_shim
from ...model.transformer.builders import build_transformer, require_transformers
from ...model.transformer.fine_tuned import NAME as FINE_TUNED
from ...model.transformer.layer import get_shim as get_transformer_shim
from ...model.transformer.passages import find_passages
from ...spans.records import Found, Scored
from ...text.segmenter.segments import Segment, Segmenter
from ...text.tokenizer import MentionTokenizer
from .teacher_outputs import OutputShard

STATE_WIDTH = 256
_SENTENCES, _LEAST_PIECES, _MOST_PIECES = 4, 8, 126  # that an encoder reads at once
_WORDS_AT_ONCE = 8000
_LEAST_SCORE = 0.02


class Reduction(NamedTuple):
    """From the teacher's states to their principal components."""

    mean: Tensor  # (width,)
    axes: Tensor  # (width, components)

    @classmethod
    def fit(cls, states: Tensor) -> "Reduction":
        mean, deviation = states.mean(dim=0), states.std(dim=0).nan_to_num().clamp(min=1e-6)
        standard = (states - mean) / deviation
        variances, axes = torch.linalg.eigh(standard.T @ standard / len(states))
        variances, axes = variances[-STATE_WIDTH:].clamp(min=1e-3), axes[:, -STATE_WIDTH:]
        # Half way to equal variances, so that the first few components do not rule the loss.
        axes = axes / variances**0.25 / variances.sqrt().mean().sqrt()
        return cls(mean, (axes / deviation[:, None]).contiguous())


@dataclass(kw_only=True)
class Teacher:
    transformer: Any  # a TransformerShim
    component: NetworkShim | None  # of a pipeline that finds spans
    known: Spec | None  # its labels, if it finds spans
    licence: str
    factory: str  # of the student's component
    learned_cuts: list[str]  # of the pipeline's tokenizer

    @classmethod
    def load(cls, name: str, *, bfloat16: bool) -> "Teacher":
        """name: A Hugging Face encoder or tagger, or a pipeline from a `_trf` config."""
        require_transformers()
        from ...model.transformer.tagger import Tagger, is_tagger

        component, known, factory = None, None, "mention_detector"
        cuts: list[str] = []
        if is_spacy_pipeline(name):
            pipe = _fine_tuned_component(nlp := spacy.load(name), name)
            factory = nlp.get_pipe_meta(pipe.name).factory
            cuts = getattr(nlp.tokenizer, "learned_cuts", [])
            transformer = get_transformer_shim(pipe.model.get_ref("tok2vec"))
            known, licence = (component := get_shim(pipe.model)).spec, licence_of(nlp.meta)
        elif is_tagger(name):
            transformer, licence = Tagger(name), hub_licence(name)
            known = Spec(labels=transformer.labels)
        else:
            layer = build_transformer(name, _SENTENCES, _LEAST_PIECES, False, 0.0, 0, False)
            layer.initialize()
            transformer, licence = get_transformer_shim(layer), hub_licence(name)
            transformer.max_pieces = min(_MOST_PIECES, transformer.piece_limit)
        if bfloat16:
            transformer.transformer.bfloat16()
        return cls(
            transformer=transformer,
            component=component,
            known=known,
            licence=licence,
            factory=factory,
            learned_cuts=cuts,
        )

    def checksum(self) -> int:
        from ...model.transformer.tagger import weights_checksum

        start = zlib.crc32(b"" if self.component is None else self.component.weights())
        return weights_checksum(self.transformer.transformer, start)

    def fit_reduction(self, docs: list[Doc]) -> Reduction:
        states = self._read(docs)[0]
        return Reduction.fit(states[states.any(dim=1)])

    def teach(
        self, docs: list[Doc], segmenter: Segmenter, reduction: Reduction
    ) -> OutputShard:
        """segmenter: The student's. A teacher that finds spans uses its own."""
        states, last_layer, tagged = self._read(docs)
        if self.component is None:
            segments = segmenter(docs).listed()
            found = by_segment(tagged, docs, segments)
        else:
            segments = self.component.segment(docs).listed()
            request = Request(docs=docs, segments=segments, with_runners_up=True)
            found = torch_path.predict(self.component, request, last_layer[:, None])
        return output_shard(docs, segments, states, reduction, found)

    def _read(self, docs: list[Doc]) -> tuple[Tensor, Tensor, list[Scored]]:
        """Each token's mean of the upper layers and its last layer, and a tagger's spans."""
        tagged: list[Scored] = []
        model = self.transformer.transformer
        shape = sum(map(len, docs)), model.config.hidden_size
        upper = torch.zeros(shape, dtype=torch.float32)
        last = torch.zeros(shape, dtype=torch.float32, device=model.device)
        # A fine-tuned component's transformer has learned to read every token.
        found = find_passages(docs, _SENTENCES, as_shown=self.component is None)
        passages = sorted(found, key=lambda passage: len(passage.words))
        for batch in minibatch_by_words(
            passages, _WORDS_AT_ONCE, get_length=lambda passage: len(passage.words)
        ):
            tags: list[Tensor] | None = [] if self.known and not self.component else None
            with torch.no_grad():
                vectors = self.transformer.word_vectors(
                    batch, all_layers=True, in_training=False, tags=tags
                )
            for passage, logits in zip(batch, tags or (), strict=False):
                tagged += self.transformer.spans(passage, logits)
            for passage, layers in zip(batch, vectors, strict=True):
                positions = torch.from_numpy(passage.positions)
                upper[positions] = layers[:, layers.shape[1] // 2 :].mean(dim=1).cpu()
                last[positions.to(model.device)] = layers[:, -1]
        return upper, last, tagged


def by_segment(spans: list[Scored], docs: list[Doc], segments: list[Segment]) -> Found:
    """From the positions of tokens to the words of each segment that holds a span."""
    spans = sorted(spans, key=lambda span: span.start)
    starts, firsts = (
        [span.start for span in spans],
        np.cumsum([0, *map(len, docs)]).tolist(),
    )
    found: Found = []
    for segment in segments:
        tokens = (firsts[segment.doc] + segment.tokens).tolist()
        end = firsts[segment.doc] + segment.end
        placed = (
            span._replace(
                start=bisect_left(tokens, span.start),
                end=bisect_left(tokens, span.end),
                head=None if span.head is None else bisect_right(tokens, span.head) - 1,
            )
            for span in spans[bisect_left(starts, tokens[0]) : bisect_left(starts, end)]
            if span.end <= end
        )
        found.append([span for span in placed if span.start < span.end])
    return found


def output_shard(
    docs: list[Doc],
    segments: list[Segment],
    states: Tensor,
    reduction: Reduction,
    found: Found,
) -> OutputShard:
    """`states` has a row for each token of the Docs, and `found` a list for each segment."""
    firsts = np.cumsum([0, *map(len, docs)])
    nothing = np.zeros(0, np.int64)
    tokens = np.concatenate([nothing, *(firsts[s.doc] + s.tokens for s in segments)])
    gaps = [segment.gaps for segment in segments]
    reduced = (states[torch.from_numpy(tokens)].cpu() - reduction.mean) @ reduction.axes
    return OutputShard(
        words=[word for segment in segments for word in segment.words],
        lengths=np.array([len(segment.tokens) for segment in segments], np.int64),
        gaps=np.concatenate([nothing, *gaps]),
        states=reduced.half().numpy(),
        found=[[s for s in spans if s.score >= _LEAST_SCORE] for spans in found],
    )


def add_cuts(nlp: Language, cuts: list[str]) -> None:
    """Let a pipeline's tokenizer cut where the teacher's has learned to."""
    if isinstance(nlp.tokenizer, MentionTokenizer):
        nlp.tokenizer.add_cuts(cuts)


def _fine_tuned_component(nlp: Language, name: str) -> MentionPipe:
    for _, pipe in nlp.pipeline:
        layer = isinstance(pipe, MentionPipe) and pipe.model.maybe_get_ref("tok2vec")
        if layer and layer.name == FINE_TUNED:
            return pipe  # type: ignore[return-value]
    raise InputError(
        f"--teacher {name}: is a spaCy pipeline without a fine-tuned transformer. Name a "
        "Hugging Face encoder, or a pipeline from mention_detector_trf.cfg or "
        "span_proposer_trf.cfg. `distill` learns from any other pipeline."
    )
