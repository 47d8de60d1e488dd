"""The particulars of en_mg_web, whose teacher is en_core_web_trf with a head of our own."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_mdrnn.corpus.docbin import read_converted, write_docbin
from spacy_mdrnn.files.writing import atomic_folder
from spacy_mdrnn.labelling.sample import TextPassage
from spacy_mdrnn.model.shim import get_shim
from spacy_mdrnn.model.warm_start import Base
from spacy_mdrnn.text.segmenter.breaks import LINES_AS_CONTEXT
from spacy_mdrnn.training.pretraining.new_student import NewStudent
from spacy_mdrnn.training.pretraining.teacher import Reduction
from spacy_mdrnn.training.run import BEST

from .annotator import train_annotator
from .links import read_gap, read_litbank
from .name_shapes import shaped_names
from .readings import a_sentence_a_line, load_readings, read_passages
from .recipe import Recipe
from .web_correction import corrected_gold, model_labelled
from .web_gold import READINGS, read_gold, write_gold
from .web_lessons import Annotator, Lesson
from .web_text import choose_passages

_SHAPED_NAMES, _SHARDS_FOR_SHAPES = 3600, 20
_SHARDS_BESIDE_THE_GOLD = 2
_DEPTH = 2


class WebRecipe(Recipe):
    def gold(self) -> None:
        write_gold(self.data, self.work / "gold", self.row.corpus)

    def teacher(self) -> None:
        """Let the reader read the gold, and learn that from its states."""
        for split in ("train", "dev"):
            for _ in read_gold(self.work / "gold" / split, Vocab(), self.n_process):
                pass
        train_annotator(self.work / "gold", self.work / "teacher", self.row.teacher_steps)

    def student(self) -> None:
        """Let the earlier release learn the reader's states, the entities and the mentions."""
        earlier, folder = str(self.row.vectors), self.work / "student/lessons"
        states = np.concatenate([r.states for r in load_readings(self._plain[:2])])
        reduction = Reduction.fit(torch.from_numpy(states).float())
        teacher = Annotator(self.work / "teacher" / BEST, reduction, earlier)
        shards = [*teacher.write(map(Lesson, load_readings(self._plain)), folder / "plain")]
        shards += 2 * [*teacher.write(self._made_up(), folder / "made-up")]
        # An epoch has the gold with a sentence a line, and half of it again as running text.
        for name, layout, step in (
            ("gold", lambda doc: doc.text, 2),
            ("gold-lines", a_sentence_a_line, 1),
        ):
            lessons = (
                Lesson(reading._replace(text=layout(doc)), gold=doc)
                for doc, reading in read_gold(self.work / "gold/train", Vocab())
            )
            shards += list(teacher.write(lessons, folder / name))[::step]
        pipe: Any = spacy.load(earlier).get_pipe("span_proposer")
        nlp = NewStudent(
            factory="span_proposer",
            known=teacher.student_spec,
            vocab=Vocab(),
            lang=self.row.lang,
            hidden_width=self.row.hidden_width,
            depth=_DEPTH,
            bfloat16=self.bfloat16,
            base=Base(name=earlier, shim=get_shim(pipe.model), learn_rate_factor=1.0),
        ).train(shards, self.row.epochs, 0, self.work / "student/student.pt")
        with atomic_folder(self.base) as partial:
            nlp.to_disk(partial)

    def split(self, name: str) -> Path:
        return self.work / "gold" / name / "gum.spacy"

    def corrections(self) -> Path:
        """The gold, beside a little of the model-labelled text."""
        lessons = [
            *map(Lesson, load_readings(self._plain[:_SHARDS_BESIDE_THE_GOLD])),
            *self._made_up()[::2],
        ]
        folder = self.work / "corrections"
        write_docbin(folder / "gold.spacy", corrected_gold(self.work / "gold/train"))
        write_docbin(folder / "model-labelled.spacy", model_labelled(lessons))
        return folder

    def finish(self, nlp: Language) -> None:
        # The made-up addresses teach it to read nearby lines together. That costs 2 F1 in
        # lower case.
        pipe: Any = nlp.get_pipe("span_proposer")
        shim = get_shim(pipe.model)
        shim.set_joins(shim.spec.joins - {LINES_AS_CONTEXT})

    def chains(self, split: str) -> list[Doc]:
        gum = list(read_converted(self.split(split), Vocab()))
        if split != "train":
            return gum
        litbank = read_litbank(self.data, split, covers=["PER", "LOC"])
        return [*gum, *gum, *litbank, *read_gap(self.data)]

    @cached_property
    def _plain(self) -> list[Path]:
        """The shards of the plain text's readings, which are made the first time."""
        passages = choose_passages(self.data, self.row.text)
        return self._read(passages[: round(self.share * len(passages))])

    def _made_up(self) -> list[Lesson]:
        sentences = load_readings(self._plain[:_SHARDS_FOR_SHAPES])
        shaped = list(shaped_names(sentences, round(self.share * _SHAPED_NAMES)))
        passages = [
            TextPassage(str(number), text) for number, (text, _) in enumerate(shaped)
        ]
        readings = load_readings(self._read(passages))
        return [Lesson(reading, made_up=shaped[int(reading.id)][1]) for reading in readings]

    def _read(self, passages: list[TextPassage]) -> list[Path]:
        return read_passages(passages, self.work / "gold" / READINGS, self.n_process)
