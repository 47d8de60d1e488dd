"""The component that links a span_proposer's mentions into chains."""

import random
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..annotations.extensions import identities
from ..annotations.gold import gold_links, has_real_tokens
from ..annotations.retokenized import OURS, details_key
from ..annotations.tokens import bare_copy
from ..annotations.writing import relabel, write_chains, write_clusters
from ..engine.lock import engine_lock, making_many_objects
from ..errors import InputError, require_torch
from ..linking import model as linker_model
from ..linking.confidence import Evidence, fit_weights, link_scores
from ..linking.decoding import link, settled_labels
from ..linking.mentions import OTHER_LABEL, Ints, Labels, Mentions, read_mentions
from ..linking.targets import UNKNOWN, gold_chains
from ..model.saving import WEIGHTS
from ..model.shim import get_shim
from ..spans.records import PERSON_LABELS, PLACE_LABELS
from .serialization import Files, SerializablePipe
from .settings import LinkerSettings, Setting, changed_settings
from .span_proposer import SpanProposer
from .states import ByDoc
from .threads import torch_threads

_THINGS = (*PLACE_LABELS, "ORG", "FAC", "EVENT", "TIME", "ABSTRACT", "organization")
_SURE_BARE_NAME = 0.5  # Agreement has weighed the document's other names in its score.


class Links(NamedTuple):
    """The linker's answer, with a value for each span of the Docs' groups, end to end."""

    chains: Ints  # the number of its chain, which no other Doc of the batch has
    labels: Ints  # the label that its chain gives it, or -1
    scores: NDArray[np.float64]  # how sure it is that it means what its chain's name means


class _Prepared(NamedTuple):
    steps: int  # of the proposer, when it found the mentions
    mentions: Mentions | None
    chains: Ints


