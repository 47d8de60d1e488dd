"""The speed tables of docs/benchmarks.md: the pipelines of one corpus, side by side."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from measure import empty_caches, pieces, words_per_second
from spacy.language import Language

from spacy_mdrnn.inference import _kernel
from spacy_mdrnn.inference.words import WordCache
from spacy_mdrnn.models.shim import NetworkShim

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


def shares(nlp: Language, data: Path, *, cold: bool) -> str:
    """Of one of ours: segments, new word types, the kernel, writing Docs, and the rest."""
    [(_, pipe)], docs = nlp.pipeline, pieces(nlp, data)
    stages = {
        "segment": NetworkShim,
        "look_up": WordCache,
        "predict": _kernel,
        "set_annotations": pipe,
    }
    spent = dict.fromkeys(stages, 0.0)

    def timed(part: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            start = time.process_time()
            result = function(*arguments)
            spent[part] += time.process_time() - start
            return result

        return run

    list(nlp.pipe([doc.copy() for doc in docs]))
    if cold:
        empty_caches(nlp)
    with ExitStack() as patches:
        for name, owner in stages.items():
            patches.enter_context(
                patch.object(owner, name, timed(name, getattr(owner, name)))
            )
        start = time.process_time()
        list(nlp.pipe(docs, batch_size=128))
        total = time.process_time() - start
    parts = *spent.values(), total - sum(spent.values())
    return " / ".join(f"{100 * part / total:.0f}" for part in parts)


COLUMNS = [
    *("cold: words a second", "ours against it", "warm: words a second", "ours against it"),
    *("ms for one short text", "shares, cold", "shares, warm"),
]


def cells(pipelines: dict[str, Language], data: Path) -> dict[str, list[str]]:
    """Ours comes first."""
    ours = next(iter(pipelines))
    rates = [words_per_second(pipelines, data, cold=cold) for cold in (True, False)]
    alone = milliseconds_alone(pipelines, data)
    table: dict[str, list[str]] = {name: [] for name in pipelines}
    for name, row in table.items():
        for rate in rates:
            ratio = "" if name == ours else f"{rate[ours] / rate[name]:.2f}×"
            row += [f"{round(rate[name], -2):,.0f}", ratio]
        row.append(f"{alone[name]:.1f}")
        for cold in (True, False):
            row.append(shares(pipelines[name], data, cold=cold) if name == ours else "")
    return table
