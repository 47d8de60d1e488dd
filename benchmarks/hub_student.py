"""What `distill` makes of a Hugging Face tagger, with no gold: the table of docs/teachers.md."""

from pathlib import Path

from spacy_mdrnn.components.teachers import load_teacher

from spacy_mdrnn import api

from .names import in_lines, score_names
from .results import RUNS, Figures, percent
from .speed import words_a_second_from_text

_TEACHER, _WORDS = "dslim/bert-base-NER", 300_000
_TIMED_TEXTS = 15
_BASES = {
    "en_mg_web": "its student, which starts from `en_mg_web` by default",
    "none": "its student with `--base none`",
}


def hub_student(*, data: Path, bfloat16: bool = False, output: Path = RUNS) -> Figures:
    """Distill dslim/bert-base-NER on plain text, and score it and its students on WikiGold."""
    wikigold = api.convert(data / "wikigold").docs
    texts = list(map(in_lines, wikigold))
    pipelines = {f"`{_TEACHER}`": load_teacher(_TEACHER, "en", ())}
    for base, title in _BASES.items():
        pipelines[title] = api.distill(
            _TEACHER,
            data / "modern",
            output=output / "hub-student",
            test=[wikigold],
            words=_WORDS,
            base=base,
            bfloat16=bfloat16,
        ).load()
    rates = words_a_second_from_text(pipelines, texts[:_TIMED_TEXTS])
    for title, nlp in pipelines.items():
        row = {"model": title, "F1": percent(score_names(nlp, texts)["all"]["f"])}
        yield "hub-student", row | {"words a second": rates[title]}
