"""What both components that find spans share in prediction: labels, requests and writing."""

import math
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations import writing
from ..annotations.tokens import TokenTable
from ..annotations.writing import forget_details, write_ents, write_groups, write_sentences
from ..engine.lock import making_many_objects
from ..model import bridge
from ..model.request import Backend, Request
from ..model.shim import get_shim
from ..spans import agreement
from ..spans.records import KINDS, Candidate, Findings
from ..spans.table import NONE, SpanTable
from ..text.segmenter.segments import Segmenter
from .host import ListenedTo
from .patches import support_schedule
from .serialization import TOK2VEC, Files, SerializablePipe
from .settings import Setting
from .threads import guard_forks, guard_worker

PipeT = TypeVar("PipeT", bound="MentionPipe")
_COLUMNS = [*agreement.COLUMNS, *writing.COLUMNS]


class MentionPipe(ListenedTo, SerializablePipe):
    spans_key = Setting[str]()
    threshold = Setting[float]()
    label_thresholds = Setting[dict[str, float] | None]()
    rename = Setting[dict[str, str]]()
    agreement = Setting[float]()
    overwrite = Setting[bool | list[str]]()
    set_sents = Setting[bool]()
    batch_tokens = Setting[int]()
    backend = Setting[Backend]()
    training_threads = Setting[int | None]()

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        segmenter: Segmenter,
        scorer: Callable[..., dict[str, Any]] | None,
        **settings: Any,
    ) -> None:
        super().__init__(vocab, model, name, scorer, settings)
        self.segmenter = segmenter
        self._warned: set[str] = set()
        guard_forks()

    @classmethod
    def for_pipeline(cls: type[PipeT], nlp: Language, **arguments: Any) -> PipeT:
        limit = arguments.pop("max_text_length")
        pipe = super().for_pipeline(nlp, **arguments)
        pipe.host.lift_length_limit(limit)
        return pipe

    @property
    def segmenter(self) -> Segmenter:
        return get_shim(self.model).segmenter

    @segmenter.setter
    def segmenter(self, segmenter: Segmenter) -> None:
        get_shim(self.model).segmenter = segmenter

    @property
    def active_backend(self) -> Backend:
        """The back end that predicts as things stand: "engine" or "torch"."""
        return bridge.choose_backend(self.model, self.backend)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(get_shim(self.model).spec.labels)

    def round_weights(self) -> None:
        """Round the weights to half precision, in which they take half the room on disk."""
        get_shim(self.model).round_weights()

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        # Before the stream is read: a component upstream may use torch too.
        guard_worker()
        yield from super().pipe(stream, batch_size=batch_size)

    def predict(self, docs: Iterable[Doc]) -> Findings[SpanTable]:
        """Gives the spans of all the Docs, still to be thresholded and chosen."""
        return self.model.predict(self._request(list(docs)))

    def candidates(self, docs: Sequence[Doc], floor: float) -> list[list[Candidate]]:
        """Gives each Doc's spans down to a probability, with all their likely labels.

        They may overlap. No setting but `rename` bears on them, and the Docs stay as they are.
        """
        floor = min(floor, 0.5)
        bonus = math.log((1 - floor) / floor)
        request = replace(
            self._request(list(docs)),
            least_score=floor,
            with_runners_up=True,
            names_bonus=bonus,
        )
        found, spec = self.model.predict(request), get_shim(self.model).spec
        tokens = TokenTable(docs, _COLUMNS)
        by_doc: list[list[Candidate]] = [[] for _ in docs]
        for spans, labels, is_bare in (
            (found.mentions, spec.labels, False),
            (found.names, spec.name_labels, True),
        ):
            spans = spans.compress(spans["score"] >= floor)
            names, lasts = list(map(self.renamed, labels)), spans["end"] - 1
            columns = (
                tokens.doc_numbers(spans["start"]),
                tokens[IDX][spans["start"]],
                tokens[IDX][lasts] + tokens[LENGTH][lasts],
                *(spans[field] for field in ("label", "score", "kind")),
            )
            for doc, start, end, label, score, kind in zip(
                *(c.tolist() for c in columns), strict=True
            ):
                kind_name = "name" if is_bare else None if kind == NONE else KINDS[kind]
                by_doc[doc].append(
                    Candidate(start, end, names[label], score, kind_name, is_bare)
                )
        return by_doc

    def _request(self, docs: list[Doc]) -> Request:
        if self.label_thresholds or self.rename:
            self._check_named_labels()
        return Request(
            docs=docs,
            backend=self.backend,
            batch_tokens=self.batch_tokens,
            with_runners_up=self.agreement > 0,
            least_score=self._least_threshold(),
        )

    def set_annotations(self, docs: Iterable[Doc], scores: Findings[SpanTable]) -> None:
        if docs := list(docs):
            with making_many_objects():
                keys = ("spans_key", "names_key", "proposals_key")
                forget_details(docs, list(map(self.cfg.get, keys)))
                self._annotate(TokenTable(docs, _COLUMNS), scores, self._least_threshold())
                for doc in docs:
                    writing.leave_witness(doc)

    def _annotate(
        self, tokens: TokenTable, found: Findings[SpanTable], threshold: float
    ) -> None:
        """Choose among the spans, and write them. `threshold` is the least of any label."""
        raise NotImplementedError

    def _least_threshold(self) -> float:
        return min([self.threshold, *(self.label_thresholds or {}).values()])

    def _check_named_labels(self) -> None:
        own = [*self.labels, *get_shim(self.model).spec.name_labels]
        own += self.cfg.get("names_from", {}).values()
        known = {
            "label_thresholds": [*self.labels, *map(self.renamed, self.labels)],
            "rename": own,
        }
        for setting, labels in known.items():
            if unknown := sorted(set(self.cfg[setting] or ()).difference(labels)):
                self._warn_once(
                    f"{setting} of {unknown}",
                    f"{setting} names {', '.join(map(repr, unknown))}, which has no effect. The "
                    f"component's labels are: {', '.join(dict.fromkeys(labels))}.",
                )

    def _write_mentions(self, tokens: TokenTable, chosen: SpanTable) -> list[list[Span]]:
        """Write what the overlap policy has chosen, and give the spans of each Doc.

        A label's own threshold comes after the policy, so that it does not sway it.
        """
        chosen = self._over_label_thresholds(chosen)
        written = self._write_groups(tokens, self.spans_key, chosen, self.labels)
        if self.set_sents:
            for doc, spans in zip(tokens.docs, written, strict=True):
                write_sentences(doc, self.segmenter.sentence_starts(doc), spans)
        return written

    def _over_label_thresholds(self, spans: SpanTable) -> SpanTable:
        if not (by_label := self.label_thresholds):
            return spans
        least = [
            by_label.get(old, by_label.get(self.renamed(old), self.threshold))
            for old in self.labels
        ]
        return spans.compress(spans["score"] >= np.array(least, "f")[spans["label"]])

    def renamed(self, label: str) -> str:
        return self.rename.get(label, label)

    def _write_groups(
        self, tokens: TokenTable, key: str, spans: SpanTable, labels: Sequence[str]
    ) -> list[list[Span]]:
        """Write renamed spans. Where two labels of an extent get one name, the better stays."""
        if self.rename:
            labels = list(map(self.renamed, labels))
            spans["label"] = np.array(list(map(labels.index, labels)))[spans["label"]]
            rows = np.column_stack([spans[field] for field in ("start", "end", "label")])
            spans = spans[np.sort(np.unique(rows, axis=0, return_index=True)[1])]
        return write_groups(tokens, key, spans, labels)

    def _write_ents(self, doc: Doc, ranked: list[Span], *, is_flat: bool = True) -> None:
        kept_out = write_ents(doc, ranked, self.overwrite, is_flat=is_flat)
        if kept_out and self.overwrite is False:
            self._warn_once(
                "overwrite",
                f"an entity from an earlier component kept {kept_out[0].text!r} out of "
                f"doc.ents. All mentions are still in doc.spans[{self.spans_key!r}]. Set "
                "overwrite to true to replace the earlier entities, or to [] to keep them "
                "without this warning.",
            )

    def _warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            warnings.warn(f"{self.name}: {message}", stacklevel=2)

    def _settle(self) -> None:
        """Make the choices that wait for the weights, and for the pipeline's whole config."""
        shim = get_shim(self.model)
        if stages := shim.architecture.config_changes(shim.spec):  # as a base has set them
            self.host.update_config(self, {"model": stages})
        if (nlp := self.host.nlp) is not None:
            support_schedule(nlp)

    def _save_model(self) -> tuple[dict[str, Any], Files]:
        shim = get_shim(self.model)
        files = shim.files()
        if self.model.has_ref("tok2vec"):
            files[TOK2VEC] = self.model.get_ref("tok2vec").to_bytes()
        return shim.describe(), files

    def _load_model(self, description: dict[str, Any], files: Files) -> dict[str, Any]:
        implied = get_shim(self.model).restore(description, files)
        if self.model.has_ref("tok2vec"):
            self.model.get_ref("tok2vec").from_bytes(files[TOK2VEC])
        return implied

    def _load(self, files: Files, exclude: Collection[str], *, source: str) -> None:
        super()._load(files, exclude, source=source)
        shim = get_shim(self.model)
        for label in shim.spec.labels:
            self.vocab.strings.add(label)
        if shim.embedder is not None:
            shim.embedder.note_vectors(self.vocab)
        self._settle()
