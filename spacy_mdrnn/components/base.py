"""What both components that find spans share: labels, prediction and training."""

import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..annotations import writing
from ..annotations.gold import Annotation, filled_layers, layer_name, read_layer
from ..annotations.history import document_key, earlier_labels
from ..annotations.offsets import TokenMap
from ..annotations.tokens import TokenTable
from ..annotations.writing import forget_details, write_ents, write_groups, write_sentences
from ..defaults import default_base_learn_rate
from ..engine.lock import engine_lock
from ..errors import InputError, require_torch
from ..model import bridge
from ..model.binary_features import History
from ..model.request import Backend, Request
from ..model.shim import get_shim
from ..model.statistics import CorpusStatistics
from ..model.word_lists import Paths
from ..progress import progress
from ..spans import agreement
from ..spans.records import Target
from ..spans.table import SpanTable
from ..text.segmenter.joins import JoinLearner
from ..text.segmenter.segments import Segment, Segmenter
from ..text.segmenter.targets import Lost, make_targets, targets_from_predictions
from ..text.segmenter.training_segments import choose_tokens, varied_segments
from . import storage
from .host import lift_length_limit, support_schedule
from .loading import open_base
from .settings import Setting
from .stored import StoredPipe
from .threads import guard_forks, guard_worker, torch_threads

PipeT = TypeVar("PipeT", bound="MentionPipe")
_COLUMNS = [*agreement.COLUMNS, *writing.COLUMNS]


