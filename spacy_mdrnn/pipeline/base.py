"""What both components share: labels, prediction and the training step."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..models import bridge
from ..models.binary_features import History
from ..models.survey import Survey
from ..models.word_lists import Paths
from ..spans.gold import filled_layers, layer_name, read_layer
from ..spans.history import document_key, earlier_labels
from ..spans.records import Scored, Target, best_first
from ..spans.segments import Segment, Segmenter
from .settings import Setting
from .stored import StoredPipe
from .targets import make_targets
from .threads import guard_forks, guard_worker


class MentionPipe(StoredPipe):
    spans_key = Setting[str]()
    threshold = Setting[float]()
    label_thresholds = Setting[dict[str, float] | None]()
    overwrite = Setting[bool | list[str]]()
    batch_tokens = Setting[int]()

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
        super().__init__(vocab, model, name, **settings)
        self.segmenter = segmenter
        self.scorer = scorer
        # `spacy train` does not initialise a sourced component, so `update` makes the
        # checks of `initialize` until they have had their say.
        self._has_seen_gold = False
        self._has_reported_loss = False
        guard_forks()

    @property
    def _gold_key(self) -> str | None:
        """The span group that holds this component's gold, or None for `doc.ents`."""
        raise NotImplementedError

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(bridge.get_shim(self.model).spec.labels)

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """Add a label, also to a trained component. Returns 0 if it was there already."""
        return self._add_labels([label])

    def _add_labels(self, labels: Iterable[str]) -> int:
        known = set(self.labels)
        new = [label for label in dict.fromkeys(labels) if label not in known]
        for label in new:
            if not isinstance(label, str) or not label:
                raise ValueError(
                    f"{self.name}: a label must be a non-empty string, not {label!r}. Does "
                    f"every gold span in {layer_name(self._gold_key)} have one?"
                )
            self.vocab.strings.add(label)
        if new:
            bridge.get_shim(self.model).add_labels(new)
        return len(new)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        # Before the stream is read: a component upstream may use torch too.
        guard_worker()
        yield from super().pipe(stream, batch_size=batch_size)

    def predict(self, docs: Iterable[Doc]) -> list[list[Scored]]:
        """For each Doc, its spans by token, best first, still to be thresholded and chosen."""
        docs = list(docs)
        segments = [(i, s) for i, doc in enumerate(docs) for s in self.segmenter(doc)]
        request = bridge.Request(
            docs=docs,
            segments=segments,
            batch_tokens=self.batch_tokens,
            with_proposals=self.cfg.get("proposals_key") is not None,
            least_score=self._least_threshold(),
        )
        found: list[list[Scored]] = [[] for _ in docs]
        for (index, segment), spans in zip(
            segments, self.model.predict(request), strict=True
        ):
            if spans:
                found[index] += segment.in_doc(spans)
        return list(map(best_first, found))

    def _above_thresholds(self, spans: list[Scored]) -> list[Scored]:
        """For spans that the overlap policy has chosen, so that no threshold sways it."""
        own = self.label_thresholds or {}
        least = [own.get(label, self.threshold) for label in self.labels]
        return [span for span in spans if span.score >= least[span.label]]

    def _least_threshold(self) -> float:
        return min([self.threshold, *(self.label_thresholds or {}).values()])

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Collect labels and words, and build a network with fresh weights.

        Give `labels` where the examples may not show all, as in a streamed corpus.
        """
        self._initialize(get_examples(), labels, {})

    def _initialize(
        self,
        examples: Iterable[Example],
        labels: list[str] | None,
        lists: dict[str, Paths | None],
    ) -> None:
        self._add_labels(labels or ())
        survey = Survey(bridge.get_shim(self.model).features)
        lost: Counter[str] = Counter()
        layers: set[str] = set()
        for example in examples:
            layers |= filled_layers(example.reference)
            survey.add(example, *self._prepare(example, lost))
        self._has_seen_gold = layer_name(self._gold_key) in layers
        if not self._has_seen_gold and (layers or not self.labels):
            raise self._no_gold(layers)
        self._report_lost(lost, "the training data")
        bridge.initialize(self.model, survey, self.vocab, lists)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. A label that the component has not met before is added."""
        losses = {} if losses is None else losses
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        if not self._has_seen_gold:
            references = [example.reference for example in examples]
            layers = set().union(*map(filled_layers, references))
            self._has_seen_gold = any(read_layer(doc, self._gold_key) for doc in references)
            if layers and not self._has_seen_gold:
                raise self._no_gold(layers)
        segments: list[tuple[int, Segment]] = []
        gold: list[Target] = []
        lost: Counter[str] = Counter()
        for index, example in enumerate(examples):
            own_segments, targets = self._prepare(example, lost)
            segments.extend((index, segment) for segment in own_segments)
            gold.extend(targets)
        if lost and not self._has_reported_loss:
            self._report_lost(lost, "this batch (later batches are not reported)")
        set_dropout_rate(self.model, drop)
        loss, backprop = self.model.begin_update(
            bridge.Request(
                docs=[example.predicted for example in examples],
                segments=segments,
                batch_tokens=self.batch_tokens,
                gold=gold,
                histories=self._histories(examples),
            )
        )
        backprop(None)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def _prepare(
        self, example: Example, lost: Counter[str]
    ) -> tuple[list[Segment], list[Target]]:
        """An Example's segments and their gold; none if it is not annotated for us."""
        gold = read_layer(example.reference, self._gold_key)
        if gold is None:
            return [], []
        self._add_labels(sorted({span.label_ for span in gold.spans}))
        labels = {label: index for index, label in enumerate(self.labels)}
        segments = self.segmenter(example.predicted)
        return segments, make_targets(example, gold, segments, labels, lost)

    def _histories(self, examples: list[Example]) -> list[History]:
        if bridge.get_shim(self.model).featurizer is None:
            return []
        codes = {label: code for code, label in enumerate(("", *self.labels))}
        return [
            History(
                document_key(example.reference),
                {
                    word: codes[label]
                    for word, label in earlier_labels(example.reference).items()
                    if label in codes
                },
            )
            for example in examples
        ]

    def _no_gold(self, layers: set[str]) -> ValueError:
        return ValueError(
            f"{self.name}: the training data has no gold in {layer_name(self._gold_key)}. "
            f"It has gold in: {', '.join(sorted(layers)) or 'nothing'}. span_proposer learns "
            "from the group that its spans_key names, and mention_detector from doc.ents. "
            "spacy.Corpus.v1 drops all groups if max_length or gold_preproc is set; "
            "spacy-mdrnn.Corpus.v1 keeps them."
        )

    def _report_lost(self, lost: Counter[str], where: str) -> None:
        if lost:
            self._has_reported_loss = True
            reasons = "; ".join(f"{count} {reason}" for reason, count in lost.items())
            warnings.warn(
                f"{self.name}: {lost.total()} gold spans in {where} cannot be learned: "
                f"{reasons}. Their words count as unknown, not as negatives.",
                stacklevel=2,
            )
