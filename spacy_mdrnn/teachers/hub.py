"""Teachers from the Hugging Face Hub: an encoder, a tagger, or a GLiNER model."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..errors import InputError
from ..files.jobs import checksum
from ..model.transformer.builders import build_transformer, require_transformers
from ..model.transformer.layer import get_shim
from ..spans.records import Scored
from ..spans.table import span_table, without_conflicts
from ..text.segmenter.layout import NO_GAP, SHORT_LINE
from ..text.segmenter.passages import Passage, find_passages
from ..text.tokenizer import blank
from .readings import Reading, by_character
from .states import SENTENCES, encode, with_states
from .teacher import Teacher

_LEAST_PIECES, _MOST_PIECES = 8, 126  # that a bare encoder reads at once
_FAR_SENTENCES, _FAR_PIECES = 1000, 382  # the same, where it reads far
# GLiNER drops what lies past its limit, which it counts in these words.
_GLINERS_WORD = re.compile(r"\w+(?:[-_]\w+)*|\S")
_GLINERS_THRESHOLD = 0.5


class _HubTeacher(Teacher):
    def __init__(
        self, name: str, lang: str, model: Any, labels: list[str], gpu_id: int
    ) -> None:
        from ..model.transformer.tagger import weights_checksum

        self._nlp, self._labels = blank(lang), labels
        self.title = Path(name).resolve().name if Path(name).exists() else name
        self.licence = _licence(name)
        self.checksum = checksum(weights_checksum(model), labels, lang)
        if gpu_id >= 0:
            model.to(f"cuda:{gpu_id}")

    def _readings(self, docs: list[Doc], spans: Iterable[Scored]) -> list[Reading]:
        table = without_conflicts(span_table(spans), "flat")
        return list(
            map(Reading, (d.text for d in docs), by_character(docs, table, self._labels))
        )


class EncoderTeacher(_HubTeacher):
    """A tagger, or, where only states are asked for, any encoder."""

    def __init__(
        self,
        name: str,
        lang: str,
        has_states: bool,
        reads_far: bool,
        bfloat16: bool,
        gpu_id: int,
    ) -> None:
        require_transformers()
        from ..model.transformer.tagger import Tagger, is_tagger

        self._has_states = has_states
        self._sentences = _FAR_SENTENCES if reads_far else SENTENCES
        self._shim: Any
        if not has_states or is_tagger(name):
            self._shim = Tagger(name)
        else:
            layer = build_transformer(name, SENTENCES, _LEAST_PIECES, False, 0.0, 0, False)
            self._shim = get_shim(layer.initialize())
            most = _FAR_PIECES if reads_far else _MOST_PIECES
            self._shim.max_pieces = min(most, self._shim.piece_limit)
        labels = getattr(self._shim, "labels", [])
        super().__init__(name, lang, self._shim.transformer, labels, gpu_id)
        if reads_far:
            self.checksum = checksum(self.checksum, _FAR_PIECES)
        if bfloat16:
            self._shim.transformer.bfloat16()

    def read(self, texts: list[str]) -> Iterator[Reading]:
        docs = list(self._nlp.pipe(texts))
        encoded = encode(self._shim, docs, as_shown=True, sentences=self._sentences)
        readings = self._readings(docs, encoded.spans)
        return (
            with_states(readings, docs, encoded.upper)
            if self._has_states
            else iter(readings)
        )


class GlinerTeacher(_HubTeacher):
    def __init__(
        self,
        name: str,
        lang: str,
        labels: Sequence[str],
        threshold: float | None,
        gpu_id: int,
    ) -> None:
        try:
            from gliner import GLiNER
        except ModuleNotFoundError:
            raise ImportError(
                '--labels needs GLiNER. Run: pip install "spacy-mdrnn[gliner]"'
            ) from None
        try:
            self._model = GLiNER.from_pretrained(name).eval()
        except (OSError, ValueError) as error:
            raise InputError(
                f"--labels are for a GLiNER model, and GLiNER cannot load {name}. {error}"
            ) from None
        self._threshold = _GLINERS_THRESHOLD if threshold is None else threshold
        super().__init__(name, lang, self._model, list(dict.fromkeys(labels)), gpu_id)

    def read(self, texts: list[str]) -> Iterator[Reading]:
        docs = list(self._nlp.pipe(texts))
        return iter(self._readings(docs, self._find(docs)))

    def _find(self, docs: list[Doc]) -> Iterator[Scored]:
        pieces = [
            piece
            for passage in find_passages(docs, SENTENCES, as_shown=True)
            for piece in _within_limit(passage, self._model.config.max_len)
        ]
        if not pieces:
            return
        texts, starts = zip(*map(_written, pieces), strict=True)
        found = self._model.inference(list(texts), self._labels, threshold=self._threshold)
        for piece, offsets, entities in zip(pieces, starts, found, strict=True):
            for entity in entities:
                first = bisect_right(offsets, entity["start"]) - 1
                for extent in piece.extents(first, bisect_left(offsets, entity["end"])):
                    yield Scored(
                        *extent, self._labels.index(entity["label"]), entity["score"]
                    )


def _within_limit(passage: Passage, limit: int) -> Iterator[Passage]:
    """Gives the passage in pieces of at most so many of GLiNER's words. A longer word is cut."""
    start = count = 0
    for index, word in enumerate(passage.words):
        parts = list(_GLINERS_WORD.finditer(word))[:limit]
        passage.words[index] = word[: parts[-1].end()] if parts else word
        if count + len(parts) > limit:
            yield passage.part(slice(start, index))
            start, count = index, 0
        count += len(parts)
    yield passage.part(slice(start, None))


def _written(passage: Passage) -> tuple[str, list[int]]:
    """Gives the passage as a text without markup, and the offset of each word in that."""
    text, starts = "", []
    for word, gap in zip(passage.words, passage.gaps.tolist(), strict=True):
        text += "" if gap == NO_GAP or not text else "\n" if gap >= SHORT_LINE else " "
        starts.append(len(text))
        text += word
    return text, starts


def _licence(name: str) -> str:
    """Gives the licence that the model's card states, or else nothing."""
    from huggingface_hub import ModelCard

    card = Path(name, "README.md") if Path(name).exists() else name
    if isinstance(card, Path) and not card.is_file():
        return ""
    try:
        licence = ModelCard.load(card).data.license
    except (OSError, ValueError):  # It has no card, or one that cannot be read.
        return ""
    return " AND ".join(licence) if isinstance(licence, list) else licence or ""
