"""From a pipeline, or a file of predictions, to the pairs of each layer."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.gold import (
    GOLD_KEY,
    filled_layers,
    has_bare_names,
    has_real_tokens,
    layer_name,
)
from ..annotations.outputs import output_layers, set_threshold, thresholded_pipes
from ..annotations.tokens import bare_copy
from ..components.loading import load_pipeline, with_own_settings
from ..corpus.document import Document
from ..corpus.labels import LabelRules
from ..corpus.reading import annotation_files, read_documents
from ..corpus.source import ReadOptions, Source
from ..errors import InputError
from ..files.rows import without_surrogates
from ..progress import progress
from ..spans.overlap import outermost
from .breakdowns import words_of
from .chain_scores import Chains, chain_pair
from .links import Linked
from .pairs import Item, Pair, make_pair, predictions
from .proposals import ProposalScores, write_proposals

_BATCH_DOCS = 16


@dataclass
class Layer:
    """What a system wrote under one key. None is `doc.ents`."""

    key: str | None
    gold_key: str | None
    rename: LabelRules | None = None  # from its labels to the gold's
    pairs: list[Pair] = field(default_factory=list)
    against_all: list[Pair] = field(default_factory=list)  # a flat layer, and nested gold
    chains: list[tuple[Chains, Chains]] = field(default_factory=list)  # where gold has any
    linked: list[Linked] = field(default_factory=list)  # where the predictions have any too
    proposals: ProposalScores | None = None
    kinds: list[str] | None = None  # if it holds no others, and the gold has kinds

    @property
    def name(self) -> str:
        return "ents" if self.key is None else f"spans_{self.key}"

    def add(self, reference: Doc, predicted: list[Item]) -> None:
        if self.key is not None and has_bare_names(reference):
            return  # such gold says nothing of whole mentions
        if rules := self.rename:
            predicted = [
                item._replace(label=rules.new_label(item.label) or item.label)
                for item in predicted
            ]
        if pair := make_pair(reference, self.gold_key, predicted):
            self.pairs.append(pair)
        if self.key is None and (pair := make_pair(reference, GOLD_KEY, predicted)):
            self.against_all.append(pair)
        if chains := chain_pair(reference, predicted):
            self.chains.append(chains)
            if chains[1] and (
                whole := make_pair(reference, GOLD_KEY, predicted, keep_kinds=True)
            ):
                self.linked.append(Linked(whole, chains[0]))


def run_pipeline(
    nlp: Language,
    gold: list[Doc],
    *,
    raw: bool,
    source: str,
    rename: LabelRules | None = None,
) -> list[Layer]:
    """The pipeline sees none of the annotation."""
    gold_keys = {None, *(key for doc in gold for key in doc.spans)}
    layers = [
        Layer(key, key if key in gold_keys else GOLD_KEY, rename)
        for key in output_layers(nlp)
    ]
    nlp = with_own_settings(nlp)
    proposals = write_proposals(nlp)
    inputs = (
        bare_copy(doc, nlp.vocab) if has_real_tokens(doc) and not raw else doc.text
        for doc in gold
    )
    docs = zip(nlp.pipe(inputs, batch_size=_BATCH_DOCS), gold, strict=True)
    for doc, reference in progress(docs, "Scoring", "documents", total=len(gold)):
        for layer in layers:
            layer.add(reference, predictions(doc, layer.key))
            layer.proposals = proposals.get(layer.key)
            if layer.proposals:
                layer.proposals.add(Example(doc, reference), layer.gold_key)
    if gold and all(map(has_bare_names, gold)):
        layers = [layer for layer in layers if layer.key is None]
        if not layers:
            raise InputError(
                f"{source}: has bare names, and the pipeline writes no doc.ents."
            )
    return _with_gold(layers, gold, source)


def limit_to_kinds(layer: Layer, kinds: list[str]) -> None:
    """Let a flat layer that holds only these kinds meet the gold's outermost of them."""
    if any(item.kind for pair in layer.against_all for item in pair.gold):
        layer.pairs = [
            pair._replace(gold=outermost(item for item in pair.gold if item.kind in kinds))
            if any(item.kind for item in pair.gold)
            else pair
            for pair in layer.against_all
        ]
        layer.kinds, layer.against_all = kinds, []


def read_predictions(
    given: Source, gold: list[Doc], *, source: str, rename: LabelRules | None
) -> list[Layer]:
    """Records are matched to the gold by their text. With no overlap, they are a flat layer."""
    by_text: dict[str, deque[list[Item]]] = defaultdict(deque)
    for file in annotation_files(Path(str(given)), given.options, given.log):
        for document in read_documents(file):
            by_text[words_of(without_surrogates(document.text))].append(_items(document))
    found = []
    for number, reference in enumerate(gold, 1):
        if not (waiting := by_text[words_of(reference.text)]):
            raise InputError(
                f"{given}: has no record for document {number} of {source}, which starts "
                f"{reference.text[:60]!r}. Records are matched by their text."
            )
        found.append(waiting.popleft())
    overlaps = any(a.end > b.start for items in found for a, b in pairwise(items))
    key = GOLD_KEY if overlaps else None
    layer = Layer(key, key, rename)
    for reference, items in zip(gold, found, strict=True):
        layer.add(reference, items)
    return _with_gold([layer], gold, source)


def _items(document: Document) -> list[Item]:
    at = [0, *accumulate(not character.isspace() for character in document.text)]
    mentions = sorted(document.mentions or (), key=lambda mention: mention.start)
    return [
        Item(at[m.start], at[m.end], m.label, m.kind, m.score, chain=m.chain)
        for m in mentions
    ]


def _with_gold(layers: list[Layer], gold: list[Doc], source: str) -> list[Layer]:
    if not any(layer.pairs for layer in layers):
        found = sorted(set().union(*map(filled_layers, gold)))
        wanted = " or ".join(layer_name(layer.gold_key) for layer in layers)
        raise InputError(
            f"{source}: no gold in {wanted}. It has gold in: {', '.join(found) or 'nothing'}."
        )
    return layers


def without_thresholds(nlp: Language) -> Language:
    """Gives a copy that shares the weights."""
    nlp = with_own_settings(nlp)
    for pipe in thresholded_pipes(nlp).values():
        # At 0, spancat would give every label to every n-gram.
        set_threshold(pipe, 0.0 if "label_thresholds" in pipe.cfg else 0.05)
    return nlp


def load_system(
    model: str | Path | Language, encoding: str, gpu_id: int
) -> Language | Source:
    """Gives a pipeline, or a file of its predictions."""
    if isinstance(model, Language):
        return model
    if Path(model).is_file():
        return Source(Path(model), options=ReadOptions(encoding=encoding))
    return load_pipeline(model, gpu_id)
