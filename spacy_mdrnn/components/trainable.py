"""What both components that find spans share in training: new labels, gold and updates."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..annotations.gold import Annotation, filled_layers, layer_name, read_layer
from ..annotations.history import document_key, earlier_labels
from ..annotations.offsets import TokenMap
from ..defaults import default_base_learn_rate
from ..errors import InputError, require_torch
from ..model import bridge
from ..model.binary_features import History
from ..model.request import Request
from ..model.shim import get_shim
from ..model.statistics import CorpusStatistics
from ..model.word_lists import Paths
from ..progress import progress
from ..spans.records import Target
from ..text.segmenter.joins import JoinLearner
from ..text.segmenter.segments import Segment
from ..text.segmenter.targets import Lost, make_targets, targets_from_predictions
from ..text.segmenter.training_segments import choose_tokens, varied_segments
from .host import Host
from .loading import open_base
from .pipe import MentionPipe
from .threads import torch_threads


class TrainableMentionPipe(MentionPipe):
    def __init__(self, vocab: Vocab, model: Model, name: str, **arguments: Any) -> None:
        super().__init__(vocab, model, name, **arguments)
        # `spacy train` does not initialise a sourced component, so `update` makes the
        # checks of `initialize` until they have had their say, and learns where to cut.
        self._has_seen_gold = False
        self._is_initialized = False
        self._join_learner: JoinLearner | None = None
        if not model.has_ref("tok2vec"):
            # `nlp.resume_training` puts a copy of the model here.
            self._rehearsal_model: Model | None = None

    @property
    def _gold_key(self) -> str | None:
        """The span group that holds this component's gold, or None for `doc.ents`."""
        raise NotImplementedError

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
        if nlp is not None and nlp is not self.host.nlp:  # as for a sourced component
            self.host = Host(nlp)
        self._settle()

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
        """Gives the Doc's segments and their gold, or none if it is not annotated for us."""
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
