"""One turn of release.py: times the spacy-mdrnn that this process imports, and prints JSON.

It uses only what is public, so that it runs with any release.
"""

import gc
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import spacy
from spacy.language import Language

_SHORT_TEXTS, _SHORT_WORDS = 200, 20


def cold(model: str) -> Language:
    nlp = spacy.load(model)
    nlp("Ready.")
    gc.collect()  # or a turn would pay for the pipeline of the one before
    return nlp


def on_docs(model: str, texts: list[str], threads: int) -> float:
    """Words a second."""
    nlp = cold(model)
    docs = list(map(nlp.make_doc, texts))
    parts = [docs[first::threads] for first in range(threads)]
    gc.collect()  # or the component would pay for the tokenizer
    with ThreadPoolExecutor(threads) as pool:
        start = time.perf_counter()
        list(pool.map(lambda part: list(nlp.pipe(part, batch_size=128)), parts))
        return sum(map(len, docs)) / (time.perf_counter() - start)


def on_text(model: str, texts: list[str]) -> float:
    """Words a second."""
    nlp = cold(model)
    start = time.perf_counter()
    return sum(map(len, nlp.pipe(texts, batch_size=128))) / (time.perf_counter() - start)


def one_at_a_time(model: str, text: str, *, knows_the_words: bool) -> float:
    """Milliseconds. spaCy needs time of its own for each word that is new to its vocabulary."""
    nlp, words, times = cold(model), text.split()[: _SHORT_TEXTS * _SHORT_WORDS], []
    if knows_the_words:
        spacy.blank("en", vocab=nlp.vocab)(" ".join(words))
    for first in range(0, len(words), _SHORT_WORDS):
        short = " ".join(words[first : first + _SHORT_WORDS])
        start = time.perf_counter()
        nlp(short)
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def through_predict(model: str, book: Path) -> tuple[float, float]:
    """Words a second as the command reports them, and its seconds in all."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "spacy_mdrnn", "predict", model, str(book)]
        start = time.perf_counter()
        printed = subprocess.check_output([*command, "out.jsonl"], cwd=scratch, text=True)
    [rate] = re.findall(r"at (\S+) words a second", printed)
    return float(rate.replace(",", "")), time.perf_counter() - start


def main(model: str, book: Path) -> None:
    text = book.read_text("utf-8")
    paragraphs = text.split("\n\n")
    rate, seconds = through_predict(model, book)
    figures = {
        "the component on Docs, words a second": on_docs(model, paragraphs, 1),
        "the same with two threads, words a second": on_docs(model, paragraphs, 2),
        "`nlp.pipe` from text, words a second": on_text(model, paragraphs),
        "`predict`, words a second": rate,
        "`predict` with its start, seconds": seconds,
        "one text of 20 words, ms": one_at_a_time(model, text, knows_the_words=True),
        "the same with an empty vocabulary, ms": one_at_a_time(
            model, text, knows_the_words=False
        ),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
