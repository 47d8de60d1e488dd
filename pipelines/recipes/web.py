"""The steps of the workflow `web`, which builds en_mg_web."""

from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from spacy.vocab import Vocab

from spacy_mdrnn.cli import make_app, run
from spacy_mdrnn.corpus.docbin import read_converted, write_docbin
from spacy_mdrnn.files.writing import atomic_folder
from spacy_mdrnn.labelling.sample import TextPassage
from spacy_mdrnn.model.shim import get_shim
from spacy_mdrnn.model.warm_start import Base
from spacy_mdrnn.text.breaks import LINES_AS_CONTEXT
from spacy_mdrnn.text.tokenizer import blank
from spacy_mdrnn.training.plan import load_template
from spacy_mdrnn.training.pretraining.new_student import NewStudent
from spacy_mdrnn.training.pretraining.teacher import Reduction

from .annotator import train_annotator
from .entities import NAME_TYPES
from .final_steps import (
    VECTORS_SOURCE,
    add_linker,
    add_trained,
    train_on_gold,
    write_package,
)
from .links import read_gap, read_litbank
from .name_shapes import shaped_names
from .readings import READER, a_sentence_a_line, load_readings, read_passages
from .web_correction import corrected_gold, model_labelled
from .web_gold import READINGS, read_gold, write_gold
from .web_lessons import Annotator, Lesson
from .web_text import choose_passages

# name, author, licence
_SOURCES = [
    ("GUM 11.1", "Amir Zeldes and the GUM annotators", "CC BY 4.0, CC BY-SA 3.0"),
    ("Universal NER, English Web Treebank", "Stephen Mayhew and others", "CC BY-SA 4.0"),
    (
        "The Broad Twitter Corpus",
        "Leon Derczynski, Kalina Bontcheva and Ian Roberts",
        "CC BY 4.0",
    ),
    ("Wikipedia", "its contributors", "CC BY-SA"),
    ("Wikinews", "its contributors", "CC BY 2.5"),
    ("The Open American National Corpus", "The ANC project", "free for any use"),
    ("MASC", "The ANC project", "CC BY 3.0 US"),
    ("State of the Union addresses", "Presidents of the United States", "public domain"),
    ("QMSum's committee meetings", "Ming Zhong and others", "MIT"),
    ("The Schema-Guided Dialogue Dataset", "Abhinav Rastogi and others", "CC BY-SA 4.0"),
    ("GitHub's site policies", "GitHub", "CC0"),
    ("Five loan agreements", "Julio Cesar Salinas Alvarado and others", "CC BY 3.0"),
    ("LitBank, for the linker", "David Bamman, Olivia Lewke and Anya Mansoor", "CC BY 4.0"),
    ("GAP, for the linker", "Kellie Webster and others", "Apache 2.0"),
    ("en_core_web_trf, as the teacher", "Explosion", "MIT"),
    ("RoBERTa, as the teacher of en_mg_web 0.1.1", "Yinhan Liu and others", "MIT"),
]
META = {
    "name": "mg_web",
    "description": "spaCy's 18 entity labels, nested mentions and their chains, in modern English",
    "license": "CC BY-SA 4.0",
    "sources": [
        *(dict(zip(("name", "author", "license"), row, strict=True)) for row in _SOURCES),
        VECTORS_SOURCE,
    ],
}


_SHAPED_NAMES, _SHARDS_FOR_SHAPES = 3600, 20
_SHARDS_BESIDE_THE_GOLD = 2
_HIDDEN_WIDTH, _DEPTH = 160, 2


def gold(data: Path, output: Path) -> None:
    """Convert the corpora."""
    write_gold(data, output)


def read(data: Path, gold: Path, *, share: float = 1.0, n_process: int = 1) -> None:
    """Let en_core_web_trf read the gold and the plain text, or that share of the text."""
    for split in ("train", "dev"):
        for _ in read_gold(gold / split, Vocab(), n_process):
            pass
    _made_up(_plain(data, gold, share, n_process), gold, n_process)


def _plain(data: Path, gold: Path, share: float, processes: int = 1) -> list[Path]:
    passages = choose_passages(data)
    return read_passages(
        passages[: round(share * len(passages))], gold / READINGS, processes
    )


