"""The tables of docs/pseudonyms.md: the people that are hidden, beside Presidio, and the time."""

import re
import tempfile
import time
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import islice, product
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import spacy
from spacy.language import Language

from spacy_mdrnn import Pseudonymizer, api, replace_ner
from spacy_mdrnn.pseudonyms.names import TITLES
from spacy_mdrnn.rewriting.edits import Edit, apply_edits
from spacy_mdrnn.text.segmenter.passages import a_sentence_a_line

from .measure import empty_caches
from .names import Text, read_ewt
from .peers import use_fast_matrix_product
from .results import RUNS, Figures, Row

Hide = Callable[[str], str]
_WORD = re.compile(r"[^\W_]+")


def leaks(hide: Hide, texts: list[Text]) -> Row:
    hidden = people = lost = others = 0
    for text, names in texts:
        words = list(_WORD.finditer(text))
        after = _WORD.findall(hide(text))
        blocks = SequenceMatcher(
            None, [w[0] for w in words], after, False
        ).get_matching_blocks()
        kept = {
            words[at].start()
            for first, _, size in blocks
            for at in range(first, first + size)
        }
        for start, end, label in names:
            own = [
                w
                for w in _WORD.finditer(text, start, end)
                if len(w[0]) > 1 and w[0].lower() not in TITLES
            ]
            if label == "PER" and own:
                people += 1
                hidden += kept.isdisjoint(word.start() for word in own)
        addresses = (
            m.span() for m in re.finditer(r"\S+", text) if re.search(r"[\d@/]", m[0])
        )
        extents = [*(name[:2] for name in names), *addresses]
        special = {at for extent in extents for at in range(*extent)}
        ordinary = {word.start() for word in words} - special
        lost, others = lost + len(ordinary - kept), others + len(ordinary)
    return {
        "% of people hidden": round(100 * hidden / people, 1),
        "% of other words lost": round(100 * lost / others, 2),
    }


def by_presidio(nlp: Language) -> Hide:
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    engine: Any = SpacyNlpEngine()
    engine.nlp = {"en": nlp}
    analyzer = AnalyzerEngine(nlp_engine=engine)

    def hide(text: str) -> str:
        found = analyzer.analyze(text, "en", entities=["PERSON"])
        return apply_edits(text, (Edit(each.start, each.end, "<PERSON>") for each in found))

    return hide


def leak_sets(data: Path, split: str) -> dict[str, list[Text]]:
    news = data / "conll2003" / {"dev": "eng.testa", "test": "eng.testb"}[split]
    corpora = {"web and mail": read_ewt(data, split), "news": api.convert(news).docs}
    return {
        title: [
            Text(
                a_sentence_a_line(d), {(e.start_char, e.end_char, e.label_) for e in d.ents}
            )
            for d in docs
        ]
        for title, docs in corpora.items()
    }


def _seconds(nlp: Language, job: Callable[[], object]) -> float:
    times = []
    for _ in range(2):
        empty_caches(nlp)
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def _times(model: str, texts: list[str]) -> Figures:
    nlp, whole = spacy.load(model), "\n\n".join(texts)
    ratios = {
        "one text, against `predict`": _seconds(
            nlp, lambda: Pseudonymizer(nlp).pseudonymize(whole)
        )
        / _seconds(nlp, lambda: api.predict(nlp, [whole]))
    }
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "in")).mkdir()
        for number, text in enumerate(texts):
            (folder / f"{number}.txt").write_text(text, "utf-8")
        key = Path(scratch, "key.json")
        ratios["a folder, against `predict`"] = _seconds(
            nlp,
            lambda: api.pseudonymize(folder, Path(scratch, "out"), key=key, model=model),
        ) / _seconds(nlp, lambda: api.predict(model, folder, Path(scratch, "out.jsonl")))
    endings = islice(map("".join, product(ascii_lowercase, repeat=4)), 100_000)
    full, empty = (
        Pseudonymizer(nlp, names=[f"Qo{e} Xu{e}" for e in endings]),
        Pseudonymizer(nlp),
    )
    ratios["one text with 100,000 known names, against none"] = _seconds(
        nlp, lambda: full.pseudonymize(whole)
    ) / _seconds(nlp, lambda: empty.pseudonymize(whole))
    for title, ratio in ratios.items():
        yield "pseudonyms-time", {"time": title, "times": round(ratio, 1)}


def pseudonyms(*, data: Path, model: str = "en_mg_web", output: Path = RUNS) -> Figures:
    """Measure Pseudonymizer beside Presidio. It needs en_core_web_sm and en_core_web_lg."""
    use_fast_matrix_product()
    nlp, replaced = (
        spacy.load(model),
        replace_ner(spacy.load("en_core_web_sm", disable=["parser"]), model),
    )
    replaced.remove_pipe("mention_linker")
    pipe: Any = replaced.get_pipe("span_proposer")
    pipe.names_threshold = 0.005
    systems: dict[str, Hide] = {
        "`Pseudonymizer`": lambda text: Pseudonymizer(nlp).pseudonymize(text),
        "Presidio with `en_mg_web`": by_presidio(replaced),
        "Presidio with `en_core_web_lg`, its default": by_presidio(
            spacy.load("en_core_web_lg", disable=["parser"])
        ),
    }
    sets = leak_sets(data, "test")
    for (title, texts), (system, hide) in product(sets.items(), systems.items()):
        yield "pseudonyms", {"text": title, "system": system} | leaks(hide, texts)
    yield from _times(model, [text for text, _ in sets["news"]])