class MentionLinker(SerializablePipe):
    """Gives each mention of the span_proposer before it a chain: `doc._.mention_chains`."""

    factory = "mention_linker"
    schema = LinkerSettings
    link_threshold = Setting[float]()
    settle_labels = Setting[bool]()
    follow_speakers = Setting[bool]()
    clusters_prefix = Setting[str | None]()

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        scorer: Callable[..., dict[str, Any]] | None,
        **settings: Any,
    ) -> None:
        super().__init__(vocab, model, name, scorer, settings)
        self._proposer: SpanProposer | None = None
        self._fits = False
        # A frozen proposer need read each Example only once in each of its two sets of tokens.
        self._prepared: ByDoc[dict[bool, _Prepared]] = ByDoc()

    def listen_to(self, proposer: SpanProposer) -> None:
        """spaCy has each proposer before it call this, so the nearest has the last word."""
        self._fits &= proposer is self._proposer
        self._proposer = proposer
        proposer.add_listener(self.model, self.name)

    @property
    def proposer(self) -> SpanProposer:
        if self._proposer is None:
            raise InputError(
                f"{self.name}: needs a span_proposer before it in the pipeline, whose mentions "
                "it links. Add the one that it was trained with, or exclude the linker too."
            )
        return self._proposer

    def _fitting_proposer(self) -> SpanProposer:
        proposer = self.proposer
        if not (self._fits or linker_model.fits(self.model, get_shim(proposer.model))):
            raise InputError(
                f"{self.name}: was trained on the states of another span_proposer than "
                f"{proposer.name!r}. Take both from one pipeline, or train a linker for this "
                "one with `spacy-mdrnn train --component mention_linker --base PIPELINE`."
            )
        self._fits = True
        if self.name not in proposer.listener_map:  # as after `nlp.enable_pipe`
            proposer.add_listener(self.model, self.name)
        return proposer

    def predict(self, docs: Iterable[Doc]) -> Links:
        self._fitting_proposer()
        if (mentions := self.read(list(docs))) is None:
            return Links(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
        chains, evidence = self._link(mentions)
        scores = link_scores(
            len(mentions), evidence, np.asarray(self.model.get_param("calibration"))
        )
        labels = np.full(len(mentions), -1)
        if self.settle_labels and evidence.mentions:
            labels = settled_labels(mentions, chains, self._labels().people)
            # Only an extent with one label changes it, and only among those that the linker knows.
            stays = (labels == mentions.label) | (np.bincount(mentions.of_row) > 1)
            labels[stays | (np.maximum(labels, mentions.label) >= OTHER_LABEL)] = -1
        rows = mentions.of_row
        return Links(chains[rows], labels[rows], scores[rows])

    def _link(self, mentions: Mentions) -> tuple[Ints, Evidence]:
        rankings = self.model.predict(mentions)
        with making_many_objects():
            return link(mentions, rankings, self.link_threshold, self.follow_speakers)

    def calibrate(self, references: Iterable[Doc]) -> int:
        """Fit the scores of links to gold that the linker has not learned from.

        Gives the number of links that it could judge. With few, the scores hardly change.
        """
        tables, outcomes = [], []
        for reference in references:
            if gold_links(reference) is None:
                continue
            doc = bare_copy(reference, self.vocab)
            if (mentions := self.read([self._fitting_proposer()(doc)])) is not None:
                gold = gold_chains(mentions, reference, self.model.attrs["labels"])
                evidence = self._link(mentions)[1]
                own, named = gold[evidence.mentions], gold[evidence.named]
                is_known = (own != UNKNOWN) & (named != UNKNOWN)
                tables.append(evidence.table()[is_known])
                outcomes.append((own == named)[is_known])
        if tables:
            weights: Any = fit_weights(np.concatenate(tables), np.concatenate(outcomes))
            self.model.set_param("calibration", weights)
        return sum(map(len, outcomes))

    def read(self, docs: list[Doc]) -> Mentions | None:
        """Gives the Docs' mentions with their features, or None if they have none."""
        proposer, key = self.proposer, self.proposer.spans_key
        if not all(key in doc.spans and doc.spans[key].attrs.get(OURS) for doc in docs):
            raise InputError(
                f"{self.name}: {proposer.name!r} has not written doc.spans[{key!r}]. Is it "
                "disabled or removed, or has another component replaced that group?"
            )
        states = list(map(proposer.states_of, docs))
        if not any(len(identities(doc.spans[key])) for doc in docs):
            return None
        with engine_lock():
            return read_mentions(docs, key, self._labels(), states)

    def _labels(self) -> Labels:
        known = tuple(self.model.attrs["labels"])
        return _label_tables(known, tuple(map(self.proposer.renamed, known)))

    def set_annotations(self, docs: Iterable[Doc], scores: Links) -> None:
        proposer, start = self.proposer, 0
        changed = (scores.labels >= 0).nonzero()[0].tolist()
        changed.reverse()
        with engine_lock():
            for doc in docs:
                end = start + len(identities(doc.spans[proposer.spans_key]))
                while changed and changed[-1] < end:
                    label = self.model.attrs["labels"][scores.labels[row := changed.pop()]]
                    self._relabel(doc, row - start, label)
                chains, links = scores.chains[start:end], scores.scores[start:end]
                write_chains(doc, proposer.spans_key, chains, links.tolist())
                if self.clusters_prefix:
                    write_clusters(doc, self.clusters_prefix)
                start = end

    def _relabel(self, doc: Doc, row: int, label: str) -> None:
        """A bare name on the same words changes too, or if it is sure, neither does."""
        proposer = self.proposer
        start, end = identities(doc.spans[proposer.spans_key])[row, :2].tolist()
        names = proposer.ents_policy.names
        entries = doc.user_data.get(details_key(start, end), ())
        if names and (scores := [e["score"] for e in entries if e["group"] == names.key]):
            own = names.label_for(label)
            if max(scores) > _SURE_BARE_NAME or own is None:
                return
            relabel(doc, names.key, start, end, proposer.renamed(own))
        relabel(doc, proposer.spans_key, start, end, proposer.renamed(label))

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Start with fresh weights, for the proposer before it, which has weights by now."""
        require_torch()
        linker_model.start_anew(self.model, get_shim(self.proposer.model))
        has_examples = False
        for example in get_examples():
            if gold_links(example.reference) is not None:
                return
            has_examples = True
        if has_examples:
            raise InputError(
                f"{self.name}: the training data has no chains. {NEEDS_CHAINS}"
            )

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the Examples that have chains, on the mentions that the proposer finds."""
        require_torch()
        from ..linking.learning import MENTIONS_IN_A_STEP, loss_and_gradients

        validate_examples(examples := list(examples), "MentionLinker.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = [eg for eg in examples if gold_links(eg.reference) is not None]
        if examples:
            linker_model.follow(self.model, get_shim(self.proposer.model))
        for _, mentions, chains in map(self._prepare, examples):
            if mentions is None:
                continue
            with torch_threads(1):
                loss, gradients = loss_and_gradients(
                    linker_model.weights_of(self.model),
                    mentions,
                    chains,
                    self.model.attrs["dropout"],
                )
            losses[self.name] += loss / MENTIONS_IN_A_STEP
            for name, gradient in gradients.items():
                self.model.inc_grad(name, gradient / MENTIONS_IN_A_STEP)
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def _prepare(self, example: Example) -> _Prepared:
        """Gives an Example's mentions and chains, half of the time on the corpus's own tokens."""
        proposer, reference = self.proposer, example.reference
        is_own = has_real_tokens(reference) and random.random() < 0.5
        known, key = self._prepared.setdefault(reference, {}), is_own
        steps = get_shim(proposer.model).steps
        if key not in known or known[key].steps != steps:
            source = reference if is_own else example.predicted
            mentions = self.read([proposer(bare_copy(source, example.predicted.vocab))])
            chains = np.zeros(0, np.int64)
            if mentions is not None:
                chains = gold_chains(mentions, reference, self.model.attrs["labels"])
            known[key] = _Prepared(steps, mentions, chains)
        return known[key]

    def round_weights(self) -> None:
        """Round the weights to half precision, in which they take half the room on disk."""
        linker_model.round_weights(self.model)

    def _save_model(self) -> tuple[dict[str, Any], Files]:
        description, weights = linker_model.describe(self.model)
        return description, {WEIGHTS: weights}

    def _load_model(self, description: dict[str, Any], files: Files) -> dict[str, Any]:
        linker_model.restore(self.model, description, files[WEIGHTS])
        self._fits = False
        if description["format_version"] == 1:  # Its chains did not follow speakers.
            return changed_settings({"follow_speakers": True}, {"follow_speakers": False})
        return {}


@lru_cache(maxsize=8)
def _label_tables(known: tuple[str, ...], renamed: tuple[str, ...]) -> Labels:
    """Without a label for people, none is known to be that of a thing."""
    padded = [*known, *[""] * (OTHER_LABEL + 1)]
    people = np.isin(padded, PERSON_LABELS)
    return Labels(
        {get_string_id(label): renamed.index(label) for label in renamed},
        people,
        np.isin(padded, PLACE_LABELS),
        np.isin(padded, _THINGS) & people.any(),
    )


NEEDS_CHAINS = (
    'They come from CorefUD, CoNLL-2012, ACE, and a "chain" on each span in JSONL. A corpus '
    "that was converted before spacy-mdrnn kept chains has to be converted again."
)
