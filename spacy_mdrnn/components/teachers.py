"""Teachers from outside spaCy, as pipelines: a Hugging Face tagger, or a GLiNER model."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotations.tokens import TokenTable
from ..annotations.writing import COLUMNS, write_ents, write_groups
from ..errors import InputError, require_torch
from ..model.transformer.builders import require_transformers
from ..model.transformer.passages import Passage, find_passages
from ..spans.records import Scored
from ..spans.table import span_table, without_conflicts
from ..text.segmenter.layout import NO_GAP, SHORT_LINE
from ..text.tokenizer import blank
from .loading import load_pipeline

_FACTORY = "spacy_mdrnn_teacher"
_SENTENCES, _DOCS_AT_ONCE = 4, 32
# GLiNER drops what lies past its limit, which it counts in these words.
_GLINERS_WORD = re.compile(r"\w+(?:[-_]\w+)*|\S")
_GLINER_THRESHOLD = 0.5


def is_spacy_pipeline(name: str) -> bool:
    return Path(name, "config.cfg").is_file() or (
        name.isidentifier() and spacy.util.is_package(name) and not Path(name).exists()
    )


def is_from_hub(name: object) -> bool:
    """Whether it is a model's folder in the Hub's format, or a name such as owner/model."""
    if not isinstance(name, str | Path) or is_spacy_pipeline(str(name)):
        return False
    if Path(name).exists():
        return any(
            Path(name, file).is_file() for file in ("config.json", "gliner_config.json")
        )
    owner, *rest = str(name).split("/")
    return len(rest) == 1 and bool(owner) and not Path(owner).is_dir()


def load_teacher(name: str, lang: str, labels: Sequence[str], gpu_id: int = -1) -> Language:
    """Any pipeline too. `labels` are those that a GLiNER model is to find."""
    if not is_from_hub(name):
        if labels:
            raise InputError(f"--labels are for a GLiNER model, and {name} is none.")
        return load_pipeline(name, gpu_id)
    require_torch("A teacher from Hugging Face")
    has_gliners_name = not Path(name).exists() and "gliner" in name.lower()
    if not labels and (has_gliners_name or Path(name, "gliner_config.json").is_file()):
        raise InputError(f'{name}: GLiNER needs --labels, such as "drug,side effect".')
    nlp = blank(lang)
    config = {"model": name, "labels": list(labels), "gpu_id": gpu_id}
    pipe: Any = nlp.add_pipe(_FACTORY, config=config)
    title = Path(name).resolve().name if Path(name).exists() else name
    nlp.meta.update(teacher=title, license=hub_licence(name), checksum=pipe.checksum())
    return nlp


def title_of(nlp: Language) -> str:
    return nlp.meta.get("teacher") or "{lang}_{name}".format(**nlp.meta)


def hub_licence(name: str) -> str:
    """As its model card states it, or else nothing."""
    from huggingface_hub import ModelCard

    card = Path(name, "README.md") if Path(name).exists() else name
    if isinstance(card, Path) and not card.is_file():
        return ""
    try:
        licence = ModelCard.load(card).data.license
    except (OSError, ValueError):  # It has no card, or one that cannot be read.
        return ""
    return " AND ".join(licence) if isinstance(licence, list) else licence or ""


class _Teacher:
    """Writes `doc.ents` with their scores, as a mention_detector does."""

    labels: list[str]
    weights: Any

    def _find(self, docs: list[Doc]) -> Iterator[Scored]:
        """By the positions of tokens in all the Docs."""
        raise NotImplementedError

    def checksum(self) -> str:
        from ..model.transformer.tagger import weights_checksum

        return f"{weights_checksum(self.weights):08x} {','.join(self.labels)}"

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], **_: Any) -> Iterator[Doc]:
        for docs in minibatch(stream, _DOCS_AT_ONCE):
            found = without_conflicts(span_table(self._find(docs)), "flat")
            write_groups(TokenTable(docs, COLUMNS), "ents", found, self.labels, _write_ents)
            yield from docs


def _write_ents(doc: Doc, spans: list[Any]) -> None:
    write_ents(doc, spans, True, is_flat=True)


class _TaggerTeacher(_Teacher):
    def __init__(self, name: str) -> None:
        require_transformers()
        from ..model.transformer.tagger import Tagger

        self.tagger = Tagger(name)
        self.labels, self.weights = self.tagger.labels, self.tagger.transformer

    def _find(self, docs: list[Doc]) -> Iterator[Scored]:
        import torch

        passages, logits = list(find_passages(docs, _SENTENCES, as_shown=True)), list[Any]()
        with torch.no_grad():
            self.tagger.word_vectors(
                passages, all_layers=True, in_training=False, tags=logits
            )
        for passage, scores in zip(passages, logits, strict=True):
            yield from self.tagger.spans(passage, scores)


class _GlinerTeacher(_Teacher):
    def __init__(self, name: str, labels: list[str]) -> None:
        try:
            from gliner import GLiNER
        except ModuleNotFoundError:
            raise ImportError(
                '--labels needs GLiNER. Run: pip install "spacy-mdrnn[gliner]"'
            ) from None
        try:
            self.weights = GLiNER.from_pretrained(name).eval()
        except (OSError, ValueError) as error:
            raise InputError(
                f"--labels are for a GLiNER model, and GLiNER cannot load {name}. {error}"
            ) from None
        self.labels = list(dict.fromkeys(labels))
        self.cfg = {"spans_key": "ents", "threshold": _GLINER_THRESHOLD}

    def _find(self, docs: list[Doc]) -> Iterator[Scored]:
        pieces = [
            piece
            for passage in find_passages(docs, _SENTENCES, as_shown=True)
            for piece in _within_limit(passage, self.weights.config.max_len)
        ]
        if not pieces:
            return
        texts, starts = zip(*map(_written, pieces), strict=True)
        least = self.cfg["threshold"]
        found = self.weights.inference(list(texts), self.labels, threshold=least)
        for piece, offsets, entities in zip(pieces, starts, found, strict=True):
            for entity in entities:
                first = bisect_right(offsets, entity["start"]) - 1
                for extent in piece.extents(first, bisect_left(offsets, entity["end"])):
                    yield Scored(
                        *extent, self.labels.index(entity["label"]), entity["score"]
                    )


def _within_limit(passage: Passage, limit: int) -> Iterator[Passage]:
    """The passage in pieces of at most so many of GLiNER's words. A longer address is cut."""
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
    """The passage as a text without markup, and the offset of each word in that."""
    text, starts = "", []
    for word, gap in zip(passage.words, passage.gaps.tolist(), strict=True):
        text += "" if gap == NO_GAP or not text else "\n" if gap >= SHORT_LINE else " "
        starts.append(len(text))
        text += word
    return text, starts


@Language.factory(_FACTORY, assigns=["doc.ents"])
def _make_teacher(
    nlp: Language, name: str, model: str, labels: list[str], gpu_id: int
) -> Any:
    teacher = _GlinerTeacher(model, labels) if labels else _TaggerTeacher(model)
    if gpu_id >= 0:
        teacher.weights.to(f"cuda:{gpu_id}")
    return teacher
