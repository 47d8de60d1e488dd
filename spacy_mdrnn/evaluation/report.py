"""Scoring a whole pipeline on a corpus."""

from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from tqdm import tqdm

from ..corpus.document import InputError
from ..spans.bare import bare_copy
from ..spans.gold import GOLD_KEY, filled_layers, layer_name
from ..spans.outputs import output_layers
from .proposals import ProposalScores, writing_proposals
from .scores import Scores

FORMAT_VERSION = 1
_BATCH_DOCS = 16

_INPUTS = {
    "raw": "raw text, with the pipeline's own tokens and sentences",
    "corpus": "the corpus's tokens and sentences",
    "corpus_tokens": "the corpus's tokens; it marks no sentences, so the pipeline finds them",
}


def evaluate(nlp: Language, gold: list[Doc], *, raw: bool, source: str) -> dict[str, Any]:
    """The content of a metrics file. The pipeline sees none of the annotation."""
    gold_keys = {key for doc in gold for key in doc.spans}
    layers = [
        Scores(key, key if key is None or key in gold_keys else GOLD_KEY)
        for key in output_layers(nlp)
    ]
    inputs = (doc.text if raw else bare_copy(doc, nlp.vocab) for doc in gold)
    flat_against_all = Scores(None, GOLD_KEY)
    with writing_proposals(nlp) as proposals:
        pairs = zip(nlp.pipe(inputs, batch_size=_BATCH_DOCS), gold, strict=True)
        for pair in tqdm(
            pairs, total=len(gold), unit=" documents", disable=None, leave=False
        ):
            example = Example(*pair)
            flat_against_all.add(example)
            for scores in layers:
                scores.add(example)
                if scores.predicted_key in proposals:
                    proposals[scores.predicted_key].add(example, scores.gold_key)
    if not any(scores.documents for scores in layers):
        found = sorted(set().union(*map(filled_layers, gold)))
        raise InputError(
            f"{source}: no gold in {' or '.join(layer_name(s.gold_key) for s in layers)}. "
            f"It has gold in: {', '.join(found) or 'nothing'}."
        )
    has_sentences = any(len(doc) > 1 and doc.has_annotation("SENT_START") for doc in gold)
    sections = {_name(scores.predicted_key): _section(scores) for scores in layers}
    for key, proposed in proposals.items():
        sections[_name(key)]["proposals"] = _proposal_row(proposed)
    if "ents" in sections and flat_against_all.inner.tp + flat_against_all.inner.fn:
        sections["ents"]["all_mentions"] = _row(flat_against_all.total)
        sections["ents"]["inner"] = _recall_row(flat_against_all.inner)
    return {
        "format_version": FORMAT_VERSION,
        "input": "raw" if raw else "corpus" if has_sentences else "corpus_tokens",
        "documents": len(gold),
        "scores": sections,
    }


def _name(key: str | None) -> str:
    return "ents" if key is None else f"spans_{key}"


def _section(scores: Scores) -> dict[str, Any]:
    return {
        "predicted_layer": layer_name(scores.predicted_key),
        "gold_layer": layer_name(scores.gold_key),
        "documents": scores.documents,
        **_row(scores.total),
        "labels": {label: _row(prf) for label, prf in sorted(scores.by_label.items())},
        "kinds": _kind_rows(scores),
        "inner": _recall_row(scores.inner),
    }


def _proposal_row(scores: ProposalScores) -> dict[str, Any]:
    ceiling = _recall_row(scores.reachable)
    return {**_row(scores.total), "max_length": scores.max_length, "ceiling": ceiling}


def _kind_rows(scores: Scores) -> dict[str, dict[str, float]]:
    """Empty if the gold has no kinds. Precision needs a model that predicts them."""
    rows = {kind: _row(prf) for kind, prf in sorted(scores.by_kind.items())}
    if not any(row["gold"] for row in rows.values()):
        return {}
    if scores.predicts_kinds:
        return rows
    return {kind: _recall_row(scores.by_kind[kind]) for kind in rows}


def _recall_row(prf: PRFScore) -> dict[str, float]:
    return {"r": prf.recall, "gold": prf.tp + prf.fn, "correct": prf.tp}


def _row(prf: PRFScore) -> dict[str, float]:
    counts = {"gold": prf.tp + prf.fn, "predicted": prf.tp + prf.fp, "correct": prf.tp}
    return {**prf.to_dict(), **counts}


def render(report: dict[str, Any]) -> str:
    """One table for each layer."""
    lines = [f"Exact match, on {_INPUTS[report['input']]}."]
    for section in report["scores"].values():
        lines += [
            "",
            f"{section['predicted_layer']} against the gold {section['gold_layer']}, "
            f"in {section['documents']:,} of {report['documents']:,} documents",
            *_table("label", [*section["labels"].items(), ("all", section)]),
        ]
        if section["kinds"]:
            lines += ["", *_table("kind", list(section["kinds"].items()))]
        if views := _other_views(section):
            lines += ["", *_table("", views)]
    return "\n".join(lines)


def _other_views(section: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    rows = []
    if "all_mentions" in section:
        rows.append(("against all nested gold", section["all_mentions"]))
    if section["inner"]["gold"]:
        rows.append(("inner mentions", section["inner"]))
    if proposals := section.get("proposals"):
        rows.append(("proposals, untyped", proposals))
        if limit := proposals["max_length"]:
            rows.append((f"ceiling at {limit} words", proposals["ceiling"]))
    return rows


def _table(title: str, rows: list[tuple[str, dict[str, Any]]]) -> list[str]:
    """A dash stands for a value that a row lacks."""
    width = max(len(title), *(len(name) for name, _ in rows))
    lines = [f"{title:<{width}}{'P':>8}{'R':>8}{'F1':>8}{'gold':>9}{'predicted':>11}"]
    for name, row in rows:
        shares = (f"{100 * row[key]:.2f}" if key in row else "-" for key in "prf")
        predicted = f"{row['predicted']:,}" if "predicted" in row else "-"
        lines.append(
            f"{name:<{width}}{''.join(f'{share:>8}' for share in shares)}"
            f"{row['gold']:9,}{predicted:>11}"
        )
    return lines