class MentionPipe(StoredPipe):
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
        """A setting that is not given has its default."""
        super().__init__(vocab, model, name, scorer, settings)
        self.segmenter = segmenter
        self._host: Language | None = None  # until the component has weights
        self._warned: set[str] = set()
        # `spacy train` does not initialise a sourced component, so `update` makes the
        # checks of `initialize` until they have had their say, and learns where to cut.
        self._has_seen_gold = False
        self._is_initialized = False
        self._join_learner: JoinLearner | None = None
        if not model.has_ref("tok2vec"):
            # `nlp.resume_training` puts a copy of the model here.
            self._rehearsal_model: Model | None = None
        guard_forks()

    @classmethod
    def for_pipeline(
        cls: type[PipeT], nlp: Language, max_text_length: int | None, **arguments: Any
    ) -> PipeT:
        lift_length_limit(nlp, max_text_length)
        pipe = cls(nlp.vocab, **arguments)
        pipe._host = nlp
        return pipe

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

    def predict(self, docs: Iterable[Doc]) -> SpanTable:
        """The spans of all the Docs, still to be thresholded and chosen."""
        return self.model.predict(self._request(list(docs)))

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

    def set_annotations(self, docs: Iterable[Doc], scores: SpanTable) -> None:
        if docs := list(docs):
            with engine_lock():
                keys = ("spans_key", "names_key", "proposals_key")
                forget_details(docs, list(map(self.cfg.get, keys)))
                self._annotate(TokenTable(docs, _COLUMNS), scores, self._least_threshold())
                for doc in docs:
                    writing.leave_witness(doc)

    def _annotate(self, tokens: TokenTable, found: SpanTable, threshold: float) -> None:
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

    def _write_spans(
        self,
        tokens: TokenTable,
        chosen: SpanTable,
        then: Callable[[Doc, list[Span]], None] | None = None,
    ) -> None:
        """Takes what the overlap policy has chosen among the spans over the least threshold.

        A label's own threshold comes after, so that it does not sway the policy.
        """
        chosen = self._over_label_thresholds(chosen)
        self._write_groups(tokens, self.spans_key, chosen, self.labels, then)
        if self.set_sents:
            for doc in tokens.docs:
                starts = self.segmenter.sentence_starts(doc)
                write_sentences(doc, starts, doc.spans[self.spans_key])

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
        self,
        tokens: TokenTable,
        key: str,
        spans: SpanTable,
        labels: Sequence[str],
        then: Callable[[Doc, list[Span]], None] | None,
    ) -> None:
        """Where two labels of an extent get one name, the better stays."""
        if self.rename:
            labels = list(map(self.renamed, labels))
            spans["label"] = np.array(list(map(labels.index, labels)))[spans["label"]]
            rows = np.column_stack([spans[field] for field in ("start", "end", "label")])
            spans = spans[np.sort(np.unique(rows, axis=0, return_index=True)[1])]
        write_groups(tokens, key, spans, labels, then)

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

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        vectors: str | None = None,
        base: str | None = None,
        base_learn_rate: float = default_base_learn_rate("span_proposer"),
    ) -> None:
        """Collect labels and words, and build a network with fresh weights.

        labels: Give them where the examples may not show all, as in a streamed corpus.
        vectors: The name or folder of a pipeline with word vectors. By default the
            component takes those of its own pipeline, if that has any.
        base: The name or folder of a pipeline to start from. The component takes its
            vectors, its embedding and its encoder, in their sizes.
        base_learn_rate: The share of the learning rate at which those two go on learning.
        """
        self._initialize(get_examples, nlp, labels, vectors, base, base_learn_rate, {})

    def _initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        nlp: Language | None,
        labels: list[str] | None,
        vectors: str | None,
        base_name: str | None,
        base_learn_rate: float,
        lists: dict[str, Paths | None],
    ) -> None:
        require_torch()
        base = (
            None if base_name is None else open_base(base_name, base_learn_rate, self, nlp)
        )
        if base is not None and vectors is not None:
            raise InputError(
                f"{self.name}: the base {base.name} has learned to read its own word "
                f"vectors, so it cannot take those of {vectors}. Name only one of the two."
            )
        shim = get_shim(self.model)
        self._add_labels(labels or ())
        shim.set_joins(frozenset())
        self._join_learner = None
        self._warned.discard("lost gold")
        self._learn_joins(progress(get_examples(), "Finding the breaks", "examples"))
        statistics = CorpusStatistics(shim.architecture.features)
        lost: Counter[str] = Counter()
        layers: set[str] = set()
        for example in progress(get_examples(), "Collecting the words", "examples"):
            layers |= filled_layers(example.reference)
            statistics.add(
                example, *self._prepare(example.predicted, example.reference, lost)
            )
        self._has_seen_gold = layer_name(self._gold_key) in layers
        if not self._has_seen_gold and (layers or not self.labels):
            raise self._no_gold(layers)
        if not self.labels and shim.spec.name_labels:
            raise InputError(
                f"{self.name}: all the training data is marked as bare names. Add a corpus "
                "of whole mentions, or train a mention_detector."
            )
        self._report_lost(lost, "the training data")
        bridge.initialize(self.model, statistics, self._vocab_with(vectors), lists, base)
        self._is_initialized, self._join_learner = True, None
        self._settle()
        if nlp is not None and self.name in nlp.component_names:
            storage.update_section(nlp.get_pipe_config(self.name), self._config_changes())

    def _vocab_with(self, vectors: str | None) -> Vocab:
        if vectors is None:
            return self.vocab
        vocab = spacy.load(vectors).vocab
        if not vocab.vectors.size:
            self._warn_once("vectors", f"the pipeline {vectors} has no word vectors.")
            return self.vocab
        embed = get_shim(self.model).architecture.embed
        if self.model.has_ref("tok2vec") or not getattr(embed, "vector_megabytes", None):
            # These stages read the pipeline's vectors, and keep none of their own.
            self.vocab.vectors = vocab.vectors
        return vocab

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. A label that the component has not met before is added."""
        require_torch()
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        if not self._has_seen_gold:
            references = [example.reference for example in examples]
            layers = set().union(*map(filled_layers, references))
            self._has_seen_gold = any(read_layer(doc, self._gold_key) for doc in references)
            if layers and not self._has_seen_gold:
                raise self._no_gold(layers)
        if not self._is_initialized:
            self._learn_joins(examples)
        docs: list[Doc] = []
        segments: list[Segment] = []
        gold: list[Target] = []
        lost: Counter[str] = Counter()
        for index, example in enumerate(examples):
            # A tok2vec must get the Docs that the rest of the pipeline gets.
            is_bound = self.model.has_ref("tok2vec")
            docs.append(
                example.predicted if is_bound else choose_tokens(self.segmenter, example)
            )
            doc_segments, targets = self._prepare(
                docs[-1], example.reference, lost, vary=True
            )
            segments.extend(segment._replace(doc=index) for segment in doc_segments)
            gold.extend(targets)
        self._report_lost(lost, "this batch (later batches are not reported)")
        request = Request(
            docs=docs,
            segments=segments,
            batch_tokens=self.batch_tokens,
            gold=gold,
            histories=self._histories(examples),
        )
        return self._learn(request, drop, sgd, losses)

    def rehearse(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from what the component predicted when `nlp.resume_training` was called."""
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.rehearse")
        if (earlier := getattr(self, "_rehearsal_model", None)) is None:
            self._warn_once(
                "rehearse",
                "a model with a tok2vec cannot rehearse. `spacy-mdrnn extend` can."
                if self.model.has_ref("tok2vec")
                else "there is nothing to rehearse until nlp.resume_training() is called.",
            )
            return {} if losses is None else losses
        docs = [example.predicted for example in examples]
        request = Request(
            docs=docs,
            segments=get_shim(self.model).segment(docs).listed() if docs else [],
            batch_tokens=self.batch_tokens,
        )
        known_labels = len(get_shim(earlier).spec.labels)
        gold = targets_from_predictions(
            bridge.predict_segments(earlier, request), known_labels
        )
        request = replace(request, gold=gold, histories=[History() for _ in docs])
        return self._learn(request, drop, sgd, losses)

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, float]:
        raise NotImplementedError(
            f"{self.name}: the loss needs the gold while the network runs, so it cannot be "
            "computed from predictions. update(examples, sgd=False) returns it."
        )

    def _learn(
        self,
        request: Request,
        drop: float,
        sgd: Optimizer | None,
        losses: dict[str, float] | None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        set_dropout_rate(self.model, drop)
        with self._threads():
            loss, backprop = self.model.begin_update(request)
            backprop(None)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        with self._threads():
            super().finish_update(sgd)

    def _threads(self) -> AbstractContextManager[None]:
        # Only a tok2vec has products so large that a second thread is worth the risk.
        default = None if self.model.has_ref("tok2vec") else 1
        return torch_threads(self.training_threads or default)

    def _learn_joins(self, examples: Iterable[Example]) -> None:
        if self.segmenter.least_share is not None:
            shim = get_shim(self.model)
            learner = self._join_learner or JoinLearner(self.segmenter, shim.spec.joins)
            for example in examples:
                if (gold := read_layer(example.reference, self._gold_key)) is not None:
                    learner.add(example, gold)
            shim.set_joins(learner.joins())
            self._join_learner = learner

    def _prepare(
        self, doc: Doc, reference: Doc, lost: Counter[str], *, vary: bool = False
    ) -> tuple[list[Segment], list[Target]]:
        """The Doc's segments and their gold; none if it is not annotated for us."""
        if (gold := read_layer(reference, self._gold_key)) is None:
            return [], []
        token_map, shim = TokenMap(reference, doc), get_shim(self.model)
        if vary:
            segments = varied_segments(
                self.segmenter,
                shim.spec.joins,
                shim.lexicon(doc.vocab),
                doc,
                reference,
                gold,
                token_map,
            )
        else:
            segments = shim.segment([doc]).listed()
        targets, left_out = self._make_targets(reference, gold, token_map, segments)
        lost.update(reason for _, reason in left_out)
        return segments, targets

    def _make_targets(
        self, reference: Doc, gold: Annotation, token_map: TokenMap, segments: list[Segment]
    ) -> tuple[list[Target], Lost]:
        self._add_labels(sorted({span.label_ for span in gold.spans}))
        labels = {label: index for index, label in enumerate(self.labels)}
        return make_targets(gold, token_map, segments, labels)

    def _histories(self, examples: list[Example]) -> list[History]:
        if get_shim(self.model).featurizer is None:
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
            "spacy-mdrnn.Corpus.v2 keeps them."
        )

    def _report_lost(self, lost: Counter[str], where: str) -> None:
        if lost:
            reasons = "; ".join(f"{count} {reason}" for reason, count in lost.items())
            self._warn_once(
                "lost gold",
                f"{lost.total()} gold spans in {where} cannot be learned: {reasons}. Their "
                "words count as unknown, not as negatives. `spacy-mdrnn inspect` shows "
                "examples, and the setting that helps.",
            )

    def _settle(self) -> None:
        """Make the choices that wait for the weights, and for the pipeline's config."""
        if self._host is not None:
            support_schedule(self._host)
            self._host = None

    def _config_changes(self) -> dict[str, Any]:
        """A base changes the model's stages too."""
        shim, changes = get_shim(self.model), super()._config_changes()
        if stages := shim.architecture.config_changes(shim.spec):
            changes["model"] = stages
        return changes

    def _save_model(self) -> dict[str, bytes]:
        return storage.save_model(self.model)

    def _load_model(self, files: dict[str, bytes]) -> dict[str, Any]:
        return storage.load_model(self.model, files)

    def _load(
        self, files: dict[str, bytes], exclude: Collection[str], *, source: str
    ) -> None:
        super()._load(files, exclude, source=source)
        shim = get_shim(self.model)
        for label in shim.spec.labels:
            self.vocab.strings.add(label)
        if shim.embedder is not None:
            shim.embedder.note_vectors(self.vocab)
        self._settle()
