"""The accuracy and the speed of trained pipelines."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_mdrnn.components.pipe import MentionPipe
from spacy_mdrnn.corpus.docbin import read_converted
from spacy_mdrnn.evaluation.report import make_report
from spacy_mdrnn.evaluation.systems import run_pipeline
from spacy_mdrnn.linking.words import FACTS, STEMS
from spacy_mdrnn.model.default import embedder as word_features
from spacy_mdrnn.model.shim import get_shim
from spacy_mdrnn.text.tokenizer.quick_tokenizer import QuickTokenizer
from spacy_mdrnn.training.reader import build_corpus

from .results import Row, percent

# In rounds, since a turn of ours is short enough to be unlucky.
BATCH_SIZES = (8, 32, 128, 512) * 4


def scores(nlp: Language, data: Path, *, raw: bool = False) -> dict[str, Any]:
    """Gives what `evaluate` says of the pipeline's first layer."""
    gold = list(read_converted(data, nlp.vocab))
    report = make_report(run_pipeline(nlp, gold, raw=raw, source=str(data)), "", len(gold))
    return next(iter(report["scores"].values()))


def f1(nlp: Language, data: Path, *, raw: bool = False) -> float:
    return 100 * scores(nlp, data, raw=raw)["f"]


def precision_recall_f1(shares: dict[str, Any]) -> Row:
    return {
        "P": percent(shares["p"]),
        "R": percent(shares["r"]),
        "F1": percent(shares["f"]),
    }


def breakdown(nlp: Language, data: Path, title: str) -> Iterator[Row]:
    """The scores of all mentions, and then by label, by kind and by nesting."""
    section = scores(nlp, data)
    labels = sorted(section["labels"].items(), key=lambda item: -item[1]["gold"])
    rows = {"all": section, **{f"`{label}`": row for label, row in labels}}
    rows |= {f"{kind}s": row for kind, row in section["kinds"].items()}
    rows["inside another mention"] = section["nesting"]["inner"]
    for name, row in rows.items():
        yield {title: name, "mentions": row["gold"], **precision_recall_f1(row)}


def count_parameters(nlp: Language) -> int:
    """Count the weights that training changes in our one component, not counting a
    transformer's.
    """
    [pipe] = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, MentionPipe)]
    parameters = get_shim(pipe.model).network.parameters()
    return sum(parameter.numel() for parameter in parameters if parameter.requires_grad)


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def empty_caches(nlp: Language) -> None:
    """Empty our caches, in which every round but the first would find all its words."""
    word_features._shape_row.cache_clear()
    FACTS.clear()
    STEMS.clear()
    if isinstance(nlp.tokenizer, QuickTokenizer):
        nlp.tokenizer.forget_words()
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, MentionPipe) and (engine := get_shim(pipe.model).engine):
            engine.forget_words()


def against_torch(nlp: Language, data: Path) -> tuple[float, float]:
    """The percentage of spans that the engine and torch share, and the engine's gain in F1."""
    [pipe] = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, MentionPipe)]
    spans, figures = [], []
    for pipe.backend in ("torch", "auto"):
        docs = enumerate(nlp.pipe(pieces(nlp, data)))
        key = pipe.spans_key
        spans.append(
            {(n, s.start, s.end, s.label) for n, doc in docs for s in doc.spans[key]}
        )
        figures.append(f1(nlp, data))
    return 100 * len(spans[0] & spans[1]) / max(map(len, spans)), figures[1] - figures[0]


def pieces(nlp: Language, data: Path, limit: int = 0) -> list[Doc]:
    return [
        eg.predicted for eg in build_corpus(data, sentences=10, raw=False, limit=limit)(nlp)
    ]


def words_per_second(
    pipelines: dict[str, Language],
    data: Path,
    batch_sizes: Sequence[int] = BATCH_SIZES,
    limit: int = 0,
    cold: bool = True,
) -> dict[str, float]:
    """Through `nlp.pipe`, on tokenised Docs of ten sentences, at each one's best batch size.

    The pipelines take turns, so that a slow spell of the machine meets all of them.
    """
    docs = {name: pieces(nlp, data, limit) for name, nlp in pipelines.items()}
    best = dict.fromkeys(pipelines, 0.0)
    for batch_size in batch_sizes:
        for name, nlp in pipelines.items():
            fresh = [doc.copy() for doc in docs[name]]
            if cold:
                empty_caches(nlp)
            start = time.process_time()
            words = sum(map(len, nlp.pipe(fresh, batch_size=batch_size)))
            best[name] = max(best[name], words / (time.process_time() - start))
    return best
