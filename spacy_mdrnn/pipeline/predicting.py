"""What both components share in prediction: labels, thresholds, and writing a Doc."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model

from ..errors import InputError
from ..models import bridge
from ..models.request import Backend, Request
from ..models.shim import get_shim
from ..models.turns import in_turn
from ..spans.gold import layer_name
from ..spans.records import Found, Scored
from ..spans.segments import Segmenter
from .annotations import write_ents, write_group, write_sentences
from .settings import Setting
from .stored import StoredPipe
from .threads import guard_forks, guard_worker

# A program that was written for version 0.1.0 builds a component without these.
_LATER_SETTINGS: dict[str, Any] = {
    "agreement": 0.0,
    "set_sents": False,
    "backend": "auto",
    "training_threads": None,
}


class PredictingPipe(StoredPipe):
    spans_key = Setting[str]()
    threshold = Setting[float]()
    label_thresholds = Setting[dict[str, float] | None]()
    agreement = Setting[float]()
    overwrite = Setting[bool | list[str]]()
    set_sents = Setting[bool]()
    batch_tokens = Setting[int]()
    backend = Setting[Backend]()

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
        super().__init__(vocab, model, name, **_LATER_SETTINGS | settings)
        self.segmenter = segmenter
        self.scorer = scorer
        self._warned: set[str] = set()
        guard_forks()

    @property
    def segmenter(self) -> Segmenter:
        return get_shim(self.model).segmenter

    @segmenter.setter
    def segmenter(self, segmenter: Segmenter) -> None:
        get_shim(self.model).segmenter = segmenter

    @property
    def active_backend(self) -> Backend:
        """What predicts as things stand: "engine" or "torch"."""
        return bridge.choose_backend(self.model, self.backend)

    @property
    def _gold_key(self) -> str | None:
        """The span group that holds this component's gold, or None for `doc.ents`."""
        raise NotImplementedError

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(get_shim(self.model).spec.labels)

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def is_resizable(self) -> bool:
        return True

    def add_label(self, label: str) -> int:
        """Add a label, also to a trained component. Returns 0 if it was there already."""
        return self._add_labels([label])

    def set_output(self, nO: int) -> None:
        if nO != len(self.labels):
            raise InputError(
                f"{self.name}: its output has one place for each of its {len(self.labels)} "
                f"labels, so it cannot be set to {nO}. add_label makes it grow."
            )

    def _add_labels(self, labels: Iterable[str]) -> int:
        known = set(self.labels)
        new = [label for label in dict.fromkeys(labels) if label not in known]
        for label in new:
            if not isinstance(label, str) or not label:
                raise InputError(
                    f"{self.name}: a label must be a non-empty string, not {label!r}. Does "
                    f"every gold span in {layer_name(self._gold_key)} have one?"
                )
            self.vocab.strings.add(label)
        if new:
            get_shim(self.model).add_labels(new)
        return len(new)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        # Before the stream is read: a component upstream may use torch too.
        guard_worker()
        yield from super().pipe(stream, batch_size=batch_size)

    def predict(self, docs: Iterable[Doc]) -> Found:
        """For each Doc, its spans by token, best first, still to be thresholded and chosen."""
        docs = list(docs)
        self._check_label_thresholds()
        request = Request(
            docs=docs,
            backend=self.backend,
            batch_tokens=self.batch_tokens,
            with_proposals=self.cfg.get("proposals_key") is not None,
            with_runners_up=self.agreement > 0,
            least_score=self._least_score(),
        )
        return self.model.predict(request)

    def set_annotations(self, docs: Iterable[Doc], scores: Found) -> None:
        threshold = self._least_threshold()
        with in_turn():
            for doc, ranked in zip(docs, scores, strict=True):
                self._annotate(doc, ranked, threshold)

    def _annotate(self, doc: Doc, ranked: list[Scored], threshold: float) -> None:
        """Choose among a Doc's spans, and write them. `threshold` is the least of any label."""
        raise NotImplementedError

    def _least_score(self) -> float:
        # Agreement needs the unsure spans too, or a threshold would sway it.
        return 0.0 if self.agreement else self._least_threshold()

    def _least_threshold(self) -> float:
        return min([self.threshold, *(self.label_thresholds or {}).values()])

    def _check_label_thresholds(self) -> None:
        named = self.label_thresholds
        if named and (unknown := sorted(set(named) - set(self.labels))):
            self._warn_once(
                f"thresholds of {unknown}",
                f"label_thresholds names {', '.join(map(repr, unknown))}, which has no "
                f"effect. The component's labels are: {', '.join(self.labels)}.",
            )

    def _write_spans(
        self, doc: Doc, chosen: list[Scored]
    ) -> tuple[list[Scored], list[Span]]:
        """Takes what the overlap policy has chosen among the spans over the least threshold.

        A label's own threshold comes after, so that it does not sway the policy.
        """
        labels, by_label = self.labels, self.label_thresholds or {}
        found = chosen
        if by_label:
            least = [by_label.get(label, self.threshold) for label in labels]
            found = [span for span in chosen if span.score >= least[span.label]]
        spans = write_group(doc, self.spans_key, found, labels)
        if self.set_sents:
            write_sentences(doc, self.segmenter.sentence_starts(doc), spans)
        return found, spans

    def _write_ents(self, doc: Doc, ranked: list[Span], *, is_flat: bool) -> None:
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
