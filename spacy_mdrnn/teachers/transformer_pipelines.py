"""Pipelines that give their transformer's states too: ours, and spaCy's own `_trf` ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words

from ..components.loading import our_components
from ..errors import InputError
from ..model import bridge, torch_path
from ..model.request import Request
from ..model.shim import get_shim
from ..model.transformer import fine_tuned, layer
from ..text.segmenter.segments import default_segmenter
from ..text.tokenizer import blank, learned_rules
from .pipelines import PipelineTeacher
from .readings import Reading, TeacherSpan, by_character
from .states import encode, with_states
from .teacher import Teacher

FAINT = 0.02  # A span with a lower score teaches nothing.
_CURATED = "curated_transformer"
_WORDS_AT_ONCE = 600
# Nearly every passage fits in one window of so many pieces, so that none is read twice.
_WINDOW, _STRIDE = 320, 288


def teacher_with_states(nlp: Language, name: str, checksum: str, bfloat16: bool) -> Teacher:
    for pipe in our_components(nlp).values():
        if (
            tok2vec := pipe.model.maybe_get_ref("tok2vec")
        ) and tok2vec.name == fine_tuned.NAME:
            return _FineTunedTeacher(nlp, pipe, checksum, bfloat16)
    factories = {nlp.get_pipe_meta(each).factory: each for each in nlp.pipe_names}
    if {_CURATED, "ner"} <= factories.keys():
        nlp.select_pipes(enable=[factories[_CURATED], factories["ner"]])
        return _CuratedTeacher(nlp, nlp.get_pipe(factories[_CURATED]), checksum, bfloat16)
    raise InputError(
        f"--teacher {name}: is a spaCy pipeline without a fine-tuned transformer. Name a "
        "Hugging Face encoder, a pipeline such as en_core_web_trf, or one from "
        "mention_detector_trf.cfg or span_proposer_trf.cfg. `distill` learns from any other."
    )


class _FineTunedTeacher(PipelineTeacher):
    """A pipeline from one of our `_trf` configs. It gives its doubts too."""

    def __init__(self, nlp: Language, pipe: Any, checksum: str, bfloat16: bool) -> None:
        super().__init__(nlp, checksum, None, False)
        self._network = get_shim(pipe.model)
        self._transformer = layer.get_shim(pipe.model.get_ref("tok2vec"))
        self.is_flat = pipe.factory == "mention_detector"
        self.tokenizer_rules, self.joins = learned_rules(nlp), self._network.spec.joins
        if bfloat16:
            self._transformer.transformer.bfloat16()

    def read(self, texts: list[str]) -> Iterator[Reading]:
        docs, spec = list(map(self.nlp.make_doc, texts)), self._network.spec
        # This transformer has learned to read every token.
        upper, last, _ = encode(self._transformer, docs, as_shown=False)
        segments = self._network.segment(docs)
        request = Request(docs=docs, segments=segments.listed(), with_runners_up=True)
        by_segment = torch_path.predict(self._network, request, last[:, None])
        found = bridge.as_tables(by_segment, segments).map(lambda t: t[t["score"] >= FAINT])
        mentions = by_character(docs, found.mentions, spec.labels)
        names = by_character(docs, found.names, spec.name_labels)
        return with_states(list(map(Reading, texts, mentions, names)), docs, upper)


class _CuratedTeacher(PipelineTeacher):
    """A pipeline such as en_core_web_trf, which is shown the words without their markup."""

    def __init__(self, nlp: Language, pipe: Any, checksum: str, bfloat16: bool) -> None:
        super().__init__(nlp, checksum, None, False)
        self._tokenizer = blank(nlp.vocab.lang).tokenizer
        self._ops, pipe.all_layer_outputs = pipe.model.ops, True
        for node in pipe.model.walk():
            if "window" in node.attrs:
                node.attrs.update(window=_WINDOW, stride=_STRIDE)
            for shim in node.shims if bfloat16 else ():
                _multiply_in_bfloat16(shim._model)

    def read(self, texts: list[str]) -> Iterator[Reading]:
        docs = {text: self._words_alone(text) for text in texts}
        by_length = sorted(
            (text for text in docs if len(docs[text])), key=lambda t: len(docs[t])
        )
        readings = {
            text: self._reading(text, doc)
            for batch in minibatch_by_words(
                by_length, _WORDS_AT_ONCE, get_length=lambda text: len(docs[text])
            )
            for text, doc in zip(batch, self.nlp.pipe(map(docs.pop, batch)), strict=True)
        }
        return (readings.get(text, Reading(text, [])) for text in texts)

    def _words_alone(self, text: str) -> Doc:
        """Gives a Doc without whitespace and markup, in which a sentence ends with its block."""
        doc = self._tokenizer(text)
        layout, _, windows = default_segmenter()([doc])
        words, opening = layout.texts(), set(windows[:, 0].tolist())
        # The captions of a table's cells have no tokens, and asides are out of order.
        kept = [
            w for w in layout.tokens.argsort().tolist() if layout.ends[w] > layout.tokens[w]
        ]
        starts = [doc[token].idx for token in layout.tokens[kept].tolist()]
        ends = [doc[end - 1].idx + len(doc[end - 1]) for end in layout.ends[kept].tolist()]
        before = [text[end:start] for end, start in zip([0, *ends], starts, strict=False)]
        return Doc(
            self.nlp.vocab,
            words=[words[word] for word in kept],
            spaces=[bool(gap) for gap in [*before, ""][1:]],
            sent_starts=[
                word == kept[0] or (word in opening and "\n" in gap) or None
                for word, gap in zip(kept, before, strict=True)
            ],
            user_data={"starts": starts, "ends": ends},
        )

    def _reading(self, text: str, doc: Doc) -> Reading:
        starts, ends = doc.user_data["starts"], doc.user_data["ends"]
        layers, ops = doc._.trf_data.all_hidden_layer_states, self._ops
        pieces = np.mean(
            [ops.to_numpy(each.dataXd) for each in layers[len(layers) // 2 :]], 0
        )
        counts = ops.to_numpy(layers[0].lengths)
        sums = np.add.reduceat(pieces, (counts.cumsum() - counts).clip(0, len(pieces) - 1))
        return Reading(
            text,
            [
                TeacherSpan(starts[ent.start], ends[ent.end - 1], ent.label_)
                for ent in doc.ents
            ],
            starts=np.array(starts, np.int32),
            states=(sums / counts.clip(1)[:, None]).astype(np.float32),
        )


def _multiply_in_bfloat16(model: torch.nn.Module) -> None:
    """Let the linear layers compute in that type. Thinc needs float32 from the others."""
    for linear in model.modules():
        if isinstance(linear, torch.nn.Linear):
            linear.bfloat16()
            linear.register_forward_pre_hook(lambda _, inputs: inputs[0].bfloat16())
            linear.register_forward_hook(lambda _, __, output: output.float())
