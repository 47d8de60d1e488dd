"""What `distill` makes of a Hugging Face tagger, with no gold: the table of docs/teachers.md."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans

from spacy_mdrnn import api
from spacy_mdrnn.teachers.choice import TeacherChoice
from spacy_mdrnn.text.tokenizer import blank

from .names import in_lines, score_names
from .results import RUNS, Figures, percent
from .speed import words_a_second_from_text

_TEACHER, _WORDS = "dslim/bert-base-NER", 300_000
_TIMED_TEXTS = 15
_BASES = {
    "en_mg_web": "its student, which starts from `en_mg_web` by default",
    "none": "its student with `--base none`",
}


@Language.component("hub_teacher")
def _tag_by_the_teacher(doc: Doc) -> Doc:
    [reading] = TeacherChoice(name=_TEACHER, lang="en").load().read([doc.text])
    spans = (doc.char_span(*span[:3], alignment_mode="expand") for span in reading.mentions)
    doc.set_ents(filter_spans(filter(None, spans)))
    return doc


def hub_student(*, data: Path, bfloat16: bool = False, output: Path = RUNS) -> Figures:
    """Distill dslim/bert-base-NER on plain text, and score it and its students on WikiGold."""
    wikigold = api.convert(data / "wikigold").docs
    texts = list(map(in_lines, wikigold))
    pipelines = {f"`{_TEACHER}`": blank("en")}
    pipelines[f"`{_TEACHER}`"].add_pipe("hub_teacher")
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
