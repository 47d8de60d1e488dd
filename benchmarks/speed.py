"""The speed tables of docs/benchmarks.md: the pipelines of one corpus, side by side."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

import spacy
from spacy.language import Language

from spacy_mdrnn.corpus.source import Source

from .measure import empty_caches, pieces, words_per_second
from .names import Text
from .results import RUNS, Figures, Row, hundreds

_SHORT_TEXTS, _SHORT_WORDS = 200, 20
_ROUNDS = 5


def milliseconds_alone(pipelines: dict[str, Language], data: Path) -> dict[str, float]:
    """The median for `nlp(text)`, on texts of twenty words that each pipeline meets once."""
    words = [t.text for doc in pieces(next(iter(pipelines.values())), data) for t in doc]
    starts = range(0, len(words) - _SHORT_WORDS, _SHORT_WORDS)[:_SHORT_TEXTS]
    texts = [" ".join(words[start : start + _SHORT_WORDS]) for start in starts]
    times: dict[str, list[float]] = {name: [] for name in pipelines}
    for nlp in pipelines.values():
        empty_caches(nlp)
    for turn in range(0, len(texts), 20):
        for name, nlp in pipelines.items():
            for text in texts[turn : turn + 20]:
                start = time.process_time()
                nlp(text)
                times[name].append(time.process_time() - start)
    return {name: 1000 * median(durations) for name, durations in times.items()}


def rows(pipelines: dict[str, Language], data: Path) -> Iterator[Row]:
    """Gives a row for each system. Only ours have a cache, and so a warm speed."""
    ours = {n: nlp for n, nlp in pipelines.items() if "tok2vec" not in nlp.pipe_names}
    cold, warm = words_per_second(pipelines, data), words_per_second(ours, data, cold=False)
    alone = milliseconds_alone(pipelines, data)
    for name in pipelines:
        row = {"system": name, "words a second": hundreds(cold[name])}
        if name in ours:
            row["with a warm cache"] = hundreds(warm[name])
        yield row | {"ms for one short text": round(alone[name], 1)}


def words_a_second_from_text(
    pipelines: dict[str, Language], texts: list[Text]
) -> dict[str, int]:
    """Gives each pipeline's median speed. They take turns, with all caches empty."""
    rates: dict[str, list[float]] = {name: [] for name in pipelines}
    for _ in range(_ROUNDS):
        for name, nlp in pipelines.items():
            empty_caches(nlp)
            tokenizer: Any = nlp.tokenizer
            tokenizer.rules = tokenizer.rules
            start = time.process_time()
            words = sum(map(len, nlp.pipe((text for text, _ in texts), batch_size=32)))
            rates[name].append(words / (time.process_time() - start))
    return {name: hundreds(median(by_round)) for name, by_round in rates.items()}


def threads(*, book: Path, model: str = "en_mg_web", output: Path = RUNS) -> Figures:
    """Measure what a second thread adds, where both share one pipeline.

    book: The threads read the paragraphs of this plain or gzipped text.
    """
    nlp = spacy.load(model, exclude=["mention_linker"])
    paragraphs = Source(book).text().replace("\r", "").split("\n\n")
    rates: dict[int, list[float]] = {1: [], 2: []}
    for count in [*rates] * _ROUNDS:
        empty_caches(nlp)
        shares = [paragraphs[first::count] for first in range(count)]
        with ThreadPoolExecutor(count) as pool:
            start = time.perf_counter()
            words = pool.map(
                lambda texts: sum(map(len, nlp.pipe(texts, batch_size=64))), shares
            )
            rates[count].append(sum(words) / (time.perf_counter() - start))
    for count, by_round in rates.items():
        yield (
            "threads",
            {"threads": str(count), "words a second": hundreds(median(by_round))},
        )
