"""The content of a metrics file. docs/evaluation.md describes it to users."""

from collections.abc import Collection
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.gold import has_real_tokens, layer_name
from ..annotations.outputs import thresholded_pipes
from ..corpus.labels import LabelRules
from ..errors import InputError
from .breakdowns import break_down
from .chain_scores import chain_scores
from .links import link_scores
from .pairs import Pair, row
from .statistics import Counts, difference_interval, p_value
from .systems import Layer, run_pipeline, without_thresholds
from .thresholds import calibration, has_scores, sweep

FORMAT_VERSION = 1


def input_of(gold: list[Doc], raw: bool) -> str:
    has_sentences = any(len(doc) > 1 and doc.has_annotation("SENT_START") for doc in gold)
    if raw or not any(map(has_real_tokens, gold)):
        return "raw"
    return "corpus" if has_sentences else "corpus_tokens"


def make_report(
    layers: list[Layer], input: str, documents: int, seen: Collection[str] | None = None
) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "input": input,
        "documents": documents,
        "scores": {layer.name: _section(layer, seen) for layer in layers},
    }


def _section(layer: Layer, seen: Collection[str] | None) -> dict[str, Any]:
    section = {
        "predicted_layer": layer_name(layer.key),
        "gold_layer": layer_name(layer.gold_key),
        "documents": len(layer.pairs),
        **break_down(layer.pairs, seen),
    }
    if layer.kinds:
        section["gold_kinds"] = layer.kinds
    if has_scores(layer.pairs):
        section["calibration"] = calibration(layer.pairs)
    if any(predicted for _, predicted in layer.chains):
        section["chains"] = chain_scores(layer.chains)
    if links := link_scores(layer.linked):
        section["links"] = links
    if layer.proposals:
        section["proposals"] = layer.proposals.row()
    if layer.against_all and (whole := break_down(layer.against_all))["inner"]["gold"]:
        section["all_mentions"] = row(whole["gold"], whole["predicted"], whole["correct"])
        section["inner"] = whole["inner"]
    return section


def sweepable(
    nlp: Language, gold: list[Doc], *, raw: bool, source: str, rename: LabelRules | None
) -> list[Layer]:
    """Gives the layers that a threshold decides, with all that it would hold back."""
    if not (keys := thresholded_pipes(nlp)):
        return []
    layers = run_pipeline(
        without_thresholds(nlp), gold, raw=raw, source=source, rename=rename
    )
    return [layer for layer in layers if layer.key in keys]


def add_sweeps(report: dict[str, Any], layers: list[Layer]) -> None:
    for layer in layers:
        if has_scores(layer.pairs):
            report["scores"][layer.name]["sweep"] = sweep(layer.pairs)


def document_counts(pairs: list[Pair], label: str | None = None) -> Counts:
    if label is not None:
        pairs = [
            pair._replace(
                gold=[item for item in pair.gold if item.label == label],
                predicted=[item for item in pair.predicted if item.label == label],
            )
            for pair in pairs
        ]
    return np.array([pair.counts() for pair in pairs], dtype=float).reshape(-1, 3)


def make_comparison(
    systems: list[list[Layer]], names: list[str], input: str
) -> dict[str, Any]:
    """Both meet the same gold: the flat layer if either has nothing else, and both have it."""
    flat = [[layer for layer in layers if layer.key is None] for layers in systems]
    if all(flat) and any(len(layers) == 1 for layers in systems):
        gold_key, sides = None, [layers[0].pairs for layers in flat]
    else:
        firsts = [layers[0] for layers in systems]
        gold_key = next(layer.gold_key for layer in firsts if layer.key)
        sides = [layer.pairs if layer.key else layer.against_all for layer in firsts]
    if [pair.gold for pair in sides[0]] != [pair.gold for pair in sides[1]]:
        raise InputError(
            f"{' and '.join(names)} write span groups that have different gold."
        )
    labels = sorted({item.label for pair in sides[0] for item in pair.gold})
    return {
        "format_version": FORMAT_VERSION,
        "input": input,
        "systems": names,
        "gold_layer": layer_name(gold_key),
        "documents": len(sides[0]),
        **compared(*map(document_counts, sides)),
        "labels": {
            label: compared(*(document_counts(side, label) for side in sides))
            for label in labels
        },
    }


def compared(first: Counts, second: Counts) -> dict[str, Any]:
    one, other = (row(*map(int, counts.sum(axis=0))) for counts in (first, second))
    return {
        "first": one,
        "second": other,
        "difference": other["f"] - one["f"],
        "interval": difference_interval(first, second),
        "p_value": p_value(first, second),
    }
