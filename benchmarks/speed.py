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
    *("words a second, cold", "warm"),
    *("ms for one short text", "shares, cold", "shares, warm"),
]


def cells(pipelines: dict[str, Language], data: Path) -> dict[str, list[str]]:
    """Only ours have a cache, and so a warm speed."""
    ours = {n: nlp for n, nlp in pipelines.items() if "tok2vec" not in nlp.pipe_names}
    cold, warm = words_per_second(pipelines, data), words_per_second(ours, data, cold=False)
    alone = milliseconds_alone(pipelines, data)
    return {
        name: [
            *(
                f"{round(rate[name], -2):,.0f}" if name in rate else ""
                for rate in (cold, warm)
            ),
            f"{alone[name]:.1f}",
            *(shares(nlp, data, cold=c) if name in ours else "" for c in (True, False)),
        ]
        for name, nlp in pipelines.items()
    }
