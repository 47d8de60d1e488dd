"""A report as tables of text cells, for the terminal and for the page alike."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import wasabi

from .chain_scores import METRICS

SIGNIFICANT = 0.05
_INPUTS = {
    "raw": "raw text, with the pipeline's own tokens and sentences",
    "corpus": "the corpus's tokens and sentences",
    "corpus_tokens": "the corpus's tokens; it marks no sentences, so the pipeline finds them",
    "predictions": "predictions from a file",
}
_TITLES = {
    "kinds": "kind",
    "lengths": "words",
    "nesting": "nesting",
    "seen": "in training",
    "domains": "domain",
}


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        aligns: Any = ["l", *"r" * (len(self.header) - 1)]
        drawn = wasabi.table(self.rows, self.header, max_col=1000, spacing=2, aligns=aligns)
        return "\n".join(line.rstrip() for line in drawn.strip("\n").split("\n"))


def method(report: dict[str, Any]) -> str:
    return f"Exact match, on {_INPUTS[report['input']]}."


def heading(section: dict[str, Any], documents: int) -> str:
    gold = f"the gold {section['gold_layer']}"
    if kinds := section.get("gold_kinds"):
        gold = "the gold's outermost " + " and ".join(f"{kind}s" for kind in kinds)
    return (
        f"{section['predicted_layer']} against {gold}, "
        f"in {section['documents']:,} of {documents:,} documents"
    )


def section_tables(section: dict[str, Any]) -> Iterator[Table]:
    yield _scores("label", [*section["labels"].items(), ("all", section)])
    for key, title in _TITLES.items():
        if len(section[key]) > (key in ("nesting", "domains")):
            yield _scores(title, list(section[key].items()))
    yield _scores("", list(_other_views(section)))
    yield Table(
        ["error", "count"], [[name, f"{n:,}"] for name, n in section["errors"].items()]
    )
    if chains := section.get("chains"):
        cells = [
            [title, *(_percent(chains[k][key]) for key in "prf")]
            for k, title in METRICS.items()
        ]
        yield Table(["chains", "P", "R", "F1"], cells)
    if links := section.get("links"):
        yield Table(
            ["least link score", "right", "covered", "links"],
            [
                [
                    f"{p['threshold']:.2f}",
                    _percent(p["p"]),
                    _percent(p["coverage"]),
                    f"{p['predicted']:,}",
                ]
                for p in links["curve"][::2]
            ],
        )
    if swept := section.get("sweep"):
        rows = [(f"{point['threshold']:.2f}", point) for point in swept["curve"][::2]]
        rows.append((f"best: {swept['best']['threshold']:.2f}", swept["best"]))
        yield _scores("threshold", [*rows, ("best by label", swept["best_by_label"])])


def remarks(section: dict[str, Any]) -> Iterator[str]:
    if "calibration" in section:
        yield f"Expected calibration error: {section['calibration']['error']:.3f}"
    if "links" in section:
        yield f"Calibration error of the links: {section['links']['calibration']['error']:.3f}"
    if "sweep" in section and (by_label := section["sweep"]["best_by_label"]["thresholds"]):
        yield "Best by label: " + ", ".join(
            f"{label} {t:.2f}" for label, t in by_label.items()
        )


def report_parts(report: dict[str, Any]) -> Iterator[str | Table]:
    yield method(report)
    for section in report["scores"].values():
        yield heading(section, report["documents"])
        yield from section_tables(section)
        yield from remarks(section)


def comparison_parts(comparison: dict[str, Any]) -> list[str | Table]:
    first, second = comparison["systems"]
    rows = [
        [
            name,
            *(_percent(scores[side]["f"]) for side in ("first", "second")),
            f"{100 * scores['difference']:+.2f}",
            _interval(scores),
            f"{scores['p_value']:.4f}",
        ]
        for name, scores in [*comparison["labels"].items(), ("all", comparison)]
    ]
    verdict = "The difference could be chance"
    if comparison["p_value"] < SIGNIFICANT:
        verdict = f"{second if comparison['difference'] > 0 else first} is better"
    return [
        f"{method(comparison)}\nA: {first}\nB: {second}",
        Table(["label", "A's F1", "B's F1", "B - A", "95% interval", "p"], rows),
        f"{verdict}: p = {comparison['p_value']:.4f}, by paired randomisation over "
        f"{comparison['documents']:,} documents, against the gold {comparison['gold_layer']}.",
    ]


def _other_views(section: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    yield "lenient match", section["lenient"]
    if "all_mentions" in section:
        yield "against all nested gold", section["all_mentions"]
        yield "inner mentions", section["inner"]
    if proposals := section.get("proposals"):
        yield "proposals, untyped", proposals
        if limit := proposals["max_length"]:
            yield f"ceiling at {limit} words", proposals["ceiling"]


def _scores(title: str, rows: list[tuple[str, dict[str, Any]]]) -> Table:
    """A dash stands for a value that a row lacks."""
    counts = ("gold", "predicted", "correct")
    uncertain = any("interval" in scores for _, scores in rows)
    cells = [
        [
            name,
            *(_percent(scores[key]) if key in scores else "-" for key in "prf"),
            *(f"{scores[key]:,}" if key in scores else "-" for key in counts),
            *([_interval(scores)] if uncertain else []),
        ]
        for name, scores in rows
    ]
    header = [title, "P", "R", "F1", *counts]
    return Table([*header, "95% interval"] if uncertain else header, cells)


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"


def _interval(scores: dict[str, Any]) -> str:
    return " to ".join(f"{100 * edge:.1f}" for edge in scores.get("interval", ())) or "-"
