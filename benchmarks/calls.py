"""Speed and memory as people call a pipeline: short texts, batches, a huge Doc, the start."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product
from pathlib import Path
from statistics import median
from string import ascii_lowercase
from typing import Any

import spacy
import srsly
from spacy.language import Language

from spacy_mdrnn.components.loading import our_components
from spacy_mdrnn.corpus.source import Source
from spacy_mdrnn.engine.engine import Engine
from spacy_mdrnn.files.finding import list_files
from spacy_mdrnn.model.shim import get_shim

from .measure import empty_caches
from .peers import use_fast_matrix_product
from .results import RUNS, Figures, Row

_ROUNDS, _SHORT_TEXTS, _BATCH_WORDS = 3, 200, 30_000
_INSTRUCTIONS = {"with AVX-512 VNNI": "avx512-vnni", "with AVX2 alone": "avx2"}
_LINKER = "mention_linker"
_START = """
import sys, time
if sys.argv[2] == "without":
    sys.modules["torch"] = None
import spacy
spacy.blank("en")
theirs = time.process_time()
spacy.load(sys.argv[1])("Ann Lee left Paris. She was tired.")
print(theirs, time.process_time() - theirs)
"""
_MEMORY = """
import re, sys, spacy
nlp = spacy.load(sys.argv[1])
nlp(sys.stdin.read())
print(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
"""


def _seconds(nlp: Language, texts: list[str], *, in_batches: bool) -> float:
    empty_caches(nlp)
    tokenizer: Any = nlp.tokenizer
    tokenizer.rules = tokenizer.rules  # This empties its cache.
    start = time.process_time()
    for _ in nlp.pipe(texts, batch_size=32) if in_batches else map(nlp, texts):
        pass
    return time.process_time() - start


def _against(
    peer: Language, ours: dict[str, Language], articles: list[str]
) -> Iterator[Row]:
    sentences = (
        s
        for text in articles
        for s in re.split(r"(?<=\.)\s", text)
        if 9 <= len(s.split()) <= 15
    )
    words = 0
    batches = [
        text for text in articles if (words := words + len(text.split())) < _BATCH_WORDS
    ]
    cases = {"one short text": list(islice(sentences, _SHORT_TEXTS)), "batches": batches}
    for case, texts in cases.items():
        ratios: dict[tuple[str, str], list[float]] = {}
        for _ in range(_ROUNDS):
            theirs = _seconds(peer, texts, in_batches=case == "batches")
            for (name, nlp), (column, instructions) in product(
                ours.items(), _INSTRUCTIONS.items()
            ):
                _hold_to(nlp, instructions)
                own = _seconds(nlp, texts, in_batches=case == "batches")
                ratios.setdefault((name, column), []).append(theirs / own)
        for name in ours:
            yield {"pipeline": name, "reads": case} | {
                column: round(median(ratios[name, column]), 1) for column in _INSTRUCTIONS
            }


def _hold_to(nlp: Language, instructions: str) -> None:
    for pipe in our_components(nlp).values():
        shim = get_shim(pipe.model)
        shim.engine = Engine(
            shim.arrays(), shim.shaped_architecture.min_probability, instructions
        )
    nlp("Ann Lee left Paris. She was tired.")


def _articles(file: Path) -> list[str]:
    return [record["text"][:6000] for record in islice(srsly.read_gzip_jsonl(file), 400)]


def _python(script: str, *arguments: str, text: str = "") -> list[float]:
    command = [sys.executable, "-c", script, *arguments]
    return list(map(float, subprocess.check_output(command, input=text.encode()).split()))


def _start(model: str) -> Iterator[Row]:
    runs = {
        column: min((_python(_START, model, column) for _ in range(2)), key=sum)
        for column in ("with torch", "without")
    }
    for index, title in enumerate(["spaCy, with an empty pipeline", "ours"]):
        yield {"seconds for": title} | {
            column: round(run[index], 2) for column, run in runs.items()
        }


def _growth(model: str, articles: list[str], novels: Path) -> Iterator[tuple[str, float]]:
    nlp, alone = spacy.load(model), spacy.load(model, exclude=[_LINKER])

    def ratio(first: Callable[[], float], second: Callable[[], float]) -> float:
        return median(first() / second() for _ in range(_ROUNDS))

    def linking(text: str) -> float:
        doc = nlp(text, disable=[_LINKER])
        start = time.process_time()
        nlp.get_pipe(_LINKER)(doc)
        return time.process_time() - start

    texts = articles[:60]
    added = ratio(
        *(partial(_seconds, each, texts, in_batches=True) for each in (nlp, alone))
    )
    yield "% of time that the linker adds, in batches", round(100 * (added - 1))
    book = max((Source(file).text() for file in list_files(novels)), key=len).split(" ")
    endings = map("".join, product(ascii_lowercase, repeat=3))
    people = [
        f"Anna Ko{ending}son met Mr. Li{ending}berg in town."
        for ending in islice(endings, 5000)
    ]
    for title, parts in (("words", book[:100_000]), ("distinct names", people)):
        whole, tenth = " ".join(parts), " ".join(parts[: len(parts) // 10])
        longer = ratio(partial(linking, whole), partial(linking, tenth))
        yield f"the linker's time for ten times as many {title}", round(longer, 1)
    words = re.findall(r"\S+\s*", " ".join(book * 5))[:500_000]
    [kilobytes] = _python(_MEMORY, model, text="".join(words))
    yield "peak MB for one document of 500,000 words", round(kilobytes / 1024)


def calls(
    *,
    data: Path,
    model: str = "en_mg_web",
    detector: Path | None = None,
    peer: Path | None = None,
    output: Path = RUNS,
) -> Figures:
    """Time the ready pipelines beside spaCy's large ones, on Linux with AVX-512 VNNI.

    detector: Also time this mention_detector, such as the one that `defaults` trains on CoNLL-2003.
    peer: Set it against this pipeline with an `ner`, and not against en_core_web_lg.
    """
    use_fast_matrix_product()
    english, large = (
        _articles(data / "modern/wikinews.jsonl.gz"),
        spacy.load("en_core_web_lg", enable=["ner"]),
    )
    web = {
        "`en_mg_web`": spacy.load(model),
        "`en_mg_web`, without its linker": spacy.load(model, exclude=[_LINKER]),
    }
    rows = [*_against(large, web, english)]
    if detector:
        rows += _against(
            spacy.load(peer) if peer else large,
            {"`mention_detector`": spacy.load(detector)},
            english,
        )
    german = _articles(min(data.glob("german/*.jsonl.gz")))
    rows += _against(
        spacy.load("de_core_news_lg", enable=["ner"]),
        {"`de_mg_web`": spacy.load("de_mg_web")},
        german,
    )
    yield from (("calls", row) for row in rows)
    yield from (("start", row) for row in _start(model))
    for title, result in _growth(model, english, data / "novels"):
        yield "growth", {"`en_mg_web`": title, "result": result}