def _made_up(plain: list[Path], gold: Path, processes: int = 1) -> list[Lesson]:
    shaped = list(shaped_names(load_readings(plain[:_SHARDS_FOR_SHAPES]), _SHAPED_NAMES))
    passages = [TextPassage(str(number), text) for number, (text, _) in enumerate(shaped)]
    readings = load_readings(read_passages(passages, gold / READINGS, processes))
    return [Lesson(reading, made_up=shaped[int(reading.id)][1]) for reading in readings]


def annotator(gold: Path, output: Path, *, steps: int = 2000) -> None:
    """Learn the gold from the reader's states."""
    train_annotator(gold, output, steps)


def student(
    data: Path,
    gold: Path,
    annotator: Path,
    output: Path,
    *,
    earlier: str = "en_mg_web",
    share: float = 1.0,
    epochs: int = 4,
) -> None:
    """Let a default network learn the reader's states, the entities and the mentions.

    earlier: Start from this release of the pipeline, and take its opinion on mentions too.
    """
    plain = _plain(data, gold, share)
    states = np.concatenate([reading.states for reading in load_readings(plain[:2])])
    teacher = Annotator(annotator, Reduction.fit(torch.from_numpy(states).float()), earlier)
    folder = output / "lessons"
    shards = [*teacher.write(map(Lesson, load_readings(plain)), folder / "plain")]
    shards += 2 * [*teacher.write(_made_up(plain, gold), folder / "made-up")]
    # An epoch has the gold with a sentence a line, and half of it again as running text.
    for name, layout, step in (
        ("gold", lambda doc: doc.text, 2),
        ("gold-lines", a_sentence_a_line, 1),
    ):
        lessons = (
            Lesson(reading._replace(text=layout(doc)), gold=doc)
            for doc, reading in read_gold(gold / "train", Vocab())
        )
        shards += list(teacher.write(lessons, folder / name))[::step]
    pipe: Any = spacy.load(earlier).get_pipe("span_proposer")
    nlp = NewStudent(
        factory="span_proposer",
        known=teacher.student_spec,
        vocab=Vocab(),
        lang="en",
        hidden_width=_HIDDEN_WIDTH,
        depth=_DEPTH,
        bfloat16=False,
        base=Base(name=earlier, shim=get_shim(pipe.model), learn_rate_factor=1.0),
    ).train(shards, epochs, 0, output / "student.pt")
    with atomic_folder(output / "base") as partial:
        nlp.to_disk(partial)


def train(data: Path, gold: Path, base: Path, output: Path, *, share: float = 1.0) -> None:
    """Go on from the student, on the gold."""
    plain = _plain(data, gold, share)
    lessons = [
        *map(Lesson, load_readings(plain[:_SHARDS_BESIDE_THE_GOLD])),
        *_made_up(plain, gold)[::2],
    ]
    write_docbin(output / "corpus/gold.spacy", corrected_gold(gold / "train"))
    write_docbin(output / "corpus/model-labelled.spacy", model_labelled(lessons))
    config = load_template("span_proposer")
    train_on_gold(config, output / "corpus", gold / "dev/gum.spacy", base, output / "model")


def package(trained: Path, base: Path) -> None:
    """Write the trained pipeline into its package."""
    nlp = blank("en")
    add_trained(nlp, spacy.load(trained), name_types=NAME_TYPES)
    # The made-up addresses teach it to read nearby lines together, which costs 2 F1 in lower case.
    pipe: Any = nlp.get_pipe("span_proposer")
    shim = get_shim(pipe.model)
    shim.set_joins(shim.spec.joins - {LINES_AS_CONTEXT})
    write_package(nlp, META, base, READER)


def link(data: Path, gold: Path, output: Path, *, steps: int = 2400) -> None:
    """Add a linker to the package, from the chains of GUM, LitBank and GAP."""
    gum, dev = (
        list(read_converted(gold / s / "gum.spacy", Vocab())) for s in ("train", "dev")
    )
    others = [*read_litbank(data, "train", covers=["PER", "LOC"]), *read_gap(data)]
    add_linker("en_mg_web", 2 * gum + others, dev, output, steps)


if __name__ == "__main__":
    steps: list[Any] = [gold, read, annotator, student, train, package, link]
    help = "These steps build en_mg_web. Run them with `spacy project run web`."
    run(make_app(help, steps), "python -m pipelines.recipes.web_steps")
