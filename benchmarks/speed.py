"""The speed tables of docs/benchmarks.md: the pipelines of one corpus, side by side."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from spacy.language import Language

from .measure import empty_caches, pieces, words_per_second
from .results import Row, hundreds

_SHORT_TEXTS, _SHORT_WORDS = 200, 20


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
    """Only ours have a cache, and so a warm speed."""
    ours = {n: nlp for n, nlp in pipelines.items() if "tok2vec" not in nlp.pipe_names}
    cold, warm = words_per_second(pipelines, data), words_per_second(ours, data, cold=False)
    alone = milliseconds_alone(pipelines, data)
    for name in pipelines:
        row = {"system": name, "words a second": hundreds(cold[name])}
        if name in ours:
            row["with a warm cache"] = hundreds(warm[name])
        yield row | {"ms for one short text": round(alone[name], 1)}
