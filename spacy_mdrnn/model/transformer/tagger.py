"""A Hugging Face token-classification model, which tags the words of Docs.

The library's own pipeline does not serve here. It knows only B- and I- tags, finds the words
of a SentencePiece model by their spaces, so that "Berlin," is one, and gives no states.
"""

import zlib
from collections.abc import Iterator
from typing import Any

import torch
from spacy_transformers.data_classes import HFObjects
from torch import Tensor
from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer

from ...errors import InputError
from ...spans.records import Scored
from ...spans.tags import is_outside, split_tag, tags_to_spans, with_usual_prefixes
from ...text.segmenter.passages import Passage
from .shim import TransformerShim

_MOST_PIECES = 254


def is_tagger(name: str) -> bool:
    """Whether the model tags tokens. A name that is no model is an error."""
    try:
        architectures = AutoConfig.from_pretrained(name).architectures or ()
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{name}: is no spaCy pipeline, and no model that Hugging Face can load. {reason}"
        ) from None
    return any(each.endswith("ForTokenClassification") for each in architectures)


class Tagger(TransformerShim):
    def __init__(self, name: str) -> None:
        if not is_tagger(name):
            raise InputError(
                f"{name}: has no head for token classification, so it cannot label text. Name "
                "a model that was fine-tuned to tag. `pretrain` learns from a bare encoder."
            )
        super().__init__(
            name, max_pieces=1, bfloat16=False, learn_rate_factor=0.0, frozen_layers=0
        )
        self._model = AutoModelForTokenClassification.from_pretrained(name)
        self._hfmodel = HFObjects(AutoTokenizer.from_pretrained(name), self._model, None)
        self._prepare()
        self.max_pieces = min(_MOST_PIECES, self.piece_limit)
        self._tags = with_usual_prefixes(
            [tag for _, tag in sorted(self._model.config.id2label.items())]
        )
        if not any(map(is_outside, self._tags)):
            raise InputError(
                f"{name}: none of its tags is O, so it does not mark spans. They are: "
                f"{', '.join(self._tags[:10])}. Its config.json names them, under id2label."
            )
        names = (split_tag(tag)[1] for tag in self._tags if not is_outside(tag))
        self.labels = list(dict.fromkeys(names))

    def spans(self, passage: Passage, logits: Tensor) -> Iterator[Scored]:
        """Gives the spans by the positions of tokens.

        A span's score is that of its least certain tag.
        """
        scores, best = (part.tolist() for part in logits.softmax(dim=1).max(dim=1))
        for start, end, label in tags_to_spans([self._tags[tag] for tag in best]):
            for extent in passage.extents(start, end):
                yield Scored(*extent, self.labels.index(label), min(scores[start:end]))


def weights_checksum(model: Any, start: int = 0) -> int:
    """Gives a checksum that is the same in float32 as in bfloat16."""
    for name, weights in model.named_parameters():
        # A checkpoint may lack its pooler, which is then random, and never used.
        if "pooler" not in name:
            coarse = weights.detach().cpu().bfloat16().flatten().view(torch.uint8)
            start = zlib.crc32(coarse.numpy().data, start)
    return start
